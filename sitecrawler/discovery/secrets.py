"""Signatures and one-time codes in URLs, which a report that is passed around must not hold."""

import re

_SECRET = re.compile(
    r"""(?: (?<=[?&;\#]) | (?<=%3F) | (?<=%26) ) (
        [\w.-]* (?: sig | signature | token | secret | credential | password | policy | hmac | nonce | jwt | otp
                  | api_?key | key-pair-id | accesskeyid | samlrequest | samlresponse | relaystate | jsessionid )
            (?: = | %3D ) (?=[^&\s])
      # These also name ordinary things, such as a country's code.
      | (?: code | state | key | ticket | auth | session | hash | code_challenge ) (?: = | %3D ) (?=[^&\s]{6})
    ) [^&\s]*""",
    re.IGNORECASE | re.VERBOSE,
)


def has_secret(url: str) -> bool:
    return "=" in url and _SECRET.search(url) is not None


def without_secrets(text: str) -> str:
    """`text` is a URL, or a message that quotes some."""
    return _SECRET.sub(r"\1…", text) if "=" in text else text
