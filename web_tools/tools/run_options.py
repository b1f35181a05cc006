"""What one run of an agent may set. Its keys are never shown or saved."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, field_serializer, field_validator

from web_tools._common.checks import reject_unknown
from web_tools._runtime.memo import Memo
from web_tools.errors import ConfigError
from web_tools.net.secrets import fingerprint

_KEYS_KEPT = 100_000
_REFERENCE = "in-memory:"
_SALT = os.urandom(16).hex()

# LlamaIndex saves and loads its Context around every run, so a key must outlast that.
_saved_keys: Memo[object] = Memo(_KEYS_KEPT)


class RunOptions(BaseModel):
    """The settings of one run. It can narrow what the developer set, and never widen it.

    A dict with the same names will do, except for keys in LlamaIndex's `Context`. When this is
    saved, each key is replaced by a reference that only this process can follow.

    Attributes:
        allow_domains: Of the client's domains, only these.
        block_domains: Blocked, as well as the client's.
        language: The language of searches.
        api_keys: Keys, or key functions, for providers in the client's chains, by name.
        max_paid_calls: The most requests in this run to providers that charge.
    """

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    allow_domains: Sequence[str] | None = None
    block_domains: Sequence[str] | None = None
    language: str | None = None
    api_keys: Mapping[str, Any] | None = None
    max_paid_calls: int | None = None

    def __init__(self, /, **options: Any) -> None:
        reject_unknown("run option", options, type(self).model_fields)
        try:
            super().__init__(**options)
        except ValueError as error:
            fault = error.errors()[0]  # type: ignore[attr-defined]
            raise ConfigError(f"{fault['loc'][0]}: {fault['msg']}.") from None

    @classmethod
    def of(cls, given: object) -> Self:
        """`given`, which is a `RunOptions` or a dict."""
        if isinstance(given, cls):
            return given
        if not isinstance(given, Mapping):
            raise ConfigError(
                f"A run's options must be a dict or a RunOptions, not {type(given).__name__}."
            )
        return cls(**given)

    def for_client(self) -> dict[str, Any]:
        """The keywords for `WebClient.with_options`."""
        if any(map(_is_reference, (self.api_keys or {}).values())):
            # To go on without them would spend the developer's own key.
            raise ConfigError("This run's api_keys were not saved with it. Set them again.")
        return {name: value for name, value in vars(self).items() if value is not None}

    @field_serializer("api_keys")
    def _as_references(self, keys: Mapping[str, Any] | None) -> dict[str, str] | None:
        return None if keys is None else {name: _reference(key) for name, key in keys.items()}

    @field_validator("api_keys")
    @classmethod
    def _from_references(cls, keys: Mapping[str, Any] | None) -> dict[str, Any] | None:
        if keys is None:
            return None
        return {
            name: _saved_keys.get(key) or key if _is_reference(key) else key
            for name, key in keys.items()
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return self.of, (self.model_dump(),)

    def __repr_args__(self) -> Any:
        shown = vars(self) | {"api_keys": self.api_keys and dict.fromkeys(self.api_keys, "***")}
        return [(name, value) for name, value in shown.items() if value is not None]


def _is_reference(key: object) -> bool:
    return isinstance(key, str) and key.startswith(_REFERENCE)


def _reference(key: Any) -> str:
    if _is_reference(key):
        return str(key)
    reference = _REFERENCE + fingerprint(_SALT, key if isinstance(key, str) else str(id(key)))
    _saved_keys.get_or_make(reference, lambda: key)
    return reference
