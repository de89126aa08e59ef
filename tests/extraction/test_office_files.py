"""Word, Excel, PowerPoint, OpenDocument, RTF and EPUB files."""

import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sitecrawler.extraction.document import PageInput, Unreadable
from sitecrawler.extraction.formats import SNIFF, find_format
from sitecrawler.extraction.office.tables import escape
from tests.extraction.office_maker import cells, doc, docx, epub, ole, opendocument, ppt, pptx, run, shape, xlsx, zipped

_REPEATED = (
    '<table:table><table:table-row table:number-rows-repeated="3000">'
    '<table:table-cell table:number-columns-repeated="1000"><text:p>x</text:p></table:table-cell>'
    "</table:table-row></table:table>"
)


def read(body, kind, **more):
    found = find_format(body, "application/octet-stream")
    assert found.kind == kind and find_format(body[:SNIFF], "application/octet-stream").is_file
    return found.extract(PageInput(body, "", "", **more)).document


def test_a_word_file_keeps_its_structure_and_properties():
    def cell(text, span=1):
        return f'<w:tc><w:tcPr><w:gridSpan w:val="{span}"/></w:tcPr><w:p>{run(text)}</w:p></w:tc>'

    raised = run("6", '<w:vertAlign w:val="superscript"/>')
    body = (
        f'<w:p><w:pPr><w:pStyle w:val="H"/></w:pPr>{run("Fees")}</w:p>'
        f'<w:p>{run("# of calls: 10")}{raised}<w:r><w:footnoteReference w:id="5"/></w:r></w:p>'
        f"<w:tbl><w:tr>{cell('Adult')}{cell('Child')}</w:tr><w:tr>{cell('free|none', 2)}</w:tr></w:tbl>"
    )
    styles = '<w:style w:type="paragraph" w:styleId="H"><w:name w:val="heading 2"/></w:style>'
    document = read(docx(body, styles, f'<w:footnote w:id="5"><w:p>{run("A month.")}</w:p></w:footnote>'), "document")
    assert document.text == (
        "## Fees\n\n\\# of calls: 10^6^[^1]\n\n"
        "| Adult | Child |\n| --- | --- |\n| free\\|none | free\\|none |\n\n[^1]: A month."
    )
    assert (document.title, document.author, document.publish_date) == ("Terms", "Ada", "2026-03-04")


def test_what_a_word_file_hides_stays_out():
    styles = (
        '<w:style w:type="character" w:styleId="A"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:type="character" w:styleId="B"><w:basedOn w:val="A"/></w:style>'
    )
    runs = [
        run("Shown"),
        run("secret", "<w:vanish/>"),
        run("secret", '<w:rStyle w:val="B"/>'),
        "<w:del><w:r><w:delText>secret</w:delText></w:r></w:del>",
        f"<w:moveFrom>{run('secret')}</w:moveFrom>",
        '<w:r><w:rPr><w:vanish/></w:rPr><w:footnoteReference w:id="5"/></w:r>',
        "<w:ins>" + run(" too", '<w:rStyle w:val="B"/><w:vanish w:val="0"/>') + "</w:ins>",
    ]
    note = f'<w:footnote w:id="5"><w:p>{run("secret")}</w:p></w:footnote>'
    assert read(docx(f"<w:p>{''.join(runs)}</w:p>", styles, note), "document").text == "Shown too"


def test_what_the_old_formats_hide_stays_out():
    assert read(doc("Shown ", "secret ", "too"), "document").text == "Shown too"
    slides = read(ppt("Shown", "secret"), "slides").text
    assert "Shown" in slides and "secret" not in slides
    rtf = rb"{\rtf1\ansi{\info{\title Caf\'e9}}Shown {\v secret \'e9}\v secret\v0 too{\deleted secret}\par}"
    document = read(rtf, "document")
    assert (document.text, document.title) == ("Shown too", "Café")


def test_a_sheet_has_its_name_its_title_and_its_numbers_as_displayed():
    rows = cells("Rates 2026") + cells("Plan", "Rate") + cells("Basic", 0.025) + cells("secret", 1, row='hidden="1"')
    book = xlsx({"Old": cells("secret"), "Rates": rows + cells("All", "=SUM(B3:B3)")}, hidden=["Old"], merged="A1:B1")
    assert read(book, "sheet").text == (
        "## Rates\n\nRates 2026\n\n| Plan | Rate |\n| --- | --- |\n| Basic | 2.50% |\n| All | =SUM(B3:B3) |"
    )
    assert (
        read(xlsx({"A": cells("a"), "B": cells("b")}), "sheet").text
        == "## A\n\n| a |\n| --- |\n\n## B\n\n| b |\n| --- |"
    )


def test_each_slide_that_is_shown_has_a_heading():
    deck = pptx(shape("Below") + shape("Plans", "title"), shape("secret", "title"), shape("Untitled"), hidden=[1])
    assert read(deck, "slides").text == "## Plans\n\nBelow\n\n## Slide 3\n\nUntitled"


