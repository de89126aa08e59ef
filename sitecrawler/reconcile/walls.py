"""Finds the texts that are probably not the page, but a *wall*: a login, a paywall, a maintenance notice, an error.

The signs are that a page has lost most of its text, that pages which differed now say the same, and that the text reads
as a notice. No one sign is enough.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from sitecrawler.discovery.notices import LONGEST_NOTICE, TINY
from sitecrawler.model.reasons import Code, Reason
from sitecrawler.model.records import FetchResult, PageVersion, SuspectText
from sitecrawler.reconcile.data import RunData
from sitecrawler.reconcile.graph import landing
from sitecrawler.reconcile.provenance import has_changed, is_cut_by_site, is_our_change, is_shortened_by_site

SHARED = Reason(Code.BLOCK_PAGE, "a block page: pages that should differ share this text")
NOTICE = Reason(Code.NOTICE, "a much shorter text that reads as an error, a login or maintenance")
MAINTENANCE = Reason(Code.MAINTENANCE, "a maintenance page")
EVERYWHERE = Reason(Code.BLOCK_PAGE, "a block page: the site gives it at nearly every address")

_SHRUNK = 0.8  # of its length
_FEWEST_SHARERS = 3  # or one less, if the text is much shorter than the page was
_SHORT = 1000  # characters
_NEARLY_ALL = 0.8  # of the linked pages


class Certainty(Enum):
    DOUBTFUL = auto()  # it may well be an edit, and is stored after a week
    LIKELY = auto()  # a wall, unless `force` says that it is the page
    CERTAIN = auto()  # a wall, which is never stored


@dataclass(frozen=True, slots=True)
class Suspicion:
    reason: Reason
    certainty: Certainty
    is_shared: bool


def suspicions(data: RunData) -> dict[str, Suspicion]:
    """What speaks against each suspect text that this run read, by key."""
    shown = _shown_for_stored_pages(data)
    of_stored = dict(_of_stored_pages(data, shown))
    # A new URL that shows such a text is not stored either.
    open_texts = {shown[key].fingerprints.masked: one for key, one in of_stored.items() if not _ends(data, key, one)}
    found = {key: one for key, one in of_stored.items() if key in data.fresh}
    found |= _of_new_pages(data)
    for key, version in data.fresh.items():
        if key not in data.stored:
            suspicion = open_texts.get(version.fingerprints.masked) or _as_remembered(data, key, version)
            if suspicion:
                found[key] = suspicion
    return found


def is_believed(data: RunData, key: str, suspicion: Suspicion) -> bool:
    """Whether a suspect text is stored after all."""
    if key == data.start_key and not suspicion.is_shared:
        return data.force  # or a site that has really shrunk to a line could never be crawled again
    if suspicion.certainty is Certainty.DOUBTFUL and key in data.stored:
        return data.doubt_has_ended(key, of_text=True)
    return data.force and suspicion.certainty is not Certainty.CERTAIN


def remembered(version: PageVersion, suspicion: Suspicion) -> SuspectText:
    signs = version.fingerprints
    is_certain = suspicion.certainty is Certainty.CERTAIN
    return SuspectText(signs.masked, signs.opening, version.length, is_certain, suspicion.is_shared)


def has_wall_at_every_address(data: RunData) -> bool:
    """Whether what the site gave for a made-up URL is a wall, since nearly all that it links to gave the same.

    A text that says "not found" is taken at its word.
    """
    linked = [
        result
        for key, result in data.results.items()
        if key in data.met and key != data.start_key and result.verdict in ("read", "failed")
        if not (result.version and result.version.lane == "file")
    ]
    walled = sum(_gives_the_catch_all(result) for result in linked)
    return walled >= max(_FEWEST_SHARERS, _NEARLY_ALL * len(linked))


def is_closed_for_maintenance(data: RunData) -> bool:
    """Whether most of the stored pages that the run asked for speak of maintenance."""
    asked = [key for key in data.stored if key in data.results and key != data.start_key]
    replies = (end.reply for key in asked if (end := data.end_of(key)))
    closed = sum(reply is not None and reply.notice == "maintenance" for reply in replies)
    return closed > len(asked) / 2


def _gives_the_catch_all(result: FetchResult) -> bool:
    is_soft_404 = result.reason is not None and result.reason.code is Code.SOFT_404
    return is_soft_404 and result.reply is not None and result.reply.notice != "missing"


def _ends(data: RunData, key: str, suspicion: Suspicion) -> bool:
    return key in data.fresh and is_believed(data, key, suspicion)


def _shown_for_stored_pages(data: RunData) -> dict[str, PageVersion]:
    """The text that each stored page gave, or the new page, such as /maintenance.html, that it redirected to."""
    shown = {key: version for key, version in data.fresh.items() if key in data.stored}
    for key, end in _redirects_to_new_pages(data):
        # Pages that are merged for good share their new text too, so such a redirect counts only if it is to a notice.
        is_move = data.results[key].verdict == "permanent_redirect" and not _is_tiny_notice(data.fresh[end])
        if key in data.stored and not is_move:
            shown[key] = data.fresh[end]
    return shown


def _redirects_to_new_pages(data: RunData) -> Iterator[tuple[str, str]]:
    for key, result in data.results.items():
        end = landing(data.results, key) if result.target else None
        if end and end in data.fresh and end not in data.stored:
            yield key, end


def _of_stored_pages(data: RunData, shown: dict[str, PageVersion]) -> Iterator[tuple[str, Suspicion]]:
    stored = data.stored
    edited = {key for key, after in shown.items() if _is_edited_by_site(stored[key], after)}
    if not edited:
        return
    # For each text, the different texts that its pages had before. A page that has not changed adds the text itself.
    former_texts: defaultdict[str, set[str]] = defaultdict(set)
    for key, after in shown.items():
        former = stored[key] if key in edited else after
        former_texts[after.fingerprints.masked].add(former.fingerprints.masked or former.identity)
    reopened = {key for key in edited if _has_shrunk_and_opens_anew(stored[key], shown[key])}
    openings = Counter(shown[key].fingerprints.opening for key in reopened)
    # A text stays suspect although fewer pages may show it in this run.
    suspects = [record.suspect for record in data.known.values() if record.suspect]
    suspect_texts, suspect_openings = {one.masked for one in suspects}, {one.opening for one in suspects}
    shared_before = {one.masked for one in suspects if one.is_shared}

    for key in edited:
        before, after, signs = stored[key], shown[key], shown[key].fingerprints
        is_cut = is_cut_by_site(before, after)
        fewest = _FEWEST_SHARERS - 1 if is_cut else _FEWEST_SHARERS
        sharers = len(former_texts[signs.masked])
        # Missing pages may answer with a copy of the start page, and so share each edit to it.
        if key == data.start_key and not is_cut and sharers <= len(stored) / 2:
            continue
        is_copied_by_few = key == data.start_key and _are_missing_pages(data, sharers)
        shares_text = sharers >= fewest and not is_copied_by_few
        shares_opening = key in reopened and (openings[signs.opening] >= fewest or signs.opening in suspect_openings)
        if _has_turned_into_notice(before, after) or shares_text or shares_opening or signs.masked in suspect_texts:
            yield key, _judged(before, after, shares_text or signs.masked in shared_before)


def _are_missing_pages(data: RunData, sharers: int) -> bool:
    """Whether those that share the start page's text may just be gone, on a site that gives it for any URL."""
    if data.missing is None or not data.missing.is_start_page:
        return False
    asked = sum(key in data.results for key in data.stored)
    return sharers <= asked / 2


