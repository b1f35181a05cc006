"""One open page and its frames, driven over the DevTools protocol."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import msgspec

from web_tools.errors import TooLargeError

if TYPE_CHECKING:
    from playwright.async_api import CDPSession

Event = dict[str, Any]

# The page's scripts cannot reach what runs in a world of its own.
_OUR_WORLD = "web_tools"
_MOST_FRAMES = 30
_SECONDS_BETWEEN_CHECKS = 0.5
_STUCK_CPU_SECONDS = 4
_LETTERS_OF_A_LABEL, _LETTERS_OF_A_TEXT, _LETTERS_OF_A_STUB = 40, 200, 400


class Snapshot(msgspec.Struct, rename="camel"):
    """A page as it stands, as `flatten.js` describes it.

    Attributes:
        document: Tells it from the page that the tab showed before.
        letters: How many are on show, outside menus and the main heading.
        letters_in_flow: The same, less those in banners and dialogs.
        has_placeholder: Whether it shows a spinner, or says that it is loading.
        has_gap: Whether it has an empty box that a script could fill.
    """

    document: float
    url: str
    html: str
    letters: int
    letters_in_flow: int
    is_loaded: bool
    has_placeholder: bool
    has_gap: bool

    @property
    def is_empty(self) -> bool:
        return not self.is_loaded or self.letters < _LETTERS_OF_A_LABEL

    @property
    def has_text(self) -> bool:
        return self.is_loaded and self.letters_in_flow >= _LETTERS_OF_A_TEXT

    @property
    def is_stub(self) -> bool:
        """Whether it may be no more than a notice on the way to another page."""
        return self.letters <= _LETTERS_OF_A_STUB


class Tab:
    """Evaluates our scripts in each frame.

    Attributes:
        main_frame: The id of the top frame.
    """

    def __init__(self, session: "CDPSession") -> None:
        from playwright.async_api import Error

        self.main_frame = ""
        self._session = session
        self._error = Error
        self._parents: dict[str, str] = {}
        self._worlds: dict[tuple[str, str], int] = {}  # by frame and name
        self._answers = 0

    def on(self, event: str, handler: Callable[[Event], Awaitable[None] | None]) -> None:
        self._session.on(event, handler)

    async def send(self, method: str, **params: Any) -> Event:
        return await self._session.send(method, params)

    async def try_send(self, method: str, **params: Any) -> Event:
        """`send`, about a frame or a request that may have gone. The answer is then empty."""
        with suppress(self._error):
            return await self.send(method, **params)
        return {}

    async def prepare(self) -> None:
        """Do this before the page is loaded."""
        self.on("Runtime.executionContextCreated", self._world_created)
        self.on("Page.frameAttached", self._frame_attached)
        self.on("Page.frameDetached", self._frame_detached)
        add_script = "Page.addScriptToEvaluateOnNewDocument"
        tree, *_ = await asyncio.gather(
            self.send("Page.getFrameTree"),
            *(self.send(f"{domain}.enable") for domain in ("Page", "Runtime", "Performance")),
            self.send(add_script, source=_steps()),
            self.send(add_script, source=_script("flatten.js"), worldName=_OUR_WORLD),
        )
        self.main_frame = tree["frameTree"]["frame"]["id"]

    async def watch_workers(self, on_data: Callable[[Event], None]) -> None:
        """Tell of the data that workers receive. The page's own session never hears of it."""

        async def attached(event: Event) -> None:
            for method in ("Network.enable", "Runtime.runIfWaitingForDebugger"):
                message = json.dumps({"id": 1, "method": method})
                await self.try_send(
                    "Target.sendMessageToTarget", sessionId=event["sessionId"], message=message
                )

        def received(event: Event) -> None:
            if (message := json.loads(event["message"])).get("method") == "Network.dataReceived":
                on_data(message["params"])

        self.on("Target.attachedToTarget", attached)
        self.on("Target.receivedMessageFromTarget", received)
        await self.try_send("Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=True)

    def ancestry(self, frame: str) -> list[str]:
        """`frame`, and each frame around it."""
        frames = [frame]
        while parent := self._parents.get(frames[-1]):
            frames.append(parent)
        return frames

    async def ask(self, step: str, *arguments: object) -> bool:
        """Whether `settle`, `scroll` or `skip` says yes in any frame, or the page is replaced."""
        code = f"__webTools.{step}(...{json.dumps(arguments)})"
        frames = [self.main_frame, *self._parents][:_MOST_FRAMES]
        answers = await asyncio.gather(*(self._evaluate(frame, "", code) for frame in frames))
        return answers[0] is None or any(answer is True for answer in answers)

    async def snapshot(self, max_bytes: int, admits: Callable[[str], bool]) -> Snapshot | None:
        """The page, with each frame in its place whose URL it `admits`. None if it is replaced."""
        return await self._flatten(self.main_frame, max_bytes, admits, iter(range(_MOST_FRAMES)))

    async def until_stuck(self) -> None:
        """Returns once a script has run for seconds on end. A busy machine does not count."""
        answers, since = -1, 0.0
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)
            metrics = (await self.try_send("Performance.getMetrics")).get("metrics", ())
            used = next((each["value"] for each in metrics if each["name"] == "ThreadTime"), since)
            if answers != self._answers:
                answers, since = self._answers, used
            elif used - since > _STUCK_CPU_SECONDS - _SECONDS_BETWEEN_CHECKS:
                return

    async def stop_scripts(self) -> None:
        await self.try_send("Emulation.setScriptExecutionDisabled", value=True)
        await self.try_send("Runtime.terminateExecution")

    async def _flatten(
        self, frame: str, max_bytes: int, admits: Callable[[str], bool], room: Iterator[int]
    ) -> Snapshot | None:
        children = [child for child, parent in self._parents.items() if parent == frame]
        for child, _ in zip(children, room, strict=False):
            inner = await self._flatten(child, max_bytes, admits, room)
            await self._hand_to_owner(frame, child, inner if inner and admits(inner.url) else None)
        found = await self._evaluate(frame, _OUR_WORLD, f"flatten({max_bytes})")
        if found is False:
            raise TooLargeError(
                f"The rendered page is larger than the limit of {max_bytes:,} bytes."
            )
        return msgspec.convert(found, Snapshot | None)

    async def _hand_to_owner(self, parent: str, child: str, inner: Snapshot | None) -> None:
        world = self._worlds.get((parent, _OUR_WORLD))
        if world and (owner := await self.try_send("DOM.getFrameOwner", frameId=child)):
            node = owner["backendNodeId"]
            if found := await self.try_send(
                "DOM.resolveNode", backendNodeId=node, executionContextId=world
            ):
                await self.try_send(
                    "Runtime.callFunctionOn",
                    objectId=found["object"]["objectId"],
                    functionDeclaration="function (inner) { framed.set(this, inner) }",
                    arguments=[{"value": msgspec.to_builtins(inner)}],
                )

    async def _evaluate(self, frame: str, world: str, code: str) -> object:
        """The value of `code`, or None if the frame has no such world now."""
        if not (context := self._worlds.get((frame, world))):
            return None
        answer = await self.try_send(
            "Runtime.evaluate",
            expression=code,
            contextId=context,
            awaitPromise=True,
            returnByValue=True,
        )
        self._answers += 1
        return answer.get("result", {}).get("value")

    def _world_created(self, event: Event) -> None:
        context = event["context"]
        if frame := context.get("auxData", {}).get("frameId"):
            self._worlds[frame, context["name"]] = context["id"]

    def _frame_attached(self, event: Event) -> None:
        self._parents[event["frameId"]] = event["parentFrameId"]

    def _frame_detached(self, event: Event) -> None:
        self._parents.pop(event["frameId"], None)


def _steps() -> str:
    """The scripts that share the page's own world, which sees only one name of theirs."""
    parts = "".join(map(_script, ("watch.js", "clock.js", "scroll.js")))
    steps = "{ value: Object.freeze({ settle, scroll, skip }) }"
    return f"(() => {{ {parts}; Object.defineProperty(window, '__webTools', {steps}) }})()"


@cache
def _script(name: str) -> str:
    return files(__package__).joinpath("scripts", name).read_text(encoding="utf-8")
