"""The cookies of one worker's run."""

import re
from collections.abc import Sequence

from aiohttp import CookieJar
from yarl import URL

_PREFERENCE = re.compile(r"\s*[^=]*(?:lang|locale|currency|country|region|theme)[^=]*=\s*\"?([^;\"]+)", re.IGNORECASE)


class Cookies(CookieJar):
    """Forgets a preference that a link chose. After /lang/de, whichever pages came later would be in German."""

    def update_cookies_from_headers(self, headers: Sequence[str], response_url: URL) -> None:
        chosen = set(re.split(r"[/?&=.]", response_url.path_qs.lower()))
        kept = [one for one in headers if not ((found := _PREFERENCE.match(one)) and found[1].lower() in chosen)]
        super().update_cookies_from_headers(kept, response_url)
