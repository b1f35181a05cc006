"""Rich Text. anydoc runs deleted, hidden and raised text together with the rest, and leaves out
comments, headers and footers. So one pass first puts those right."""

import re
from typing import NamedTuple

from web_tools.extraction.office.contents import Contents, comment
from web_tools.extraction.office.convert import to_markdown
from web_tools.extraction.office.package import damaged
from web_tools.extraction.office.scripts import END, LOWER, RAISE
from web_tools.reading.links import label_text

_TOKEN = re.compile(rb"\\([a-z]{1,32})(-?\d{1,10})? ?|\\'..|\\.|[{}]|[^\\{}]++", re.DOTALL)
_NEEDS_MENDING = re.compile(
    rb"\\(?:deleted|revised|v|super|up|sub|dn|annotation|header|footer)(?![a-z]{2})"
)
_CHARACTERS = {
    *(b"u", b"tab", b"line", b"bullet", b"emdash", b"endash"),
    *(b"lquote", b"rquote", b"ldblquote", b"rdblquote"),
}
_ASIDE = re.compile(rb"annotation|(?:header|footer)[lrf]?")
# The text in these is no part of the document's, so it is left as it is.
_DATA = re.compile(rb"\w+tbl|stylesheet|info|pict|fldinst|listtext|bkmk\w+|at[nr]\w+|xe|tc")
_RAISE, _LOWER, _END = (rb"{\uc0\u%d}" % (ord(mark) - 0x10000) for mark in (RAISE, LOWER, END))


class _State(NamedTuple):
    """What a group sets, until it ends. Its tokens go to `output`."""

    output: list[bytes]
    is_data: bool = False
    is_deleted: bool = False
    is_hidden: bool = False
    mark: bytes = b""


def read_rtf(content: bytes, contents: Contents) -> None:
    if _is_cut(content):
        raise damaged("it is cut short")
    if rb"\objdata" in content:
        contents.note("objects")
    if _NEEDS_MENDING.search(content):
        content, comments, margins = _mend(content, contents)
        contents.comments += [comment(None, line) for line in _lines(content, comments)]
        contents.margins += _lines(content, margins)
    contents.markdown = to_markdown(content, "rtf")


def _is_cut(content: bytes) -> bool:
    if rb"\bin" in content:  # whose bytes may be any number of braces
        return not content.rstrip(b"\0\t\n\r ").endswith(b"}")
    bare = re.sub(rb"\\[\\{}]", b"", content)
    return bare.count(b"{") > bare.count(b"}")


def _mend(content: bytes, contents: Contents) -> tuple[bytes, list[bytes], list[bytes]]:
    """The document, and the tokens of its comments and of its margins."""
    main: list[bytes] = []
    comments: list[bytes] = []
    margins: list[bytes] = []
    state, outer, at, is_marking = _State(main), [], 0, False
    while match := _TOKEN.match(content, at):
        token, word, at = match[0], match[1], match.end()
        if is_marking and (token in b"{}" or (word and word not in _CHARACTERS)):
            state.output.append(_END)
            is_marking = False
        if token == b"{":
            outer.append(state)
        elif token == b"}" and outer:
            closed, state = state, outer.pop()
            if closed.output is not state.output:
                closed.output.append(rb"\par}")
        elif word == b"bin":
            at += max(int(match[2] or 0), 0)
            token = content[match.start() : at]
        elif word and _ASIDE.fullmatch(word):
            state.output.append(token)
            state = _State(comments if word == b"annotation" else margins)
            token = b"{"
        elif word and word not in _CHARACTERS:
            state = _after(state, word, match[2] != b"0", contents)
        elif not state.is_data and token.strip(b"\r\n") not in (b"", rb"\*"):
            if state.is_deleted or state.is_hidden:
                if not state.is_deleted:
                    contents.note("hidden_text")
                token = b"{}"
            elif state.mark and not is_marking:
                token, is_marking = state.mark + token, True
        state.output.append(token)
    return b"".join(main), comments, margins


def _after(state: _State, word: bytes, is_on: bool, contents: Contents) -> _State:
    if word in (b"deleted", b"revised") and is_on:
        contents.note("tracked_changes")
    match word:
        case b"deleted":
            return state._replace(is_deleted=is_on)
        case b"v":
            return state._replace(is_hidden=is_on)
        case b"super" | b"up":
            return state._replace(mark=_RAISE * is_on)
        case b"sub" | b"dn":
            return state._replace(mark=_LOWER * is_on)
        case b"nosupersub" | b"footnote":
            return state._replace(mark=b"")
        case b"plain":
            return _State(state.output, state.is_data)
    return state._replace(is_data=True) if _DATA.fullmatch(word) else state


def _lines(document: bytes, tokens: list[bytes]) -> list[str]:
    """The text of `tokens`, read with the document's own code page and fonts."""
    if not tokens:
        return []
    head = re.match(
        rb"[^{]*+\{[^{]*+(?:\{\\fonttbl(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\})?", document
    )
    markdown = to_markdown(b"".join([head[0] if head else b"", *tokens, b"}"]), "rtf")
    return [label_text(re.sub(r"(?<!\\)[*|]", "", line)) for line in markdown.split("\n")]
