"""Markdown without the marks that only style it.

The result is still Markdown that shows the same characters, since applications render the chunks
that they retrieve. So escapes stay, and so does any mark that may be content.
"""

import re

from web_tools.reading.links import CODE_SPAN, TARGET, rewrite_prose

_PARAGRAPH = re.compile(r"(?:[^\r\n].*+\n?)++")
_TEX_OR_INDENTED = re.compile(
    r"\\[a-zA-Z(\[]|\$\$|\$[^$\\^_{]*+[\\^_{][^$]*+\$|\A(?: {4}|\t)|>(?: {5}|\t)"
)
_HTML_LISTING = re.compile(r"<(?<![\\`]<)/?pre\b")
_HEADING_MARK = re.compile(r"\A#{1,6} +(?=[^\W\d]|[\0*]|\d++\.\d)")
_TABLE_RULE = re.compile(r"^\|(?: :?-{3,}:? \|)++$", re.MULTILINE)
_LITERAL = re.compile(rf"(?=[\\`\]])(\\.|{CODE_SPAN}|\]\((?:{TARGET})\))")
# Stricter than CommonMark, which would also pair the stars of `2*3*4` and `*.txt or a*`.
_EMPHASIS = re.compile(
    r"""\*(?<![^\s(\["“‘]\*)(\*{0,2}+)(?=[^\s*#>~+./-])(?!\d++[.)]\s)"""
    r"([^*\n]++)(?<=\S)\*\1(?![\w*(])"
)
# Such code is as clear without its backticks. `a b`, `*args` and `__init__` are not.
_NAME = re.compile(r"""`((?:[-./'"]{0,2}+[^\W_](?:[^\W_]|_(?=[^\W_]))*+)++(?:\(\)|[/'"])?)`""")
_HELD = "\0"


def without_styling(markdown: str) -> str:
    """`markdown` with no emphasis, heading marks or backticks around names, and short table rules.

    Listings, links, lists, quotations, struck text and TeX stay as they are.
    """
    if not any(mark in markdown for mark in "*`#|") or _HTML_LISTING.search(markdown):
        return markdown
    return rewrite_prose(markdown, lambda prose: _PARAGRAPH.sub(_unstyled, prose))


def _unstyled(match: re.Match[str]) -> str:
    paragraph = match[0]
    if paragraph[0] not in "#|" and "*" not in paragraph and "`" not in paragraph:
        return paragraph
    # Escapes, code and link targets are set aside, so that no star in them is taken for emphasis.
    parts = _LITERAL.split(paragraph)
    text = _HELD.join(parts[::3])
    # A lone backtick is from code that the chunk's edge has cut.
    if "`" in text or _HELD in paragraph or _TEX_OR_INDENTED.search(paragraph):
        return paragraph
    text = _TABLE_RULE.sub(lambda rule: "|-" * (rule[0].count("|") - 1) + "|", text)
    first, *rest = _EMPHASIS.sub(r"\2", _HEADING_MARK.sub("", text)).split(_HELD)
    literals = (name[1] if (name := _NAME.fullmatch(each)) else each for each in parts[1::3])
    return first + "".join(literal + after for literal, after in zip(literals, rest, strict=True))
