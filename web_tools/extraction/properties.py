"""The title and author that a file gives for itself."""

import re

# What programs write when the author gave nothing.
_PLACEHOLDER = re.compile(
    r"\(?(untitled|anonymous|unspecified|unknown)\b.{0,12}|about:blank|Microsoft \w+ - .*"
    r"|(PowerPoint )?Presentation\d*|Word Document|Slide 1|Sheet\d*"
    r"|(Microsoft Office |Windows )?User|.*(python-docx|python-pptx|openpyxl|Apache POI)"
    r"|.*\.(pdf|docx?|odt|dvi|tex|indd|qxd|pptx?|xlsx?|html?)|",
    re.IGNORECASE,
)


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(value))
