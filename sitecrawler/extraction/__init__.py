"""Bytes in, a document out. Nothing here touches the network, the disk or Scrapy."""

# Raise this with any change that alters extracted text: known pages are then fetched whole again.
VERSION = 1
