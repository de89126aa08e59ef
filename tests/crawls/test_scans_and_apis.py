"""Files that take more than one library call to read, over several runs."""

import shutil

from tests.extraction.pdf_maker import lines
from tests.stage.http import Reply
from tests.stage.scans import ENGLISH, SCAN, picture_of, scanned
from tests.stage.website import html, page

API = "openapi: 3.0.0\npaths: {/refunds: {post: {summary: Refund}}}"


def test_scans_are_named_then_read_once_when_tesseract_comes_and_kept_if_it_goes(site, product, tesseract, tmp_path):
    picture, calls = picture_of(ENGLISH), tmp_path / "calls"
    site["/"] = page("home", "/scan.pdf", "/mixed.pdf")
    site["/scan.pdf"] = Reply(scanned(picture), type="application/pdf")
    site["/mixed.pdf"] = Reply(scanned(picture, lines("A note."), SCAN), type="application/pdf")
    product.env["PATH"] = str(tmp_path)
    result = product.crawl(site.url)
    assert result.detail(f"{site.url}/mixed.pdf").endswith("for want of OCR: page 2") and not result.report["complete"]
    assert "2 URLs could not be read whole" in result.output and "install tesseract-ocr" in result.output

    (wrapper := tmp_path / "tesseract").write_text(
        f'#!/bin/sh\necho $1 >>{calls}\nexec {shutil.which("tesseract")} "$@"'
    )
    wrapper.chmod(0o755)
    for run in range(3):
        result = product.crawl(site.url)
        assert ENGLISH[0] in result.pages[f"{site.url}/scan.pdf"] and result.report["complete"]
        assert ENGLISH[0] in result.pages[f"{site.url}/mixed.pdf"] and calls.read_text().count("stdin") == 2
        if run == 1:
            wrapper.unlink()
    assert "Bad ocr_languages 'deu'" in product.crawl(site.url, expect=2, ocr_languages="deu").output


def test_a_viewer_leads_to_its_api_also_through_a_script_of_its_own(site, product, chromium):
    site["/"] = page("home", "/redoc", "/swagger")
    site["/redoc"] = html('<redoc spec-url="/v1.yaml"></redoc><script src="/redoc.js"></script>')
    site["/swagger"] = html('<div id="swagger-ui"></div><script src="/initializer.js"></script>')
    site["/initializer.js"] = Reply("fetch('/v2').then(() => document.body.append('Shop API'))", type="text/javascript")
    site["/v1.yaml"], site["/v2"] = Reply(API, type="application/yaml"), Reply(f"{API}\ninfo: {{title: Two}}")
    result = product.crawl(site.url)
    assert {result.records[f"{site.url}{path}"]["kind"] for path in ("/v1.yaml", "/v2")} == {"api"}
    assert "0 PDFs and 2 API descriptions" in result.output and not site.hits("/redoc.js")
