"""The record of who was asked, and how it went."""

from dataclasses import dataclass
from typing import Any

from web_tools._common.plain import as_dict


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """One provider's turn in a call. It holds no secret.

    Attributes:
        provider: The provider's name.
        position: Its place in the chain, from 1.
        outcome: `ok`, `empty`, `cached`, `skipped`, `cancelled`, or an error's `code`.
        detail: Why it did not answer.
        endpoint: Where the request went.
        credential: Where the key came from, such as `$EXA_API_KEY`; None if there was none.
        started: Seconds from the start of the call to the start of this turn.
        seconds: How long the turn took, retries included.
        tries: How many times the provider was asked.
    """

    provider: str
    position: int
    outcome: str
    detail: str | None = None
    endpoint: str | None = None
    credential: str | None = None
    started: float = 0.0
    seconds: float = 0.0
    tries: int = 0

    @property
    def failed(self) -> bool:
        """Whether the provider was asked, and ended in an error."""
        return self.outcome not in ("ok", "empty", "cached", "skipped", "cancelled")

    def to_dict(self) -> dict[str, Any]:
        """This attempt as plain JSON data."""
        return as_dict(self)

    def __str__(self) -> str:
        facts = (
            self.endpoint,
            self.credential and f"credential from {self.credential}",
            self.tries and f"{self.seconds:.2f} s",
            self.tries > 1 and f"{self.tries} tries",
        )
        line = f"{self.position}. {self.provider}: {self.outcome}"
        if listed := ", ".join(fact for fact in facts if fact):
            line += f" ({listed})"
        return f"{line}: {self.detail}" if self.detail else line
