"""The smallest office files that a reader takes."""

import io
import struct
import zipfile

OOXML = "http://schemas.openxmlformats.org"
RELATION = f"{OOXML}/officeDocument/2006/relationships"
WORD = f'xmlns:w="{OOXML}/wordprocessingml/2006/main" xmlns:r="{RELATION}"'
EXCEL = f'xmlns="{OOXML}/spreadsheetml/2006/main" xmlns:r="{RELATION}"'
SLIDES = f'xmlns:p="{OOXML}/presentationml/2006/main" xmlns:a="{OOXML}/drawingml/2006/main" xmlns:r="{RELATION}"'
DUBLIN = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return file.getvalue()


def _relations(*pairs):
    each = (f'<Relationship Id="r{n}" Type="{RELATION}/{kind}" Target="{to}"/>' for n, (kind, to) in enumerate(pairs))
    return f'<Relationships xmlns="{OOXML}/package/2006/relationships">{"".join(each)}</Relationships>'


def _ooxml(main, content, related):
    """`related` has the kind, name and content of each further part."""
    folder, name = main.split("/")
    return zipped(
        {
            "[Content_Types].xml": f'<Types xmlns="{OOXML}/package/2006/content-types"/>',
            "_rels/.rels": _relations(("officeDocument", main)),
            "docProps/core.xml": f"<core {DUBLIN}><dc:title>Terms</dc:title><dc:creator>Ada</dc:creator>"
            "<created>2026-03-04T10:00:00Z</created></core>",
            main: content,
            f"{folder}/_rels/{name}.rels": _relations(*((kind, to) for kind, to, _ in related)),
            **{f"{folder}/{to}": part for _, to, part in related},
        }
    )


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def docx(body, styles="", footnotes="", more=()):
    """`more` has the kind, name and content of further parts, whose ids are r2, r3 and so on."""
    related = [
        ("styles", "styles.xml", f"<w:styles {WORD}>{styles}</w:styles>"),
        ("footnotes", "footnotes.xml", f"<w:footnotes {WORD}>{footnotes}</w:footnotes>"),
        *more,
    ]
    return _ooxml("word/document.xml", f"<w:document {WORD}><w:body>{body}</w:body></w:document>", related)


def cells(*values, row=""):
    """A number is shown as a percentage, and text that begins with = is a formula without its result."""

    def cell(value):
        if not isinstance(value, str):
            return f'<c s="1"><v>{value}</v></c>'
        return f"<c><f>{value[1:]}</f><v/></c>" if value[:1] == "=" else f'<c t="inlineStr"><is><t>{value}</t></is></c>'

    return f"<row {row}>{''.join(map(cell, values))}</row>"


def xlsx(sheets, hidden=(), merged="", after="", font=""):
    """`after` follows each sheet's rows. `font` is that of the cells in style 2, which are percentages."""
    listed = "".join(
        f'<sheet name="{name}" sheetId="{n + 1}" r:id="r{n}" state="{"hidden" if name in hidden else "visible"}"/>'
        for n, name in enumerate(sheets)
    )
    merges = merged and f'<mergeCells><mergeCell ref="{merged}"/></mergeCells>'
    related = [
        (
            "worksheet",
            f"worksheets/{n}.xml",
            f"<worksheet {EXCEL}><sheetData>{rows}</sheetData>{after}{merges}</worksheet>",
        )
        for n, rows in enumerate(sheets.values())
    ]
    formats = '<cellXfs><xf numFmtId="0"/><xf numFmtId="10"/><xf numFmtId="10" fontId="1"/></cellXfs>'
    styles = f"<styleSheet {EXCEL}><fonts><font/><font>{font}</font></fonts>{formats}</styleSheet>"
    book = f"<workbook {EXCEL}><sheets>{listed}</sheets></workbook>"
    return _ooxml("xl/workbook.xml", book, [*related, ("styles", "styles.xml", styles)])


def shape(text, role="body"):
    return (
        f'<p:sp><p:nvSpPr><p:nvPr><p:ph type="{role}"/></p:nvPr></p:nvSpPr>'
        f"<p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"
    )


