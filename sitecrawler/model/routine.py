"""How a site is crawled, so that `update` can do it again; and how a run may check less than the whole site."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Routine:
    """How a site was last crawled for one store, or for none. Redis holds it, so it has no secret."""

    options: dict[str, Any]
    settings: dict[str, Any] = field(default_factory=dict)  # those of Scrapy that are not the project's
    secret_settings: tuple[str, ...] = ()  # by name; each must be in the environment
    unrepeatable: tuple[str, ...] = ()  # the names of settings and arguments whose values cannot be written down
    components: tuple[str, ...] = ()  # such as "the pipeline shop.Redact"
    spider: str | None = None  # the import path of the user's subclass
    spider_arguments: dict[str, Any] = field(default_factory=dict)
    login_hosts: tuple[str, ...] = ()  # for which SITECRAWLER_HEADERS had headers
    has_scraper: bool = False  # of the user's, for this site
    is_trusted: bool = False  # its start URL is local, and was typed at a shell
    from_file: tuple[str, ...] = ()  # the names of the options that a file of sites gave
    at: float = 0

    def lacks_of(self, earlier: "Routine") -> list[str]:
        """The names of the options and settings that the earlier one had, and this has not or has otherwise."""
        was = earlier.options | earlier.settings
        now = self.options | self.settings
        return sorted(name for name, value in was.items() if now.get(name) != value)


@dataclass(frozen=True)
class SpotCheck:
    """A run that requests only the start page and the *suspects*, which may have changed. It changes no others."""

    pages: tuple[str, ...] = ()  # the suspects' URLs; without any, the site's sitemaps and feeds say which they are

    @property
    def is_quick(self) -> bool:
        return not self.pages
