"""Works on stored texts: finds a site's boilerplate, cuts chunks and makes diffs. No I/O."""
