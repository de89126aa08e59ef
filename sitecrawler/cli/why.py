"""`sitecrawler why`. It answers from Redis alone, and makes no request."""

import json
from collections.abc import Iterator

from sitecrawler.config.environment import Environment
from sitecrawler.config.options import Options
from sitecrawler.discovery import urls
from sitecrawler.discovery.directives import AGENT
from sitecrawler.discovery.robots_txt import read_robots
from sitecrawler.discovery.scope import OTHER_SITE, Scope
from sitecrawler.discovery.traps import Traps
from sitecrawler.items import timestamp
from sitecrawler.model.records import PageRecord, Summary
from sitecrawler.state.connection import connect
from sitecrawler.state.journal import WHOLE_SITE, Journal, stores_of
from sitecrawler.state.ledger import Ledger, site_names

_MOST_STEPS = 10


def story(environment: Environment, typed: str) -> list[str]:
    url = Options.parse({"url": typed}).start_url
    with connect(environment) as redis:
        ledgers = [Ledger(redis, name) for name in site_names(redis)]
        runs = [(ledger, last, ledger.entry(urls.key(url))) for ledger in ledgers if (last := ledger.last_run())]
        told = [(ledger, list(_met(ledger, last, entry))) for ledger, last, entry in runs if entry]
        told = told or [(ledger, facts) for ledger, last, _ in runs if (facts := _never_met(ledger, last, url))]
    if not told:
        return [f"{url} was never met: it is outside the scope of every site that has been crawled here."]
    return [
        url,
        *(f"  {name + ':':13}{fact}" for ledger, facts in told for name, fact in [("site", ledger.site), *facts]),
    ]


def _met(ledger: Ledger, last: Summary, entry: PageRecord) -> Iterator[tuple[str, str]]:
    yield "outcome", entry.outcome + (f" ({entry.detail})" if entry.detail else "")
    if entry.checked_at:
        yield "requested", timestamp(entry.checked_at)
    if entry.via:
        yield "found on", "  <-  ".join(_trail(ledger, entry.via))
    else:
        yield "found", "as the start URL" if entry.depth == 0 else "in an earlier run"
    if entry.depth is not None:
        yield "depth", str(entry.depth)
    yield from (("linked from", page) for page in entry.linked_from or () if page != entry.via)
    if snapshot := entry.snapshot:
        yield "parser", f"{snapshot.parser or 'unknown'}{' (a custom scraper)' * snapshot.scraped}"
        yield "text", f"{snapshot.length:,} characters, {'kept' if entry.stored else 'not kept'}"
    wanted = (urls.key(entry.url), WHOLE_SITE) if entry.stored else (urls.key(entry.url),)
    files = [
        (store, f) for store in stores_of(ledger) for f in Journal(ledger, store).all().values() if f.key in wanted
    ]
    yield from (("file", f"{file.id} in {store}, {file.state}") for store, file in files)
    if reason := last.upload_failures.get(entry.url):
        yield "file", f"failed: {reason}"
    elif entry.stored and not files:
        yield "file", "none: no run has put it in a vector store"


def _trail(ledger: Ledger, url: str | None) -> list[str]:
    steps: list[str] = []
    while url and len(steps) < _MOST_STEPS:
        steps.append(url)
        entry = ledger.entry(urls.key(url))
        url = entry.via if entry else None
    return steps


def _never_met(ledger: Ledger, last: Summary, url: str) -> list[tuple[str, str]]:
    notes, start = ledger.notes(), ledger.entry(last.start_key)
    options = Options.parse(json.loads(notes["options"]))
    scope: Scope = options.scope_at(start.url if start else options.start_url)
    rule, site = scope.refusal(url), urls.site_of(url)
    if not scope.on_site(url) and site not in scope.pdf_hosts and not f".{site}".endswith(f".{scope.site}"):
        return []
    if rule == OTHER_SITE:
        rule = "scope: a subdomain is taken only with scope=subdomains"
    if not rule and options.robots and not read_robots(notes.get(f"robots:{site}", "")).can_fetch(url, AGENT):
        rule = "robots: robots.txt disallows it"
    facts = [("outcome", f"never met: no page or sitemap of the run at {timestamp(last.finished_at)} led to it")]
    facts.append(("rule", rule or (options.traps and Traps().judge_link(url)) or "none would keep it out"))
    return facts + [("cut short by", limit) for limit in last.cut_by]
