"""Takes the site's boilerplate out of the pages that a run read, and leaves one copy with the start page."""

import hashlib
from collections import Counter
from collections.abc import Callable, Container, Mapping
from dataclasses import replace

from sitecrawler.model.records import PageRecord, PageVersion, Surrounding
from sitecrawler.model.summary import Boilerplate
from sitecrawler.reconcile.data import RunData
from sitecrawler.text.boilerplate import learn


def take_out_boilerplate(
    records: Mapping[str, PageRecord], data: RunData, is_uploadable: Callable[[str], bool]
) -> tuple[dict[str, PageVersion], list[Boilerplate]]:
    """The new version of each page that this changes, and the boilerplate for the report. Kept pages stay as they are.

    `is_uploadable` says whether a page's text may go to this run's store. Only such text is copied to the start page.
    """
    pages = {
        key: version
        for key, record in records.items()
        if record.stored and (version := record.version) and version.parser == "html" and not version.is_chosen
    }
    read = {key: version for key, version in pages.items() if records[key].outcome != "kept"}
    start = read.get(data.start_key)
    keys = learn(pages.values(), pages.get(data.start_key), read.values(), () if data.force else data.stored.values())
    if not keys:
        return {}, []
    # For each piece of boilerplate, the page that its text is copied from. The start page is preferred.
    sources: dict[str, tuple[str, Surrounding]] = {}
    for key in sorted(pages, key=lambda key: (key != data.start_key, key not in read, records[key].depth or 0, key)):
        for part in pages[key].surroundings:
            if part.key in keys and is_uploadable(key) and (key in read or _is_read_alike(pages[key], start)):
                sources.setdefault(part.key, (key, part))
    wholes = data.texts([pages[key].text_key for key, _ in sources.values()])
    texts = {
        part.key: (whole or "")[part.start : part.end]
        for (_, part), whole in zip(sources.values(), wholes, strict=True)
    }
    # No page keeps repeated links. Other boilerplate stays on the start page, or at its source if that was not read.
    staying = {
        (key, part.key) for key, part in sources.values() if not part.is_links and (key == data.start_key or not start)
    }
    versions = {
        key: replace(version, taken_out=taken)
        for key, version in read.items()
        if (taken := _taken_from(version, {one for one in keys if (key, one) not in staying}))
    }
    if start and (appendix := _appendix(start, sources, texts, read)):
        versions[data.start_key] = replace(versions.get(data.start_key, start), appendix=appendix)
    counts = Counter(one for version in pages.values() for one in {part.key for part in version.surroundings})
    listed = [Boilerplate(text, counts[one], sources[one][1].is_links) for one, text in texts.items()]
    return _hashed(versions, data), sorted(listed, key=lambda found: (-found.pages, found.text))


def _is_read_alike(kept: PageVersion, start: PageVersion | None) -> bool:
    """Whether a kept page's boilerplate may be copied. Newer options or pipelines might have removed that text."""
    return start is None or (start.recipe.startswith(kept.recipe) and not start.edited_by)


def _taken_from(version: PageVersion, keys: set[str]) -> tuple[str, ...]:
    """The keys of the parts to take out of a page. Empty if the page would have no text left."""
    parts = [part for part in version.surroundings if part.key in keys]
    is_all = sum(part.end - part.start + len("\n\n") for part in parts) >= version.length
    return () if is_all else tuple(dict.fromkeys(part.key for part in parts))


def _appendix(
    start: PageVersion, sources: Mapping[str, tuple[str, Surrounding]], texts: Mapping[str, str], read: Container[str]
) -> str:
    """The boilerplate that the start page lacks, to be added at its end.

    A piece that only kept pages have is out of date, and is left out, if the start page has another in its place.
    """
    filled = {part.place for part in start.surroundings if part.key in sources}
    own = {part.key for part in start.surroundings}
    lacking = [part for key, part in sources.values() if key in read or part.place not in filled]
    return "\n\n".join(texts[part.key] for part in lacking if not (part.is_links or part.key in own))


def _hashed(versions: dict[str, PageVersion], data: RunData) -> dict[str, PageVersion]:
    """Sets each version's `sha256` to that of its text as stored. Only the texts that changed are loaded."""
    changed = []
    for key, version in versions.items():
        version.whole_sha256, before = version.sha256, data.stored.get(key)
        if before and _edits(before) == _edits(version):
            version.sha256 = before.sha256
        else:
            changed.append(key)
    for key, whole in zip(changed, data.texts([versions[key].text_key for key in changed]), strict=True):
        if whole is None:
            del versions[key]
        else:
            versions[key].sha256 = hashlib.sha256(versions[key].as_stored(whole).encode()).hexdigest()
    return versions


def _edits(version: PageVersion) -> tuple[object, ...]:
    return version.text_key, version.surroundings, version.taken_out, version.appendix
