"""OpenDocument texts and presentations. What anydoc would misread is first put right."""

from web_tools.extraction.office.contents import Contents, comment, quote
from web_tools.extraction.office.convert import to_markdown
from web_tools.extraction.office.odf import (
    DRAW,
    OFFICE,
    PRESENTATION,
    STYLE,
    TABLE,
    TEXT,
    XLINK,
    Styles,
    paragraphs_text,
    read_comment,
)
from web_tools.extraction.office.package import Package, Xml, remove, resolve, serialise
from web_tools.extraction.office.slides import SLIDE, Slide, split_slides, write_slides


def read_odt(package: Package, contents: Contents) -> None:
    root, shared = package.xml("content.xml"), _shared_styles(package)
    for annotation in list(root.iter(OFFICE + "annotation")):
        about = paragraphs_text(list(annotation.iterancestors(TEXT + "p", TEXT + "h"))[:1])
        contents.comments.append(comment(*read_comment(annotation), quote(about)))
        remove(annotation)
    if root.find(f".//{TEXT}changed-region") is not None:
        contents.note("tracked_changes")
    for styles in shared:
        for margin in styles.iterfind(f".//{STYLE}master-page/*"):
            contents.margins.append(paragraphs_text(margin.iter(TEXT + "p")))
    mended = _mended(package, root, Styles(*shared, root), contents)
    contents.markdown = to_markdown(mended, "odt")


def read_odp(package: Package, contents: Contents) -> None:
    root = package.xml("content.xml")
    styles, slides = Styles(*_shared_styles(package), root), []
    for page in list(root.iter(DRAW + "page")):
        comments = [comment(*read_comment(each)) for each in page.iter("{*}annotation")]
        is_hidden = page.get(DRAW + "style-name") in styles.hidden
        slides.append(Slide(is_hidden=is_hidden, comments=comments))
        for frame in page.findall(f"{PRESENTATION}notes/{DRAW}frame"):
            if frame.get(PRESENTATION + "class", "notes") != "notes" or _is_page_number(frame):
                remove(frame)
        page.addprevious(_marker_page(page))
    contents.margins += [each.text or "" for each in root.iter(PRESENTATION + "footer-decl")]
    markdown = to_markdown(_mended(package, root, styles, contents), "odp")
    contents.markdown = write_slides(split_slides(markdown, slides))


def _shared_styles(package: Package) -> list[Xml]:
    return [package.xml("styles.xml")] if package.has("styles.xml") else []


def _mended(package: Package, root: Xml, styles: Styles, contents: Contents) -> bytes:
    if styles.mark(root):
        contents.note("hidden_text")
    for embedded in list(root.iter(DRAW + "object", DRAW + "object-ole")):
        part = resolve(embedded.get(XLINK + "href", ""), "") + "/content.xml"
        inner = package.xml(part) if package.has(part) else embedded
        if (chart := inner.find(f".//{OFFICE}chart")) is not None:
            _show_chart(chart, embedded)
        elif next(inner.iter("{*}math"), None) is None:  # anydoc reads only formulas
            contents.note("objects")
    return package.replacing({"content.xml": serialise(root)})


def _show_chart(chart: Xml, embedded: Xml) -> None:
    """Make `embedded` a text box with the chart's titles and its table of data."""
    for cell in chart.iterfind(f".//{TABLE}table-cell"):
        if cell.findtext(TEXT + "p") == "NaN":  # a gap
            cell.clear()
    for picture in list(embedded.itersiblings(DRAW + "image")):  # anydoc would read the box twice
        remove(picture)
    embedded.clear()
    embedded.tag = DRAW + "text-box"
    embedded.extend(chart.findall(f".//{{*}}title/{TEXT}p") + chart.findall(f".//{TABLE}table"))


def _is_page_number(frame: Xml) -> bool:
    return frame.find(f".//{TEXT}page-number") is not None


def _marker_page(page: Xml) -> Xml:
    outer = inner = page.makeelement(DRAW + "page")
    for tag in (DRAW + "frame", DRAW + "text-box", TEXT + "p"):
        inner.append(page.makeelement(tag))
        inner = inner[0]
    inner.text = SLIDE
    return outer
