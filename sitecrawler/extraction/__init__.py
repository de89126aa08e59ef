"""Bytes in, Markdown out. Nothing here touches the network, the disk or Scrapy. formats.py is the way in."""
