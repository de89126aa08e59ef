"""Makes a site's new ledger from the old one and a run's results. decide.py is the way in.

Nothing here writes, or knows of Redis. Texts and lists of links are read through two functions in `RunData`.
"""
