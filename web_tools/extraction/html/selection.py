"""Applies the caller's `select=` and `drop=`."""

from turbohtml import Document, Element

from web_tools.models.options import ExtractOptions


class Selection:
    """Matches in the page as it was served, since cleaning renames and removes elements."""

    def __init__(self, document: Document, options: ExtractOptions) -> None:
        self._selected = document.select(options.select) if options.select else []
        self._dropped = set(document.select(options.drop) if options.drop else ())
        self._options = options
        self.notes: dict[str, str] = {}
        if options.drop and not self._dropped:
            self.notes["drop_unmatched"] = f"drop={options.drop!r} matched nothing on this page."

    def selected(self) -> list[Element]:
        """The outermost matches that have something to show, less what is dropped from them."""
        matches = set(self._selected)
        found = [
            element
            for element in self._selected
            if matches.isdisjoint(element.ancestors)
            and not self.drops(element)
            and (any(element.stripped_strings) or self._has_picture(element))
        ]
        if found:
            self.drop()
        elif self._options.select:
            self.notes["select_unmatched"] = (
                f"select={self._options.select!r} matched no text on this page, "
                "so its content was chosen as usual."
            )
        return [each.find("body") or each if each.tag == "html" else each for each in found]

    def drops(self, element: Element) -> bool:
        """Whether `element` is, or is in, what `drop` matched."""
        return bool(self._dropped) and not self._dropped.isdisjoint((element, *element.ancestors))

    def drop(self) -> bool:
        """Take out what `drop` matched, and say whether there was any."""
        for element in self._dropped:
            if element.tag in ("html", "body"):
                (element.find("body") or element).clear()
            else:
                element.extract()
        return bool(self._dropped)

    def _has_picture(self, element: Element) -> bool:
        return self._options.images and (element.tag == "img" or element.find("img") is not None)