def test_what_opendocument_files_hide_stays_out():
    styles = (
        '<style:style style:name="T"><style:text-properties text:display="none"/></style:style>'
        '<style:style style:name="S"><style:table-properties table:display="false"/></style:style>'
        '<style:style style:name="P"><style:drawing-page-properties presentation:visibility="hidden"/></style:style>'
    )
    secret = "<text:p>secret</text:p>"
    text = (
        f"<text:p>Shown<office:annotation>{secret}</office:annotation> "
        f'<text:span text:style-name="T">secret</text:span>'
        f'too</text:p><text:section text:display="none">{secret}</text:section>'
    )
    assert read(opendocument("text", text, styles), "document").text == "Shown too"

    def row(*texts, more=""):
        each = "".join(f"<table:table-cell><text:p>{text}</text:p></table:table-cell>" for text in texts)
        return f"<table:table-row {more}>{each}</table:table-row>"

    folded = 'table:visibility="collapse"'
    sheets = (
        f'<table:table table:name="Old" table:style-name="S">{row("secret")}</table:table>'
        f'<table:table table:name="New"><table:table-column/><table:table-column {folded}/>'
        f"{row('a', 'secret', 'b')}{row('secret', more=folded)}</table:table>"
    )
    assert read(opendocument("spreadsheet", sheets, styles), "sheet").text == "## New\n\n| a | b |\n| --- | --- |"
    page = '<draw:page draw:style-name="{}"><draw:frame><draw:text-box>{}</draw:text-box></draw:frame></draw:page>'
    pages = page.format("P", secret) + page.format("", "<text:p>Shown</text:p>")
    assert read(opendocument("presentation", pages, styles), "slides").text == "## Slide 2\n\nShown"


def test_a_book_keeps_its_exponents():
    book = epub('<p>From 10<sup>−3</sup> to 10<sup class="up"><i>6</i></sup> on the 1<sup>st</sup></p>')
    assert read(book, "document").text.endswith("From 10^−3^ to 10^6^ on the 1st")


def test_a_book_keeps_its_own_numbering_and_its_links_if_asked():
    book = epub(
        '<ol><li><h2>Rules</h2></li></ol><p hidden="">&nbsp;secret</p><ol type="a"><li>See <a href="https://example.com/">this</a></li></ol>'
    )
    document = read(book, "document")
    assert document.text.endswith("## 1. Rules\n\n- a. See this") and document.title == "Guide"
    assert "[this](https://example.com/)" in read(book, "document", keep_links=True).text


@pytest.mark.parametrize(
    "make, reason",
    [
        (lambda: ole({"EncryptionInfo": b"", "EncryptedPackage": b""}), "password"),
        (lambda: opendocument("text", "", manifest="<encryption-data/>"), "password"),
        (lambda: docx(f"<w:p>{run('Cut')}</w:p>")[:-200], "broken"),
        (lambda: docx("<w:p>"), "broken"),
        (lambda: doc("a", "b", "c")[:2000], "broken"),
        (lambda: rb"{\rtf1 Cut {\b short", "cut short"),
        (lambda: opendocument("spreadsheet", _REPEATED), "250,000 cells"),
        (lambda: docx(" " * 21_000_000), "max_size"),
        (lambda: docx("<w:p/>" * 1_500_000), "1,500,000 XML elements"),
        (lambda: xlsx({"A": cells(*range(10)) * 25_001}), "250,000 cells"),
        (
            lambda: epub(f'<table><tr><td colspan="900">{"x" * 30_000}</td></tr><tr>{"<td>y</td>" * 900}</tr></table>'),
            "max_size",
        ),
    ],
)
def test_a_file_that_cannot_be_read_says_why(make, reason):
    body = make()
    with pytest.raises(Unreadable, match=reason):
        find_format(body, "").extract(PageInput(body, "", "", max_size=20_000_000))


@pytest.mark.parametrize("name", ["docProps/core.xml", "word/styles.xml"])
def test_a_zeroed_part_that_holds_no_text_does_not_cost_the_file(name):
    with zipfile.ZipFile(io.BytesIO(docx(f"<w:p>{run('Hello')}</w:p>"))) as archive:
        parts = {member: archive.read(member) for member in archive.namelist()}
    assert read(zipped(parts | {name: bytes(64)}), "document").text == "Hello"


def test_other_archives_are_not_taken():
    assert find_format(zipped({"readme.txt": "Hello", "word/list.txt": "a"}), "application/zip") is None


@given(st.lists(st.sampled_from(["#", "# ", "- ", "> ", "1. ", "```", "~~~", "=", "-", "<!--", "a", "\n"]), max_size=9))
def test_text_neither_makes_a_heading_nor_swallows_one(pieces):
    text = "\n".join(" ".join(line.split()) for line in "".join(pieces).splitlines())
    tokens = MarkdownIt().parse(f"{escape(text)}\n\n## Real")
    assert [tokens[n + 1].content for n, token in enumerate(tokens) if token.type == "heading_open"] == ["Real"]
