"""Texts, slides and books, as their programs save them."""

import re
from datetime import UTC, datetime

import docx
import pptx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE

from tests.extraction.office.samples import (
    edited,
    epub_of,
    odf_of,
    sample,
    saved,
    word_xml,
    workbook,
)
from web_tools import UnreadableError, extract

TABLE = "| Port | In | Out |\n| --- | --- | --- |\n| North |  | 200 |\n| South | 5 | 6 |"


@pytest.mark.parametrize("kind", ["docx", "doc", "odt", "rtf"])
def test_a_text_reads_the_same_in_each_format(kind):
    page = extract(sample(kind))
    heading, *blocks, comment, margins, header = page.markdown.split("\n\n")
    assert heading in ("# Tides", "**Tides**")
    assert blocks == [
        "The basin holds 5 x 10^6 litres, not ~~4~~.",
        "The fee is 55 € a day.",
        "1. Moor\n2. Pay",
        TABLE,
        r"\# \<b>Plain\</b> text",
        "## Comments",
    ]
    assert comment in ("- Check this fee", "- Clerk, on “The fee is 55 € a day.”: Check this fee")
    assert (margins, header) == ("## Headers and footers", "- Draft, not for release")
    assert page.notes.keys() == {"tracked_changes", "hidden_text"}
    if kind != "rtf":
        assert (page.title, page.author) == ("Tides", "Port office")


@pytest.mark.parametrize("kind", ["pptx", "ppt", "odp"])
def test_each_slide_is_a_section(kind):
    page = extract(sample(kind))
    assert page.markdown.replace("- High", "High").split("\n\n") == [
        *("## Slide 1: Tides", "High at noon", "### Speaker notes", "Speak slowly"),
        *("## Slide 2", "It holds 10^6", "## Slide 3 (hidden): Dues", TABLE),
    ]
    assert (page.title, page.notes) == ("Tides", {})


def test_an_empty_slide_keeps_its_number():
    deck = pptx.Presentation()
    for title in ("", "Second"):
        deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = title
    assert extract(saved(deck)).markdown == "## Slide 2: Second"


def test_a_book_has_its_chapters_and_metadata():
    page = extract(sample("epub"))
    assert page.markdown == (
        "# Tides\n\n## Spring\n\nIt holds 10^6 litres. Next\n\n## Neap\n\nIn 2019^3 it was low."
    )
    assert (page.author, page.language) == ("Port office", "en")
    assert page.published == datetime(2024, 3, 1, tzinfo=UTC)


def test_a_chapter_of_sloppy_html_is_whole():
    assert extract(epub_of(["<p>Café&nbsp;one<br>two<p>three < 4"])).markdown.endswith(
        "Café one\\\ntwo\n\nthree < 4"
    )


def test_a_missing_chapter_is_noted():
    page = extract(edited(sample("epub"), {"b/c1.xhtml": None}))
    assert "Spring" in page.markdown
    assert page.notes.keys() == {"missing_parts"}


def test_a_book_with_drm_is_refused_but_not_one_with_scrambled_fonts():
    def locking(part):
        xml = f'<encryption><CipherReference URI="{part}"/></encryption>'
        return edited(sample("epub"), {"META-INF/encryption.xml": lambda _: xml})

    assert "Spring" in extract(locking("b/font.otf")).markdown
    with pytest.raises(UnreadableError, match="encrypted"):
        extract(locking("b/c0.xhtml"))


