"""The site spider's middlewares. config/scrapy_settings.py gives their order."""
