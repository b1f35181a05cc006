"""Writes runs of styled text as one line of Markdown."""

import re
from functools import reduce
from itertools import groupby, pairwise
from operator import itemgetter, or_

from turbohtml import Element

from web_tools.extraction.html.elements import collapse
from web_tools.extraction.html.links import Addresses
from web_tools.extraction.html.runs import (
    CODE,
    EMPHASIS,
    IMAGE,
    STRIKE,
    STRONG,
    SUB,
    SUPER,
    TEX,
    TextRun,
    without,
)
from web_tools.extraction.html.write.escaping import (
    backticks_around,
    defuse_tex,
    escape,
    is_risky,
    may_be_markup,
    pairable,
    printable,
)
from web_tools.extraction.markdown_links import destination

_OPENERS = {STRIKE: "~~", STRONG: "**", EMPHASIS: "*"}
_DELIMITERS = [
    "".join(opener for mark, opener in _OPENERS.items() if marks & mark) for marks in range(8)
]
_EMPHASES = STRONG | EMPHASIS | STRIKE
_SIMPLE_EMPHASES = (STRONG, EMPHASIS, STRONG | EMPHASIS)
_LONGEST_JOINED_CODE = 500
_STYLE = itemgetter(1)
_PERMALINK_SIGNS = frozenset({"#", "¶", "§", "🔗", "↩", "↩︎", "◆"})
_ORDINALS = frozenset({"st", "nd", "rd", "th", "e", "er", "re", "ème", "o", "a"})
_ENTITY_TAIL = re.compile(r"#?\w{1,32};")
_EXPONENT = re.compile(r"[-+−–]?[\w.,/+−-]{1,12}")
_NOTE_NUMBER = re.compile(r"\d[\d, –-]*[a-z]?|[a-z]|[ivx]+")
_SIMPLE_BRACKETS = re.compile(r"[^\[\]\\`]*+(?:\[[^\[\]\\`]*+\][^\[\]\\`]*+)*+")
_BARE_BRACKET = re.compile(r"(\\.|(?P<fence>`++).+?(?P=fence))|(?P<bracket>[\[\]])")

_Stretch = tuple[int, str | None, list[str]]
"""Emphasis, a link's address, and the written text that they both cover."""
_END: _Stretch = (0, None, [" "])


class InlineWriter:
    """Holds one page's settings for links and images."""

    def __init__(self, addresses: Addresses, *, links: bool) -> None:
        self._addresses = addresses
        self._links = links

    def lines(self, lines: list[list[TextRun]], unlinked: str | None = None) -> list[str]:
        """The lines of one paragraph. Links to `unlinked` are written as plain text."""
        plain = [self._plain(runs, unlinked) for runs in lines]
        live = _live_marks(lines) if None in plain else None
        return [
            self._line(self._stretches(runs, live), unlinked) if line is None else line
            for line, runs in zip(plain, lines, strict=True)
        ]

    def line(self, runs: list[TextRun], unlinked: str | None = None) -> str:
        """A paragraph of one line."""
        if (line := self._plain(runs, unlinked)) is None:
            return self._line(self._stretches(runs, _live_marks([runs])), unlinked)
        return line

    def term(self, runs: list[TextRun]) -> str:
        """One line that is bold from end to end, whatever emphasis the page gave it."""
        runs = without(STRONG | EMPHASIS, runs)
        if (text := self._plain(runs, None)) is None:
            live = _live_marks([runs])
            text = self._line(self._stretches(runs, live if live is None else live + "*"), None)
        return text and f"**{text}**"

    def _plain(self, runs: list[TextRun], unlinked: str | None) -> str | None:
        """The quick way for most lines, which need no escaping; None for any other."""
        line = label = words = ""
        link, last_marks, needs_space = None, 0, False
        for text, style in runs:
            if type(text) is not str or not text or (needs_space and not text[0].isspace()):
                return None
            needs_space = False
            if not (marks := style.marks):
                words += text
            elif last_marks or not (core := text.strip()):
                return None
            elif marks == CODE and "`" not in core:
                text = _respace(text, f"`{core}`")
            elif marks in _SIMPLE_EMPHASES:
                # Punctuation is emphasised only if white space stands outside it.
                if not (text[0].isalnum() or (label or line or " ")[-1].isspace()):
                    return None
                words += text
                needs_space = not (text[-1].isalnum() or text[-1].isspace())
                text = _respace(text, _DELIMITERS[marks] + core + _DELIMITERS[marks])
            else:
                return None
            last_marks = marks
            if (href := style.href) != link:
                if link:
                    line += self._link(label, link)
                if href and line and line[-1] == "!":
                    return None
                link, label = href if href != unlinked else None, ""
            if link:
                label += text
            else:
                line += text
        if may_be_markup(words) and any(is_risky(str(t)) for t, s in runs if s.marks != CODE):
            return None
        if link:
            line += self._link(label, link)
        line = line.strip().replace("\n", " ")
        if "  " not in line and line.isprintable():
            return line
        line = " ".join(line.split())
        return line if line.isprintable() else None

    def _stretches(self, runs: list[TextRun], live: str | None) -> list[_Stretch]:
        stretches: list[_Stretch] = []
        before = code = plain = ""
        code_style = None
        for style, group in groupby(runs, _STYLE):
            marks, href = style.marks, style.href
            text = ""
            for part, _ in group:
                text += part if isinstance(part, str) else self._image(part)
            if marks & TEX:
                text = defuse_tex(text)
            elif marks & CODE:
                # A link that is not written must not cut a span of code in two.
                href = href if self._links and href and href[0] != "#" else None
                is_short = len(code) < _LONGEST_JOINED_CODE
                if code_style == (marks, href) and is_short and not marks & (SUPER | SUB):
                    stretches[-1][2].pop()
                    text = code + text
                text = _code_span(printable(plain := text))
            elif live is not None and not marks & IMAGE:
                text = escape(text, live)
            if marks & (SUPER | SUB):
                text = _script(text, marks, before[-1:]) if href is None else _footnote(text)
            if not text:
                continue
            if stretches and stretches[-1][:2] == (marks & _EMPHASES, href):
                _append(stretches[-1][2], text)
            else:
                stretches.append((marks & _EMPHASES, href, [text]))
            before, code, code_style = text, plain, (marks, href)
        return stretches

    def _line(self, stretches: list[_Stretch], unlinked: str | None) -> str:
        line: list[str] = []
        label: list[str] = []
        before = " "
        for (marks, href, parts), (_, next_href, after) in pairwise([*stretches, _END]):
            text = "".join(parts)
            if marks:
                text = _emphasise(text, marks, before[-1], after[0][0])
            before = text
            if not href or href == unlinked:
                _append(line, text)
                continue
            _append(label, text)
            if next_href != href:
                _append(line, self._link("".join(label), href))
                label = []
        return collapse("".join(line))

    def _link(self, text: str, href: str) -> str:
        label = text.strip()
        if href[0] == "#":
            return "" if label in _PERMALINK_SIGNS else text
        url = self._addresses.destination(href) if label and self._links else None
        if url is None:
            return text
        if ("[" in label or "]" in label) and not _SIMPLE_BRACKETS.fullmatch(label):
            label = _escape_brackets(label)
        written = f"[{label}]({url})"
        return written if label == text else _respace(text, written)

    def _image(self, image: Element) -> str:
        if not (url := self._addresses.of_image(image)):
            return ""
        alt = image.attr("alt") or ""
        return f"![{_escape_brackets(escape(alt, '*~_`')).strip()}]({destination(url)})"


