"""Lets a value have a notebook view without importing it."""

from functools import singledispatch


@singledispatch
def as_html(value: object) -> str | None:
    """`display.views` registers each value's view here."""
    return None


class Displayed:
    def _repr_html_(self) -> str | None:
        return as_html(self)
