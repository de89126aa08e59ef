"""Reads the pages of a PDF that are pictures, with the Tesseract program."""
