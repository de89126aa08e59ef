"""Finds the texts that are probably not the page, but a *wall*: a login, a paywall, a maintenance notice, an error.

The signs are that a page has lost much of its text, that pages which differed now say the same, and that the text reads
as a notice. No one sign is enough.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from sitecrawler.discovery.notices import LONGEST_NOTICE, SHORT, TINY
from sitecrawler.model.reasons import Code, Reason
from sitecrawler.model.records import FetchResult, PageVersion, SuspectText
from sitecrawler.reconcile.data import RunData
from sitecrawler.reconcile.graph import landing
from sitecrawler.reconcile.provenance import has_changed, is_much_shorter, is_sites_doing
from sitecrawler.text.words import words_in

SHARED = Reason(Code.BLOCK_PAGE, "a block page: pages that should differ share this text")
NOTICE = Reason(Code.NOTICE, "a shorter text that reads as an error, a login or maintenance")
MAINTENANCE = Reason(Code.MAINTENANCE, "a maintenance page")
EVERYWHERE = Reason(Code.BLOCK_PAGE, "a block page: the site gives it at nearly every address")
PLACEHOLDER = Reason(Code.NOTICE, "a short text under another title, which may be a placeholder")
BROKEN_OFF = Reason(Code.NOTICE, "a shorter text whose markup breaks off")
_ASKS_FOR_LOGIN = Reason(Code.LOGIN_PAGE, "a page that only asks for a login")
_STILL_THERE = Reason(Code.BLOCK_PAGE, "it still shows what was taken for a wall")

_SHRUNK = 0.8  # a page has shrunk if it has less than this share of its former length
_FEWEST_SHARERS = 3  # or one less, if the text is much shorter than the page was
_NEARLY_ALL = 0.8  # of the linked pages

_Shown = dict[str, PageVersion]  # the text that each URL gave, by key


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
    unbelieved = {}  # by the text's masked hash
    for key, one in of_stored.items():
        if key not in data.fresh or not is_believed(data, key, one):
            unbelieved[shown[key].fingerprints.masked] = one
    found = {key: one for key, one in of_stored.items() if key in data.fresh}
    found |= _of_new_pages(data)
    for key, version in data.fresh.items():
        if key not in data.stored:
            suspicion = unbelieved.get(version.fingerprints.masked) or _as_remembered(data, key, version)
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
    """What the ledger keeps of a suspect text, to know it again."""
    signs = version.fingerprints
    is_certain = suspicion.certainty is Certainty.CERTAIN
    # A text that begins as a wall did is taken for one, and an accident is no wall.
    first_words = "" if suspicion.reason in (PLACEHOLDER, BROKEN_OFF) else signs.opening
    return SuspectText(signs.masked, first_words, version.length, is_certain, suspicion.is_shared)


def has_new_login_form(before: PageVersion, after: PageVersion) -> bool:
    """A password field is a sign in any language, unless the site has one on every page."""
    # Where nothing was measured before, the field may always have been there.
    had_none = bool(before.provenance.served) and not before.fingerprints.has_password_field
    return had_none and after.fingerprints.has_password_field and after.length < LONGEST_NOTICE


def has_wall_at_every_address(data: RunData) -> bool:
    """Whether what the site gave for a made-up URL is a wall, since nearly all that it links to gave the same.

    A text that says "not found" is taken at its word.
    """
    linked = []
    for key, result in data.results.items():
        if key not in data.met or key == data.start_key:
            continue
        is_file = result.version is not None and result.version.lane == "file"
        if result.verdict in ("read", "failed") and not is_file:
            linked.append(result)
    walled = sum(_gives_the_catch_all(result) for result in linked)
    return walled >= max(_FEWEST_SHARERS, _NEARLY_ALL * len(linked))


def is_closed_for_maintenance(data: RunData) -> bool:
    """Whether most of the stored pages that the run asked for speak of maintenance."""
    asked = [key for key in data.stored if key in data.results and key != data.start_key]
    closed = 0
    for key in asked:
        end = data.end_of(key)
        if end and end.reply and end.reply.notice == "maintenance":
            closed += 1
    return closed > len(asked) / 2


def _gives_the_catch_all(result: FetchResult) -> bool:
    """Whether it gave what a made-up URL gives, in words other than "not found"."""
    is_soft_404 = result.reason is not None and result.reason.code is Code.SOFT_404
    return is_soft_404 and result.reply is not None and result.reply.notice != "missing"


def _says_so(version: PageVersion) -> bool:
    """Whether a text says in so many words that the site is under maintenance, or wants a login."""
    return version.fingerprints.notice in ("login", "maintenance")


def _is_short_wall(version: PageVersion) -> bool:
    return version.length < SHORT and _says_so(version)


def _shown_for_stored_pages(data: RunData) -> _Shown:
    """The text that each stored page gave, or the new page, such as /maintenance.html, that it redirected to."""
    shown = {key: version for key, version in data.fresh.items() if key in data.stored}
    for key, end in _redirects_to_new_pages(data):
        # Pages that are merged for good share their new text too, so such a redirect counts only if it is to a wall.
        target = data.fresh[end]
        is_to_notice = _is_short_wall(target) or (target.length < TINY and bool(target.fingerprints.notice))
        is_move = data.results[key].verdict != "temporary_redirect" and not is_to_notice
        if key in data.stored and not is_move:
            shown[key] = target
    return shown


def _redirects_to_new_pages(data: RunData) -> Iterator[tuple[str, str]]:
    for key, result in data.results.items():
        forwards_to = result.version.leads_to if result.version else None  # by a meta refresh or a script
        if not (result.target or forwards_to):
            continue
        end = landing(data.results, forwards_to or key)
        if end and end in data.fresh and end not in data.stored:
            yield key, end


class _Sharing:
    """Which of the stored pages that the site has edited now say the same as others, or did in an earlier run."""

    def __init__(self, data: RunData, shown: _Shown, edited: set[str]) -> None:
        self._stored = data.stored
        self._shown = shown
        # For each text, the different texts that its pages had before. A page that is as it was adds the text itself.
        self._former_texts: defaultdict[str, set[str]] = defaultdict(set)
        for key, after in shown.items():
            former = data.stored[key] if key in edited else after
            self._former_texts[after.fingerprints.masked].add(former.fingerprints.masked or former.identity)
        self._openings = Counter(shown[key].fingerprints.opening for key in edited if self._opens_anew(key))
        # A text stays suspect although fewer pages may show it in this run.
        suspects = [record.suspect for record in data.known.values() if record.suspect]
        self._suspect_texts = {one.masked for one in suspects}
        self._suspect_openings = {one.opening for one in suspects}
        self._shared_before = {one.masked for one in suspects if one.is_shared}

    def is_on_most_pages(self, key: str) -> bool:
        return self.sharers(key) > len(self._stored) / 2

    def shares_text(self, key: str) -> bool:
        return self.sharers(key) >= self._fewest(key) or self._shown[key].fingerprints.masked in self._shared_before

    def shares_opening(self, key: str) -> bool:
        """A wall may go on with a reference, or with what is new on the site."""
        opening = self._shown[key].fingerprints.opening
        is_common = self._openings[opening] >= self._fewest(key) or opening in self._suspect_openings
        return is_common and self._opens_anew(key)

    def was_suspect(self, key: str) -> bool:
        return self._shown[key].fingerprints.masked in self._suspect_texts

    def sharers(self, key: str) -> int:
        """How many different texts have turned into the one that this page shows."""
        return len(self._former_texts[self._shown[key].fingerprints.masked])

    def _fewest(self, key: str) -> int:
        return _FEWEST_SHARERS - 1 if is_much_shorter(self._stored[key], self._shown[key]) else _FEWEST_SHARERS

    def _opens_anew(self, key: str) -> bool:
        before, after = self._stored[key], self._shown[key]
        return _has_shrunk(before, after) and after.fingerprints.opening not in ("", before.fingerprints.opening)


def _of_stored_pages(data: RunData, shown: _Shown) -> Iterator[tuple[str, Suspicion]]:
    edited = {key for key, after in shown.items() if _is_edited_by_site(data.stored[key], after)}
    if not edited:
        return
    sharing = _Sharing(data, shown, edited)
    for key in sorted(edited):
        before, after = data.stored[key], shown[key]
        is_notice = _has_turned_into_notice(before, after)
        # Missing pages may answer with a copy of the start page, and so share each edit to it.
        may_be_copied = key == data.start_key and not is_much_shorter(before, after)
        if may_be_copied and not is_notice and not sharing.is_on_most_pages(key):
            continue
        is_shared = sharing.shares_text(key)
        if is_shared and key == data.start_key:
            is_shared = not _are_missing_pages(data, sharing)
        is_wall = is_notice or is_shared or sharing.shares_opening(key)
        accident = None if is_wall else _sign_of_accident(data, before, after)
        if accident:
            yield key, Suspicion(accident, Certainty.DOUBTFUL, is_shared=False)
        elif is_wall or sharing.was_suspect(key):
            is_on_most_pages = is_shared and sharing.is_on_most_pages(key)
            certainty = _certainty(before, after, is_shared, is_on_most_pages)
            yield key, Suspicion(_reason(after, is_notice, is_shared, certainty), certainty, is_shared)


def _sign_of_accident(data: RunData, before: PageVersion, after: PageVersion) -> Reason | None:
    """Signs that need no words: a default page in a page's place, or a program that died while it wrote one."""
    was, now = before.fingerprints, after.fingerprints
    if not before.provenance.served or after.length >= before.length:
        return None
    if now.is_unclosed and not was.is_unclosed and now.opening == was.opening:
        return BROKEN_OFF
    is_stub = after.length < TINY and is_much_shorter(before, after)
    is_about_something_else = is_stub and now.opening != was.opening and _has_another_title(before, after)
    if is_about_something_else and _has_lost_every_link(data, before, after):
        return PLACEHOLDER
    return None


