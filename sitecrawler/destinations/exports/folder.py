"""A folder with a Markdown file for each page.

A file is ours if its front matter names the site and it lies where its URL belongs, which a user's copy does not.
So there is no list of files that a kill could leave out of step with the folder.
"""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from sitecrawler.destinations.exports.names import file_name
from sitecrawler.destinations.exports.page_file import PageFile
from sitecrawler.errors import StateError
from sitecrawler.items import Document
from sitecrawler.system.atomic import drafted, drafting


class MarkdownFolder:
    def __init__(self, root: Path, site: str) -> None:
        self._root, self._site = root, site

    def mirror(self, documents: Iterable[Document]) -> Counter[str]:
        """Counts the pages written, unchanged and removed. If `documents` raises, nothing is removed."""
        self._root.mkdir(parents=True, exist_ok=True)
        done: Counter[str] = Counter()
        wanted, obstacles = set(), set()
        for document in documents:
            wanted.add(path := self._path(document.url))
            old = self._exported(path)
            if obstacle := self._blocking_parent(path) or (path if not old and os.path.lexists(path) else None):
                obstacles.add(obstacle)
            elif (new := PageFile.of(document, (old.sites if old else frozenset()) | {self._site})) == old:
                done["unchanged"] += 1
            else:
                self._write(path, new)
                done["written"] += 1
        done["removed"] = sum(map(self._release, self._leftovers(wanted)))
        if obstacles:
            raise StateError(
                f"Some pages were not written, because {min(obstacles)} is in the way and no export made it "
                f"({len(obstacles):,} such in all). Move it, or export to another folder."
            )
        return done

    def _path(self, url: str) -> Path:
        return self._root / file_name(url)

    def _folders_above(self, path: Path) -> list[Path]:
        """Those below the root, the deepest first."""
        return [self._root / folder for folder in path.relative_to(self._root).parents[:-1]]

    def _blocking_parent(self, path: Path) -> Path | None:
        """A file where a folder must be, or a link, which may lead out of the root."""
        for folder in reversed(self._folders_above(path)):
            if folder.is_symlink() or (folder.exists() and not folder.is_dir()):
                return folder
        return None

    def _exported(self, path: Path) -> PageFile | None:
        page = None if self._blocking_parent(path) else PageFile.read(path)
        return page if page and self._path(page.url) == path else None

    def _write(self, path: Path, page: PageFile) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with drafting(path) as file:
            file.write(str(page))

    def _leftovers(self, wanted: set[Path]) -> Iterator[Path]:
        """Where the site's other pages belong. Drafts that a kill left are deleted on the way."""
        for folder, _, names in os.walk(self._root):
            for path in {Path(folder, name) for name in names} - wanted:
                target = drafted(path)
                if (target or path).suffix != ".md" or not os.access(path, os.R_OK):
                    continue
                page = PageFile.read(path)
                home = self._path(page.url) if page and self._site in page.sites else None
                if target and (target in wanted or target == home):
                    self._delete(path)
                # Not `path` itself, which may be a copy, or be spelt in another case by a disk that ignores case.
                elif home and home not in wanted:
                    yield home

    def _release(self, path: Path) -> bool:
        if not (page := self._exported(path)) or self._site not in page.sites:
            return False
        if others := page.sites - {self._site}:
            self._write(path, replace(page, sites=others))
        else:
            self._delete(path)
        return True

    def _delete(self, path: Path) -> None:
        path.unlink(missing_ok=True)
        with suppress(OSError):  # at the first folder that is not empty
            for folder in self._folders_above(path):
                folder.rmdir()
