"""Small PDFs, written by ReportLab."""

import io

import pypdfium2
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas


def drawn(*pages, title=None, turn=0, **settings):
    """Each page is a list of (x, y, text), with a size and a font after them if wanted."""
    canvas = Canvas(file := io.BytesIO(), invariant=True, **settings)
    if title:
        canvas.setTitle(title)
    for page in pages:
        canvas.translate(300, 420)
        canvas.rotate(turn)
        canvas.translate(-300, -420)
        for x, y, text, *style in page:
            size, font = (*style, *(10, "Helvetica")[len(style) :])
            canvas.setFont(font, size)
            canvas.drawString(x, y, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def column(lines, x=60, y=650):
    return [(x, y - 12 * row, line) for row, line in enumerate(lines)]


def pdf_of(*pages, **settings):
    return drawn(*map(column, pages), **settings)


def scanned(pdf, *, turn=0, pages=None, stamp=""):
    """`pdf` as a scanner would give it back, turned by some degrees. Other `pages` stay text."""
    original, result = pypdfium2.PdfDocument(pdf), pypdfium2.PdfDocument.new()
    for at, page in enumerate(original):
        if pages and at + 1 not in pages:
            result.import_pages(original, [at])
            continue
        image = page.render(200 / 72, grayscale=True).to_pil()
        image = image.rotate(turn, resample=3, expand=True, fillcolor=255)
        size = [side * 72 / 200 for side in image.size]
        canvas = Canvas(file := io.BytesIO(), pagesize=size, invariant=True)
        canvas.drawImage(ImageReader(image), 0, 0, *size)
        canvas.drawString(9, 9, stamp)
        canvas.save()
        result.import_pages(pypdfium2.PdfDocument(file.getvalue()))
    result.save(file := io.BytesIO())
    return file.getvalue()


def with_glyphs(*lines):
    """Lines of glyphs from the left. Each stands for the text given, as a ligature does for two."""
    glyphs = sorted({glyph for line in lines for glyph in line} - {" "})
    codes = {" ": 32} | {glyph: 65 + at for at, glyph in enumerate(glyphs)}
    pairs = " ".join(f"<{n:02x}> <{text.encode('utf-16-be').hex()}>" for text, n in codes.items())
    shown = " ".join(f"<{bytes(map(codes.get, line)).hex()}> '" for line in lines)
    streams = [
        f"BT /F 12 Tf 30 TL 60 700 Td {shown} ET",
        f"1 begincodespacerange <00> <ff> endcodespacerange {len(codes)} beginbfchar {pairs} "
        "endbfchar",
    ]
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode 5 0 R>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</Font<</F {font}>>>>>>",
        *(f"<</Length {len(stream)}>>stream\n{stream}\nendstream" for stream in streams),
    ]
    return _file_of(objects)


def with_layers(page, form="", *, form_is_on=False):
    """`page` may mark its text with the layers /On and /Off, and draw /Form, which is on one."""
    resources = (
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
        "/Properties<</On 5 0 R/Off 6 0 R>>/XObject<</Form 7 0 R>>>>"
    )
    return _file_of(
        [
            "<</Type/Catalog/Pages 2 0 R/OCProperties<</OCGs[5 0 R 6 0 R]/D<</OFF[6 0 R]>>>>>>",
            "<</Type/Pages/Kids[3 0 R]/Count 1>>",
            f"<</Type/Page/Parent 2 0 R/Contents 4 0 R{resources}>>",
            f"<</Length {len(page)}>>stream\n{page}\nendstream",
            "<</Type/OCG/Name(English)>>",
            "<</Type/OCG/Name(Draft)>>",
            f"<</Subtype/Form/BBox[0 0 612 792]/OC {5 if form_is_on else 6} 0 R{resources}"
            f"/Length {len(form)}>>stream\n{form}\nendstream",
        ]
    )


def _file_of(objects):
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def nested_forms(depth, pages=1, idle=0):
    """A few kilobytes that draw 10**`depth` lines on each page. At 8, no machine has the memory.

    Each line comes with `idle` commands that draw nothing.
    """
    canvas = Canvas(file := io.BytesIO(), invariant=True)
    for level in range(depth + 1):
        canvas.beginForm(str(level))
        if level == 0:
            canvas.line(0, 0, 9, 9)
            canvas.addLiteral("q Q " * idle)
        for _ in range(10 if level else 0):
            canvas.doForm(str(level - 1))
        canvas.endForm()
    for _ in range(pages):
        canvas.doForm(str(depth))
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def slow_pdf(pages=30):
    """Takes minutes to read, and little memory. So few pages are read by one worker."""
    return nested_forms(3, pages, idle=20_000)
