"""Turns what a run found into the new ledger. Nothing here does I/O, or depends on the order in which answers came."""
