"""An OpenAI vector store: keeping it equal to the ledger, and searching it."""
