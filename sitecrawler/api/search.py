"""`sitecrawler.search` and `sitecrawler.ask`."""

from sitecrawler.destinations.openai import retrieval
from sitecrawler.model.results import Answer, Passage


def search(query: str, *, site: str | None = None, vector_store: str | None = None, limit: int = 10) -> list[Passage]:
    """The passages that best match `query`, from one site if `site` is given."""
    return retrieval.search(query, site, vector_store, limit)


def ask(question: str, *, site: str | None = None, vector_store: str | None = None, model: str | None = None) -> Answer:
    """A model's answer from the store, from one site if `site` is given, with the pages that it cites."""
    return retrieval.ask(question, site, vector_store, model)