def test_links_follow_the_options_and_a_script_is_only_text():
    document = docx.Document()
    for text, url in (("Dues", "../dues.html"), ("Run", "javascript:alert(1)")):
        relation = document.part.relate_to(url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
        spelling = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
        attributes = f'xmlns:r="{spelling}" r:id="{relation}"'
        link = word_xml("hyperlink", f"<w:r><w:t>{text}</w:t></w:r>", attributes)
        document.add_paragraph()._p.append(link)
    content, url = saved(document), "https://harbour.example/files/a.docx"
    assert extract(content, url=url).markdown == "[Dues](https://harbour.example/dues.html)\n\nRun"
    bare = extract(content, url=url, links=False)
    assert bare.markdown == "Dues\n\nRun"
    assert [link.url for link in bare.links] == ["https://harbour.example/dues.html"]


def test_symbols_styles_and_ruby_keep_their_meaning():
    document = docx.Document()
    document.styles.add_style("Up", WD_STYLE_TYPE.CHARACTER).font.superscript = True
    paragraph = document.add_paragraph("5 ")
    paragraph._p.append(word_xml("r", '<w:sym w:font="Symbol" w:char="F06D"/><w:t>g x 10</w:t>'))
    for text in ("-", "3"):
        paragraph.add_run(text, style="Up")
    paragraph._p.append(word_xml("r", "<w:tab/><w:noBreakHyphen/><w:t>2</w:t>"))
    paragraph.add_run("W").font.name = "Symbol"
    paragraph.add_run(" \uf0fc on the 1")
    paragraph.add_run("st", style="Up")
    ruby = (
        "<w:rt><w:r><w:t>みなと</w:t></w:r></w:rt><w:rubyBase><w:r><w:t>港</w:t></w:r></w:rubyBase>"
    )
    paragraph._p.append(word_xml("r", f"<w:ruby>{ruby}</w:ruby>"))
    assert extract(saved(document)).markdown == "5 μg x 10^{-3} -2Ω ✓ on the 1st港"


def test_letters_in_the_symbol_font_are_greek_in_an_odt():
    styles = (
        '<s:style s:name="A"><s:text-properties s:font-name="Symbol2"/></s:style>'
        '<s:style s:name="B" s:parent-style-name="A"/>'
    )
    text = '<t:p>5 <t:span t:style-name="A">m</t:span>g, '
    text += '2<t:span t:style-name="B"><t:s/>W</t:span></t:p>'
    assert extract(odf_of("text", text, styles)).markdown == "5 μg, 2 Ω"


def test_small_text_that_a_book_moves_up_or_down_is_a_script():
    css = """.up { font-size: 0.58em; position: relative; top: -0.33em; vertical-align: baseline; }
        .down { font-size: 0.58em; position: relative; top: .33em; }
        .note { font-size: 0.9em; position: relative; margin-top: -0.5em; }
        .cap { font-size: 3em; position: relative; top: .2em }
        .power, .other { font-size: 75%; position: relative; bottom: .5em }"""
    text = '10<i class="up">6</i>, 101<i class="down">2</i>, 1<i class="note">2</i>'
    text += ', 1<i class="cap">3</i>, 2<i class="power">8</i>'
    book = epub_of([f"<p>{text}</p>".replace("<i", "<span").replace("</i", "</span")], css)
    assert extract(book).markdown.endswith("10^6, 101_2, 12, 13, 2^8")


def test_a_row_in_a_content_control_keeps_its_place():
    control = b"<w:sdt><w:sdtContent>\\g<0></w:sdtContent></w:sdt>"
    changes = {"word/document.xml": lambda xml: re.sub(b"<w:tr>.*?</w:tr>", control, xml, count=2)}
    assert TABLE in extract(edited(sample("docx"), changes)).markdown


def test_an_embedded_object_is_noted():
    document = docx.Document()
    document.add_paragraph("See below.")._p.addnext(word_xml("altChunk", attributes='id="1"'))
    assert extract(saved(document)).notes.keys() == {"objects"}


def test_footnotes_text_boxes_and_numbered_clauses_are_kept():
    level = '<t:list-level-style-number t:level="{}" s:num-format="{}" s:num-prefix="{}"/>'
    levels = level.format(1, "1", "Article ") + level.format(2, "a", "Part ")
    body = """<t:p>Built in 2019<t:note t:id="n"><t:note-body><t:p
    >By the council.</t:p></t:note-body></t:note><d:frame><d:text-box><t:p>Boxed</t:p></d:text-box
    ></d:frame></t:p><t:list t:style-name="L"><t:list-item><t:p>Pay</t:p><t:list><t:list-item><t:p
    >in cash</t:p></t:list-item></t:list></t:list-item></t:list>"""
    file = odf_of("text", body, f'<t:list-style s:name="L">{levels}</t:list-style>')
    assert extract(file).markdown.split("\n\n") == [
        *("Built in 2019[^1]", "Boxed", "- Article 1 Pay", "  - Part a in cash"),
        "[^1]: By the council.",
    ]


@pytest.mark.parametrize(
    ("body", "markdown"),
    [
        (r"10\super -6\nosupersub  m", "10^{-6} m"),
        (r"10{\super\u8722?6} m", "10^{−6} m"),
        (r"Fee {\deleted 4\'80\u8364?{\b 0}}55", "Fee 55"),
        (r"a\v b\v0 c", "ac"),
        (r"{\header \b Caf\'e9}Text", "Text\n\n## Headers and footers\n\n- Café"),
    ],
)
def test_rich_text_keeps_marked_text_apart(body, markdown):
    assert extract(rf"{{\rtf1\ansi\ansicpg1252 {body}}}").markdown == markdown


def test_a_file_with_no_text_says_so():
    for content in (saved(docx.Document()), saved(pptx.Presentation())):
        with pytest.raises(UnreadableError, match="no text"):
            extract(content)


def test_invisible_characters_are_dropped():
    page = extract(epub_of(["<p>Plain\U000e0041\u202e words</p>"]))
    assert page.markdown.endswith("Plain words")


def _lowered_in(kind, pieces):
    """A file whose every second piece of text is lowered."""
    pattern = "{}<A>{}<Z>" * (len(pieces) // 2) + "{}"
    text = pattern.format(*pieces)
    if kind == "epub":
        return epub_of([f"<p>{text}</p>".replace("<A>", "<sub>").replace("<Z>", "</sub>")])
    if kind == "rtf":
        return r"{\rtf1 " + text.replace("<A>", r"{\sub ").replace("<Z>", "}") + "}"
    if kind == "odt":
        style = '<s:style s:name="L"><s:text-properties s:text-position="-33% 58%"/></s:style>'
        text = text.replace("<A>", '<t:span t:style-name="L">').replace("<Z>", "</t:span>")
        return odf_of("text", f"<t:p>{text}</t:p>", style)
    if kind == "xlsx":

        def fill(sheet, book):
            fonts = [book.add_format({"font_script": script}) for script in (0, 2)]
            runs = [each for at, piece in enumerate(pieces) for each in (fonts[at % 2], piece)]
            sheet.write_rich_string("A1", *runs)

        return workbook(fill)
    if kind == "docx":
        paragraph = (file := docx.Document()).add_paragraph()
        for at, piece in enumerate(pieces):
            paragraph.add_run(piece).font.subscript = bool(at % 2)
        return saved(file)
    file = pptx.Presentation()
    paragraph = file.slides.add_slide(file.slide_layouts[5]).shapes.title.text_frame.paragraphs[0]
    for at, piece in enumerate(pieces):
        (run := paragraph.add_run()).text = piece
        run.font._rPr.set("baseline", str(-25000 * (at % 2)))
    return saved(file)


@pytest.mark.parametrize("kind", ["docx", "odt", "rtf", "epub", "pptx", "xlsx"])
def test_lowered_text_does_not_fuse_with_a_number(kind):
    content = _lowered_in(kind, ["CO", "2", ", 101", "2", ", log", "10", "5, x", "i+1", "."])
    assert "CO2, 101_2, log10 5, x_{i+1}." in extract(content).markdown


def test_a_table_with_merged_names_has_them_as_its_header():
    table = (document := docx.Document()).add_table(3, 5)
    rows = [["Port", "2023", "", "2024", ""], ["", "In", "Out", "In", "Out"], ["N|S", *"1234"]]
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    for first, last in (((0, 0), (1, 0)), ((0, 1), (0, 2)), ((0, 3), (0, 4))):
        table.cell(*first).merge(table.cell(*last))
    assert extract(saved(document)).markdown.split("\n")[::2] == [
        "| Port | 2023 In | 2023 Out | 2024 In | 2024 Out |",
        r"| N\|S | 1 | 2 | 3 | 4 |",
    ]


@pytest.mark.parametrize(
    "footer", ["+47 555 1234", "2024-03-01", "Page 2 of 9", "Seite 2", "- 7 -"]
)
def test_only_a_page_number_is_dropped_from_a_footer(footer):
    (document := docx.Document()).add_paragraph("Text")
    document.sections[0].footer.paragraphs[0].text = footer
    assert (extract(saved(document)).markdown == "Text") == (footer[0] in "PS-")


def test_the_footers_of_slides_and_sheets_are_kept_once():
    def fill(sheet, book):
        sheet.write("A1", "Fee")
        sheet.set_footer('&L&"Arial,Bold"&12&KFF0000R&&D, in thousands&C&A&RPage &P of &N')

    deck = pptx.Presentation()
    for _ in range(2):
        shape = deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1]
        shape.text = "R&D, in thousands"
        shape._element.ph.set("type", "ftr")
    footer = '<p:footer-decl p:name="f">R&amp;D, in thousands</p:footer-decl><d:page/>'
    for content in (workbook(fill), saved(deck), odf_of("presentation", footer)):
        assert extract(content).markdown.endswith("## Headers and footers\n\n- R&D, in thousands")


def test_a_book_with_no_title_of_its_own_gets_no_false_heading():
    changes = {"b/book.opf": lambda xml: xml.replace(b"Tides", b"Unknown Title")}
    page = extract(edited(sample("epub"), changes))
    assert (page.markdown[:9], page.title) == ("## Spring", "Spring")
