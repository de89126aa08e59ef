"""The parsed page, and what can be asked of any element in it."""
