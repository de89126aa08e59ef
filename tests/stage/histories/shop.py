"""A site that is edited, moves its pages, puts up banners and has bad nights.

A *page* keeps its name, such as "a", through every edit and move. Its *path* is "a" at first, and then such as "a-7".
The start page's name is empty.
"""

import itertools

from tests.stage.http import Reply
from tests.stage.website import html, notice, prose, redirect

CHANGING, LASTING = "abcde", "vwxyz"  # only a fault of the whole site touches the lasting pages
# Every text has a lead, a box and a body. The box is over half of it, and the body over half of the rest.
LEAD, BOX, BODY = "That is the news.", "That is for the trade.", "That is all there is to say."
SECRETS = {"a": "Zanzibar", "b": "Zanzibar", "w": "Timbuktu", "c": "Timbuktu", "v": "Kathmandu", "": "Kathmandu"}
MEMBERS_ONLY = "Members pay half."
BOT_WALLS = ("anubis", "cloudflare", "titled challenge")
BOT_WALL_TEXT = "This takes a few seconds, after which your browser goes on."
NOTICES = {"wall": "Sign in to go on to", "maintenance": "Palaamme pian."}


def page_at(path: str) -> str:
    return path.partition("-")[0]


class Shop:
    def __init__(self, missing_style: int | str) -> None:
        self.missing_style = missing_style
        self.editions = {page: page for page in "abc" + LASTING} | {"": "home"}  # each page's name for `prose`
        self.dead_links: set[str] = set()
        self.trouble: dict[str, int | str] = {}  # what is wrong with each page, and under "*" with all of them
        self.expired_login: str | None = None  # how the members' page then answers
        self.is_cut = False  # a bad deploy has left only the lead of each page
        self.banner, self.bannered = "", set[str]()
        self._moved: dict[str, str] = {}
        self._numbers = itertools.count(10**6)

    def edit(self, page: str, undo: bool = False) -> None:
        self.editions[page] = page if undo else f"{page} {next(self._numbers)}"

    def delete(self, page: str, still_linked: bool) -> None:
        self.editions.pop(page, None)
        self.dead_links.discard(page)
        if still_linked:
            self.dead_links.add(page)

    def move(self, page: str) -> None:
        self._moved[page] = f"{page}-{next(self._numbers)}"

    def put_up_banner(self, pages: set[str]) -> None:
        self.banner = f"Recall {next(self._numbers)}: please stop using the blue bell."
        self.bannered = pages

    def mend(self) -> None:
        self.trouble.clear()
        self.expired_login, self.is_cut = None, False

    def path_of(self, page: str) -> str:
        return self._moved.get(page, page)

    def pages(self, login: bool) -> dict[str, str]:
        """Each page's name for `prose`."""
        if login:
            return self.editions | {"staff": "pay", "v": "v for members"}
        return self.editions

    def trouble_with(self, page: str) -> int | str | None:
        return self.trouble.get("*") or self.trouble.get(page)

    def is_well(self, page: str, login: bool) -> bool:
        is_shut = self.expired_login and page == "staff"
        return page in self.pages(login) and not self.trouble_with(page) and not is_shut

    def reads_as_a_wall_when_cut(self, page: str) -> bool:
        """Whether it opens as other pages do, or speaks of members."""
        return page in self.bannered or page in ("staff", "v")

    def is_silent_about(self, page: str) -> bool:
        """Whether its answer says nothing of the page, however long it lasts."""
        return self.trouble_with(page) in (503, *BOT_WALLS)

    def is_gone(self, path: str) -> bool:
        """At once, and not only after a week."""
        page = page_at(path)
        has_moved = path != self.path_of(page)
        if has_moved and self.trouble_with(page) in (403, "soft 404"):
            return True
        if page in self.pages(login=True):
            return False
        return self.missing_style == 404 or has_moved or page not in self.dead_links

    def answer(self, path: str, login: bool) -> Reply:
        page, is_member = page_at(path), login and not self.expired_login
        has_moved = path != self.path_of(page) and page in self.pages(login=True)
        if has_moved and "*" not in self.trouble:
            return redirect(f"/{self.path_of(page)}")
        if trouble := self.trouble_with(page):
            return self._troubled(path, trouble)
        if page == "staff" and not is_member:
            return self._refusal(login)
        if page == "login" and self.expired_login:
            return self._troubled("staff", "wall")
        if page in self.pages(is_member):
            return self._page(page, is_member)
        return self._missing(path, is_member)

    def _page(self, page: str, is_member: bool) -> Reply:
        pages = self.pages(is_member)
        name, menu, banner = pages[page], "", ""
        if page == "":
            linked = sorted(pages.keys() - {""} | self.dead_links)
            menu = "".join(f'<a href="/{self.path_of(one)}">Menu entry</a> ' for one in linked)
        if page in self.bannered:
            banner = f"<div>{self.banner}</div>"
        lead = prose(name)
        if page in SECRETS:
            lead += f" The key is with {SECRETS[page]} tonight."
        if is_member and page in ("staff", "v"):
            lead += f" {MEMBERS_ONLY}"
        content = f"<p>{lead} {LEAD}</p>"
        if not self.is_cut:
            content += f"<p class=trade>{prose(name + ' box', 340)} {BOX}</p><p>{prose(name + ' body', 160)} {BODY}</p>"
        return Reply(html(f"<nav>{menu}</nav>{banner}<main><h1>{name}</h1>{content}</main>", title=name))

    def _troubled(self, path: str, trouble: int | str) -> Reply:
        if isinstance(trouble, int):
            return Reply(status=trouble)
        if trouble == "wall":
            return notice("Sign in", f"{NOTICES[trouble]} /{path}.")
        if trouble == "maintenance":
            return notice("Hetkinen", f"{NOTICES[trouble]} Tunnus {next(self._numbers)}")
        if trouble == "soft 404":
            return notice("Not found", f"There is no /{path} here.")
        return _bot_wall(trouble)

    def _refusal(self, login: bool) -> Reply:
        if login and self.expired_login == "wall":
            return self._troubled("staff", "wall")
        if login and self.expired_login == "redirect":
            return redirect("/login", 302)
        return Reply(status=401)

    def _missing(self, path: str, is_member: bool) -> Reply:
        if self.missing_style == "home":
            return self._page("", is_member)
        if self.missing_style == "to home":
            return redirect("/", 302)
        return self._troubled(path, self.missing_style)


def _bot_wall(kind: str) -> Reply:
    text = f"<p>{BOT_WALL_TEXT}</p>"
    if kind == "anubis":
        head = '<meta name=robots content="noindex,nofollow"><script id="anubis_challenge">{}</script>'
        return Reply(html(text, head, "Odota"))
    if kind == "cloudflare":
        return Reply(html(text), 403, headers={"cf-mitigated": "challenge"})
    return Reply(html(text, title="Just a moment..."), 404)
