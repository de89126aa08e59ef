"""What a page says of itself: its title, author, dates and links."""
