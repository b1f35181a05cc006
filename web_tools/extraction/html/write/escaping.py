"""Escapes what Markdown would misread, and nothing else: `snake_case` and TeX stay as written."""

import re
from functools import partial

from web_tools._common.text import visible

_TEX = r"""
    \$\$[^$]+\$\$
  | \\begin\{ (?:[^\\]|\\(?!begin\{|end\{).)++ \\end\{
  | \\\( (?:[^\\]|\\[^()])++ \\\)
  | \\\[ (?:[^\\]|\\[^\[\]])++ \\\]
  | \$(?=[^$\s])(?=[^$]*[\\^_{])[^$]{1,200}(?<!\s)\$(?!\d)
"""
_SPECIAL = re.compile(
    rf"""(?=[$\\<&\]*_~`])(?:(?P<tex>{_TEX})
  | \\(?=[!-/:-@\[-`{{-~]|\s*$) | <(?=[A-Za-z/!?]|$) | &(?=\#?\w{{1,32}};) | \](?=\()
  | (?P<paired>`+ | \*+ | ~+ | (?<!\w)_++ | (?<!_)_++(?![^\W_])))""",
    re.VERBOSE,
)
# Each of these is markup only where one could open and a later one close.
_PAIRS = {
    "*": (re.compile(r"\*[^\s*]"), re.compile(r"[^\s*]\*")),
    "~": (re.compile(r"~[^\s~]"), re.compile(r"[^\s~]~")),
    "_": (re.compile(r"_(?<!\w_)_*+\S"), re.compile(r"[^\s_]_++(?![^\W_])")),
    "`": (re.compile(r"`[^`]"), re.compile(r"[^`]`")),
}
# What is left of `may_be_markup` without the likes of snake_case, R&D and "[1] and".
_RISKY = re.compile(
    r"[*~`<\\&\]_](?:(?<=[*~`<\\]) | (?<=&)\#?\w*+(?:;|$) | (?<=\])(?:\(|$)"
    r"| (?<=_)(?:(?<![^\W_]_)|(?![^\W_])))",
    re.VERBOSE,
)
_BLOCK_OPENER = re.compile(
    r"""\#{1,6}(?:\ |$) | > | [-+*](?:\ |$) | ``` (?!.*`) | ~~~ | \[(?:[^\]\\]|\\.)++\]:
    | -[-\ ]*$ | =+$ | \*[*\ ]*$ | _[_\ ]*$
    | [|:][|:\ ]*-[-|:\ ]*$ | -[-:\ ]*\|[-|:\ ]*$
    | (?P<number>\d{1,9})[.)](?:\ |$)""",
    re.VERBOSE,
)
_MARKUP_IN_TEX = re.compile(r"<(?=[A-Za-z/!?])|\](?=\()")


def may_be_markup(text: str) -> bool:
    """Whether `text` has a character that may need escaping. Most have none."""
    # Each of these is a `memchr`, and all together take a quarter of a regular expression's time.
    return (
        "_" in text
        or "&" in text
        or "*" in text
        or "]" in text
        or "<" in text
        or "\\" in text
        or "`" in text
        or "~" in text
    )


def is_risky(text: str) -> bool:
    """Whether `text` may need escaping, alone or beside another. A closer look, and a slower."""
    return _RISKY.search(text) is not None


def printable(text: str) -> str:
    """`text` without the characters that no reader sees, soft hyphens among them."""
    if text.isprintable() or (
        text.replace("\n", " ").replace("\t", " ").replace("\xa0", " ").isprintable()
    ):
        return text
    return visible(text.replace("\f", " ")).replace("\xad", "").replace("\u200b", "")


def pairable(paragraph: str) -> str:
    """Those of `*`, `~`, `_` and the backtick that could pair up within `paragraph`."""
    live = ""
    for mark, (opener, closer) in _PAIRS.items():
        opened = mark in paragraph and opener.search(paragraph)
        if opened and closer.search(paragraph, opened.start()):
            live += mark
    return live


def escape(text: str, live: str) -> str:
    """`text` as inline Markdown; of the paired marks, only those in `live` are escaped."""

    text = printable(text)
    return _SPECIAL.sub(partial(_escaped, live), text) if may_be_markup(text) else text


def _escaped(live: str, match: re.Match[str]) -> str:
    found, kind = match[0], match.lastgroup
    if kind == "tex":
        return defuse_tex(found)
    return found if kind == "paired" and found[0] not in live else "\\" + "\\".join(found)


def escape_paragraph(text: str) -> str:
    """Printable text that makes up a whole paragraph or cell."""
    return escape(text, pairable(text)) if may_be_markup(text) and is_risky(text) else text


def defuse_tex(tex: str) -> str:
    """TeX ignores spaces, so one is enough to keep it from opening a tag or a link."""
    return _MARKUP_IN_TEX.sub(r"\g<0> ", printable(tex))


def escape_line_start(line: str) -> str:
    """Keep a line of text from opening a heading, a list, a quote or a fence."""
    if not line or line[0].isalpha() or (line[0] == "[" and "]:" not in line):
        return line
    if not (opener := _BLOCK_OPENER.match(line)):
        return line
    at = max(opener.end("number"), 0)
    return f"{line[:at]}\\{line[at:]}"


def backticks_around(code: str) -> str:
    """A run of backticks longer than any in `code`."""
    longest = max(map(len, re.findall("`+", code))) if "`" in code else 0
    return "`" * (longest + 1)
