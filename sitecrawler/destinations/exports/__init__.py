"""Copies of a site that are written on request, and not at the end of each run."""
