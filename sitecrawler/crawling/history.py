"""The leader's part in a site's history: recording a run's changes, and letting old ones go."""

from collections.abc import Iterable, Iterator
from itertools import islice

from sitecrawler.config.environment import Environment
from sitecrawler.config.options import Options
from sitecrawler.config.times import seconds
from sitecrawler.discovery.scope import Scope
from sitecrawler.model.documents import document_of
from sitecrawler.model.summary import Summary, plural
from sitecrawler.reconcile.changes import Difference
from sitecrawler.state.compaction import compact
from sitecrawler.state.history import History
from sitecrawler.state.run import Run
from sitecrawler.text.diff import page_diff

_MOST_DIFFS = 200  # that a dry run shows


class HistoryKeeper:
    def __init__(self, run: Run, environment: Environment) -> None:
        self._run, self._ledger, self._environment = run, run.ledger, environment
        self._history = History(run.ledger)

    def preview(self, found: Iterable[Difference]) -> dict[str, str]:
        """For a dry run, the diff of each changed page."""
        return dict(islice(self._diffs(found), _MOST_DIFFS))

    def stage(self, found: Iterable[Difference], summary: Summary, at: int, *, has_older_pages: bool) -> None:
        ledger, options, before = self._ledger, self._run.options, self._retention
        if has_older_pages and not ledger.noted("history_run"):
            ledger.note(history_since=at)
        # A run without the option must not shorten the history that an earlier one asked for.
        if "history" in options.model_fields_set:
            ledger.note(history=options.history)
        keeps_texts = self._retention > 0
        took_out = self._history.stage(self._run.events_key, found, summary.run, at, keeps_texts=keeps_texts)
        replaced = summary.counts["changed"] + summary.counts["removed"]
        if took_out or self._retention < before or (replaced and not keeps_texts):
            ledger.note(needs_compaction=1)

    def tidy(self, summary: Summary, scope: Scope) -> None:
        history, retention = self._history, self._retention
        history.expire(
            summary.finished_at - int(retention),
            lambda url: scope.filtered(url) or scope.unstored(url),
            keeps_texts=retention > 0,
        )
        if history.erased:
            summary.warnings.append(
                f"{plural(history.erased, 'older text')} left the history, with what your rules took out."
            )
        if history.erased or self._ledger.noted("needs_compaction"):
            compact(self._ledger.redis, self._environment)
            self._ledger.note(needs_compaction="")

    @property
    def _retention(self) -> float:
        return float(self._ledger.noted("history") or seconds(Options.model_fields["history"].default))

    def _diffs(self, found: Iterable[Difference]) -> Iterator[tuple[str, str]]:
        for one in found:
            if one.old and one.new and (version := one.new.version) and (before := self._ledger.document(one.old)):
                after = version.as_stored(next(self._run.texts([version.text_key])) or "")
                yield one.new.url, page_diff(before, document_of(one.new, after))
