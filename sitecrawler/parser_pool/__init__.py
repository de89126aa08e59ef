"""Runs extraction and custom scrapers in worker processes, where a hang or a crash costs one document."""
