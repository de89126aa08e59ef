"""The model behind tests/store/test_any_history.py: a site, its crawler's user, and what must hold after each run."""
