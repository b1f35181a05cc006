"""What OpenDocument's texts, workbooks and presentations have in common."""

from collections.abc import Iterable, Iterator
from string import digits

from web_tools.extraction.office.package import Xml, remove
from web_tools.extraction.office.scripts import END, mark_for
from web_tools.extraction.office.symbols import in_symbol_font

DRAW, OFFICE, PRESENTATION, STYLE, TABLE, TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("drawing", "office", "presentation", "style", "table", "text")
)
XLINK = "{http://www.w3.org/1999/xlink}"

_SPACES = (TEXT + "s", TEXT + "tab", TEXT + "line-break")
_HIDING = {
    (TEXT + "display", "none"),
    (TABLE + "display", "false"),
    (PRESENTATION + "visibility", "hidden"),
}


class Styles:
    """The mark of each style that raises or lowers text; those that hide it or set it in Symbol."""

    def __init__(self, *roots: Xml) -> None:
        self.marks: dict[str, str] = {}
        self.hidden: set[str] = set()
        self._in_symbol: set[str] = set()
        for root in roots:
            for style in root.iter(STYLE + "style"):
                self.add(style)

    def add(self, style: Xml) -> None:
        name, parent = style.get(STYLE + "name"), style.get(STYLE + "parent-style-name")
        settings = {key: value for properties in style for key, value in properties.items()}
        position = settings.get(STYLE + "text-position")
        if mark := mark_for(position) if position else self.marks.get(parent):
            self.marks[name] = mark
        font = settings.get(STYLE + "font-name")  # Faces of one family are numbered.
        if font.rstrip(digits) == "Symbol" if font else parent in self._in_symbol:
            self._in_symbol.add(name)
        if not _HIDING.isdisjoint(settings.items()):
            self.hidden.add(name)

    def mark(self, root: Xml) -> bool:
        """Mark raised and lowered text. Take out hidden text, and say whether there was any."""
        has_hidden = False
        for span in list(root.iter(TEXT + "span", TEXT + "p")):
            name = span.get(TEXT + "style-name")
            if name in self._in_symbol and span.tag != TEXT + "p":
                span.text = in_symbol_font(span.text or "")
                for child in span:  # such as a space
                    child.tail = in_symbol_font(child.tail or "")
            if name in self.hidden:
                has_hidden = True
                remove(span)
            elif name in self.marks and span.tag != TEXT + "p" and not _holds_a_note(span):
                span.text = self.marks[name] + (span.text or "")
                if len(span):
                    span[-1].tail = (span[-1].tail or "") + END
                else:
                    span.text += END
        return has_hidden


def read_comment(annotation: Xml) -> tuple[str | None, str]:
    """Its author and its text."""
    return annotation.findtext("{*}creator"), paragraphs_text(annotation.iter(TEXT + "p"))


def paragraphs_text(paragraphs: Iterable[Xml]) -> str:
    return " ".join("".join(_pieces(paragraph)) for paragraph in paragraphs)


def _holds_a_note(span: Xml) -> bool:
    return span.find(TEXT + "note") is not None


def _pieces(element: Xml) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if child.tag in _SPACES:
            yield " "
        elif str(child.tag).startswith(TEXT) and child.tag != TEXT + "note":
            yield from _pieces(child)
        yield child.tail or ""
