"""Office files for tests, the soak and the benchmarks.

`converted.tar.xz` holds the same three files as LibreOffice saves them in the other formats. To
make it again, with LibreOffice installed: `python -m tests.extraction.office.samples`.
"""

import io
import subprocess
import tarfile
import tempfile
import zipfile
from datetime import date
from functools import cache
from pathlib import Path

import docx
import pptx
import xlsxwriter
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.util import Inches

CONVERTED = Path(__file__).with_name("converted.tar.xz")
CONVERSIONS = {"xlsx": ["xls", "ods"], "docx": ["doc", "odt", "rtf"], "pptx": ["ppt", "odp"]}
KINDS = [kind for source, others in CONVERSIONS.items() for kind in (source, *others)] + ["epub"]
TABLE = [["Port", "In", "Out"], ["North", "", "200"], ["South", "5", "6"]]


@cache
def sample(kind):
    if make := {"xlsx": _dues, "docx": _report, "pptx": _deck, "epub": _book}.get(kind):
        return make()
    with tarfile.open(CONVERTED) as archive:
        return archive.extractfile(f"sample.{kind}").read()


def workbook(fill, **options):
    """`fill(sheet, book)` writes the cells."""
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True, **options}) as book:
        fill(book.add_worksheet("Dues"), book)
    return file.getvalue()


def workbook_of(rows, merged=()):
    def fill(sheet, book):
        for area in merged:
            sheet.merge_range(area, "")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)

    return workbook(fill)


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def word_xml(tag, inner="", attributes=""):
    return parse_xml(f"<w:{tag} {nsdecls('w')} {attributes}>{inner}</w:{tag}>")


