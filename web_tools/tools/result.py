"""What a tool call returns, and how to find such results in any framework's conversation."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, Self

MCP_DATA = "agent-web-tools/data"


class ToolResult(str):
    """The outcome of a tool call.

    It is the model's text, so a framework that is handed it sends the model that and no more:
    `data` holds web text that is not marked as untrusted.

    Attributes:
        text: For the model, as a plain string.
        data: For the program: small, plain JSON data.
        is_error: Whether the call failed. The text says so too, as some APIs have no such flag.
    """

    text: str
    data: dict[str, Any]
    is_error: bool

    def __new__(cls, text: str, data: dict[str, Any], is_error: bool = False) -> Self:
        result = super().__new__(cls, text)
        vars(result).update(text=text, data=data, is_error=is_error)
        return result

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.text, self.data, self.is_error


def field_of(record: object, name: str) -> Any:
    """A field of an object, or of the dict that it was saved as; None if it has none."""
    return record.get(name) if isinstance(record, Mapping) else getattr(record, name, None)


class _Shape(NamedTuple):
    """The fields in which a framework keeps a tool's text and its data."""

    sign: str  # one that only this kind of record has
    text: str
    data: str


_SHAPES = (
    _Shape("data", "text", "data"),  # ours, also as LlamaIndex saves it
    _Shape("tool_call_id", "content", "artifact"),  # LangChain; OpenAI's chat format
    _Shape("raw_input", "content", ""),  # another tool's output in LlamaIndex
)
_WRAPPERS = ("tool_output", "raw_output", "output")  # LlamaIndex's; the OpenAI Agents SDK's


def tool_results(items: Iterable[object]) -> Iterator[ToolResult]:
    """The tool results among `items`. What a user or a model wrote is passed over."""
    for item in items:
        if isinstance(item, str):
            yield item if isinstance(item, ToolResult) else ToolResult(item, {})
        elif (parts := field_of(item, "parts")) is not None:  # a message of pydantic-ai
            for part in parts:
                if field_of(part, "part_kind") == "tool-return":
                    yield _result(field_of(part, "content"), field_of(part, "metadata"), part)
        elif (result := _read(item)) is not None:
            yield result


def _read(item: object) -> ToolResult | None:
    for name in _WRAPPERS:
        if (inner := field_of(item, name)) is not None:
            return next(tool_results([inner]), None) or _result(inner, None, item)
    for sign, text, data in _SHAPES:
        if field_of(item, sign) is not None and field_of(item, text) is not None:
            return _result(field_of(item, text), field_of(item, data), item)
    if field_of(item, "role") == "tool" or field_of(item, "is_error") is not None:
        # A message in LlamaIndex's memory, or an MCP result.
        return _result(field_of(item, "content"), field_of(field_of(item, "meta"), MCP_DATA), item)
    return None


def _result(content: object, data: object, record: object) -> ToolResult:
    if isinstance(content, ToolResult):
        return content
    blocks = content if isinstance(content, list) else [content]
    text = "\n".join(str(field_of(block, "text") or block) for block in blocks)
    failed = field_of(record, "is_error") or field_of(record, "status") == "error"
    return ToolResult(text, dict(data) if isinstance(data, Mapping) else {}, bool(failed))
