"""Where the headings, terms, code fences, tables and page markers of a Markdown text lie.

All else is prose. It is most of a page, so it is looked at only where a cut falls.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

# A longer line is prose with a stray `#`, and would swamp every heading path under it.
_LONGEST_HEADING = 1000
# A longer sentence in bold is a story's lead or a warning.
_LONGEST_SENTENCE_TERM = 100

# Terms nest below the six levels of heading: a function, its "Parameters:", and each parameter.
TERM, FIELD, INNER_TERM = 7, 8, 9

_MARGIN = r"[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)]) ++)?"
# Each pattern starts at a line break: a literal first character lets the search skip ahead.
# Most list items and table rows are passed over at their first letter.
_LANDMARK = re.compile(
    r"\n(?=[ \t>#`~<|:=*+0-9-])(?![-|] [^\W\d])(?:"
    # Such a heading titles one box. It does not end the definition or the section that holds it.
    r"(?P<admonition>#{3,6}+ (?:Note|Tip|Warning|Caution|Important)\r?$)"
    rf"| {{0,3}}(?P<hashes>#{{1,6}})[ \t][^\n]{{1,{_LONGEST_HEADING}}}+$"
    rf"|(?P<indent>{_MARGIN})(?P<fence>`{{3,}}+(?=[^`\n]*+$)|~{{3,}}+).*"
    rf"|(?P<margin>{_MARGIN})\*\*(?P<term>[^\s*][^\n]{{0,{_LONGEST_HEADING}}}+)"
    r"(?:(?<=\*\*)|(?<=\*\*\r))(?=\n[ >\r]*+\n)"
    r"|<!-- page (?P<page>\d{1,9}) -->\r?$"
    r"| {0,3}(?P<underline>={3,}+|-{3,}+)[ \t\r]*+$"
    r"|(?P<rule>[ \t>]*+(?=[-: \t\r]*+\|)[|: \t]*+-[-|: \t\r]*+$)"
    r")",
    re.MULTILINE,
)
_ROWS = re.compile(r"(?:(?! {0,3}#{1,6} |[ \t>]*+(?:```|~~~))[^\n|]*+\|[^\n]*+\n?)*+")
_LIST_MARKER = re.compile(r"[^\s>]")
_BOLD_INSIDE = re.compile(r"(?:[^`*\\]++|\\.|`++[^`]*+`++|\*(?!\*))*+\*\*")
_FIELD_NAME = re.compile(
    r"(?:(?:template |type |other )?parameters|(?:keyword )?arguments|returns?(?: type| values?)?"
    r"|yields|raises|throws|exceptions|notes?|warning|see also|examples?|usage|since|deprecated"
    r"|specified by|overrides):?",
    re.IGNORECASE,
)


class Kind(Enum):
    HEADING = auto()
    TERM = auto()
    CODE = auto()
    TABLE = auto()
    PAGE = auto()


TITLES = (Kind.HEADING, Kind.TERM)


class Block(NamedTuple):
    """Whole lines that are not prose.

    Attributes:
        body: Where the lines of code or the rows start, after the opening fence or the header.
        body_end: Where they end, before any closing fence.
        number: A heading's or a term's level, or a marker's page.
        opening: What a slice that starts in the body must be given first.
        closing: What a slice that ends in the body must be given last.
    """

    kind: Kind
    start: int
    body: int
    body_end: int
    end: int
    number: int = 0
    opening: str = ""
    closing: str = ""


class Layout:
    """A text and its blocks, in order."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.blocks = _nest_terms(text, _scan(text))
        self.starts = [block.start for block in self.blocks]

    def last_block(self, offset: int) -> Block | None:
        """The last block that starts before `offset`."""
        index = bisect_right(self.starts, offset - 1)
        return self.blocks[index - 1] if index else None

    def block_around(self, offset: int) -> Block | None:
        """The block that a cut at `offset` would split."""
        block = self.last_block(offset)
        return block if block and offset < block.end else None


def fenced(code: str, language: str = "") -> str:
    """`code` in a fence that nothing in it can close."""
    fence = "`" * (1 + max(map(len, re.findall("```+", code)), default=2))
    return f"{fence}{language}\n{code}\n{fence}"


