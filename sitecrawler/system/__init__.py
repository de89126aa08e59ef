"""Processes, signals, files and the terminal. Nothing here knows about crawling."""
