"""Counts the requests that may cost money, against `max_paid_calls`."""

from dataclasses import dataclass

from web_tools.errors import PaidLimitError


@dataclass(eq=False)
class PaidLimit:
    """One client's limit, within that of the client it was derived from. Used on the loop."""

    most: int
    parent: "PaidLimit | None" = None
    used: int = 0

    @property
    def is_reached(self) -> bool:
        return self.used >= self.most or bool(self.parent and self.parent.is_reached)

    def count_call(self) -> None:
        """Count one request, or refuse it."""
        if self.used >= self.most:
            raise PaidLimitError(
                f"It charges, and max_paid_calls={self.most} is reached. Go on with what you "
                "have; only the developer can raise the limit."
            )
        if self.parent:
            self.parent.count_call()
        self.used += 1
