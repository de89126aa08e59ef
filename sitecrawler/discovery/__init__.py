"""Which URLs make up a site. Nothing here does I/O."""
