"""Word, PowerPoint, Excel, OpenDocument, RTF, EPUB and CSV files as Markdown."""
