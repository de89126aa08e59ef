"""Decides which links become requests."""

from sitecrawler.discovery import urls
from sitecrawler.discovery.scope import Scope, looks_like_pdf
from sitecrawler.discovery.traps import Traps
from sitecrawler.state.records import Lane, Task
from sitecrawler.state.run import Done
from sitecrawler.state.scheduler import SeenFilter


def lane_for(url: str, scope: Scope) -> Lane:
    return "pdf" if looks_like_pdf(url) or not scope.on_site(url) else "page"


class Frontier:
    def __init__(self, seen: SeenFilter, depth_limit: int | None) -> None:
        self._seen = seen
        self._depth_limit = depth_limit
        self._traps = Traps()

    def leads_on(self, task: Task) -> bool:
        """Whether the links of this request's page may be followed at all."""
        return task.role != "recheck" and (self._depth_limit is None or task.depth < self._depth_limit)

    def follow(self, task: Task, url: str, skeleton: str, links: list[str], scope: Scope, done: Done) -> None:
        """Adds to `done` the requests for the links of the page at `url`."""
        if not self.leads_on(task):
            return
        is_echo = (
            task.via and skeleton == task.via_text and url.rstrip("/").count("/") > task.via.rstrip("/").count("/")
        )
        echoes = task.echoes + 1 if is_echo else 0
        page_trap = self._traps.judge_page(url, skeleton, task.via, echoes) if skeleton else None
        for link in self._unseen(links, scope):
            if trap := page_trap or self._traps.judge_link(link):
                # Not noted as seen: a page outside the trap may still lead to it.
                done.capped[urls.key(link)] = trap
            else:
                self._queue(
                    Task(urls.key(link), link, task.depth + 1, lane_for(link, scope), "link", url, skeleton, echoes),
                    done,
                )

    def seed(self, links: list[str], scope: Scope, done: Done) -> None:
        """Adds the requests for a sitemap's entries. The site itself lists them, so none is taken for a trap."""
        for link in self._unseen(links, scope):
            self._queue(Task(urls.key(link), link, 1, lane_for(link, scope)), done)

    def _unseen(self, links: list[str], scope: Scope) -> list[str]:
        unseen = self._seen.unseen(links)
        refused = {link for link in unseen if scope.refusal(link)}
        self._seen.note(refused)
        return [link for link in unseen if link not in refused]

    def _queue(self, task: Task, done: Done) -> None:
        self._seen.note([task.url])
        done.tasks.append(task)
