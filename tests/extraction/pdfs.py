"""Small PDFs, written by ReportLab."""

import io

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


def nested_forms(depth, pages=1):
    """A few kilobytes that draw 10**`depth` lines on each page. At 8, no machine has the memory."""
    canvas = Canvas(file := io.BytesIO(), invariant=True)
    for level in range(depth + 1):
        canvas.beginForm(str(level))
        if level == 0:
            canvas.line(0, 0, 9, 9)
        for _ in range(10 if level else 0):
            canvas.doForm(str(level - 1))
        canvas.endForm()
    for _ in range(pages):
        canvas.doForm(str(depth))
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def slow_pdf():
    """Takes minutes to read, and little memory."""
    return nested_forms(4, pages=2000)
