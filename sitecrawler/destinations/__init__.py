"""Where a site's pages go: the dumps and an OpenAI vector store."""
