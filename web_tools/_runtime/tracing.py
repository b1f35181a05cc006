"""OpenTelemetry spans, for a program that has set a tracer provider. Nothing is imported."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache
from typing import Any

Attributes = Mapping[str, str | int | float | None]

FAILURE = "error.type"


class Span:
    """Its attributes come from functions, which are called only if it is recorded."""

    def __init__(self, span: Any = None) -> None:
        self._span = span

    def set(self, describe: Callable[[], Attributes]) -> None:
        """Add the attributes that are not None. `FAILURE` marks the span as failed."""
        if self._span is None or not self._span.is_recording():
            return
        attributes = {name: value for name, value in describe().items() if value is not None}
        self._span.set_attributes(attributes)
        if FAILURE in attributes:
            self._span.set_status(sys.modules["opentelemetry.trace"].StatusCode.ERROR)


_UNTRACED = nullcontext(Span())


def span(name: str, describe: Callable[[], Attributes] = dict) -> AbstractContextManager[Span]:
    """A child of the caller's span: context variables follow a call to the loop thread."""
    # A program that traces has imported the API already. Another thread may be half way through.
    api: Any = sys.modules.get("opentelemetry.trace")
    if not hasattr(api, "use_span"):
        return _UNTRACED
    provider = api.get_tracer_provider()
    if type(provider) in (api.ProxyTracerProvider, api.NoOpTracerProvider):
        return _UNTRACED
    return _traced(_tracer(provider), name, describe)


@lru_cache(maxsize=1)
def _tracer(provider: Any) -> Any:
    return provider.get_tracer("web_tools")


@contextmanager
def _traced(tracer: Any, name: str, describe: Callable[[], Attributes]) -> Iterator[Span]:
    # An exception's message and traceback could quote a secret, so only its kind is recorded.
    with tracer.start_as_current_span(
        name, record_exception=False, set_status_on_exception=False
    ) as started:
        current = Span(started)
        current.set(describe)
        try:
            yield current
        except Exception as error:
            kind = str(getattr(error, "code", type(error).__name__))
            current.set(lambda: {FAILURE: kind})
            raise
