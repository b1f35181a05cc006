"""One tool, as any framework sees it: a name, a schema, and a call that never raises."""

import re
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from web_tools._common.text import clip
from web_tools._runtime import loop, progress, tracing
from web_tools.errors import InvalidRequestError, WebError
from web_tools.routing.report import log
from web_tools.tools.arguments import Arguments
from web_tools.tools.result import ToolResult
from web_tools.tools.untrusted import MARK_CHARS, defuse, mark

_NOTE_CHARS = 80
_JSON_OBJECT = re.compile(r'\s*\{\s*["}]')


@dataclass(frozen=True)
class Progress:
    """What a slow call is doing. One is sent for each second that the call takes.

    Attributes:
        tool: The tool's name.
        message: Such as `Waiting for exa`. It holds no query, URL or web text.
        seconds: The time so far.
    """

    tool: str
    message: str
    seconds: float


@dataclass(frozen=True, kw_only=True)
class Tool:
    """Calling it validates a model's arguments, and turns every failure into a `ToolResult`."""

    name: str
    description: str
    arguments: type[Arguments]
    max_chars: int
    run: Callable[[Any, int], Awaitable[ToolResult]] = field(repr=False)
    on_progress: Callable[[Progress], object] | None = field(default=None, repr=False)

    @property
    def schema(self) -> dict[str, Any]:
        """The arguments as JSON Schema."""
        return self.arguments.model_json_schema()

    def call(self, /, *values: Any, **named: Any) -> ToolResult:
        """Run the tool with the arguments that a model sent: as keywords, or as their JSON text."""
        return loop.run(self._call(values, named))

    async def acall(self, /, *values: Any, **named: Any) -> ToolResult:
        """`call`, for async code."""
        return await loop.arun(self._call(values, named))

    async def _call(self, values: tuple[Any, ...], named: dict[str, Any]) -> ToolResult:
        with (
            tracing.span("web_tools.tool", lambda: {"gen_ai.tool.name": self.name}) as span,
            progress.reporting(self._report) if self.on_progress else nullcontext(),
        ):
            result = await self._result(values, named)
            if result.is_error:
                span.set(lambda: {tracing.FAILURE: result.data["error"]["code"]})
            return result

    def _report(self, message: str, seconds: float) -> None:
        if self.on_progress:
            self.on_progress(Progress(self.name, message, round(seconds, 3)))

    async def _result(self, values: tuple[Any, ...], named: dict[str, Any]) -> ToolResult:
        try:
            arguments = self._parse(values, named)
            note = _ignored(arguments)
            result = await self.run(arguments, self.max_chars - len(note))
        except WebError as error:
            return self._failure(error)
        except Exception as error:  # such as a reranker's: it must not end the agent's run
            log.exception("%s failed unexpectedly", self.name)
            return self._failure(WebError(f"An unexpected {type(error).__name__}; see the log."))
        return ToolResult(result.text + note, result.data) if note else result

    def _parse(self, values: tuple[Any, ...], named: dict[str, Any]) -> Arguments:
        fields = self.arguments.model_fields
        try:
            if len(values) == 1 and not named and _JSON_OBJECT.match(str(values[0])):
                return self.arguments.model_validate_json(str(values[0]))
            return self.arguments.model_validate(dict(zip(fields, values, strict=False)) | named)
        except ValidationError as error:
            faults = (
                f"{'.'.join(map(str, e['loc'])) or 'arguments'}: {e['msg']}."
                for e in error.errors()
            )
            known = ", ".join(fields)
            raise InvalidRequestError(f"{' '.join(faults)} The arguments are: {known}.") from None

    def _failure(self, error: WebError) -> ToolResult:
        head = f"Error: {self.name} failed ({error.code})."
        if any(attempt.tries for attempt in error.attempts):  # it may quote a site or a service
            room = self.max_chars - len(head) - MARK_CHARS - 1
            text = f"{head}\n{mark(clip(str(error), room))}"
        else:
            text = clip(defuse(f"{head} {error}"), self.max_chars)
        return ToolResult(text, {"error": error.to_dict()}, is_error=True)


def _ignored(arguments: Arguments) -> str:
    names = ", ".join(arguments.model_extra or ())
    return names and "\n" + clip(defuse(f"[Unknown arguments, ignored: {names}]"), _NOTE_CHARS)