def _is_edited_by_site(before: PageVersion, after: PageVersion) -> bool:
    """In more than ids, addresses and its title."""
    if not has_changed(before, after) or is_our_change(before, after):
        return False
    return before.fingerprints.masked != after.fingerprints.masked


def _has_shrunk_and_opens_anew(before: PageVersion, after: PageVersion) -> bool:
    has_shrunk = after.length < _SHRUNK * before.length and is_shortened_by_site(before, after)
    return has_shrunk and after.fingerprints.opening not in ("", before.fingerprints.opening)


def _has_turned_into_notice(before: PageVersion, after: PageVersion) -> bool:
    has_new_form = _has_new_login_form(before, after)
    if is_cut_by_site(before, after):
        return bool(after.fingerprints.notice) or has_new_form
    # A page that was short already shows it by the form, and by speaking of a login.
    return has_new_form and after.fingerprints.notice == "login" and before.fingerprints.notice != "login"


def _has_new_login_form(before: PageVersion, after: PageVersion) -> bool:
    """A password field is a sign in any language, unless the site has one on every page."""
    # Where nothing was measured before, the field may always have been there.
    had_none = bool(before.provenance.served) and not before.fingerprints.has_password_field
    return had_none and after.fingerprints.has_password_field and after.length < LONGEST_NOTICE


