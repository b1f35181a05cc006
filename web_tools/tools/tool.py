"""One tool, as any framework sees it: a name, a schema, and a call that never raises."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import ValidationError

from web_tools._common.text import clip
from web_tools._runtime import loop
from web_tools.errors import InvalidRequestError, WebError
from web_tools.routing.report import log
from web_tools.tools.arguments import Arguments
from web_tools.tools.untrusted import defuse

_NOTE_CHARS = 80


@dataclass(frozen=True)
class ToolResult:
    """The outcome of a tool call. `str()` gives its text.

    Attributes:
        text: For the model.
        data: For the program: small, plain JSON data.
        is_error: Whether the call failed. The text says so too, as some APIs have no such flag.
    """

    text: str
    data: dict[str, Any]
    is_error: bool = False

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, kw_only=True)
class Tool:
    """Calling it validates a model's arguments, and turns every failure into a `ToolResult`."""

    name: str
    description: str
    arguments: type[Arguments]
    max_chars: int
    run: Callable[[Any, int], Awaitable[ToolResult]] = field(repr=False)

    @property
    def schema(self) -> dict[str, Any]:
        """The arguments as JSON Schema."""
        return self.arguments.model_json_schema()

    def call(self, /, *values: Any, **named: Any) -> ToolResult:
        """Run the tool with the arguments that a model sent."""
        return loop.run(self._call(values, named))

    async def acall(self, /, *values: Any, **named: Any) -> ToolResult:
        """`call`, for async code."""
        return await loop.arun(self._call(values, named))

    async def _call(self, values: tuple[Any, ...], named: dict[str, Any]) -> ToolResult:
        try:
            arguments = self._parse(
                dict(zip(self.arguments.model_fields, values, strict=False)) | named
            )
            note = _ignored(arguments)
            result = await self.run(arguments, self.max_chars - len(note))
        except WebError as error:
            return self._failure(error)
        except Exception as error:  # such as a reranker's: it must not end the agent's run
            log.exception("%s failed unexpectedly", self.name)
            return self._failure(WebError(f"An unexpected {type(error).__name__}; see the log."))
        return replace(result, text=result.text + note) if note else result

    def _parse(self, given: dict[str, Any]) -> Arguments:
        try:
            return self.arguments.model_validate(given)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}." for e in error.errors())
            known = ", ".join(self.arguments.model_fields)
            raise InvalidRequestError(f"{' '.join(faults)} The arguments are: {known}.") from None

    def _failure(self, error: WebError) -> ToolResult:
        text = clip(defuse(f"Error: {self.name} failed ({error.code}). {error}"), self.max_chars)
        return ToolResult(text, {"error": error.to_dict()}, is_error=True)


def _ignored(arguments: Arguments) -> str:
    names = ", ".join(arguments.model_extra or ())
    return names and "\n" + clip(defuse(f"[Unknown arguments, ignored: {names}]"), _NOTE_CHARS)