def zip_of(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return file.getvalue()


def edited(content, changes):
    """A zip with each named part passed through a function, or left out for None."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    for name, change in changes.items():
        data = parts.pop(name, b"")
        if change:
            parts[name] = change(data)
    return zip_of(parts)


def epub_of(chapters, css=""):
    items = "".join(f'<item id="c{at}" href="c{at}.xhtml"/>' for at in range(len(chapters)))
    order = "".join(f'<itemref idref="c{at}"/>' for at in range(len(chapters)))
    page = '<html xmlns="http://www.w3.org/1999/xhtml"><body>{}</body></html>'
    return zip_of(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="b/book.opf"/></container>',
            "b/book.opf": '<package xmlns:dc="http://purl.org/dc/elements/1.1/"><metadata>'
            "<dc:title>Tides</dc:title><dc:creator>Port office</dc:creator>"
            "<dc:date>2024-03-01</dc:date><dc:language>en</dc:language></metadata>"
            f'<manifest>{items}<item id="s" href="s.css"/></manifest>'
            f"<spine>{order}</spine></package>",
            "b/s.css": css,
            **{f"b/c{at}.xhtml": page.format(html) for at, html in enumerate(chapters)},
        }
    )


def odf_of(kind, body, styles="", chart=""):
    """A `text` or `presentation`. Its one embedded object is a chart with the table `chart`."""
    prefixes = {"o": "office", "t": "text", "d": "drawing", "s": "style", "b": "table"}
    names = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in {**prefixes, "p": "presentation"}.items()
    )
    part = (
        f'<o:document-content {names} xmlns:x="http://www.w3.org/1999/xlink"><o:automatic-styles>'
        f"{styles}</o:automatic-styles><o:body><o:{{0}}>{{1}}</o:{{0}}></o:body></o:document-content>"
    )
    return zip_of(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": part.format(kind, body),
            "Object 1/content.xml": part.format("chart", chart),
        }
    )


def _book():
    first = '<h2>Spring</h2><p>It holds 10<sup>6</sup> litres. <a href="c1.xhtml">Next</a></p>'
    second = '<h2>Neap</h2><p>In 2019<span class="x up">3</span> it was low.</p>'
    return epub_of([first, second], ".up { font-size: 58%; vertical-align: super }")


def _dues():
    def fill(sheet, book):
        def write(cell, value, code):
            sheet.write(cell, value, book.add_format({"num_format": code}))

        book.set_properties({"title": "Harbour dues", "author": "Port office"})
        sheet.merge_range("B2:F2", "Harbour dues, 2024")
        sheet.write_row("B4", ["Region", "Zip", "Rate", "Due", "Amount"])
        sheet.merge_range("B5:B6", "North")
        write("C5", 501, "00000")
        write("D5", 0.0525, "0.00%")
        write("E5", date(2024, 3, 1), "dd.mm.yyyy")
        write("F5", 1234.5, "#,##0.00 [$€-407]")
        write("E6", date(2024, 4, 1), "mmm-yy")
        write("F6", -20, "#,##0.00;(#,##0.00)")
        sheet.write_row("B8", ["South | Øst", 2, True])
        sheet.set_row(7, options={"hidden": True})
        sheet.write_rich_string("F8", "5 x 10", book.add_format({"font_script": 1}), "6")
        sheet.write("B9", "Total")
        sheet.write_formula("F9", "=SUM(F5:F6)", None, 1214.5)
        sheet.write_url("B11", "https://harbour.example/dues", string="Source")
        sheet.write_comment("D5", "Raised in May")
        sheet.insert_textbox("I2", "Paid yearly")
        book.add_worksheet("Empty")
        (hidden := book.add_worksheet("Workings")).hide()
        hidden.write_column("A1", ["Berths", 12])

    return workbook(fill)


def _report():
    document = docx.Document()
    document.core_properties.title, document.core_properties.author = "Tides", "Port office"
    document.core_properties.comments = ""
    document.add_heading("Tides", 1)
    paragraph = document.add_paragraph("The basin holds 5 x 10")
    paragraph.add_run("6").font.superscript = True
    paragraph.add_run(" litres, not ")
    paragraph.add_run("4").font.strike = True
    paragraph.add_run(".")
    paragraph.add_run(" Unseen words.").font.hidden = True
    paragraph = document.add_paragraph("The fee is ")
    change = 'w:id="{}" w:author="Clerk" w:date="2024-01-01T00:00:00Z"'
    paragraph._p.append(word_xml("del", "<w:r><w:delText>40</w:delText></w:r>", change.format(8)))
    paragraph._p.append(word_xml("ins", "<w:r><w:t>55</w:t></w:r>", change.format(9)))
    document.add_comment(paragraph.add_run(" € a day."), "Check this fee", author="Clerk")
    for step in ("Moor", "Pay"):
        document.add_paragraph(step, style="List Number")
    _fill(document.add_table(3, 3))
    document.add_paragraph("# <b>Plain</b> text")
    document.sections[0].header.paragraphs[0].text = "Draft, not for release"
    document.sections[0].footer.paragraphs[0].text = "Page 1"
    return saved(document)


def _deck():
    deck = pptx.Presentation()
    properties = deck.core_properties
    properties.author = properties.last_modified_by = "Port office"
    properties.comments = ""
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "Tides", "High at noon"
    slide.notes_slide.notes_text_frame.text = "Speak slowly"
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    paragraph = slide.shapes.add_textbox(0, 0, Inches(3), Inches(1)).text_frame.paragraphs[0]
    paragraph.text = "It holds 10"
    (run := paragraph.add_run()).text = "6"
    run.font._rPr.set("baseline", "30000")
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Dues"
    slide._element.set("show", "0")
    _fill(slide.shapes.add_table(3, 3, 0, Inches(2), Inches(6), Inches(2)).table)
    return saved(deck)


def _fill(table):
    for row, cells in enumerate(TABLE):
        for column, text in enumerate(cells):
            table.cell(row, column).text = text


def _convert():
    with tempfile.TemporaryDirectory() as folder, tarfile.open(CONVERTED, "w:xz") as archive:
        for source, kinds in CONVERSIONS.items():
            (path := Path(folder, f"sample.{source}")).write_bytes(sample(source))
            for kind in kinds:
                command = ["soffice", "--headless", "--convert-to", kind, path]
                subprocess.run(command, cwd=folder, check=True)
                data = path.with_suffix(f".{kind}").read_bytes()
                if kind.startswith("od"):
                    data = edited(data, {"Thumbnails/thumbnail.png": None})
                (entry := tarfile.TarInfo(f"sample.{kind}")).size = len(data)
                archive.addfile(entry, io.BytesIO(data))


if __name__ == "__main__":
    _convert()
