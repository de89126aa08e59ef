"""The chosen content as Markdown, with its outline."""
