"""Small PDFs, written operator by operator. Pages are US Letter, and y counts up from the bottom."""

from io import BytesIO

import PyPDF2

HELVETICA = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"
COURIER = HELVETICA.replace("Helvetica", "Courier")
BOLD = HELVETICA.replace("Helvetica", "Helvetica-Bold")
PICTURE = "q 300 0 0 300 100 400 cm BI /W 2 /H 2 /CS /G /BPC 8 /F /AHx ID 00ffff00> EI Q\n"


def text(words, x=72, y=600, size=11, font="F1"):
    return f"BT /{font} {size} Tf {x} {y} Td <{words.encode('cp1252').hex()}> Tj ET\n"


def lines(*rows, x=72, y=600):
    return "".join(text(row, x, y - 13 * n) for n, row in enumerate(rows))


def cell(words, x, y, width=100, height=20):
    """A box with its top left corner at x and y."""
    return f"{x} {y - height} {width} {height} re S\n" + (text(words, x + 4, y - 14) if words else "")


def table(rows, x=72, y=500):
    return "".join(cell(words, x + 100 * c, y - 20 * r) for r, row in enumerate(rows) for c, words in enumerate(row))


def unruled(rows, x=72, y=500):
    """The text of `table`, without its boxes."""
    places = ((words, x + 100 * c + 4, y - 20 * r - 14) for r, row in enumerate(rows) for c, words in enumerate(row))
    return "".join(text(*place) for place in places if place[0])


def stream(content, entries=""):
    return f"<< /Length {len(content)} {entries} >>\nstream\n{content}\nendstream"


def pdf(*pages, info="", catalog="", page="", font=HELVETICA, extra=()):
    """`info`, `catalog` and `page` are entries for those dictionaries. Objects in `extra` are numbered from 5."""
    first = 5 + len(extra)
    kids = " ".join(f"{first + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        font,
        f"<< {info} >>",
        *extra,
    ]
    for n, content in enumerate(pages):
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {first + 2 * n + 1} 0 R"
            f" /Resources << /Font << /F1 3 0 R /Mono {COURIER} /Bold {BOLD} >> >> {page} >>",
            stream(content),
        ]
    out, index = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        index += f"{len(out):010} 00000 n \n"
        out += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R /Info 4 0 R >>\nstartxref\n{len(out)}\n%%EOF\n"
    return f"{out}xref\n0 {size}\n{index}{trailer}".encode("latin-1")


def glyph_pdf(*rows):
    """One page whose rows are glyphs from left to right, each standing for any Unicode string."""
    codes = {glyph: 65 + n for n, glyph in enumerate(dict.fromkeys(glyph for row in rows for glyph in row))}
    pairs = "\n".join(f"<{n:02x}> <{glyph.encode('utf-16-be', 'surrogatepass').hex()}>" for glyph, n in codes.items())
    cmap = (
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n1 begincodespacerange <00> <ff>"
        f" endcodespacerange\n{len(codes)} beginbfchar\n{pairs}\nendbfchar\nendcmap end end"
    )
    content = lines(*("".join(chr(codes[glyph]) for glyph in row) for row in rows))
    return pdf(content, font=HELVETICA.replace(">>", "/ToUnicode 5 0 R >>"), extra=[stream(cmap)])


def encrypted(body, user_password):
    writer, out = PyPDF2.PdfWriter(), BytesIO()
    writer.append_pages_from_reader(PyPDF2.PdfReader(BytesIO(body)))
    writer.encrypt(user_password, "the owner's")
    writer.write(out)
    return out.getvalue()
