"""Rebuilds the ledger's pages from a site's own files in a store."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from sitecrawler.destinations.openai import naming
from sitecrawler.destinations.openai.api import CallFailed
from sitecrawler.destinations.openai.store import Store
from sitecrawler.destinations.openai.sync import threads
from sitecrawler.model.reasons import Code, Reason
from sitecrawler.model.records import PageRecord, PageVersion, StoreFile
from sitecrawler.state.ledger import Ledger


def page_of(file: StoreFile, attributes: Mapping[str, Any]) -> PageRecord:
    version = PageVersion(
        "pdf" if attributes.get("kind") == "pdf" else "page",
        sha256=attributes["sha256"],
        title=str(attributes.get("title", "")),
    )
    reason = Reason(Code.RECOVERED, "known from its file in the store")
    return PageRecord(file.url, "kept", reason, stored=True, version=version)


def restore_texts(store: Store, ledger: Ledger, file_ids: Mapping[str, str]) -> None:
    """Reads back the texts that the crawl did not bring, so that the dumps keep a page that is down today.

    `file_ids` has a file for the hash of each text.
    """

    def restore(sha256: str) -> None:
        # A server may not give a file back, or only as it parsed it. The file then stays as it is.
        with suppress(CallFailed):
            text = naming.text_in(store.content(file_ids[sha256]))
            if hashlib.sha256(text.encode()).hexdigest() == sha256:
                ledger.put_text(sha256, text)

    if file_ids:
        with threads() as pool:
            list(pool.map(restore, file_ids.keys() - ledger.text_hashes()))
