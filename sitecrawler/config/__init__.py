"""What the user asked for: options, the environment and Scrapy's settings."""
