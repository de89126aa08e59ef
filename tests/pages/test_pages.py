"""Whole pages, each beside what is extracted from it, so that a change to any rule shows as a diff.

`--renew-pages` writes the expected files anew. Read their diff beside the pages before you commit it.
"""

from pathlib import Path

import pytest

from sitecrawler.extraction.html import extract_page

PAGES = sorted(Path(__file__).parent.glob("*.html"))


def as_markdown(path):
    """The text, under front matter with what else is known of the page."""
    page = extract_page(path.read_bytes(), "text/html", f"https://site.test/{path.stem}")
    fields = {name: getattr(page.document, name) for name in ("title", "author", "publish_date", "language")}
    fields["detail"] = page.partial and page.partial.message
    front_matter = [f"{name}: {value!r}" for name, value in fields.items() if value]
    return "\n".join(["---", *front_matter, "---", "", page.document.text, ""])


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_a_page_gives_its_expected_markdown(path, request):
    found, expected = as_markdown(path), path.with_suffix(".md")
    if request.config.getoption("--renew-pages"):
        expected.write_text(found, encoding="utf-8")
    assert expected.exists(), "write it with --renew-pages"
    assert found == expected.read_text(encoding="utf-8")
