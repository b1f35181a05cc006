"""A bounded dict that callers on any thread may share."""

import weakref
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from cachetools import LRUCache

from web_tools._runtime.greenlets import new_lock

T = TypeVar("T")


class Memo(Generic[T]):
    """Keeps the `size` values used last. A pickle or a deep copy of it starts empty."""

    def __init__(self, size: int) -> None:
        self._values: LRUCache[Hashable, T] = LRUCache(size)
        self._lock = new_lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, (self._values.maxsize,)

    def get(self, key: Hashable) -> T | None:
        with self._lock:
            return self._values.get(key)

    def get_or_make(self, key: Hashable, make: Callable[[], T]) -> T:
        """Callers that race may each call `make`, but all get the same value."""
        if (kept := self.get(key)) is not None:
            return kept
        made = make()
        with self._lock:
            return self._values.setdefault(key, made)


def key_for(thing: object) -> Hashable:
    """A key for a name or a tuple by its value, and for any other object by its identity."""
    if isinstance(thing, tuple):
        return tuple(map(key_for, thing))
    return thing if isinstance(thing, str | int | None) else _Identity(thing)


class _Identity:
    """`id` alone will not do: a new object may get that of one that has been collected."""

    def __init__(self, thing: object) -> None:
        self._id = id(thing)
        try:
            self._thing: Callable[[], object] = weakref.ref(thing)
        except TypeError:
            self._thing = lambda: thing

    def __hash__(self) -> int:
        return self._id

    def __eq__(self, other: object) -> bool:
        thing = self._thing()
        return isinstance(other, _Identity) and thing is not None and thing is other._thing()
