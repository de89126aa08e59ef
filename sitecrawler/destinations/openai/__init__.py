"""The only code that knows OpenAI: the vector store, search, answers and focus."""
