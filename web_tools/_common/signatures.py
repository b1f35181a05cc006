"""Lets a list of keywords be written once."""

import inspect
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

P = ParamSpec("P")
S = TypeVar("S")


def with_keywords_of(
    source: Callable[P, Any],
) -> Callable[[Callable[Concatenate[S, ...], None]], Callable[Concatenate[S, P], None]]:
    """For an `__init__` that passes its keywords to `source`: editors and `help` show them."""

    def decorate(method: Any) -> Any:
        method.__signature__ = inspect.signature(source.__init__)
        return method

    return decorate