def _judged(before: PageVersion, after: PageVersion, is_shared: bool) -> Suspicion:
    is_notice = bool(after.fingerprints.notice) or _has_new_login_form(before, after)
    is_cut = is_cut_by_site(before, after)
    is_tiny_with_a_sign = after.length < TINY and (is_notice or is_shared)
    is_short_with_both = after.length < _SHORT and is_notice and is_shared
    if is_tiny_with_a_sign or is_short_with_both:
        certainty = Certainty.CERTAIN
    elif is_cut or is_notice or (is_shared and after.length < LONGEST_NOTICE):
        certainty = Certainty.LIKELY
    else:
        certainty = Certainty.DOUBTFUL
    if certainty is Certainty.CERTAIN and is_shared and after.fingerprints.notice == "maintenance":
        return Suspicion(MAINTENANCE, certainty, is_shared)
    return Suspicion(NOTICE if is_notice and is_cut else SHARED, certainty, is_shared)


def _is_tiny_notice(version: PageVersion) -> bool:
    return version.length < TINY and version.fingerprints.notice in ("login", "maintenance")


def _of_new_pages(data: RunData) -> dict[str, Suspicion]:
    """Walls before pages that have no earlier text to compare with, as on a first crawl."""
    notices = {key: version for key, version in data.fresh.items() if _is_tiny_notice(version)}
    # By path, since a real page is often linked with several queries.
    paths: defaultdict[str, set[str]] = defaultdict(set)
    for key, end in [*zip(notices, notices, strict=True), *_redirects_to_new_pages(data)]:
        if end in notices:
            paths[notices[end].fingerprints.masked].add(key.partition("?")[0].rstrip("/"))
    found = {}
    for key, version in notices.items():
        is_maintenance = version.fingerprints.notice == "maintenance"
        if key in data.stored:
            continue
        if key == data.start_key:
            if is_maintenance and _start_leads_nowhere(data):
                found[key] = Suspicion(MAINTENANCE, Certainty.CERTAIN, is_shared=False)
        elif len(paths[version.fingerprints.masked]) >= _FEWEST_SHARERS:
            found[key] = Suspicion(MAINTENANCE if is_maintenance else SHARED, Certainty.CERTAIN, is_shared=True)
    return found


def _start_leads_nowhere(data: RunData) -> bool:
    """Whether the start page's text is all that the site gave, although the crawl was free to go on."""
    if data.missing is None:
        return False
    return len({version.fingerprints.masked for version in data.fresh.values()}) == 1


def _as_remembered(data: RunData, key: str, version: PageVersion) -> Suspicion | None:
    """For a page that left the store behind a wall, and still shows that wall."""
    suspect = data.known[key].suspect if key in data.known else None
    if not suspect:
        return None
    is_the_same = suspect.masked == version.fingerprints.masked
    opens_alike = suspect.opening == version.fingerprints.opening and _SHRUNK * version.length < suspect.length
    if not (is_the_same or opens_alike):
        return None
    certainty = Certainty.CERTAIN if suspect.is_certain else Certainty.LIKELY
    return Suspicion(NOTICE if version.fingerprints.notice else SHARED, certainty, suspect.is_shared)
