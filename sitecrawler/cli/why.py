"""Prints `sitecrawler why`."""

from collections.abc import Iterator

from sitecrawler.api.why import Story
from sitecrawler.model.documents import timestamp


def story_lines(url: str, stories: list[Story]) -> Iterator[str]:
    yield url if stories else f"{url} was never met: it is outside the scope of every site that has been crawled here."
    for story in stories:
        yield from (f"  {name + ':':13}{fact}" for name, fact in _facts(story))


def _facts(story: Story) -> Iterator[tuple[str, str]]:
    last, record = story.last_run, story.record
    yield "site", last.site
    if not record:
        yield "outcome", f"never met: no page or sitemap of the run at {timestamp(last.finished_at)} led to it"
        yield "rule", str(story.rule or "none would keep it out")
        yield from (("cut short by", limit) for limit in last.cut_by)
        return
    yield "outcome", record.outcome + (f" ({record.detail})" if record.detail else "")
    if record.checked_at:
        yield "requested", timestamp(record.checked_at)
    if story.trail:
        yield "found on", "  <-  ".join(story.trail)
    else:
        yield "found", "as the start URL" if record.depth == 0 else "in an earlier run"
    if record.depth is not None:
        yield "depth", str(record.depth)
    yield from (("linked from", page) for page in record.linked_from or () if page != record.via)
    if version := record.version:
        yield "parser", f"{version.parser or 'unknown'}{' (a custom scraper)' * version.scraped}"
        yield from (("edited by", editor) for editor in version.edited_by or ())
        yield "text", f"{version.length:,} characters, {'kept' if record.stored else 'not kept'}"
        if version.taken_out:
            yield "boilerplate", f"{len(version.taken_out)} of its parts left out: see the report"
    yield from (("file", f"{file.id} in {store}, {file.state}") for store, file in story.files)
    if reason := last.upload_failures.get(record.url):
        yield "file", f"failed: {reason}"
    elif record.stored and not story.files:
        yield "file", "none: no run has put it in a vector store"
