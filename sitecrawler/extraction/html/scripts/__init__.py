"""What a page's scripts show without being run."""
