"""A timer for scrapyd, which has none."""
