"""The links and images of a Markdown text. Code is never touched."""

import re
from collections.abc import Callable, Iterator

from web_tools.reading.layout import Kind, Layout

# Every repeat is possessive and stops at its own opening character, which keeps scans linear.
_LABEL = r"(?:[^\[\]\\]|\\.|\[[^\[\]]*+\])*+"
TARGET = r"<[^<>\n]*+>|(?:[^()\s\\]++|\\.|\([^()\s]*+\))*+"
_TITLE = r"""(?:\s++(?:"(?:[^"\n\\]|\\.)*+"|'[^'\n]*+'))?"""
CODE_SPAN = r"(?<!`)(?P<ticks>`{1,3}+)(?!`).+?(?<!`)(?P=ticks)(?!`)"
_INLINE = re.compile(
    rf"(?=[\\`!\[<])(?:\\.|{CODE_SPAN}"
    rf"|(?P<image>!)?\[(?P<label>{_LABEL})\]"
    rf"(?:\( *+(?P<target>{TARGET}){_TITLE} *+\)|\[(?P<reference>[^\[\]]*+)\])"
    r"|(?P<tag></?(?i:a|img)(?:\s[^<>]*+)?>))"
)
_DEFINITION = re.compile(
    rf"^ {{0,3}}\[(?P<name>[^\[\]^\n]++)\]: *+(?P<target>\S++){_TITLE}[ \r]*+$\n?", re.MULTILINE
)
_BRACKETED = re.compile(rf"\\.|{CODE_SPAN}|(?<![\w\]])\[(?P<name>[^\[\]\n]++)\]")
# Indented lines are code, unless they go on from a list item.
_INDENTED_CODE = re.compile(
    r"^(?![-*+]\s|\d+[.)]\s)\S.*+\n(?:\r?\n)++(?P<code>(?:(?: {4}|\t).*+\n*+)++)", re.MULTILINE
)
_BARE_URL = re.compile(
    r"""https?://(?:[^\s<>()\[\]"`|\\，。、；（）「」]++|\([^\s()]*+\))++""", re.I
)
_UNSEEN = re.compile(rf"\]\((?:{TARGET}){_TITLE}\)")
_ESCAPE = re.compile(r"\\([^\w\s]|_)")


def without_links(markdown: str) -> str:
    """`markdown` with the text of each link in place of the link. Images stay."""
    if "[" not in markdown and "<" not in markdown:
        return markdown
    defined = _definitions(markdown)
    unused = defined and defined.keys() - {
        _name(match) for match in _INLINE.finditer(markdown) if match["image"]
    }

    def unlink(match: re.Match[str]) -> str:
        if match["tag"]:
            return match[0] if _is_image(match) else ""
        return match["label"] if _is_link(match, defined) and not match["image"] else match[0]

    def rewrite(prose: str) -> str:
        prose = _INLINE.sub(unlink, prose)
        if not unused:
            return prose
        prose = _DEFINITION.sub(lambda m: "" if m["name"].lower() in unused else m[0], prose)
        return _BRACKETED.sub(
            lambda m: m["name"] if m["name"] and m["name"].lower() in unused else m[0], prose
        )

    return rewrite_prose(markdown, rewrite)


def without_images(markdown: str) -> str:
    """`markdown` with no images, and no link that held only an image."""
    if "![" not in markdown and "<" not in markdown:
        return markdown
    defined = _definitions(markdown)

    def drop(match: re.Match[str]) -> str:
        if match["tag"]:
            return "" if _is_image(match) else match[0]
        if not _is_link(match, defined):
            return match[0]
        label = "" if match["image"] else _INLINE.sub(drop, match["label"])
        return f"[{label}{match.string[match.end('label') : match.end()]}" if label.strip() else ""

    return rewrite_prose(markdown, lambda prose: _INLINE.sub(drop, prose))