def _has_lost_every_link(data: RunData, before: PageVersion, after: PageVersion) -> bool:
    """An edit leaves the site's menu where it was."""
    had, has = data.link_lists([before.links, after.links])
    return bool(had) and set(had).isdisjoint(has)


def _has_another_title(before: PageVersion, after: PageVersion) -> bool:
    """With no word of the old one. "Cancelled: Spring fair" is still about the fair."""
    if not before.title or not after.title:
        return False
    return set(words_in(before.title.lower())).isdisjoint(words_in(after.title.lower()))


def _are_missing_pages(data: RunData, sharing: _Sharing) -> bool:
    """Whether those that share the start page's text may just be gone, on a site that gives it for any URL."""
    if data.missing is None or not data.missing.is_start_page:
        return False
    asked = sum(key in data.results for key in data.stored)
    return sharing.sharers(data.start_key) <= asked / 2


def _is_edited_by_site(before: PageVersion, after: PageVersion) -> bool:
    """In more than ids, addresses and its title."""
    if not has_changed(before, after) or not is_sites_doing(before, after):
        return False
    return before.fingerprints.masked != after.fingerprints.masked


def _has_shrunk(before: PageVersion, after: PageVersion) -> bool:
    return after.length < _SHRUNK * before.length


def _has_turned_into_notice(before: PageVersion, after: PageVersion) -> bool:
    if after.length >= LONGEST_NOTICE and before.fingerprints.notice == after.fingerprints.notice:
        return False  # it always ended with "Log in to comment"
    if is_much_shorter(before, after):
        return bool(after.fingerprints.notice) or has_new_login_form(before, after)
    # With less of a cut, the text must newly say so, and have taken the place of what the page said.
    if not _says_so(after) or before.fingerprints.notice == after.fingerprints.notice:
        return False
    is_replaced = after.length < TINY and after.fingerprints.opening != before.fingerprints.opening
    return is_replaced or _has_shrunk(before, after) or has_new_login_form(before, after)