def _scan(text: str) -> Iterator[Block]:
    # In `lined`, the break before a line has the offset that the line has in `text`.
    lined = "\n" + text
    size = len(text)
    position = taken = 0
    while match := _LANDMARK.search(lined, position):
        start, position = match.span()
        end = position if position < size else size
        block: Block | None
        if hashes := match["hashes"]:
            block = Block(Kind.HEADING, start, start, end, end, len(hashes))
        elif match["admonition"]:
            block = Block(Kind.TERM, start, start, end, end, FIELD)
        elif match["fence"]:
            block = _code(lined, match, end)
        elif match["term"]:
            block = _term(text, match, end, taken)
        elif page := match["page"]:
            block = Block(Kind.PAGE, start, start, end, end, int(page))
        elif start <= taken:
            continue
        elif match["rule"]:
            block = _table(text, start, end)
        else:
            block = _underlined(text, start, end, taken, 1 if "=" in match["underline"] else 2)
        if block:
            position = taken = block.end
            yield block


def _term(text: str, line: re.Match[str], end: int, taken: int) -> Block | None:
    """A paragraph that is one line, bold from end to end."""
    start, margin, term = line.start(), line["margin"], line["term"].rstrip()[:-2]
    above = text[text.rfind("\n", 0, max(start - 1, 0)) + 1 : start]
    is_alone = start == taken or not above.strip("> \r\n") or margin.strip("> ")
    is_sentence = len(term) > _LONGEST_SENTENCE_TERM and term.endswith((".", "!", "。"))
    if not is_alone or is_sentence or _BOLD_INSIDE.match(term):
        return None
    is_inner = margin or term.endswith((":", "："))
    level = FIELD if _FIELD_NAME.fullmatch(term) else INNER_TERM if is_inner else TERM
    return Block(Kind.TERM, start, start, end, end, level)


def _nest_terms(text: str, found: Iterator[Block]) -> list[Block]:
    """Joins terms that share a definition, and puts those that a field lists under it."""
    blocks: list[Block] = []
    is_listed = False
    for block in found:
        if block.kind is Kind.TERM:
            last = blocks[-1] if blocks and blocks[-1].kind is Kind.TERM else None
            if last and text[last.end : block.start].strip("> \r\n"):
                last = None
            is_listed |= bool(last and last.number == FIELD)
            # Code or an option is the next definition, and not a parameter of this one.
            is_listed &= block.number != FIELD and text[block.start + 2] not in "`[-"
            if is_listed:
                block = block._replace(number=INNER_TERM)
            if last and last.number == block.number and block.end - last.start <= _LONGEST_HEADING:
                block = blocks.pop()._replace(body_end=block.end, end=block.end)
        elif block.kind is Kind.HEADING:
            is_listed = False
        blocks.append(block)
    return blocks


def _code(lined: str, opening: re.Match[str], body: int) -> Block:
    size = len(lined) - 1
    indent, fence = _LIST_MARKER.sub(" ", opening["indent"]), opening["fence"]
    body_end = end = size
    for line in _fence_ends(fence[0], ">" in indent).finditer(lined, body):
        if line["fence"] is None:  # The quotation that held the code has ended.
            body_end = end = line.start()
            break
        if len(line["fence"]) >= len(fence) and len(line["indent"]) < len(indent) + 4:
            body_end, end = line.start(), min(line.end(), size)
            break
    reopening = f"{indent}{lined[opening.start('fence') : opening.end()]}\n"
    return Block(Kind.CODE, opening.start(), body, body_end, end, 0, reopening, indent + fence)


@lru_cache
def _fence_ends(character: str, quoted: bool) -> re.Pattern[str]:
    closing = rf"(?P<indent>[ \t{'>' * quoted}]*+)(?P<fence>{character}{{3,}}+)[ \t\r]*+$"
    return re.compile(rf"\n(?:{closing}|(?![ \t]*+>))" if quoted else rf"\n{closing}", re.MULTILINE)


def _table(text: str, rule: int, body: int) -> Block | None:
    start = text.rfind("\n", 0, rule - 1) + 1
    if "|" not in text[start:rule]:
        return None
    end = rows.end() if (rows := _ROWS.match(text, body)) else body
    return Block(Kind.TABLE, start, body, end, end, 0, text[start:body])


def _underlined(text: str, underline: int, end: int, taken: int, level: int) -> Block | None:
    """A heading of one line, standing alone above `===` or `---`."""
    start = text.rfind("\n", 0, underline - 1) + 1
    line = text[start:underline]
    alone = start == taken or text.endswith(("\n\n", "\n\r\n"), 0, start)
    if not alone or len(line) > _LONGEST_HEADING or line[0] in " \t\r\n>-*+|<":
        return None
    return Block(Kind.HEADING, start, start, underline, end, level)
