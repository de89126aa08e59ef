"""Words a settled run: its counts, what cut it short, and what makes it a failure."""

from collections import Counter
from typing import get_args

from sitecrawler.config.chromium import HOW_TO_INSTALL
from sitecrawler.config.options import Options
from sitecrawler.discovery import urls
from sitecrawler.errors import IncompleteError, SiteError, StoreError
from sitecrawler.model.records import Outcome, Problem, Summary
from sitecrawler.parser_pool.messages import NEEDS_JAVASCRIPT
from sitecrawler.reconcile.graph import SITEMAP
from sitecrawler.reconcile.outcomes import Reconciled, RunData

_SHOWN = 5
_ROBOTS = " If the site is yours, the robots option turns that off."


def summarise(
    summary: Summary, findings: RunData, settled: Reconciled, options: Options, pdf_hosts: Counter[str]
) -> None:
    entries = settled.entries.values()
    counts = Counter(entry.outcome for entry in entries)
    kinds = Counter(entry.snapshot.kind for entry in entries if entry.stored and entry.snapshot)
    summary.counts = {outcome: counts[outcome] for outcome in get_args(Outcome)}
    rules = Counter(entry.detail.partition(":")[0] for entry in entries if entry.outcome == "skipped")
    summary.skipped_by = dict(sorted(rules.items()))
    summary.pages, summary.pdfs, summary.start_key = kinds["page"], kinds["pdf"], settled.start_key
    summary.site_failed = bool(settled.failure)
    summary.complete = not (settled.failure or settled.limits or settled.in_doubt)
    summary.cut_by = [f"{limit} ({plural(count, 'URL')} left out)" for limit, count in sorted(settled.limits.items())]
    if findings.scope.site != urls.site_of(options.start_url):
        summary.redirected_to = findings.scope.root
        summary.warnings.append(f"{options.start_url} redirects to {findings.scope.root}, which was crawled instead.")
    if rules["robots"] > summary.pages:
        summary.warnings.append(f"The site's rules for robots kept most of it out.{_ROBOTS}")
    summary.problems = _problems(settled, options)
    missed = [result.missed for result in findings.results.values() if result.missed]
    summary.model_misses = len(missed)
    if refusal := next((reason for reason in missed if "OPENAI_API_KEY" in reason), None):
        summary.problems.append(Problem(StoreError.__name__, f"Focus could not work: {refusal}."))
    summary.warnings += _warnings(findings, settled, options, pdf_hosts)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _problems(settled: Reconciled, options: Options) -> list[Problem]:
    if failure := settled.failure:
        remedy = _ROBOTS if "disallows" in failure or "noindex" in failure else ""
        message = f"Cannot crawl {options.start_url}: {failure}.{remedy} Earlier results are unchanged."
        return [Problem(SiteError.__name__, message)]
    messages = [
        f"The default {limit} cut the crawl short. Set {limit} yourself, to raise it or to accept it."
        for limit in ("max_pages", "max_pdfs", "max_time")
        if limit in settled.limits and limit not in options.model_fields_set
    ]
    if settled.held_back:
        messages.append(
            f"{settled.held_back} pages would be removed, over 30% of the site, so none was. "
            "If the report shows that they are really gone, run again with force."
        )
    return [Problem(IncompleteError.__name__, message) for message in messages]


def _warnings(findings: RunData, settled: Reconciled, options: Options, pdf_hosts: Counter[str]) -> list[str]:
    results = findings.results
    bad = sorted(key for key, result in results.items() if key.startswith(SITEMAP) and result.verdict == "failed")
    warnings = [f"The sitemap {results[key].url} was not read: {results[key].detail}." for key in bad[:_SHOWN]]
    if unread := len(bad[_SHOWN:]) + sum(key.startswith(SITEMAP) for key in findings.unfetched):
        warnings.append(f"{plural(unread, 'more sitemap')} could not be read.")
    if pdf_hosts:
        hosts = ", ".join(
            f"{host} ({count})" for host, count in sorted(pdf_hosts.items(), key=lambda pair: (-pair[1], pair))[:10]
        )
        warnings.append(f"PDFs on other hosts were left out: {hosts}. To take them, name the host in pdf_hosts.")
    if shells := sum(entry.detail == NEEDS_JAVASCRIPT for entry in settled.entries.values()):
        remedy = "set render to auto" if options.render == "never" else HOW_TO_INSTALL
        warnings.append(f"{plural(shells, 'page')} had no text without JavaScript. To read such pages, {remedy}.")
    if routed := sum(bool(result.snapshot and result.snapshot.has_routes) for result in results.values()):
        warnings.append(f"Links to views after a #, as in /#/about, were not followed on {plural(routed, 'page')}.")
    missed = Counter(result.missed for result in results.values() if result.missed)
    warnings += [
        f"Focus missed the links and infos of {plural(count, 'page')}: {reason}."
        for reason, count in missed.most_common(_SHOWN)
    ]
    return warnings
