"""Where a site's pages go: the dumps, an OpenAI vector store, the local index, feeds and exports."""
