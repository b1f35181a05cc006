"""Writes runs of styled text as one line of Markdown."""

import re
from itertools import groupby

from turbohtml import Element

from web_tools.extraction.html.escaping import (
    backticks_around,
    defuse_tex,
    escape,
    pairable,
    printable,
)
from web_tools.extraction.html.links import Addresses, destination
from web_tools.extraction.html.outline import CODE, EMPHASIS, STRIKE, STRONG, SUB, SUPER, TEX, Run

_OPENERS = {STRIKE: "~~", STRONG: "**", EMPHASIS: "*"}
_DELIMITERS = [
    "".join(opener for mark, opener in _OPENERS.items() if marks & mark) for marks in range(8)
]
_EMPHASES = STRONG | EMPHASIS | STRIKE
_PERMALINK_SIGNS = frozenset({"#", "¶", "§", "🔗", "↩", "↩︎"})
_ORDINALS = frozenset({"st", "nd", "rd", "th", "e", "er", "re", "ème", "o", "a"})
_EXPONENT = re.compile(r"[-+−–]?[\w.,/+−-]{1,12}")
_SIMPLE_BRACKETS = re.compile(r"[^\[\]]*+(?:\[[^\[\]]*+\][^\[\]]*+)*+")
_BARE_BRACKET = re.compile(r"(\\.)|([\[\]])")


class InlineWriter:
    """Holds one page's settings for links and images."""

    def __init__(self, addresses: Addresses, *, links: bool) -> None:
        self._addresses = addresses
        self._links = links

    def lines(self, lines: list[list[Run]], unlinked: str | None = None) -> list[str]:
        """The lines of one paragraph. Links to `unlinked` are written as plain text."""
        live = _live_marks(lines)
        return [self._line(runs, live, unlinked) for runs in lines]

    def _line(self, runs: list[Run], live: str, unlinked: str | None) -> str:
        parts: list[str] = []
        for href, group in groupby(runs, _href):
            linked = href is not None and href != unlinked
            text = self._emphasise(list(group), live, linked=href is not None)
            if href and linked:
                text = self._link(text, href)
            _append(parts, text)
        return " ".join("".join(parts).split())

    def _link(self, text: str, href: str) -> str:
        label = text.strip()
        if href.startswith("#"):
            return "" if label in _PERMALINK_SIGNS else text
        url = self._addresses.resolve(href) if label and self._links else None
        if url is None:
            return text
        if ("[" in label or "]" in label) and not _SIMPLE_BRACKETS.fullmatch(label):
            label = _escape_brackets(label)
        return _respace(text, f"[{label}]({destination(url)})")

    def _emphasise(self, runs: list[Run], live: str, *, linked: bool) -> str:
        if len(runs) == 1 and isinstance(text := runs[0][0], str) and not runs[0][1].marks:
            return escape(text, live)
        pieces = [
            (marks, self._text(list(group), live, linked=linked))
            for marks, group in groupby(runs, _emphases)
        ]
        parts: list[str] = []
        for index, (marks, text) in enumerate(pieces, start=1):
            if marks and (core := text.strip()):
                opener = _DELIMITERS[marks]
                marked = _respace(text, opener + core + opener[::-1])
                before = parts[-1][-1] if parts else " "
                after = pieces[index][1][:1] if index < len(pieces) else " "
                if marks & STRIKE:  # Struck text must never pass for current text.
                    text = f" {marked} " if before.isalnum() or after.isalnum() else marked
                elif _can_delimit(before, text[0]) and _can_delimit(after, text[-1]):
                    text = marked
            _append(parts, text)
        return "".join(parts)

    def _text(self, runs: list[Run], live: str, *, linked: bool) -> str:
        parts: list[str] = []
        for kind, group in groupby(runs, _kind):
            if kind is None:
                _append(parts, "".join(self._image(image) for image, _ in group))
                continue
            text = "".join([text for text, _ in group if isinstance(text, str)])
            if kind & TEX:
                text = defuse_tex(text)
            elif kind & CODE:
                text = _code_span(printable(text))
            elif kind and not linked:
                text = _script(escape(text, live), kind, parts[-1][-1] if parts else "")
            else:
                text = escape(text, live)
            _append(parts, text)
        return "".join(parts)

    def _image(self, image: str | Element) -> str:
        if not isinstance(image, Element) or not (url := self._addresses.of_image(image)):
            return ""
        alt = image.attr("alt") or ""
        return f"![{_escape_brackets(escape(alt, '*~_`')).strip()}]({destination(url)})"


def _href(run: Run) -> str | None:
    return run[1].href


def _emphases(run: Run) -> int:
    return run[1].marks & _EMPHASES


def _kind(run: Run) -> int | None:
    """Code, TeX, raised or lowered text; 0 for plain text and None for an image."""
    return run[1].marks & ~_EMPHASES if isinstance(run[0], str) else None


def _live_marks(lines: list[list[Run]]) -> str:
    """The marks that could pair up, with each other or with those that we write."""
    marks, texts = 0, []
    for runs in lines:
        for text, style in runs:
            if isinstance(text, str):
                marks |= style.marks
                texts.append(text)
    # The stop stands for a link's bracket or a delimiter, which may come between two runs.
    live = pairable(".".join(texts))
    if marks:
        live += "*" * bool(marks & (STRONG | EMPHASIS))
        live += "~" * bool(marks & STRIKE) + "`" * bool(marks & CODE)
    return live


def _append(parts: list[str], text: str) -> None:
    """Add `text`, unless the seam would make a link or an image out of plain characters."""
    if not text:
        return
    if parts and (seam := parts[-1][-1] + text[0]) in ("](", "![", "``"):
        if seam == "](":
            text = "\\" + text
        else:
            parts[-1] = parts[-1][:-1] + ("\\!" if seam == "![" else "` ")
    parts.append(text)


def _respace(text: str, marked: str) -> str:
    """`marked` with the white space that surrounded `text`, which must stay outside markup."""
    return " " * text[0].isspace() + marked + " " * text[-1].isspace()


def _can_delimit(outer: str, inner: str) -> bool:
    """CommonMark's flanking rule: no delimiter between a letter and punctuation within."""
    if outer.isspace() or inner.isspace():
        return True
    return outer not in "*~" and (inner.isalnum() or not outer.isalnum())


def _code_span(text: str) -> str:
    code = text.strip()
    if not code:
        return text
    fence = backticks_around(code, 1)
    pad = " " if len(fence) > 1 else ""
    return _respace(text, fence + pad + code + pad + fence)


def _script(text: str, kind: int, before: str) -> str:
    """Mark raised and lowered text where it would fuse with its base: 10^7, but 1st and H2O."""
    core = text.strip()
    if not _EXPONENT.fullmatch(core):
        return text
    if kind & SUPER and before.isdigit() and core in _ORDINALS:
        return text
    if kind & SUB and before.isalpha() and core.isdigit():
        return text
    sign = "^" if kind & SUPER else "_"
    return _respace(text, sign + (core if core.isalnum() else f"{{{core}}}"))


def _escape_brackets(text: str) -> str:
    return _BARE_BRACKET.sub(lambda match: match[1] or "\\" + match[2], text)
