"""PDFs whose pages are pictures of typed ones."""

import pypdfium2

from tests.extraction.pdf_maker import lines, pdf, stream

ENGLISH = [
    "The tenant shall pay a deposit of 1,250 pounds before the",
    "first day of the term, and the landlord shall return it within",
    "thirty days after the keys have been handed back, less the",
    "cost of any repairs that are not the result of ordinary wear.",
]
GERMAN = [
    "Die Kündigung muss spätestens drei Monate vor dem Ende des",
    "Vertrages schriftlich erklärt werden. Für größere Schäden an",
    "der Wohnung haftet der Mieter, wenn er sie verursacht hat und",
    "die Versicherung nicht für die Kosten der Reparatur aufkommt.",
]
SCAN = "q 612 0 0 792 0 0 cm /Scan Do Q\n"


def picture_of(rows):
    with pypdfium2.PdfDocument(pdf(lines(*rows))) as typed:
        return typed[0].render(2, grayscale=True).to_pil()


def scanned(picture, *pages):
    """Each of `pages` may draw the picture with SCAN."""
    entries = f"/Subtype /Image /Width {picture.width} /Height {picture.height} /ColorSpace /DeviceGray"
    image = stream(picture.tobytes().decode("latin-1"), f"{entries} /BitsPerComponent 8")
    resources = "/Resources << /Font << /F1 3 0 R >> /XObject << /Scan 5 0 R >> >>"
    return pdf(*(pages or [SCAN]), page=resources, extra=[image])
