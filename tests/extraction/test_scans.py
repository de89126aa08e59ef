"""Scans, read by the real Tesseract."""

from dataclasses import replace

import pytest
from PIL import Image

from sitecrawler.extraction.document import PageInput
from sitecrawler.extraction.formats import PDF
from sitecrawler.extraction.ocr import scans
from sitecrawler.model.reasons import Code
from tests.extraction.pdf_maker import lines, text
from tests.stage.scans import ENGLISH, GERMAN, SCAN, picture_of, scanned


def read(body, ocr):
    page = PDF.extract(PageInput(body, "application/pdf", "https://example.com/a.pdf", ocr=ocr))
    return " ".join(page.document.text.split()), page


@pytest.mark.parametrize("turn", [0, 90, 180])
def test_a_scan_is_read_whichever_way_up(tesseract, turn):
    picture = picture_of(ENGLISH * 3).crop((0, 200, 1000, 1200)).rotate(turn).resize((1224, 1584))
    found, page = read(scanned(picture), tesseract)
    assert " ".join(ENGLISH) in found and found.startswith("[Page 1]") and not page.partial
    assert page.document.parser == "tesseract"


def test_a_typed_stamp_is_there_once_and_typed_pages_are_left_alone(tesseract):
    body = scanned(picture_of(ENGLISH), lines("A covering note."), SCAN + text("Received by the records office", y=760))
    found, page = read(body, tesseract)
    assert found == f"[Page 1] A covering note. [Page 2] Received by the records office {' '.join(ENGLISH)}"
    assert page.scans == 1


def test_a_scan_with_the_text_of_an_earlier_ocr_is_not_read_again():
    _, page = read(scanned(picture_of(ENGLISH), f"{SCAN}3 Tr {lines(*ENGLISH)}"), None)
    assert not page.scans and not page.partial


@pytest.mark.parametrize(
    "page",
    [
        f"q 0.7 0 0 0.7 90 100 cm {SCAN} Q {text('Exhibit A', y=700)}",
        f"{SCAN}3 Tr {text('Envelope 1234', y=300)}",
        SCAN
        + lines(*["Downloaded from the registry of deeds, for personal use and not for any other purpose."] * 6, y=90),
        SCAN + lines("The tenant shall not pay a deposit of 1,250 pounds before the", y=300),
    ],
    ids=["within margins", "a hidden stamp", "a long notice", "a stamp of the same words"],
)
def test_typed_text_does_not_hide_a_scan(tesseract, page):
    assert ENGLISH[0] in read(scanned(picture_of(ENGLISH), page), tesseract)[0]


def test_the_language_comes_from_the_page_and_its_lack_is_named(tesseract):
    body = scanned(picture_of(GERMAN))
    assert " ".join(GERMAN) in read(body, tesseract)[0]
    _, page = read(body, replace(tesseract, installed=("eng",)))
    assert page.partial.code is Code.SCANS_LANGUAGE and "deu: page 1" in page.partial.message


def test_what_cannot_be_made_out_is_named_and_not_stored(tesseract):
    upside_down = picture_of(ENGLISH * 3).rotate(180)
    found, page = read(scanned(upside_down), replace(tesseract, installed=("eng",)))
    assert not found and page.partial.code is Code.SCANS_UNSURE


def test_unread_pages_are_named(tesseract, monkeypatch):
    body = scanned(Image.new("L", (2, 2), 200), SCAN, SCAN, SCAN, lines("Typed."), SCAN)
    assert read(body, None)[1].partial.message.endswith("for want of OCR: pages 1-3, 5")
    monkeypatch.setattr(scans, "MAX_SCANS", 1)
    partial = read(body, tesseract)[1].partial
    assert partial.code is Code.SCANS_PAST_LIMIT and "pages 2-3, 5; pictures in which OCR found no" in partial.message
