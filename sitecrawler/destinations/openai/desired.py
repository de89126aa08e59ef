"""The files that a store should hold for a site."""

from sitecrawler.destinations.base import SiteView
from sitecrawler.destinations.dumps import as_text
from sitecrawler.destinations.openai.naming import DesiredFile, sha256_of
from sitecrawler.discovery import urls
from sitecrawler.model.summary import Summary
from sitecrawler.state.journal import WHOLE_SITE


def page_files(site: SiteView, store: str, summary: Summary) -> dict[str, DesiredFile]:
    lost, files = site.ledger.lost_texts(site.records), {}
    for key, record in site.records.items():
        page = record.version
        # A dry run does not store the texts that it fetched.
        is_at_hand = page and (page.text_key not in lost or (summary.dry_run and record.outcome != "kept"))
        if page and is_at_hand and store in record.stores and (not record.held_back or page.edited_by):
            moved = summary.redirected_to if urls.site_of(record.url) != urls.site_of(summary.url) else None
            files[key] = DesiredFile(key, record.url, page.kind, page.title or "", page.sha256, moved)
    return files


def site_file(text: str, summary: Summary) -> dict[str, DesiredFile]:
    sha256 = sha256_of(text)
    return {WHOLE_SITE: DesiredFile(WHOLE_SITE, summary.url, "site", summary.site, sha256, summary.redirected_to)}


def site_text(site: SiteView, store: str, most: int) -> str:
    """Returns the text dump. It stops just past `most` characters, since a file of that size is refused anyway."""
    parts, size = [], 0
    for document in site.documents(store):
        if size > most:
            break
        if document.text:
            parts.append(as_text(document))
            size += len(parts[-1])
    return "".join(parts)