def _certainty(before: PageVersion, after: PageVersion, is_shared: bool, is_on_most_pages: bool) -> Certainty:
    is_outright = _says_so(after) or has_new_login_form(before, after)
    if after.length < TINY and (is_outright or is_on_most_pages):
        return Certainty.CERTAIN
    if after.length < SHORT and is_outright and is_shared:
        return Certainty.CERTAIN
    is_short_and_shared = is_shared and after.length < LONGEST_NOTICE
    if is_outright or is_short_and_shared or is_much_shorter(before, after):
        return Certainty.LIKELY
    return Certainty.DOUBTFUL


def _reason(after: PageVersion, is_notice: bool, is_shared: bool, certainty: Certainty) -> Reason:
    if is_shared and certainty is Certainty.CERTAIN and after.fingerprints.notice == "maintenance":
        return MAINTENANCE
    return NOTICE if is_notice else SHARED


def _of_new_pages(data: RunData) -> dict[str, Suspicion]:
    """Walls before pages that have no earlier text to compare with, as on a first crawl."""
    notices = {key: version for key, version in data.fresh.items() if _is_short_wall(version)}
    # By path, since a real page is often linked with several queries.
    paths: defaultdict[str, set[str]] = defaultdict(set)
    ends = {key: key for key in notices}
    ends.update(_redirects_to_new_pages(data))
    for key, end in ends.items():
        if end in notices:
            paths[notices[end].fingerprints.masked].add(key.partition("?")[0].rstrip("/"))
    found = {}
    for key in notices.keys() - data.stored.keys():
        version = notices[key]
        is_maintenance = version.fingerprints.notice == "maintenance"
        reason = MAINTENANCE if is_maintenance else _ASKS_FOR_LOGIN
        fewest = _FEWEST_SHARERS - 1 if version.length < TINY else _FEWEST_SHARERS
        if key == data.start_key:
            # Its other addresses, such as /index.html, share its text. So it counts only if the site gave no other.
            if _is_all_that_was_given(data):
                found[key] = Suspicion(reason, Certainty.LIKELY, is_shared=False)
        elif len(paths[version.fingerprints.masked]) >= fewest:
            found[key] = Suspicion(reason, Certainty.CERTAIN, is_shared=True)
        elif is_maintenance and version.length < TINY:
            found[key] = Suspicion(reason, Certainty.LIKELY, is_shared=False)
    return found


def _is_all_that_was_given(data: RunData) -> bool:
    """Whether every URL gave one text, although the crawl was free to go on from the start page."""
    if data.missing is None:
        return False
    return len({version.fingerprints.masked for version in data.fresh.values()}) == 1


def _as_remembered(data: RunData, key: str, version: PageVersion) -> Suspicion | None:
    """For a page that left the store behind a wall, and still shows that wall or one like it."""
    suspect = data.known[key].suspect if key in data.known else None
    if not suspect:
        return None
    is_the_same = suspect.masked == version.fingerprints.masked
    if is_the_same and suspect.is_certain:
        return Suspicion(_STILL_THERE, Certainty.CERTAIN, suspect.is_shared)
    opens_alike = suspect.opening == version.fingerprints.opening and _SHRUNK * version.length < suspect.length
    if is_the_same or opens_alike or _is_short_wall(version):
        reason = _STILL_THERE.advising("; if that is the page, run with force")
        return Suspicion(reason, Certainty.LIKELY, suspect.is_shared)
    return None
