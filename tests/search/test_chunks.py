import random
import re

from hypothesis import given
from hypothesis import strategies as st

from sitecrawler.extraction.html import extract_page
from sitecrawler.items import Document
from sitecrawler.model.outline import label_of
from sitecrawler.text.chunks import chunks_of
from tests.stage.website import html, prose

URL = "https://example.com/a"


def cut(text, outline=None, kind="page", url=URL):
    return list(chunks_of(Document(url, kind, text, "Title", None, None, None, None, 0, None, None, []), outline))


def cut_html(body, **options):
    page = extract_page(html(f"<main>{body}</main>").encode(), "text/html", URL, surroundings=True, **options)
    return [(one.url.removeprefix(URL), one.section, one.text) for one in cut(page.document.text, page.outline)]


def test_each_chunk_has_its_headings_and_the_anchor_that_the_page_really_has():
    body = """<h1>Guide</h1><p>Welcome.</p><p># of users is no heading</p>
        <section id="money back"><div><h2><a href="/r">Refunds</a></h2></div><p>Thirty days.</p>
        <div class="note"><h3>Note</h3><p>Keep the receipt.</p></div>
        <a name="abroad"></a><h3>Abroad</h3><p>Sixty days.</p><h3>Elsewhere</h3><p>Ask.</p></section>
        <h2 id="first">Example</h2><p>One.</p><h2 id="second">Example</h2><p>Two.</p><h2 id="end">Last words</h2>"""
    expected = [
        ("", "Guide", "Welcome.\n\n# of users is no heading"),
        ("#money%20back", "Guide > Refunds", "Thirty days.\n\nNote\n\nKeep the receipt."),
        ("#abroad", "Guide > Refunds > Abroad", "Sixty days."),
        ("#abroad", "Guide > Refunds > Elsewhere", "Ask."),
        ("#first", "Guide > Example", "One."),
        ("#second", "Guide > Example", "Two."),
        ("#end", "Guide > Last words", "## Last words"),
    ]
    assert cut_html(body) == cut_html(body, keep_links=True) == cut_html(body, select="main") == expected


def test_a_defined_term_has_its_own_chunks_and_its_signatures_stay_together():
    terms = f'<dt id="open">open(path)<dt id="open2">open(fd)<dd><p>{prose("open")}'
    terms += f'<dt id="shut">shut()<dd><p>{prose("shut")}'
    found = cut_html(f'<h1 id="api">API</h1><dl>{terms}</dl>')
    assert [one[:2] for one in found] == [("#open", "API > open(path)"), ("#shut", "API > shut()")]
    assert "open(fd)" in found[0][2] and prose("shut") in found[1][2]


def test_no_text_is_filed_under_the_wrong_anchor_or_lost_with_a_long_heading():
    question = f"{prose('question', 30)} Klarna?"
    body = f"""<h1 id="top">API</h1><p>~~~~~~~~~~</p><blockquote><h2 id="quoted">Example</h2></blockquote>
        <h2 id="real">Example</h2><dl><dt id="shut">shut()<dd><p>{prose("shut")}</dl><p>All are safe in threads.</p>
        <h2 id="faq">{question}</h2><p>Yes.</p>"""
    anchors = {
        text.split("\n")[-1]: anchor for anchor, _, text in cut_html(body) if question in text or "Yes" not in text
    }
    assert (anchors["All are safe in threads."], anchors["Yes."]) == ("#real", "#faq")


def test_an_edit_leaves_no_anchor_that_is_another_headings_or_spells_the_old_words():
    body = (
        '<h2 id="win">Install</h2><p>Windows.</p><h2 id="linux">Install</h2><p>Linux.</p><h2 id="k-1">Key k-1</h2><p>K.'
    )
    outline = extract_page(html(body).encode(), "text/html", URL, surroundings=True).outline
    assert [one.url for one in cut("## Install\n\nLinux.\n\n## Key [redacted]\n\nK.", outline)] == [URL]


def test_the_outline_is_of_the_page_and_not_of_the_marks_around_its_boilerplate():
    body = f'<main><h1>API</h1><dl><dt id="open">open()<dd><p>{prose("open")}</dl><div>Was this helpful?</div></main>'
    page = extract_page(html(body).encode(), "text/html", URL, surroundings=True)
    assert page.surroundings
    assert [entry.label for entry in page.outline] == [label_of("API"), label_of("open()")]


def test_headings_in_a_list_are_sections():
    items = "".join(
        f'<li><section id="{name}()"><h3>{name}</h3><p>It {name}s.</p></section>' for name in ("pop", "peek")
    )
    assert cut_html(f"<h1>Stack</h1><ol>{items}</ol>")[1] == ("#peek()", "Stack > peek", "It peeks.")


def test_a_pdfs_chunks_open_their_pages_and_a_route_is_left_alone():
    found = cut("[Page 1]\n\n# Terms\n\nFirst.\n\n[Page 4]\n\nSecond.", kind="pdf")
    assert [(one.url, one.section) for one in found] == [(f"{URL}#page=1", "Terms"), (f"{URL}#page=4", "Terms")]
    assert cut("[Page 1]\n\nText.", kind="pdf", url=f"{URL}#/b")[0].url == f"{URL}#/b"


def test_a_long_table_repeats_its_head_and_long_code_is_fenced_again():
    rows = [f"| {n} | {prose(str(n), 8)} |" for n in range(200)]
    tables = cut("\n".join(["| No | Text |", "| --- | --- |", *rows]))
    assert len(tables) > 5 and all(one.text.startswith("| No | Text |\n| --- | --- |\n") for one in tables)
    assert [row for one in tables for row in one.text.split("\n") if row in rows] == rows
    short = "```sh\n" + "# a comment\n\n" * 150 + "```"
    assert short in cut(f"{prose('a', 150)}\n\n{short}\n\n{prose('b', 150)}")[1].text
    code = cut("```sh\n" + "\n".join(rows) + "\n```")
    assert len(code) > 5 and all(re.fullmatch(r"(?s)```sh\n.*\n```", one.text) for one in code)


def test_an_edit_to_a_long_section_changes_few_chunks():
    rng, changed = random.Random(1), []
    paragraphs = [prose(str(n), rng.randint(10, 80)) for n in range(200)]
    before = {one.id for one in cut("\n\n".join(paragraphs))}
    for at in range(0, 200, 5):
        edited = [*paragraphs[:at], f"{paragraphs[at]} {prose('more', 12)}", *paragraphs[at + 1 :]]
        changed.append(len(before - {one.id for one in cut("\n\n".join(edited))}))
    assert len(before) > 50 and sorted(changed)[len(changed) // 2] == 1 and max(changed) <= 3


PIECES = [
    "word ",
    "休館。",
    "x" * 900,
    "\n",
    "\n\n",
    "```",
    "~~~",
    "| a |\n| - |\n",
    "| b |",
    "> ",
    "- ",
    " ",
    "\t",
    ". ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=120))
def test_no_word_is_lost_and_no_chunk_is_long_or_empty(pieces):
    found = cut(text := "".join(pieces))
    for letter in "wx休b":
        assert sum(one.text.count(letter) for one in found) >= text.count(letter)
    assert all(one.text.strip() and len(one.text) <= 4000 for one in found)
    assert len({one.id for one in found}) == len(found)
