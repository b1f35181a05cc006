"""Superscripts and subscripts, written so that they cannot fuse with the text beside them."""

import re

# Marks that pass through anydoc as text. Unicode keeps these code points for such private use.
RAISE, LOWER, END = "\ufdd0", "\ufdd3", "\ufdd1"

_TEXT = f"[^{RAISE}{LOWER}{END}]*+"
_MARKED = re.compile(f"([{RAISE}{LOWER}])({_TEXT}(?:{END}\\1{_TEXT})*){END}")
_ORDINALS = ("st", "nd", "rd", "th", "er", "re", "e", "o", "a")


def marked(mark: str, text: str) -> str:
    """`mark` is `RAISE`, `LOWER`, or empty for text on the line."""
    return f"{mark}{text}{END}" if mark else text


def mark_for(height: str) -> str:
    """The mark for a position as files name it: `superscript`, `sub`, `30000` or `-33% 58%`."""
    if height.startswith(("super", *"123456789")):
        return RAISE
    return LOWER if height.startswith(("sub", "-")) else ""


def with_scripts(markdown: str) -> str:
    """Marked text as `10^6`, `10^{-6}` and `101_2`, but `1st` and `CO2`."""

    def write(match: re.Match[str]) -> str:
        text = match[2].replace(END + match[1], "")
        core, before = text.strip(), markdown[match.start() - 1 : match.start()]
        if text[-1:].isdigit() and markdown[match.end() : match.end() + 1].isdigit():
            text += " "
        is_plain = (
            core in _ORDINALS if match[1] == RAISE else core.isalnum() and not before.isdigit()
        )
        if is_plain or not any(map(str.isalnum, core)):
            return text
        sign = "^" if match[1] == RAISE else "_"
        return text.replace(core, sign + (core if core.isalnum() else f"{{{core}}}"), 1)

    if not any(mark in markdown for mark in (RAISE, LOWER, END)):
        return markdown
    return _MARKED.sub(write, markdown).replace(RAISE, "^").replace(LOWER, "").replace(END, "")