def _live_marks(lines: list[list[TextRun]]) -> str | None:
    """The marks that could pair up, with each other or with ours; None if nothing needs care."""
    # The stop stands for a link's bracket or a delimiter, which may come between two runs.
    paragraph = ".".join([text for runs in lines for text, _ in runs if isinstance(text, str)])
    if not may_be_markup(paragraph) and paragraph.replace("\n", " ").isprintable():
        return None
    marks = reduce(or_, (style.marks for runs in lines for _, style in runs))
    ours = {"*": STRONG | EMPHASIS, "~": STRIKE, "`": CODE}
    return pairable(paragraph) + "".join(sign for sign, mark in ours.items() if marks & mark)


def _emphasise(text: str, marks: int, before: str, after: str) -> str:
    core = text.strip()
    if not core:
        return text
    opener = _DELIMITERS[marks]
    marked = _respace(text, opener + core + opener[::-1])
    if marks & STRIKE:  # Bold may be given up, but struck text must never pass for current text.
        return " " * (before.isalnum() or before in "*~") + marked + " " * after.isalnum()
    return marked if _can_delimit(before, text[0]) and _can_delimit(after, text[-1]) else text


def _append(parts: list[str], text: str) -> None:
    """Add `text`, minding that the seam does not make markup out of plain characters."""
    if not text:
        return
    if parts and (last := parts[-1][-1]) in "]`!&":
        if last + text[0] == "](":
            text = "\\" + text
        elif last + text[0] == "``":
            text = " " + text
        elif last + text[0] == "![" or (last == "&" and _ENTITY_TAIL.match(text)):
            parts[-1] = f"{parts[-1][:-1]}\\{last}"
    parts.append(text)


def _respace(text: str, marked: str) -> str:
    """`marked` with the white space that surrounded `text`, which must stay outside markup."""
    marked = " " + marked if text[0].isspace() else marked
    return marked + " " if text[-1].isspace() else marked


def _can_delimit(outer: str, inner: str) -> bool:
    """CommonMark's flanking rule: no delimiter between a letter and punctuation within."""
    if outer.isspace() or inner.isspace():
        return True
    return outer not in "*~" and (inner.isalnum() or not outer.isalnum())


def _code_span(text: str) -> str:
    code = text.strip()
    if not code:
        return text
    fence = backticks_around(code)
    pad = " " if len(fence) > 1 else ""
    return _respace(text, fence + pad + code + pad + fence)


def _script(text: str, marks: int, before: str) -> str:
    """Mark raised and lowered text where it would fuse with its base: 10^7, but 1st and H2O."""
    core = text.strip()
    fuses = before.isdigit() and text[:1].isalnum()
    if not (fuses or _EXPONENT.fullmatch(core)):
        return text
    if marks & SUPER and before.isdigit() and core in _ORDINALS:
        return text
    if marks & SUB and before.isalpha() and core.isdigit():
        return text
    sign = "^" if marks & SUPER else "_"
    return _respace(text, sign + (core if core.isalnum() else f"{{{core}}}"))


def _footnote(text: str) -> str:
    """A raised link is a note's number, which must not fuse with a figure before it."""
    return _respace(text, f"[{text.strip()}]") if _NOTE_NUMBER.fullmatch(text.strip()) else text


def _escape_brackets(text: str) -> str:
    return _BARE_BRACKET.sub(lambda match: match[1] or "\\" + match["bracket"], text)
