"""What must hold after each run, as docs/removals.md, docs/history.md and docs/extraction-rules.md promise.

Each check counts in `tally` the times that it had something at stake, since one that never has proves nothing.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from tests.stage.histories.evidence import Night, OldText
from tests.stage.histories.shop import (
    BODY,
    BOT_WALL_TEXT,
    BOT_WALLS,
    BOX,
    LEAD,
    MEMBERS_ONLY,
    NOTICES,
    Shop,
    page_at,
)
from tests.stage.histories.user import PUBLIC, User
from tests.stage.website import prose

FEW, MASS_DAMAGE, NEARLY_ALL = 2, 0.3, 0.8


@dataclass
class _StoreMemory:
    is_in_step: bool = True  # its files are what its last run decided
    bad_since: dict[str, int] = field(default_factory=dict)  # the day, by page
    may_go: set[str] = field(default_factory=set)  # pages, until a whole run finds them well again
    unmeasured: set[str] = field(default_factory=set)  # the paths that have not been read since Redis was lost
    walled: set[str] = field(default_factory=set)  # the paths that had a page, and have shown a wall ever since


class Promises:
    def __init__(self, shop: Shop, user: User, tally: Counter[str]) -> None:
        self.day = 0
        self.stores: defaultdict[str | None, _StoreMemory] = defaultdict(_StoreMemory)
        self._shop, self._user, self._tally = shop, user, tally
        self.cut_unmeasured: set[str] = set()  # the pages whose cut by the user may have been taken for a wall
        self._members_history: set[OldText] = set()  # the texts that a run without the login was not given
        self._read_with_login: set[str] = set()  # pages
        self._to_erase: set[OldText] = set()  # a rule took their words in a run that did not go through
        self._to_redact: set[OldText] = set()  # those of them that must then go

    def note_lost_redis(self, store: str, paths: set[str]) -> None:
        """`paths` are those of all the store's files."""
        self.stores[store].unmeasured = paths
        self.stores[store].walled.clear()

    def check(self, night: Night) -> None:
        self._note_unmeasured_cuts(night)
        self._note_what_may_go(night)
        self._good_pages_stay(night)
        self._what_was_read_is_stored(night)
        self._a_cut_by_the_site_is_held_back(night)
        self._only_lost_text_is_held_back(night)
        self._a_mistyped_include_is_held_back(night)
        self._history_is_erased_only_on_proof(night)
        self._a_replaced_text_enters_history(night)
        self._what_the_rules_take_is_nowhere(night)
        self._what_the_login_showed_stays_behind_it(night)
        self._a_wall_is_never_stored(night)
        self._an_expired_login_fails_the_run(night)
        self._a_banner_stays_with_its_pages(night)
        self._remember(night)

    # Which pages stay.

    def _note_unmeasured_cuts(self, night: Night) -> None:
        for path in night.before.paths:
            if self._is_cut_unmeasured(night, path) and self._shop.reads_as_a_wall_when_cut(page_at(path)):
                self.cut_unmeasured.add(page_at(path))

    def _is_cut_unmeasured(self, night: Night, path: str) -> bool:
        """Whether the user cuts a page that is known only from its file in a store. Nothing then clears the site."""
        is_cut = self._user.removes_boxes and any(BOX in text for text in night.before.texts_at(path))
        return is_cut and path in self._memory(night).unmeasured

    def _looks_like_a_wall(self, page: str) -> bool:
        return page in self.cut_unmeasured or (self._shop.is_cut and self._shop.reads_as_a_wall_when_cut(page))

    def _note_what_may_go(self, night: Night) -> None:
        shop, command, good = self._shop, night.command, night.before.good_pages
        memory = self._memory(night)
        # A dead page that an outage kept out of the store is still in the ledger, and its week begins all the same.
        for path in night.before.paths | set(map(shop.path_of, {*shop.pages(command.login), *shop.dead_links})):
            page = page_at(path)
            if command.excludes(page) and not self._must_hold_exclusion(night):
                memory.may_go.add(page)
            if shop.is_well(page, command.login) and not self._looks_like_a_wall(page):
                continue
            if shop.is_silent_about(page):
                self._tally["pages guarded"] += page in good
                continue
            has_waited = self.day - memory.bad_since.setdefault(page, self.day) >= 7
            has_lost_its_login = command.store != PUBLIC and not command.login
            # One page alone that turns into a notice in an unknown language is an edit.
            if command.force or has_waited or has_lost_its_login or shop.is_gone(path) or len(good) < 2:
                memory.may_go.add(page)
                self._tally["doubts that may end"] += page in good and has_waited
            else:
                self._tally["pages guarded"] += page in good

    def _good_pages_stay(self, night: Night) -> None:
        lost = night.before.good_pages - night.after.good_pages - self._memory(night).may_go
        assert not lost, f"a good text was replaced or removed too soon: {lost}"

    def _what_was_read_is_stored(self, night: Night) -> None:
        shop, editions = self._shop, self._shop.pages(night.command.login and not self._shop.expired_login)
        for path in self._believed(night):
            text = night.after.dump.get(path, "")
            assert prose(editions[page_at(path)]) in text, f"/{path} was read, and is not stored as it is now"
            assert (BODY in text) != shop.is_cut, f"/{path} is not as long as the site has it"

    # Whose change it is, and what is damage.

    def _a_cut_by_the_site_is_held_back(self, night: Night) -> None:
        is_at_stake = self._shop.is_cut and night.is_plain and self._memory(night).is_in_step
        if not is_at_stake or night.command.force:
            return
        cut = {path for path in self._read_well(night) if BODY in night.before.store.get(path, "")}
        if len(cut) <= max(FEW, MASS_DAMAGE * len(self._checked(night))):
            return
        assert night.has_failed, "a cut by the site went through"
        assert all(BODY in night.after.store[path] for path in cut), "a cut by the site reached the store"
        self._tally["cuts by the site held"] += 1
        self._tally["cuts by the site held under a limit"] += bool(night.command.max_pages)
        is_rule_new = self._user.removes_boxes and any(BOX in night.before.store[path] for path in cut)
        self._tally["cuts by the site held with a new remove"] += is_rule_new

    def _only_lost_text_is_held_back(self, night: Night) -> None:
        if not night.is_trusted or night.command.force:
            return
        at_risk = {path for path in night.before.paths if self._may_lose_text(night, path)}
        if len(at_risk) > FEW:
            return
        safe = (night.before.good_paths & night.requested) - at_risk
        is_partial = bool(night.before.paths - night.requested)
        if is_partial and len(at_risk) == FEW and safe <= {""}:
            return  # both of the pages that it checked
        assert not night.is_held_back, f"the run was held back, although only {at_risk} could lose text"
        moved = {path for path in safe if path != self._shop.path_of(page_at(path))}
        cut = {path for path in safe if self._user.removes_boxes and BOX in night.before.store[path]}
        self._tally["mass moves let through"] += len(moved) > FEW
        self._tally["mass cuts by the user let through"] += len(cut) > FEW
        self._tally["mass moves with a cut by the user let through"] += len(moved & cut) > FEW

    def _may_lose_text(self, night: Night, path: str) -> bool:
        shop, page, texts = self._shop, page_at(path), night.before.texts_at(path)
        if night.command.excludes(page) or not shop.is_well(page, night.command.login):
            return True
        if shop.is_cut and any(BODY in text for text in texts):
            return True
        if self._is_cut_unmeasured(night, path) or page in self.cut_unmeasured:
            return True
        new_path = shop.path_of(page)
        if path == new_path:
            return False
        # Only its first run at a new path vouches for a page that may have been edited too.
        if {one for one in night.before.paths if page_at(one) == page} == {path}:
            return False
        old_text = night.before.shelf.get(path) or night.before.ledger.get(path)
        return old_text is None or old_text != night.after.ledger.get(new_path)

    def _a_mistyped_include_is_held_back(self, night: Night) -> None:
        if self._must_hold_exclusion(night) and night.summary:
            assert night.has_failed, "a mistyped include went through"
            self._tally["mistyped includes held, with history at stake"] += bool(night.before.history)

    def _must_hold_exclusion(self, night: Night) -> bool:
        command = night.command
        if not command.has_mistyped_include or command.force or night.is_resumed:
            return False
        return self._memory(night).is_in_step and len(night.before.good_pages - {""}) > FEW

    # History.

    def _history_is_erased_only_on_proof(self, night: Night) -> None:
        for old in night.before.history - night.after.history:
            assert not night.has_failed or old.path in night.before.full_histories, "a failed run erased an old text"
            why = "an earlier run's proof" if old in self._to_erase else self._proof_for(night, old.path)
            assert why or old.path in night.before.full_histories, f"an old text of /{old.path} was erased on a guess"
            self._tally[f"old texts erased: {why}"] += 1
        if night.has_failed or not night.summary:
            self._to_erase |= {old for old in night.after.history if self._is_taken_from(night, old.path)}
        else:
            assert not self._to_redact & night.after.history, "what a failed run left to erase is still there"
        if night.has_failed and night.command.excluded:
            self._tally["exclusions in a failed run"] += 1
        self._tally["old texts kept"] += len(night.before.history & night.after.history)

    def _a_replaced_text_enters_history(self, night: Night) -> None:
        if night.is_resumed:
            return
        remembered = {(old.path, old.text) for old in night.after.history}
        taken = self._taken_phrases(night)
        for path, text in night.before.ledger.items():
            if night.after.ledger.get(path) == text or self._proof_for(night, path):
                continue
            if path in self._memory(night).unmeasured:
                continue  # after a lost Redis, the text that is replaced is the store's own
            if taken & _phrases(text):
                continue
            assert (path, text) in remembered, f"the text that /{path} had is not in its history"
            self._tally["replaced texts that entered history"] += 1

    def _proof_for(self, night: Night, path: str) -> str | None:
        """Why a page's history may be erased in this run, if it may."""
        command, page = night.command, page_at(path)
        if self._is_taken_from(night, path):
            return "a rule took words"
        if night.has_failed or self._must_hold_exclusion(night):
            return None
        if command.excludes(page):
            return "excluded"
        if command.force and not command.login and page in self._read_with_login:
            return "force without the login"
        return None

    def _is_taken_from(self, night: Night, path: str) -> bool:
        texts = night.before.texts_at(path)
        # After a bad deploy the box comes back, and `remove` is seen to take words that the rest of the page had too.
        is_box_back = self._user.removes_boxes and any(BODY not in text for text in texts)
        return is_box_back or any(map(self._has_what_rules_take, texts))

    def _taken_phrases(self, night: Night) -> set[tuple[str, ...]]:
        """Each word that a rule may have taken out of some page, with its neighbours."""
        taken = set()
        for path, text in night.before.ledger.items():
            if not self._is_taken_from(night, path):
                continue
            lost = set(_words(text)) - set(_words(night.after.ledger.get(path, "")))
            # The ledger may have had another store's text, and the start page has the others' boilerplate.
            is_only_redacted = not self._user.removes_boxes and path not in night.before.shelf and path != ""
            if is_only_redacted:
                lost &= set(self._user.redacted)
            taken |= {phrase for phrase in _phrases(text) if lost.intersection(phrase)}
        return taken

    def _has_what_rules_take(self, text: str) -> bool:
        return self._has_redacted_word(text) or (self._user.removes_boxes and BOX in text)

    def _has_redacted_word(self, text: str) -> bool:
        return any(word in text for word in self._user.redacted)

    def _what_the_rules_take_is_nowhere(self, night: Night) -> None:
        if not night.is_trusted:
            return
        after, user = night.after, self._user
        # A page that is held back keeps its text, but that too goes through new pipelines.
        believed = self._believed(night)
        for path in believed:
            assert not self._has_what_rules_take(after.dump[path]), f"the dump of /{path} has what a rule takes"
            if night.is_synced:
                assert not self._has_what_rules_take(after.store.get(path, "")), f"the store's /{path} has it"
        for path, text in after.dump.items():
            # The ledger may have another store's text, which the rules reach in that store's next run.
            own_text = night.before.shelf.get(path) or night.before.ledger.get(path, "")
            if not self._has_redacted_word(own_text):
                continue
            is_caught_up = user.lists_words_in_a_setting and LEAD in text
            if path in believed or is_caught_up:
                past = {old for old in after.history if old.path == path and self._has_redacted_word(old.text)}
                assert not self._has_redacted_word(text), f"/{path} still has a redacted word"
                assert night.has_failed or not past, f"the history of /{path} still has a redacted word"
                self._to_redact |= past
                self._tally["pages redacted" if path in believed else "kept pages redacted"] += 1

    def _what_the_login_showed_stays_behind_it(self, night: Night) -> None:
        command, after = night.command, night.after
        if command.store == PUBLIC:
            assert not any(MEMBERS_ONLY in text for text in after.store.values()), "a member's text is in public"
        if command.login or not night.is_trusted:
            return
        shown = {path for path, text in after.dump.items() if MEMBERS_ONLY in text}
        assert not shown, "a member's text is in the dump"
        closed = {path for path, text in night.before.ledger.items() if MEMBERS_ONLY in text}
        self._tally["members' pages that left the dump"] += len(closed)
        for old in night.before.history | after.history:
            has_left = MEMBERS_ONLY not in after.ledger.get(old.path, "")
            if old.path in closed and MEMBERS_ONLY in old.text and (has_left or command.force):
                self._members_history.add(old)
        if command.force and not night.has_failed:
            assert not self._members_history & after.history, "force left a member's text in history"
            self._tally["members' old texts erased by force"] += len(self._members_history & night.before.history)

    # Walls.

    def _a_wall_is_never_stored(self, night: Night) -> None:
        shop, after, memory = self._shop, night.after, self._memory(night)
        everything = [*after.store.values(), *after.dump.values(), *(old.text for old in after.history)]
        assert not any(BOT_WALL_TEXT in text for text in everything), "a bot wall was stored"
        self._tally["bot walls met"] += sum(shop.trouble_with(page_at(path)) in BOT_WALLS for path in night.requested)
        if not night.is_plain or not memory.is_in_step:
            memory.walled.clear()
            return
        # With no earlier text, one page that asks for a login may be a real one.
        walls = {path for path in night.requested if shop.trouble_with(page_at(path)) == "wall"}
        memory.walled &= night.before.good_paths | walls
        memory.walled |= walls & night.before.good_paths - {""}
        for path in memory.walled & walls:
            assert NOTICES["wall"] not in after.store.get(path, ""), f"a login wall was stored at /{path}"
            self._tally["login walls kept out"] += 1
            self._tally["login walls kept out after the page had gone"] += path not in after.store

    def _an_expired_login_fails_the_run(self, night: Night) -> None:
        shop, command, before = self._shop, night.command, night.before
        if not (shop.expired_login and command.login and night.is_plain and self._memory(night).is_in_step):
            return
        path = shop.path_of("staff")
        if path not in night.requested & before.good_paths or command.force or "*" in shop.trouble:
            return
        assert night.has_failed, "a login wall did not fail the run"
        assert before.good_pages <= night.after.good_pages, "a page was removed although the login had expired"
        self._tally["expired logins that failed the run"] += 1
        self._tally["expired logins after a week"] += self.day - self._memory(night).bad_since["staff"] >= 7

    # Banners.

    def _a_banner_stays_with_its_pages(self, night: Night) -> None:
        shop, dump = self._shop, night.after.dump
        if not shop.banner or "" not in self._believed(night):
            return
        read = self._believed(night) - {""}
        having = {path for path in read if page_at(path) in shop.bannered}
        if not having:
            return
        is_on_start_page = shop.banner in dump[""]
        if len(having) < NEARLY_ALL * len(read):
            assert all(shop.banner in dump[path] for path in having), "a banner left the pages that it is about"
            assert is_on_start_page == ("" in shop.bannered), "the start page got a banner of a few pages"
            self._tally["banners that stayed with their pages"] += 1
            return
        assert is_on_start_page or all(shop.banner in dump[path] for path in having), "a banner is stored nowhere"
        if "" in shop.bannered and having == dump.keys() - {""} == night.after.ledger.keys() - {""} and len(having) > 3:
            assert not any(shop.banner in dump[path] for path in having), "a banner of the whole site is on each page"
            self._tally["banners stored once"] += 1

    # What the checks share.

    def _remember(self, night: Night) -> None:
        memory, summary = self._memory(night), night.summary
        if night.command.login:
            self._read_with_login |= set(map(page_at, night.requested | night.after.paths))
        if not (summary and summary.site_failed):
            memory.is_in_step = night.is_synced
        if night.is_trusted and not summary.problems:
            read = self._believed(night)
            memory.unmeasured -= read
            # A former path's doubt ends only when that path is let go.
            well = set(map(page_at, read)) - set(map(page_at, night.after.store.keys() - read))
            memory.may_go -= well
            memory.bad_since = {page: day for page, day in memory.bad_since.items() if page not in well}

    def _memory(self, night: Night) -> _StoreMemory:
        return self.stores[night.command.store]

    def _read_well(self, night: Night) -> set[str]:
        """The paths at which the run was given a real page."""
        shop, command = self._shop, night.command
        pages = [page for page in shop.pages(command.login) if shop.is_well(page, command.login)]
        return night.requested & {shop.path_of(page) for page in pages if not command.excludes(page)}

    def _believed(self, night: Night) -> set[str]:
        """Those of them that the run had no reason to doubt or to hold back."""
        if not night.is_trusted or night.has_failed:
            return set()
        return {path for path in self._read_well(night) if not self._looks_like_a_wall(page_at(path))}

    def _checked(self, night: Night) -> set[str]:
        """The stored paths that the run may count as checked."""
        return {path for path in night.before.paths if path in night.requested or night.command.excludes(page_at(path))}


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text)


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = _words(text)
    return set(zip(words, words[1:], words[2:], strict=False))
