"""Which kind of file a zip, a compound file or RTF is, by what it holds."""

import re
import zipfile
from codecs import BOM_UTF8
from contextlib import suppress
from typing import NamedTuple

from web_tools.errors import UnreadableError, UnsupportedTypeError
from web_tools.extraction.office.contents import Contents
from web_tools.extraction.office.package import Package, damaged, encrypted


class Kind(NamedTuple):
    """`reader` is `module:function` in this package, imported on first use."""

    reader: str
    media_type: str


_OPEN_XML = "application/vnd.openxmlformats-officedocument."
_OPEN_DOCUMENT = "application/vnd.oasis.opendocument."
_DOCX = Kind("docx:read_docx", _OPEN_XML + "wordprocessingml.document")
_XLSX = Kind("sheets.xlsx:read_xlsx", _OPEN_XML + "spreadsheetml.sheet")
_PPTX = Kind("pptx:read_pptx", _OPEN_XML + "presentationml.presentation")
_XLSB = Kind("convert:read_xlsb", "application/vnd.ms-excel.sheet.binary.macroenabled.12")
_XLS = Kind("sheets.xls:read_xls", "application/vnd.ms-excel")
_RTF = Kind("rtf:read_rtf", "application/rtf")
EPUB = Kind("epub:read_epub", "application/epub+zip")

_BY_FOLDER = {"word": _DOCX, "xl": _XLSX, "ppt": _PPTX}
_BY_ROOT = {"document": _DOCX, "workbook": _XLSX, "presentation": _PPTX}
_BY_LABEL = {
    b"text": Kind("odt:read_odt", _OPEN_DOCUMENT + "text"),
    b"spreadsheet": Kind("sheets.ods:read_ods", _OPEN_DOCUMENT + "spreadsheet"),
    b"presentation": Kind("odt:read_odp", _OPEN_DOCUMENT + "presentation"),
}
_BY_STREAM = {
    "WordDocument": Kind("doc:read_doc", "application/msword"),
    "PowerPoint Document": Kind("ppt:read_ppt", "application/vnd.ms-powerpoint"),
    "Workbook": _XLS,
    "Book": _XLS,
}
_LABEL = re.compile(rb"opendocument\.(text|spreadsheet|presentation)")
_FIRST_PART = re.compile(
    rb"PK.{28}(?:\[Content_Types\]|mimetype|(?:_rels|docProps|word|xl|ppt|META-INF)/)", re.DOTALL
)


def identify(content: bytes, contents: Contents) -> tuple[Kind, object]:
    """The kind of file, and what its reader takes. Its properties go into `contents`."""
    content = content.removeprefix(BOM_UTF8).lstrip()
    if content.startswith(b"PK"):
        return _open_zip(content, contents)
    if content.startswith(b"\xd0"):
        return _open_compound(content, contents)
    return _RTF, content


def _open_zip(content: bytes, contents: Contents) -> tuple[Kind, Package]:
    try:
        package = Package(content)
    except (zipfile.BadZipFile, NotImplementedError):
        is_ours = _FIRST_PART.match(content)
        raise damaged("it is cut short") if is_ours else _unsupported("a zip archive") from None
    if not (kind := _zip_kind(package)):
        raise _unsupported("a zip archive")
    for part in filter(package.has, ("docProps/core.xml", "meta.xml")):
        with suppress(UnreadableError):  # the text is worth having without them
            for each in package.xml(part).iter("{*}*"):
                contents.properties.setdefault(each.tag.rpartition("}")[2], each.text or "")
    return kind, package


def _zip_kind(package: Package) -> Kind | None:
    marks = ("[Content_Types].xml", "_rels/.rels", "content.xml", "META-INF/container.xml")
    if not any(map(package.has, marks)):
        return None
    package.check()
    if main := package.main_part:
        if main.endswith(".bin"):
            return _XLSB
        by_folder = _BY_FOLDER.get(main.partition("/")[0])
        return by_folder or _BY_ROOT.get(package.xml(main).tag.rpartition("}")[2])
    if package.has("META-INF/container.xml"):
        return EPUB
    if any(package.has_any(f"{folder}/") for folder in _BY_FOLDER):
        raise damaged("its main part is missing")
    parts = filter(package.has, ("mimetype", "META-INF/manifest.xml"))
    manifest = b"".join(map(package.read, parts))
    if b":encryption-data" in manifest:
        raise encrypted()
    return _BY_LABEL[label[1]] if (label := _LABEL.search(manifest)) else None


def _open_compound(content: bytes, contents: Contents) -> tuple[Kind, object]:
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
