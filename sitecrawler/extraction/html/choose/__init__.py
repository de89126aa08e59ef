"""Which of the remaining blocks are the page's content."""