def pptx(*slides, hidden=()):
    tree = '<p:sld {} show="{:d}"><p:cSld><p:spTree>{}</p:spTree></p:cSld></p:sld>'
    related = [("slide", f"slides/{n}.xml", tree.format(SLIDES, n not in hidden, one)) for n, one in enumerate(slides)]
    listed = "".join(f'<p:sldId id="{256 + n}" r:id="r{n}"/>' for n in range(len(slides)))
    content = f"<p:presentation {SLIDES}><p:sldIdLst>{listed}</p:sldIdLst></p:presentation>"
    return _ooxml("ppt/presentation.xml", content, related)


def opendocument(kind, body, styles="", manifest="", pages=""):
    spaces = {name: name for name in ("office", "text", "table", "style", "presentation")}
    spaces |= {"draw": "drawing", "svg": "svg-compatible"}
    declared = " ".join(
        f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for key, name in spaces.items()
    )
    content = (
        f"<office:document-content {declared}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": content,
            "styles.xml": f"<office:document-styles {declared}>{pages}</office:document-styles>",
            "META-INF/manifest.xml": f"<manifest>{manifest}</manifest>",
        }
    )


def epub(body):
    package = (
        f'<package xmlns="http://www.idpf.org/2007/opf"><metadata {DUBLIN}><dc:title>Guide</dc:title></metadata>'
        '<manifest><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/></manifest>'
        '<spine><itemref idref="a"/></spine></package>'
    )
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
            '<rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
            "book.opf": package,
            "a.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{body}</body></html>',
        }
    )


def ole(streams):
    """Up to three streams of 4,096 bytes, which is the least that is stored in whole sectors."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF

    def entry(name, kind, right, child, start, size):
        coded = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBBIII36xIQ", coded, len(coded), kind, 1, free, right, child, start, size)

    chain, entries = [0xFFFFFFFD, end], entry("Root Entry", 5, free, 1, end, 0)
    names = sorted(streams, key=lambda name: (len(name), name.upper()))
    for number, name in enumerate(names, 1):
        entries += entry(name, 2, number + 1 if number < len(names) else free, free, len(chain), 4096)
        chain += [*range(len(chain) + 1, len(chain) + 8), end]
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x9I", 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, end, 0, end, 0, 0
    )
    table = struct.pack(f"<{len(chain)}I", *chain)
    sectors = header.ljust(512, b"\xff") + table.ljust(512, b"\xff") + entries.ljust(512, b"\0")
    return sectors + b"".join(bytes(streams[name]).ljust(4096, b"\0") for name in names)


def doc(before, hidden, after):
    text, stream = f"{before}{hidden}{after}\r".encode("utf-16-le"), bytearray(4096)
    bounds = [1024, 1024 + 2 * len(before), 1024 + 2 * len(before + hidden), 1024 + len(text)]
    formats = struct.pack("<3I", bounds[0], bounds[-1], 4)
    pieces = struct.pack("<BI2IHIH", 2, 16, 0, len(text) // 2, 0, 1024, 0)
    struct.pack_into("<HH", stream, 0, 0xA5EC, 0xC1)
    struct.pack_into("<I", stream, 0x4C, len(text) // 2)
    struct.pack_into("<II", stream, 0xFA, 0, len(formats))
    struct.pack_into("<II", stream, 0x1A2, len(formats), len(pieces))
    stream[1024 : bounds[-1]] = text
    struct.pack_into("<4I3B", stream, 2048, *bounds, 0, 100, 0)
    struct.pack_into("<BHB", stream, 2048 + 200, 3, 0x083C, 1)
    stream[2048 + 511] = 3
    return ole({"WordDocument": stream, "0Table": formats + pieces})


def ppt(shown, hidden):
    def record(kind, content, version=0):
        return struct.pack("<HHI", version, kind, len(content)) + content

    def slide(text, flags):
        box = record(3999, struct.pack("<I", 1)) + record(4008, text.encode())
        return record(1006, record(1017, struct.pack("<10xH4x", flags)) + record(0xF00D, box, 15), 15)

    return ole({"PowerPoint Document": slide(shown, 0) + slide(hidden, 4), "Current User": b""})
