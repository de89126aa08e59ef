"""Reads scanned pages and other pictures of text, with the Tesseract program."""
