"""Jupyter notebooks: their Markdown, their code, and what the code printed. Nothing is run."""

import re
from collections.abc import Iterator
from dataclasses import replace

import msgspec

from web_tools._common.text import visible
from web_tools.extraction.formats import JSON
from web_tools.extraction.text import read_markdown
from web_tools.models.options import ExtractOptions
from web_tools.models.page import Page
from web_tools.reading import fenced

_Lines = str | list[str]
_COLOURS = re.compile(r"\x1b\[[0-?]*+[ -/]*+[@-~]")
# A progress bar goes back to the start of its line, and writes over it.
_OVERWRITTEN = re.compile(r"^[^\n]*\r(?=[^\r\n])", re.MULTILINE)
_ONLY_A_NAME = re.compile(r"<[\w. ]+(?: object| at 0x\w+|size [^<>]*)>")
_PICTURES = "Pictures that the notebook's code drew are left out."


class _Data(msgspec.Struct):
    """The forms of one result."""

    markdown: _Lines = msgspec.field(default="", name="text/markdown")
    html: _Lines = msgspec.field(default="", name="text/html")
    latex: _Lines = msgspec.field(default="", name="text/latex")
    plain: _Lines = msgspec.field(default="", name="text/plain")
    json: msgspec.Raw = msgspec.field(default=msgspec.Raw(), name="application/json")
    png: msgspec.Raw = msgspec.field(default=msgspec.Raw(), name="image/png")
    jpeg: msgspec.Raw = msgspec.field(default=msgspec.Raw(), name="image/jpeg")
    svg: msgspec.Raw = msgspec.field(default=msgspec.Raw(), name="image/svg+xml")


class _Output(msgspec.Struct):
    text: _Lines = ""
    data: _Data = msgspec.field(default_factory=_Data)
    ename: str = ""
    evalue: str = ""


class _Cell(msgspec.Struct):
    cell_type: str
    source: _Lines = ""
    outputs: list[_Output] = []


class _Language(msgspec.Struct):
    name: str = ""
    language: str = ""


class _Metadata(msgspec.Struct):
    language_info: _Language = msgspec.field(default_factory=_Language)
    kernelspec: _Language = msgspec.field(default_factory=_Language)


class _Notebook(msgspec.Struct):
    nbformat: int
    cells: list[_Cell]
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)


def read_notebook(text: str, *, url: str, options: ExtractOptions) -> Page:
    """A notebook's cells in order. Other JSON, and one before version 4, come as they are."""
    try:
        notebook = msgspec.json.decode(text, type=_Notebook)
    except msgspec.DecodeError:
        return Page(url=url, markdown=text, content_type=JSON.media_type)
    named = notebook.metadata.language_info.name or notebook.metadata.kernelspec.language
    language = named.lower() if re.fullmatch(r"[\w+#-]{1,30}", named) else ""
    blocks = [block for cell in notebook.cells for block in _blocks(cell, language, url, options)]
    page = read_markdown(visible("\n\n".join(filter(None, blocks))), url=url, options=options)
    results = [output.data for cell in notebook.cells for output in cell.outputs]
    has_pictures = any(each.png or each.jpeg or each.svg for each in results)
    return replace(page, notes={"pictures": _PICTURES}) if has_pictures else page


def _blocks(cell: _Cell, language: str, url: str, options: ExtractOptions) -> Iterator[str]:
    source = "".join(cell.source).strip("\n").rstrip()
    if cell.cell_type == "markdown":
        yield source
    elif source:
        yield fenced(source, language if cell.cell_type == "code" else "")
    for output in cell.outputs:
        html, plain = "".join(output.data.html), "".join(output.data.plain)
        if written := "".join(output.data.markdown or output.data.latex).strip():
            yield written
        elif "<table" in html or (html and (not plain or _ONLY_A_NAME.fullmatch(plain))):
            from web_tools.extraction.html.reader import fragment_to_markdown  # slow to load

            yield fragment_to_markdown(html, url=url, options=options)
        elif output.ename:
            yield _printed(f"{output.ename}: {output.evalue}")
        elif not _ONLY_A_NAME.fullmatch(plain):
            yield _printed("".join(output.text) or plain)
        elif output.data.json:
            yield _printed(bytes(output.data.json).decode())


def _printed(text: str) -> str:
    text = _OVERWRITTEN.sub("", _COLOURS.sub("", text)).strip("\n").rstrip()
    return fenced(text, "output") if text else ""
