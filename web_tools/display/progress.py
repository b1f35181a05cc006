"""A run's progress bar, in a terminal or a notebook."""

import sys
import time
from importlib import import_module
from typing import Any

from web_tools.display.views import progress_html

_SECONDS_BETWEEN_REDRAWS = 0.2


def progress_bar(total: int | None, wanted: bool | None) -> Any:
    """A bar with tqdm's methods, or None. Where `wanted` is None, only if someone is watching."""
    if wanted is False:
        return None
    if _in_notebook():
        return _NotebookBar(total)
    if not (wanted or (sys.stderr and sys.stderr.isatty())):
        return None
    from tqdm import tqdm

    return tqdm(total=total, unit=" pages", leave=False)


def _in_notebook() -> bool:
    """Whether a Jupyter kernel runs this code. Merely importing ipykernel does not count."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class _NotebookBar:
    """A bar in the current cell, gone once closed. It has the methods of tqdm's that a run uses.

    tqdm's own would need ipywidgets, or else write to stderr, which Jupyter paints as an error.
    """

    def __init__(self, total: int | None) -> None:
        self._total = total
        self._done = 0
        self._note = ""
        self._drawn_at = time.monotonic()
        display = import_module("IPython.display").display  # every kernel has it
        self._output = display(self._view(), raw=True, display_id=True)

    def set_postfix_str(self, note: str, refresh: bool = False) -> None:
        """Show `note` after the count, from the next redraw."""
        self._note = note

    def update(self) -> None:
        """Count one more URL."""
        self._done += 1
        if self._done == 1 or time.monotonic() - self._drawn_at >= _SECONDS_BETWEEN_REDRAWS:
            self._drawn_at = time.monotonic()
            self._output.update(self._view(), raw=True)

    def close(self) -> None:
        """Leave nothing in the cell."""
        self._output.update({"text/plain": ""}, raw=True)

    def _view(self) -> dict[str, str]:
        count = f"{self._done:,} of {self._total:,}" if self._total else f"{self._done:,} so far"
        html = progress_html(self._done, self._total, count, self._note)
        return {"text/html": html, "text/plain": count}
