"""Fills in a reconciled run's summary: its counts, its warnings, and the problems that make it a failure."""

from collections import Counter
from typing import get_args

from sitecrawler.config import tesseract
from sitecrawler.config.chromium import HOW_TO_INSTALL
from sitecrawler.config.options import Options
from sitecrawler.discovery import urls
from sitecrawler.discovery.secrets import without_secrets
from sitecrawler.errors import IncompleteError, SitecrawlerError, SiteError, StoreError
from sitecrawler.model.reasons import Code, Reason
from sitecrawler.model.records import Outcome, PageVersion
from sitecrawler.model.summary import Problem, Summary, plural
from sitecrawler.reconcile.data import RunData
from sitecrawler.reconcile.graph import SITEMAP
from sitecrawler.reconcile.outcomes import Reconciled
from sitecrawler.reconcile.robots_advice import REMEDIES, robots_advice

_SHOWN = 5


def summarise(
    summary: Summary, data: RunData, reconciled: Reconciled, options: Options, pdf_hosts: Counter[str]
) -> None:
    records = reconciled.records.values()
    counts = Counter(record.outcome for record in records)
    kinds = Counter(record.version.kind for record in records if record.stored and record.version)
    summary.counts = {outcome: counts[outcome] for outcome in get_args(Outcome)}
    rules = Counter(record.code.family for record in records if record.code and record.outcome == "skipped")
    summary.reasons = dict(sorted(Counter(record.code.value for record in records if record.code).items()))
    summary.skipped_by = dict(sorted(rules.items()))
    summary.pages, summary.pdfs, summary.start_key = kinds["page"], kinds["pdf"], reconciled.start_key
    summary.other_files = {kind: kinds[kind] for kind in sorted(kinds) if kind not in ("page", "pdf")}
    summary.boilerplate = reconciled.boilerplate
    summary.site_failed = bool(reconciled.failure)
    summary.partial = len(_partial(reconciled))
    summary.complete = not (reconciled.failure or reconciled.limits or reconciled.unseen or summary.partial)
    summary.awaits_force = reconciled.is_held_back or reconciled.mostly_failed
    summary.cut_by = [
        f"{limit} ({plural(count, 'URL')} left out)" for limit, count in sorted(reconciled.limits.items())
    ]
    if data.scope.site != urls.site_of(options.start_url) and not reconciled.failure:
        summary.redirected_to = root = without_secrets(data.scope.root)
        summary.warnings.append(f"{options.start_url} redirects to {root}, which was crawled instead.")
    summary.warnings += [] if reconciled.failure else robots_advice(reconciled.records, data)
    summary.problems = _problems(reconciled, options)
    missed = [result.missed for result in data.results.values() if result.missed]
    summary.model_misses = len(missed)
    if refusal := next((reason for reason in missed if reason.code is Code.MODEL_UNUSABLE), None):
        summary.problems.append(Problem(StoreError.__name__, f"Focus could not work: {refusal}."))
    faults = [result for result in data.results.values() if result.reason and result.reason.code is Code.INTERNAL_ERROR]
    if faults and not reconciled.failure:
        message = f"{plural(len(faults), 'URL')} could not be handled, such as {faults[0].url}: {faults[0].reason}."
        summary.problems.append(Problem(SitecrawlerError.__name__, message))
    summary.warnings += _warnings(data, reconciled, options, pdf_hosts)


def _partial(reconciled: Reconciled) -> list[tuple[PageVersion, Reason]]:
    """The stored pages that lack a part, and the scans of which nothing could be read."""
    return [
        (one.version, why)
        for one in reconciled.records.values()
        if one.version and (why := one.version.partial if one.stored else one.reason) and why.code.family == "partial"
    ]


def _causes(reasons: Counter[Reason]) -> str:
    """The commonest kinds of reason, each by an example."""
    counts: Counter[tuple[Code, str]] = Counter()
    examples: dict[tuple[Code, str], str] = {}
    for reason, count in sorted(reasons.items()):
        # HTTP errors are counted by status, since a 403 and a 429 call for different remedies.
        kind = reason.code, reason.message if reason.code.family == "http" else ""
        counts[kind] += count
        examples.setdefault(kind, f"{reason.message:.120}")
    listed = [f"{examples[kind]} ({count:,})" for kind, count in counts.most_common(_SHOWN)]
    return "; ".join(listed + ["others"] * (len(counts) > _SHOWN))


