"""Turns tables, terms, headings and lists that are built from other markup into the real thing."""

import re

from turbohtml import Element, Text

from web_tools.extraction.html.clean.classes import ClassIndex
from web_tools.extraction.html.clean.effects import LETTERING, Effect
from web_tools.extraction.html.clean.styles import Styled
from web_tools.extraction.html.elements import child_elements
from web_tools.extraction.html.outline import HEADINGS

_CELL_TAGS = {"cell": "td", "gridcell": "td", "columnheader": "th", "rowheader": "th"}
_ROLE_TAGS = {"term": "dt", "definition": "dd", "deletion": "del", "superscript": "sup"}
_KEEP_THEIR_TAG = frozenset({"tr", "td", "th", "dt", "dd", *HEADINGS})
_COLUMN_COUNTS = {"two-column-summary": 2, "three-column-summary": 3, "four-column-summary": 4}
_BARE_LETTERINGS = {"alpha": "lower-alpha", "lettered": "lower-alpha", "roman": "lower-roman"}
_LEVEL = re.compile("[1-6]")
_WIDEST_GAP = 20


def apply_roles(roles: list[Element]) -> None:
    """Give elements the tags that their ARIA roles stand for."""
    rows: dict[Element, list[Element]] = {}
    cells: dict[Element, list[Element]] = {}
    for element in roles:
        role = element.attr("role") or ""
        if element.tag in _KEEP_THEIR_TAG:
            continue
        if role in _ROLE_TAGS:
            element.tag = _ROLE_TAGS[role]
        elif role == "heading" and element.tag != "a":
            level = element.attr("aria-level") or ""
            element.tag = f"h{level}" if _LEVEL.fullmatch(level) else "h2"
        elif role == "row":
            if table := element.closest("[role=table], [role=grid], [role=treegrid]"):
                rows.setdefault(table, []).append(element)
        elif role in _CELL_TAGS and (row := element.closest("[role=row]")):
            cells.setdefault(row, []).append(element)
    for table, its_rows in rows.items():
        filled = [row for row in its_rows if row in cells]
        if table.tag != "table" and len(filled) > 1 and filled[0].parent is not None:
            built = Element("tbody")
            filled[0].insert_before(Element("table", children=[built]))
            for row in filled:
                built.append(_row(cells[row]))
                if not any(row.stripped_strings):
                    row.extract()


def _row(cells: list[Element]) -> Element:
    row, columns = Element("tr"), 0
    for cell in cells:
        gap = min(_count(cell, "aria-colindex") - 1 - columns, _WIDEST_GAP)
        row.extend([Element("td") for _ in range(gap)])
        spans = {name: n for name in ("colspan", "rowspan") if (n := cell.attr(f"aria-{name}"))}
        row.append(holder := Element(_CELL_TAGS[cell.attr("role") or ""], spans))
        holder.append(cell)
        cell.tag = "div" if cell.tag == "li" else cell.tag
        columns += max(gap, 0) + _count(cell, "aria-colspan")
    return row


def _count(cell: Element, name: str) -> int:
    value = cell.attr(name) or ""
    return int(value) if value.isdecimal() and len(value) < 4 else 1


def letter_lists(classes: ClassIndex, styled: Styled) -> None:
    """Set `type` on the ordered lists that a class or a style counts in letters."""
    named = classes.having(("alpha", "latin", "roman"))
    found = [(element, element.attr("class") or "") for element in named]
    for name, lettering in _BARE_LETTERINGS.items():
        lists = classes.named(name, f"list-{name}", f"{name}-list", f"list--{name}")
        found += [(element, lettering) for element in lists if element.tag == "ol"]
    found += [(element, style) for element, effect, style in styled if effect is Effect.LETTERED]
    for element, text in found:
        ordered = element.parent if element.tag == "li" else element
        kind = LETTERING.search(text.lower())
        if kind and isinstance(ordered, Element) and ordered.tag in ("ol", "ul"):
            sign = "i" if kind[2] == "roman" else "a"
            ordered.tag = "ol"
            ordered.attrs["type"] = sign.upper() if kind[1] == "upper" else sign


def simplify_generated(classes: ClassIndex) -> None:
    """Undo the layout that documentation generators build from lists, tables and grids."""
    # javadoc nests its sections in lists, and since version 16 draws its tables as grids.
    for element in classes.named("blocklist", "blocklistlast", "member-list", "details-list"):
        if element.tag in ("ul", "li"):
            for each in (element, *(e for e in child_elements(element) if e.tag == "li")):
                each.tag = "div"
    for name, width in _COLUMN_COUNTS.items():
        for grid in classes.named(name):
            _grid_to_table(grid, width)
    for title in classes.named("headertitle"):
        title.tag = "h1"
    # Doxygen gives a member's type and its name a cell each.
    for cell in classes.named(
        "memitemleft", "memitemright", "memtemplitemleft", "memtemplitemright"
    ):
        cell.tag = "span"
        cell.append(Text(" "))
    # Sphinx and MediaWiki set signatures in a fixed-width font by their class alone.
    for signature in classes.named("sig", "mw-geshi"):
        if signature.tag in ("dt", "span") and not signature.closest("pre"):
            source = signature.select_one("a:has(.viewcode-link)")
            signature.wrap_children(Element("code"))
            if source:
                signature.extend([Text(" "), source])
            if signature.tag == "dt":
                signature.strip_tags("code a:not(.headerlink), em")


def _grid_to_table(grid: Element, width: int) -> None:
    cells = child_elements(grid)
    if len(cells) % width == 0:
        for cell in cells:
            cell.tag = "th" if cell.has_class("table-header") else "td"
        body = Element("tbody")
        grid.append(body)
        for start in range(0, len(cells), width):
            body.append(row := Element("tr"))
            row.extend(cells[start : start + width])
        grid.tag = "table"
