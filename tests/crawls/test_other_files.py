"""Office files and CSV in a whole crawl."""

import json

from tests.extraction.office_maker import cells, docx, pptx, run, shape, xlsx, zipped
from tests.stage.http import Reply
from tests.stage.website import page

BINARY = "application/octet-stream"


def test_files_are_taken_as_pdfs_are(site, other, product, tmp_path):
    terms = docx(f"<w:p>{run('Deposits are returned.')}</w:p>")
    files = {
        "/get?id=1": Reply(terms, type=BINARY),
        "/rates.xlsx": Reply(xlsx({"Rates": cells("Basic", 0.5)}), type="application/zip"),
        "/fees.csv": Reply(b"Plan;Fee\nBasic;1,50\n", type=BINARY),
        "/cut.docx": Reply(terms[:-200], type=BINARY),
        "/huge.docx": Reply(docx(" " * 2_000_000), type=BINARY),
        "/get?id=2": Reply(zipped({"readme.txt": "Hello"}), type=BINARY),
    }
    for path, reply in files.items():
        site[path] = reply
    other["/talk.pptx"] = Reply(pptx(shape("Plans", "title")), type=BINARY)
    site["/"] = page("home", *files, f"{other.url}/talk.pptx")

    result = product.crawl(site.url, max_pages=3, max_size="1MB", pdf_hosts=other.url, allow_private=True)

    kinds = {url.rpartition("/")[2]: record["kind"] for url, record in result.records.items()}
    assert kinds == {
        "": "page",
        "get?id=1": "document",
        "rates.xlsx": "sheet",
        "fees.csv": "sheet",
        "talk.pptx": "slides",
    }
    assert next(iter(kinds)) == ""
    for path, reason in (("/cut.docx", "broken"), ("/huge.docx", "once unpacked")):
        assert result.outcome(site.url + path)["outcome"] == "failed" and reason in result.detail(site.url + path)
    assert "not a page or a document" in result.detail(f"{site.url}/get?id=2")

    (tmp_path / "terms").write_bytes(terms)
    (tmp_path / "fees.csv").write_bytes(files["/fees.csv"].body)
    lines = product.command("parse", "--json", str(tmp_path / "terms"), str(tmp_path / "fees.csv")).splitlines()
    assert [json.loads(line)["text"].splitlines()[-1] for line in lines] == [
        "Deposits are returned.",
        "| Basic | 1,50 |",
    ]
