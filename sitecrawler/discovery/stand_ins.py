"""Pages that answer 200 in place of the page that was asked for."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

_CHALLENGE = re.compile(
    r"(just a moment|attention required! \| cloudflare|checking your browser|pardon our interruption|ddos-guard"
    r"|are you a (human|robot)|verif(y|ying) (that )?you are (a )?human|human verification|request rejected)\W*",
    re.IGNORECASE,
)


def is_challenge(title: str | None, text: str) -> bool:
    """Whether this is a bot wall's short page."""
    return len(text) < 1000 and bool(_CHALLENGE.fullmatch(title or ""))


@dataclass(frozen=True)
class NotFoundPage:
    """What the site answered, with a 200, for a URL that cannot exist."""

    url: str
    text: str

    def matches(self, url: str, text: str) -> bool:
        """Whether `text` is this page, which may quote the address that was asked for."""
        folder, _, token = self.url.rpartition("/")
        if token not in self.text:
            return text == self.text
        whole = url.removeprefix(f"{folder}/")
        path = whole.partition("?")[0]
        quotes = {whole, path, path.rstrip("/"), path.rstrip("/").rpartition("/")[2]}
        return any(text == self.text.replace(token, form) for quote in quotes for form in (quote, unquote(quote)))