def _problems(reconciled: Reconciled, options: Options) -> list[Problem]:
    if failure := reconciled.failure:
        remedy = REMEDIES.get(failure.code, "")
        message = f"Cannot crawl {options.start_url}: {failure}.{remedy} Earlier results are unchanged."
        return [Problem(SiteError.__name__, message, f"Cannot crawl {options.start_url}: {failure.cause}.")]
    problems = [
        _incomplete(f"The default {limit} cut the crawl short.", f"Set {limit} yourself, to raise it or to accept it.")
        for limit in (Code.MAX_PAGES, Code.MAX_PDFS, Code.MAX_TIME)
        if any(reason.code is limit for reason in reconciled.limits) and limit not in options.model_fields_set
    ]
    if reconciled.is_held_back:
        cause = (
            f"{reconciled.damaged} pages would be removed or lose over half of their text. That is over 30% of the "
            "site, so they stay as they were."
        )
        problems.append(_incomplete(cause, "If the report shows that the site means it, run again with force."))
    if reconciled.mostly_failed:
        cause = f"{reconciled.failed.total():,} of the stored pages could not be read, and keep their last good text"
        message = (
            f"{cause}: {_causes(reconciled.failed)}. "
            "Check the site and any login. If the site means it, run again with force."
        )
        problems.append(Problem(IncompleteError.__name__, message, f"{cause}."))
    return problems


def _incomplete(cause: str, advice: str) -> Problem:
    return Problem(IncompleteError.__name__, f"{cause} {advice}", cause)


def _warnings(data: RunData, reconciled: Reconciled, options: Options, pdf_hosts: Counter[str]) -> list[str]:
    results = data.results
    bad = sorted(key for key, result in results.items() if key.startswith(SITEMAP) and result.verdict == "failed")
    warnings = [f"The sitemap {results[key].url} was not read: {results[key].reason}." for key in bad[:_SHOWN]]
    if reconciled.unseen and not reconciled.failure:
        unseen = reconciled.unseen
        warnings.insert(0, f"Not complete: {plural(unseen.total(), 'URL')} could not be read: {_causes(unseen)}.")
    if unread := len(bad[_SHOWN:]) + sum(key.startswith(SITEMAP) for key in data.unfetched):
        warnings.append(f"{plural(unread, 'more sitemap')} could not be read.")
    edited = sum(bool(version.edited_by) for version in data.stored.values())
    if edited and not any(record.version and record.version.edited_by for record in reconciled.records.values()):
        warnings.append(f"Pipelines had edited {plural(edited, 'page')}, and in this run edited none.")
    current = {version.options for version in data.fresh.values()} if options.select or options.remove else None
    kept = (
        one
        for one in reconciled.records.values()
        if one.outcome == "kept" and one.version and one.version.lane == "page"
    )
    if current and (behind := sorted(one.url for one in kept if one.version and one.version.options not in current)):
        warnings.append(
            f"select and remove may not have been applied to {plural(len(behind), 'kept page')}, "
            f"read under other options, such as {behind[0]}."
        )
    if unmatched := sum(version.selected is False for version in data.fresh.values()):
        warnings.append(f"select ({options.select}) matched no text on {plural(unmatched, 'page')}, read as usual.")
    if pdf_hosts:
        hosts = ", ".join(
            f"{host} ({count})" for host, count in sorted(pdf_hosts.items(), key=lambda pair: (-pair[1], pair))[:10]
        )
        warnings.append(f"Files on other hosts were left out: {hosts}. To take them, name the host in pdf_hosts.")
    remedy = "set render to auto" if options.render == "never" else HOW_TO_INSTALL
    if shells := sum(record.code is Code.NEEDS_JAVASCRIPT for record in reconciled.records.values()):
        warnings.append(f"{plural(shells, 'page')} had no text without JavaScript. To read such pages, {remedy}.")
    if partial := _partial(reconciled):
        causes = _causes(Counter(why for _, why in partial)).replace("partial: ", "")
        is_mendable = any(version.needs_browser and not version.rendered for version, _ in partial)
        advice = f" To run their JavaScript, {remedy}." * is_mendable
        codes = {why.code for _, why in partial}
        if Code.SCANS_UNREAD in codes:
            advice += f" To read scans, {'set ocr to auto' if options.ocr == 'never' else tesseract.HOW_TO_INSTALL}."
        advice += " A language is a package such as tesseract-ocr-deu." * (Code.SCANS_LANGUAGE in codes)
        warnings.append(f"Partial: {plural(len(partial), 'URL')} could not be read whole: {causes}.{advice}")
    missed = Counter(result.missed for result in results.values() if result.missed)
    warnings += [
        f"Focus missed the links and infos of {plural(count, 'page')}: {reason}."
        for reason, count in missed.most_common(_SHOWN)
    ]
    return warnings
