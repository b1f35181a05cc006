"""Tells which kind of file a body is, has that kind's module read it, and makes the page."""

import re
import struct
import zipfile
from dataclasses import replace
from pkgutil import resolve_name

from web_tools._common.dates import parse_date
from web_tools._common.text import one_line
from web_tools.errors import UnreadableError, UnsupportedTypeError
from web_tools.extraction.html.write.escaping import printable
from web_tools.extraction.office.contents import Contents, with_exponents
from web_tools.extraction.office.package import Package, damaged, encrypted
from web_tools.extraction.office.symbols import with_symbols
from web_tools.extraction.text import markdown_page
from web_tools.models.options import ExtractOptions
from web_tools.models.page import Page
from web_tools.reading.links import label_text, with_targets

_OPEN_XML = "application/vnd.openxmlformats-officedocument."
_OPEN_DOCUMENT = "application/vnd.oasis.opendocument."
# Each kind's reader, which is imported on first use, and its media type.
_KINDS = {
    "docx": ("docx:read_docx", _OPEN_XML + "wordprocessingml.document"),
    "xlsx": ("sheets.xlsx:read_xlsx", _OPEN_XML + "spreadsheetml.sheet"),
    "xlsb": ("convert:read_xlsb", "application/vnd.ms-excel.sheet.binary.macroenabled.12"),
    "pptx": ("pptx:read_pptx", _OPEN_XML + "presentationml.presentation"),
    "odt": ("odt:read_odt", _OPEN_DOCUMENT + "text"),
    "ods": ("sheets.ods:read_ods", _OPEN_DOCUMENT + "spreadsheet"),
    "odp": ("odt:read_odp", _OPEN_DOCUMENT + "presentation"),
    "doc": ("doc:read_doc", "application/msword"),
    "xls": ("sheets.xls:read_xls", "application/vnd.ms-excel"),
    "ppt": ("ppt:read_ppt", "application/vnd.ms-powerpoint"),
    "rtf": ("rtf:read_rtf", "application/rtf"),
    "epub": ("epub:read_epub", "application/epub+zip"),
}
_BY_STREAM = {"WordDocument": "doc", "Workbook": "xls", "Book": "xls", "PowerPoint Document": "ppt"}
_BY_FOLDER = {"word": "docx", "xl": "xlsx", "ppt": "pptx"}
_BY_ROOT = {"document": "docx", "workbook": "xlsx", "presentation": "pptx"}
_FIRST_PART = re.compile(
    rb"PK.{28}(?:\[Content_Types\]|mimetype|(?:_rels|docProps|word|xl|ppt|META-INF)/)", re.DOTALL
)
_FIRST_HEADING = re.compile(r"^#{1,6} (?:Slide \d+.*?: |(?!Slide \d))(.+)", re.MULTILINE)
_LEADS_NOWHERE = re.compile(r"#|(?!(?:https?|ftp|mailto|tel):)[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_NOWHERE = "\0"
_DEAD_LINK = re.compile(rf"!?\[((?:[^\[\]\\]|\\.|\[[^\[\]]*+\])*+)\]\(<?{_NOWHERE}>?\)")
_OPENING_CHARS = 2000
_LONGEST_PROPERTY = 1000
# What programs write when the author gave nothing.
_PLACEHOLDER = re.compile(
    r"(?:PowerPoint )?Presentation\d*|Word Document|Slide 1|Sheet\d*|Untitled.{0,12}|Unknown.{0,7}"
    r"|(?:Microsoft Office |Windows )?User|.*(?:python-docx|python-pptx|openpyxl|Apache POI)",
    re.IGNORECASE,
)


def read_office(content: bytes, *, url: str, options: ExtractOptions) -> Page:
    """Read a zip, a compound file or RTF. A damaged or encrypted one is an `UnreadableError`."""
    contents = Contents()
    try:
        kind, source = _open(content, contents)
        reader, media_type = _KINDS[kind]
        resolve_name(f"{__package__}.{reader}")(source, contents)
    except (
        struct.error,
        LookupError,
        ValueError,
        ArithmeticError,
        StopIteration,
        AssertionError,
    ) as error:
        raise damaged("its structure is broken") from error
    if not (markdown := contents.whole_markdown()):
        raise UnreadableError("The file has no text: it is empty, or only pictures.")
    is_clean = markdown.replace("\n", "").isprintable()  # far quicker than the cleaning
    page = _page(markdown if is_clean else printable(with_symbols(markdown)), url, options)
    if heading := _FIRST_HEADING.search(with_exponents(contents.markdown[:_OPENING_CHARS])):
        contents.properties["heading"] = label_text(heading[1]).replace("**", "")
    given = {
        name: text
        for name, value in contents.properties.items()
        if (text := one_line(value, _LONGEST_PROPERTY)) and not _PLACEHOLDER.fullmatch(text)
    }
    return replace(
        page,
        title=given.get("title") or given.get("heading"),
        author=given.get("initial-creator") or given.get("creator"),
        published=parse_date(given.get("date")) if kind == "epub" else None,
        language=given.get("language"),
        description=given.get("description") or given.get("subject"),
        content_type=media_type,
        notes=contents.notes,
    )


def _page(markdown: str, url: str, options: ExtractOptions) -> Page:
    """A link within the file, or to a script or a disk, leads nowhere, so only its text is kept."""
    if "](" not in markdown and not (options.outlinks and "://" in markdown):
        return Page(url=url, markdown=markdown)
    markdown = with_targets(markdown, lambda to: _NOWHERE if _LEADS_NOWHERE.match(to) else to)
    return markdown_page(_DEAD_LINK.sub(r"\1", markdown), url, options)


def _open(content: bytes, contents: Contents) -> tuple[str, object]:
    """The kind of file, and what its reader takes."""
    if content.startswith(b"PK"):
        return _open_zip(content, contents)
    if content.startswith(b"\xd0"):
        return _open_compound(content, contents)
    return "rtf", content[content.index(b"{") :]


def _open_zip(content: bytes, contents: Contents) -> tuple[str, Package]:
    try:
        package = Package(content)
    except (zipfile.BadZipFile, NotImplementedError):
        is_ours = _FIRST_PART.match(content)
        raise damaged("it is cut short") if is_ours else _unsupported("a zip archive") from None
    if not any(map(package.has, ("_rels/.rels", "content.xml", "META-INF/container.xml"))):
        raise _unsupported("a zip archive")
    package.check()
    if not (kind := _zip_kind(package)):
        raise _unsupported("a zip archive")
    for part in filter(package.has, ("docProps/core.xml", "meta.xml")):
        for each in package.xml(part).iter("{*}*"):
            contents.properties.setdefault(each.tag.rpartition("}")[2], each.text or "")
    return kind, package


def _zip_kind(package: Package) -> str | None:
    if main := package.main_part:
        if main.endswith(".bin"):
            return "xlsb"
        by_folder = _BY_FOLDER.get(main.partition("/")[0])
        return by_folder or _BY_ROOT.get(package.xml(main).tag.rpartition("}")[2])
    if package.has("_rels/.rels") and any(
        r.kind == "officeDocument" for r in package.relations("").values()
    ):
        raise damaged("its main part is missing")
    if package.has("META-INF/container.xml"):
        return "epub"
    manifest = b"".join(
        map(package.read, filter(package.has, ("mimetype", "META-INF/manifest.xml")))
    )
    if b":encryption-data" in manifest:
        raise encrypted()
    label = re.search(rb"opendocument\.(text|spreadsheet|presentation)", manifest)
    return (
        {b"text": "odt", b"spreadsheet": "ods", b"presentation": "odp"}[label[1]] if label else None
    )


def _open_compound(content: bytes, contents: Contents) -> tuple[str, object]:
    from web_tools.extraction.office.compound import Compound

    file = Compound(content)
    if file.has("EncryptedPackage"):
        raise encrypted()
    if not (kind := next((kind for name, kind in _BY_STREAM.items() if file.has(name)), None)):
        raise _unsupported("a compound file, such as an installer or an Outlook message")
    contents.properties = file.properties()
    if file.has_objects():
        contents.note("objects")
    return kind, file


def _unsupported(what: str) -> UnsupportedTypeError:
    return UnsupportedTypeError(
        f"The body is {what}, not a document, workbook, presentation or e-book, so it cannot be "
        "read. Look for a version in one of those formats."
    )
