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
