"""What a sync did to an index."""

from dataclasses import dataclass, field
from itertools import islice

from web_tools._common.text import one_line
from web_tools.models.displayed import Displayed
from web_tools.models.outcome import Summary

_DOUBTS_SHOWN = 10
_LINE_CHARS = 300


@dataclass(repr=False)
class SyncReport(Displayed):
    """What a sync did, or in a dry run would do, as the pages' URLs. `str` gives a short report.

    Attributes:
        added: New to the index.
        changed: With other text than the index had.
        removed: Gone, moved or now skipped; with `prune`, also those left out.
        kept: The same as the index had them.
        doubts: Left as they were, since nothing sure was learnt of them; each with the reason.
        left_out: Left as they were, though the list or the patterns no longer take them in.
        records_written: How many chunks were embedded, or files written.
        records_deleted: How many were deleted or replaced.
        refusal: Why the removals and overwrites are too many to make without `force`, if they are.
        summary: Of the crawl or the batch, with its failures and what it skipped.
    """

    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    doubts: dict[str, str] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    records_written: int = 0
    records_deleted: int = 0
    dry_run: bool = False
    refusal: str | None = None
    summary: Summary = field(default_factory=Summary)

    def headlines(self) -> list[str]:
        """The counts, then what the reader may have to act on."""
        counts = (
            f"{len(self.added):,} added, {len(self.changed):,} changed, "
            f"{len(self.removed):,} removed, {len(self.kept):,} kept, "
            f"{len(self.doubts):,} in doubt."
        )
        lines = [f"Dry run, so nothing was written: {counts}" if self.dry_run else counts]
        if self.refusal and self.dry_run:
            lines.append(self.refusal)
        if self.left_out:
            lines.append(
                f"{len(self.left_out):,} not in this list or these patterns, and left as they "
                "were. To remove them, use prune."
            )
        return lines

    def doubt_lines(self) -> list[str]:
        """The first few doubts."""
        shown = islice(self.doubts.items(), _DOUBTS_SHOWN)
        lines = [f"  {one_line(f'{url}: {why}', _LINE_CHARS)}" for url, why in shown]
        more = len(self.doubts) - _DOUBTS_SHOWN
        return lines + [f"  and {more:,} more"] * (more > 0)

    def __str__(self) -> str:
        return "\n".join([*self.headlines(), *self.doubt_lines(), *self.summary.headlines()])

    __repr__ = __str__
