"""What is known of one URL. It answers from Redis alone, and makes no request."""

import json
from dataclasses import dataclass, field

from sitecrawler.config.environment import Environment
from sitecrawler.config.options import Options
from sitecrawler.discovery import urls
from sitecrawler.discovery.directives import AGENT
from sitecrawler.discovery.robots_txt import DISALLOWED, read_robots
from sitecrawler.discovery.traps import Traps
from sitecrawler.model.reasons import Code, Reason
from sitecrawler.model.records import PageRecord, StoreFile, Summary
from sitecrawler.state.connection import connect
from sitecrawler.state.journal import WHOLE_SITE, Journal
from sitecrawler.state.ledger import Ledger, site_names

_MOST_STEPS = 10


@dataclass
class Story:
    """A URL in one site."""

    last_run: Summary
    record: PageRecord | None = None  # None if the last run never met the URL
    trail: list[str] = field(default_factory=list)  # its referrer, that page's referrer, and so on
    files: list[tuple[str, StoreFile]] = field(default_factory=list)  # each with its store
    rule: Reason | None = None  # what would keep out a URL that was never met


def stories(environment: Environment, url: str) -> list[Story]:
    """One for each site that met the URL, or if none did, for each that it could belong to."""
    with connect(environment) as redis:
        runs = [(ledger, last) for name in site_names(redis) if (last := (ledger := Ledger(redis, name)).last_run())]
        met = [_met(ledger, last, record) for ledger, last in runs if (record := ledger.record(urls.key(url)))]
        return met or [story for ledger, last in runs if (story := _never_met(ledger, last, url))]


def _met(ledger: Ledger, last: Summary, record: PageRecord) -> Story:
    story, url = Story(last, record), record.via
    while url and len(story.trail) < _MOST_STEPS:
        story.trail.append(url)
        referrer = ledger.record(urls.key(url))
        url = referrer.via if referrer else None
    wanted = (urls.key(record.url), WHOLE_SITE) if record.stored else (urls.key(record.url),)
    for store in ledger.stores():
        story.files += [(store, file) for file in Journal(ledger, store).all().values() if file.key in wanted]
    return story


def _never_met(ledger: Ledger, last: Summary, url: str) -> Story | None:
    notes, start = ledger.notes(), ledger.record(last.start_key)
    options = Options.parse(json.loads(notes["options"]))
    scope = options.scope_at(start.url if start else options.start_url)
    rule, site = scope.refusal(url), urls.site_of(url)
    if not scope.on_site(url) and site not in scope.pdf_hosts and not f".{site}".endswith(f".{scope.site}"):
        return None
    if rule and rule.code is Code.OTHER_SITE:
        rule = rule.worded("scope: a subdomain is taken only with scope=subdomains")
    if not rule and options.robots and not read_robots(notes.get(f"robots:{site}", "")).can_fetch(url, AGENT):
        rule = DISALLOWED
    return Story(last, rule=rule or (Traps().judge_link(url) if options.traps else None))
