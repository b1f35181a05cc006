"""API references that scripts draw. Their operations are short lines, which look like menus."""

from web_tools.extraction.html.clean.classes import ClassIndex
from web_tools.extraction.html.outline import Outline

# The classes of Swagger UI's list of operations, and of Redoc's main column.
_OPERATIONS = ("opblock-tag-section", "api-content")


def keep_operations(outline: Outline, kept: list[bool], classes: ClassIndex) -> None:
    """Add them to the blocks that are `kept`."""
    if holders := set(classes.named(*_OPERATIONS)):
        for start, end, element in outline.ranges:
            if element in holders:
                kept[start:end] = [True] * (end - start)