def with_targets(markdown: str, change: Callable[[str], str]) -> str:
    """`markdown` with `change` applied to the target of each link and image."""

    def retarget(match: re.Match[str]) -> str:
        if not (target := match["target"]):
            return match[0]
        bracketed = target[0] + target[-1] == "<>"
        target = f"<{change(target[1:-1])}>" if bracketed else change(target)
        before = match.string[match.start() : match.start("target")]
        if match.re is _INLINE and "](" in match["label"]:
            label = _INLINE.sub(retarget, match["label"])
            before = before.replace(match["label"], label, 1)
        return before + target + match.string[match.end("target") : match.end()]

    return rewrite_prose(
        markdown, lambda prose: _DEFINITION.sub(retarget, _INLINE.sub(retarget, prose))
    )


def link_targets(markdown: str) -> list[str]:
    """Each distinct target as written, in order: of links, and of bare URLs, in code too."""
    return list(dict.fromkeys(target for target, _ in labelled_links(markdown)))


def labelled_links(markdown: str) -> list[tuple[str, str]]:
    """Each target that `link_targets` finds, with its text if it has any."""
    found: list[tuple[str, str]] = []
    defined = _definitions(markdown)

    def collect(text: str) -> None:
        found.extend((url.rstrip(".,;:!?'*"), "") for url in _BARE_URL.findall(text))

    for text, is_prose in _stretches(markdown):
        position = 0
        for match in _INLINE.finditer(text) if is_prose else ():
            if match["label"] is not None and _is_link(match, defined):
                collect(text[position : match.start()])
                if not match["image"]:
                    target = defined[_name(match)] if match["target"] is None else match["target"]
                    found.append(
                        (_ESCAPE.sub(r"\1", target.strip("<>")), label_text(match["label"]))
                    )
                position = match.end()
        collect(text[position:])
    found.extend((target, "") for target in defined.values())
    return [link for link in found if link[0]]


def mask_targets(layout: Layout, filler: str) -> str:
    """The text with `filler` over each character of a link's target, so offsets still hold."""

    def mask(match: re.Match[str]) -> str:
        block = layout.block_around(match.start())
        if block and block.kind is Kind.CODE:
            return match[0]
        return "](" + filler * (len(match[0]) - 2)

    return _UNSEEN.sub(mask, layout.text)


def label_text(line: str) -> str:
    """One line as a reader sees it, without link targets or escapes."""
    if "[" in line:
        for _ in ("link", "image within it"):
            line = _INLINE.sub(lambda m: m[0] if m["target"] is None else m["label"], line)
    return _ESCAPE.sub(r"\1", line) if "\\" in line else line


def _is_image(tag: re.Match[str]) -> bool:
    return tag[0][:4].lower() == "<img"


def _is_link(match: re.Match[str], defined: dict[str, str]) -> bool:
    """`grid[i][j]` is a link only if `j` is defined."""
    return match["target"] is not None or _name(match) in defined


def _name(match: re.Match[str]) -> str:
    return (match["reference"] or match["label"] or "").lower()


def _definitions(markdown: str) -> dict[str, str]:
    if "]:" not in markdown:
        return {}
    return {
        match["name"].lower(): match["target"].strip("<>")
        for text, is_prose in _stretches(markdown)
        if is_prose
        for match in _DEFINITION.finditer(text)
    }


def rewrite_prose(markdown: str, rewrite: Callable[[str], str]) -> str:
    """`markdown` with `rewrite` applied to each stretch between its listings."""
    return "".join(rewrite(text) if is_prose else text for text, is_prose in _stretches(markdown))


def _stretches(markdown: str) -> Iterator[tuple[str, bool]]:
    """The whole text in order, each stretch with whether it is prose rather than code."""
    fences = [(b.start, b.end) for b in Layout(markdown).blocks if b.kind is Kind.CODE]
    position = 0
    for start, end in [*fences, (len(markdown), len(markdown))]:
        for indented in _INDENTED_CODE.finditer(markdown, position, start):
            yield markdown[position : indented.start("code")], True
            yield indented["code"], False
            position = indented.end()
        yield markdown[position:start], True
        yield markdown[start:end], False
        position = end
