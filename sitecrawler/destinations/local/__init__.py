"""The local index: a SQLite file for each site, for searching it without a server."""
