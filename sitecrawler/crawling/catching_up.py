"""Passes the stored pages that a run did not fetch through the user's pipelines, where those are new."""

from copy import deepcopy
from dataclasses import replace
from typing import Protocol

from sitecrawler.model.records import FetchResult, PageRecord
from sitecrawler.reconcile.data import RunData
from sitecrawler.reconcile.decide import reconcile
from sitecrawler.reconcile.outcomes import Reconciled


class UserPipelines(Protocol):
    def is_behind(self, record: PageRecord) -> bool:
        """Whether the page is stored as other pipelines, or none, left it."""

    def catch_up(self, record: PageRecord) -> FetchResult | bool:
        """Passes its stored text through them, and changes its version.

        Gives a result if they drop it, and otherwise whether they took words out of it.
        """


def catch_up(pipelines: UserPipelines, data: RunData, reconciled: Reconciled) -> tuple[Reconciled, set[str]]:
    """The run reconciled again with its kept pages edited, and the keys of those from which words were taken."""
    kept = [key for key, record in reconciled.records.items() if record.outcome == "kept"]
    # Pipelines may be new in a way that no hash shows, as by a list of words in a file. Then it shows in what they do.
    have_shown_new_rule = any(result.takes_out for result in data.results.values())
    behind = [key for key in kept if have_shown_new_rule or pipelines.is_behind(data.known[key])]
    if reconciled.failure or not behind:
        return reconciled, set()
    edited, dropped, taken_from = {}, {}, set()
    for key in behind:
        # A copy, since the old record may be put on other stores' shelves. The new one is not true for those stores.
        edited[key] = record = deepcopy(data.known[key])
        record.stores = tuple(store for store in record.stores if store == data.store)
        effect = pipelines.catch_up(record)
        if isinstance(effect, FetchResult):
            dropped[key] = effect
        elif effect:
            taken_from.add(key)
    data = replace(data, known={**data.known, **edited}, results={**data.results, **dropped})
    return reconcile(data), taken_from
