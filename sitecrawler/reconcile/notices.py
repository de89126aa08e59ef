"""Finds the texts that are probably not the page: a login wall, a maintenance notice, an error."""

from collections import Counter, defaultdict

from sitecrawler.model.reasons import Code, Reason
from sitecrawler.model.records import PageVersion
from sitecrawler.reconcile.data import RunData, has_changed, is_much_shorter
from sitecrawler.reconcile.graph import landing

_SHRUNK = 0.8
SHARED = Reason(Code.BLOCK_PAGE, "a block or maintenance page: pages that differed now share this text")
NOTICE = Reason(Code.NOTICE, "a much shorter text that reads as an error, a login or maintenance")


def texts_in_doubt(data: RunData) -> dict[str, Reason]:
    """Why each suspect new text is in doubt, by key. A stored page is included even if its doubt has ended."""
    stored, fresh = data.stored, data.fresh
    now = {key: version for key, version in fresh.items() if key in stored} | _redirected_to_new_pages(data)
    suspects = {
        key for key, after in now.items() if has_changed(stored[key], after) and stored[key].masked != after.masked
    }
    if not suspects:
        return {}
    # For each new text, the different texts that its pages had before. Several of them are the sign of a wall.
    # A page that has not changed adds the text itself.
    former_texts: defaultdict[str, set[str]] = defaultdict(set)
    for key, after in now.items():
        former_texts[after.masked].add(stored[key].masked or stored[key].identity if key in suspects else after.masked)
    # Pages that have shrunk and now begin alike, whatever follows.
    shrunk = {
        key
        for key in suspects
        if now[key].length < _SHRUNK * stored[key].length
        if now[key].opening not in ("", stored[key].opening)
    }
    openings = Counter(now[key].opening for key in shrunk)
    # Once in doubt, a text stays so, although fewer pages may show it in this run.
    doubted_before = {one for record in data.known.values() for one in record.doubted_text.split()}
    doubts = {}
    for key in suspects:
        after, sharers = now[key], len(former_texts[now[key].masked])
        if key in shrunk:
            sharers = max(sharers, openings[after.opening])
        is_shorter = is_much_shorter(stored[key], after)
        if key == data.start_key and not is_shorter and sharers <= len(stored) / 2:
            continue  # The start page was edited, and some missing pages answer with a copy of it.
        if is_shorter and after.reads_as_notice:
            doubts[key] = NOTICE
        elif (
            sharers >= (2 if is_shorter else 3)
            or after.masked in doubted_before
            or (key in shrunk and after.opening in doubted_before)
        ):
            doubts[key] = SHARED
    # A new URL that shows such a text is not stored either.
    open_texts = {now[key].masked for key in doubts if not data.doubt_has_ended(key, of_text=key in fresh)}
    doubts |= {key: SHARED for key, version in fresh.items() if key not in stored and version.masked in open_texts}
    return {key: reason for key, reason in doubts.items() if key in fresh}


def _redirected_to_new_pages(data: RunData) -> dict[str, PageVersion]:
    """Maps each stored page with a temporary redirect to a new one, such as /maintenance.html, to that one's text."""
    ends = {
        key: landing(data.results, key) or ""
        for key, result in data.results.items()
        if result.verdict == "temporary_redirect" and key in data.stored
    }
    return {key: data.fresh[end] for key, end in ends.items() if end in data.fresh and end not in data.stored}
