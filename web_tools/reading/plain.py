"""Markdown without the marks that only style it. Where a mark may be content, it stays.

A CommonMark parser is several times slower, and would damage TeX and `2*3*4`.
"""

import re

from web_tools.reading.links import CODE_SPAN, TARGET, rewrite_prose

_PARAGRAPH = re.compile(r"(?:[^\r\n].*+\n?)++")
_TEX_OR_INDENTED = re.compile(r"\\[a-zA-Z(\[]|\$\$|\$[^$\\^_{]*+[\\^_{][^$]*+\$|\A(?: {4}|\t)")
_LINE_MARKS = re.compile(r"\A#{1,6} +|^\|(?: :?-+:? \|)++\n", re.MULTILINE)
_LITERAL = re.compile(rf"(?=[\\`\]])(\\.|{CODE_SPAN}|\]\((?:{TARGET})\))")
# Stricter than CommonMark, which would also pair the stars of `2*3*4` and `src/*/*.py`.
_EMPHASIS = re.compile(
    r"""\*(?<![^\s(\["“‘]\*)(\*{0,2}+)(?=[^\s*])([^*\n]++)(?<=\S)\*\1(?![\w*])"""
)
_ESCAPED = "\\`*_~<>&#.+=-"
# Such code is as clear without its backticks. `,` and `a b` are not.
_NAME = re.compile(r"(?=\S*\w)\S++(?<![.,;:!?])")
_HELD = "\0"


def plain_text(markdown: str) -> str:
    """`markdown` with no emphasis, escapes, heading marks, table rules or backticks around names.

    Listings, links, lists, quotations, table cells, struck text and TeX stay as they are.
    """
    return rewrite_prose(markdown, lambda prose: _PARAGRAPH.sub(_plain_paragraph, prose))


def _plain_paragraph(match: re.Match[str]) -> str:
    paragraph = match[0]
    if paragraph[0] not in "#|" and not any(mark in paragraph for mark in "*`\\"):
        return paragraph
    # Escapes, code and link targets are set aside, so that no star in them is taken for emphasis.
    parts = _LITERAL.split(paragraph)
    text, literals = _HELD.join(parts[::3]), parts[1::3]
    # A lone backtick is from code that the chunk's edge has cut.
    if "`" in text or _HELD in paragraph or _TEX_OR_INDENTED.search(paragraph):
        return paragraph
    between = _EMPHASIS.sub(r"\2", _LINE_MARKS.sub("", text)).split(_HELD)
    return between[0] + "".join(
        _plain_literal(literal) + after
        for literal, after in zip(literals, between[1:], strict=True)
    )


def _plain_literal(literal: str) -> str:
    if literal[0] == "\\" and literal[1] in _ESCAPED:
        return literal[1]
    if literal[0] == "`" and "`" not in literal[1:-1] and _NAME.fullmatch(literal[1:-1]):
        return literal[1:-1]
    return literal
