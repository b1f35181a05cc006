"""Settings that are checked when they are made, so that a typo never changes behaviour quietly."""

import difflib
import inspect
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, fields
from functools import cache
from numbers import Integral
from typing import Annotated, Any, ClassVar, Self, get_type_hints

import msgspec

from web_tools.errors import ConfigError, InvalidRequestError, WebError

_ONE_DAY = 86_400
Seconds = Annotated[float, msgspec.Meta(gt=0, le=_ONE_DAY)]
Count = Annotated[int, msgspec.Meta(ge=1)]
Whole = Annotated[int, msgspec.Meta(ge=0)]

# Field metadata for callables and objects, which the owning class checks for itself.
UNCHECKED = {"unchecked": True}

_type_hints: Callable[[type], dict[str, Any]] = cache(
    lambda cls: get_type_hints(cls, include_extras=True)
)


def reject_unknown(
    kind: str, names: Iterable[str], known: Collection[str], error: type[WebError] = ConfigError
) -> None:
    """Raise for the first of `names` that is not `known`, with the nearest one that is."""
    for name in names:
        if name not in known:
            nearest = difflib.get_close_matches(name.lower(), known, n=1)
            choices = f"Choose from: {', '.join(sorted(known))}."
            cure = f"Did you mean {nearest[0]!r}?" if nearest else choices
            raise error(f"Unknown {kind} {name!r}. {cure}")


def checked(name: str, value: Any, annotation: Any, error: type[WebError] = ConfigError) -> Any:
    """`value` as the type that `annotation` describes, or an `error` that names the setting."""
    try:
        return msgspec.convert(value, annotation)
    except (msgspec.ValidationError, UnicodeError) as problem:
        choices = ", ".join(_literals(annotation))
        cure = f" Choose from: {choices}." if choices else ""
        raise error(f"{name}: {problem}.{cure}") from None


def check_count(name: str, value: object) -> int:
    """An argument such as `max_chars` as an int of 1 or more. NumPy's integers will do."""
    if isinstance(value, Integral) and not isinstance(value, int):
        value = int(value)
    count: int = checked(name, value, Count, InvalidRequestError)
    return count


def _literals(annotation: Any) -> list[str]:
    if isinstance(annotation, str):
        return [annotation]
    return [word for part in getattr(annotation, "__args__", ()) for word in _literals(part)]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A frozen dataclass whose fields are checked against their annotations."""

    _error: ClassVar[type[WebError]] = ConfigError

    def __new__(cls, *_args: Any, **keywords: Any) -> Self:
        """Turns a mistyped keyword into a `ConfigError` that names the nearest one."""
        code = cls.__init__.__code__
        if not code.co_flags & inspect.CO_VARKEYWORDS:
            known = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
            reject_unknown(f"{cls.__name__} setting", keywords, known)
        return super().__new__(cls)

    def __post_init__(self) -> None:
        hints = _type_hints(type(self))
        for setting in fields(self):
            value = getattr(self, setting.name)
            if value is not setting.default and not setting.metadata.get("unchecked"):
                self._set(
                    setting.name, checked(setting.name, value, hints[setting.name], self._error)
                )

    def _set(self, name: str, value: object) -> None:
        """Store a field's normal form. For `__post_init__` only."""
        object.__setattr__(self, name, value)
