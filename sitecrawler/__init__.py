"""Turn a website into a knowledge base, and keep it true."""

__version__ = "0.1.0"
