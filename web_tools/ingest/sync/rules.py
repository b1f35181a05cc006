"""One sync. New pages and edits are written as they come; what loses text waits for the end."""

import asyncio
import pickle
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from web_tools.errors import ConfigError, PlaceholderError, SyncRefusedError
from web_tools.fetch.revalidation import digest
from web_tools.ingest.notices import SHORT_CHARS, notice_in
from web_tools.ingest.options import Known, SyncSettings
from web_tools.ingest.placeholders import fingerprint_of, moved_temporarily, words_of
from web_tools.ingest.records import Record
from web_tools.ingest.run import AsyncRun, Run
from web_tools.ingest.sync.calls import Caller
from web_tools.ingest.sync.evidence import Evidence, Fate, Finding, address_of, are_one_page, key_of
from web_tools.ingest.sync.index import Change, Index, Note, Writer, for_model, in_slices
from web_tools.models.outcome import Outcome, is_gone
from web_tools.models.page import Page
from web_tools.models.sync_report import SyncReport
from web_tools.net.urls import as_url, page_key, parse_url, without_anchor

_LARGE_SHARE = 0.3
_FEW_PAGES = 3
_UNNAMED_LISTS = "default"
# Some record managers read their whole table for each lookup.
_PAGES_A_LOOKUP, _RECORDS_A_LOOKUP, _SECONDS_A_LOOKUP = 200, 1000, 5


@dataclass(frozen=True)
class Target:
    """An index, and the form that pages take in it.

    Attributes:
        is_overwrite: Whether a change loses most of what the index had of its page.
        objection: Why what the index has of a source must stay as it is, if it must.
        batch: The most pages that wait to be compared with the index and written.
    """

    index: Index
    records_of: Callable[[Page], list[Record]]
    is_overwrite: Callable[[Change], bool] = lambda change: change.is_overwrite
    objection: Callable[[str], str | None] = lambda source: None
    batch: int = _PAGES_A_LOOKUP


class _Arrival(NamedTuple):
    """A page that is yet to be compared with the index."""

    page: Page
    given: str
    detail: str
    records: list[Record]


class _Overwrite(NamedTuple):
    """A page whose change waits in the spool."""

    source: str
    text: int
    is_owned: bool


class Sync:
    """Brings `target` in step with the crawl from `start`, or with a list if that is None.

    Attributes:
        report: What has been done so far.
    """

    def __init__(
        self, target: Target, start: str | None, settings: SyncSettings, call: Caller
    ) -> None:
        self._name = settings.name or (_default_name(start) if start else _UNNAMED_LISTS)
        if settings.prune and not settings.name:
            alike = "crawls from this URL" if start else "lists"
            raise ConfigError(
                f"To prune, give the sync a name. All {alike} with no name share one, so this "
                f'could remove the pages of another. If there is none, pass name="{self._name}".'
            )
        self._target = target
        self._start = start
        self._settings = settings
        self._call = call
        self.report = SyncReport(dry_run=settings.dry_run)
        # The pages of this sync that have not come yet, each with the URLs given for it.
        self._awaited: dict[str, tuple[str, ...]] = {}
        self._of_others: set[str] = set()
        self._arrivals: dict[str, _Arrival] = {}
        self._records_waiting = 0
        self._due = 0.0  # the first page is written at once, to show a fault of the store early
        self._come: set[str] = set()
        self._redirected: list[str] = []
        self._overwrites: list[_Overwrite] = []

    async def run(
        self, begin: Callable[[Known], Run | AsyncRun], watch: Callable[[Outcome], None]
    ) -> SyncReport:
        """`begin` starts the crawl or the batch, and `watch` sees its pages and its faults."""
        unowned = await self._read_index()
        run = begin(Known(list(self._awaited), unowned or ()))
        self.report.summary = summary = run.summary
        with TemporaryFile() as self._spool:
            try:
                while outcome := await _next_of(run):
                    if not self._is_news_of_removal(outcome):
                        watch(outcome)
                    if outcome.page:
                        await self._take(outcome.url, outcome.page)
            finally:
                await run.aclose() if isinstance(run, AsyncRun) else run.close()
            await self._compare_arrivals()
            await self._conclude(await self._removals(unowned or []))
        is_whole = summary.pages and summary.limit in (None, "max_depth")
        if unowned is not None and is_whole and self.report.doubts.keys().isdisjoint(unowned):
            await self._writer.write(make=[Note("adopted", self._name)])
        await self._writer.flush()
        return self.report

    def _is_news_of_removal(self, outcome: Outcome) -> bool:
        return bool(outcome.error and is_gone(outcome.error) and outcome.url in self._awaited)

    async def _read_index(self) -> list[str] | None:
        """Learn whose the pages are. Returns nobody's, until a crawl has taken its own over."""
        index, writing, has_adopted = self._target.index, [], False
        for note in await index.notes(self._name):
            if note.kind == "writing":
                writing.append(note)
            elif note.kind == "adopted":
                has_adopted |= note.name == self._name
            elif note.kind == "lost":
                self._awaited.setdefault(note.source, ())
            elif note.name == self._name:
                self._awaited[note.source] = (*self._awaited.get(note.source, ()), note.detail)
            else:
                self._of_others.add(note.source)
        self._writer = Writer(index, writing, dry_run=self._settings.dry_run)
        if has_adopted or not self._start:
            return None
        return sorted(set(await index.sources()).difference(self._awaited, self._of_others))

    async def _take(self, given: str, page: Page) -> None:
        source = without_anchor(page.url)
        address = source if given == source else address_of(given)
        if address != source:
            self._redirected.append(address)
        if source in self._come or source in self._arrivals:
            return
        is_detour = address != source and moved_temporarily(parse_url(given), page)
        may_be_gate = is_detour and len(words_of(page)) <= SHORT_CHARS
        if may_be_gate and await self._held([source, address]) == {address}:
            return  # a short page that stands, for now, in place of one that the index has
        cut = partial(self._target.records_of, page)
        records = await asyncio.to_thread(cut) if self._call.is_async else cut()  # it may be slow
        # A crawl asks for its pages by their own addresses. A list has only what it was given.
        detail = address if address != source and not self._start else ""
        records = [for_model(record, self._target.index.model) for record in records]
        self._arrivals[source] = _Arrival(page, given, detail, records)
        self._records_waiting += len(records)
        is_full = len(self._arrivals) >= self._target.batch
        if is_full or self._records_waiting >= _RECORDS_A_LOOKUP or time.monotonic() > self._due:
            await self._compare_arrivals()

    async def _compare_arrivals(self) -> None:
        arrivals, self._arrivals, self._records_waiting = self._arrivals, {}, 0
        for change in await self._writer.compare({k: v.records for k, v in arrivals.items()}):
            page, given, detail, _ = arrivals[source := change.source]
            self._come.add(source)
            is_owned = source in self._awaited or source in self._of_others
            details = self._awaited.pop(source, ())
            notes = [] if detail in details else [Note("page", self._name, source, detail)]
            if objection := self._target.objection(source):
                self.report.doubts[source] = objection
            elif self._settings.force or not (change.had and self._target.is_overwrite(change)):
                await self._write(change, notes)
            elif notice := notice_in(page, words_of(page), parse_url(given)):
                self.report.doubts[source] = f"It now reads like a {notice.kind} page."
            else:
                text = fingerprint_of(as_url(page.url), page)
                self._overwrites.append(_Overwrite(source, text, is_owned))
                pickle.dump((change, notes), self._spool)
        await self._writer.flush()
        self._due = time.monotonic() + _SECONDS_A_LOOKUP

    async def _held(self, sources: Iterable[str]) -> set[str]:
        """Those of `sources` of which the index has records."""
        changes = await self._writer.compare(dict.fromkeys(sources, ()))
        return {change.source for change in changes if change.stale}

    async def _write(self, change: Change, notes: list[Note]) -> None:
        report = self.report
        is_same = not (change.new or change.stale)
        pages = report.kept if is_same else report.changed if change.had else report.added
        pages.append(change.source)
        report.records_written += len(change.new)
        report.records_deleted += len(change.stale)
        await self._writer.write(change, make=notes)

    async def _conclude(self, removals: dict[str, Finding]) -> None:
        """Overwrite and remove, unless that is too much at once."""
        report = self.report
        self._doubt_repeated_texts()
        overwrites = [each for each in self._overwrites if each.source not in report.doubts]
        report.refusal = self._refusal(overwrites, len(removals))
        if report.refusal and not report.dry_run:
            report.doubts |= {each.source: "It would be overwritten." for each in overwrites}
            report.doubts |= {
                url: f"It would be removed: {r.reason}" for url, r in removals.items()
            }
            error = SyncRefusedError(report.refusal)
            error.report = report
            raise error
        for change, notes in _unspooled(self._spool, len(self._overwrites)):
            if change.source not in report.doubts:
                await self._write(change, notes)
        for sources in in_slices(list(removals)):
            for change in await self._writer.compare(dict.fromkeys(sources, ())):
                source = change.source
                if source in self._of_others and removals[source].fate != Fate.GONE:
                    change = replace(change, stale=[])  # another sync still has the page
                report.removed.append(source)
                report.records_deleted += len(change.stale)
                details = self._awaited.get(source, ())
                notes = [Note("page", self._name, source, detail) for detail in details]
                await self._writer.write(change, drop=notes)

    def _doubt_repeated_texts(self) -> None:
        """A notice in unknown words is known as one only after its first copies have passed."""
        errors = (bad.error for bad in self.report.summary.failures)
        notices = {
            fingerprint_of(as_url(error.page.url), error.page)
            for error in errors
            if isinstance(error, PlaceholderError)
        }
        twins: dict[int, list[str]] = defaultdict(list)
        for each in self._overwrites:
            twins[each.text].append(each.source)
        for text, sources in twins.items():
            if text in notices or not are_one_page(sources):
                self.report.doubts |= dict.fromkeys(sources, "It now has another page's text.")

    async def _removals(self, unowned: list[str]) -> dict[str, Finding]:
        """The pages to remove. The others that did not come go into the report."""
        report, removals = self.report, {}
        evidence = Evidence(report.summary, self._start, self._redirected)
        unowned = [source for source in unowned if source not in self._come]
        sound = self._come.difference(report.summary.doubts) if self._awaited or unowned else ()
        keys_come = set(map(key_of, sound))
        met = {*evidence.urls, *(source for source in unowned if key_of(source) in keys_come)}
        met = met.difference(self._come, self._of_others, self._awaited)
        missing = dict.fromkeys(await self._held(met), ()) | self._awaited
        for source, details in sorted(missing.items()):
            fate, reason = finding = (
                Finding(Fate.UNWANTED, "it came under another spelling of its URL")
                if key_of(source) in keys_come
                else evidence.about(source, details)
            )
            if fate == Fate.LEFT_OUT and not self._settings.prune:
                report.left_out.append(source)
            elif doubt := reason if fate == Fate.IN_DOUBT else self._target.objection(source):
                report.doubts[source] = doubt
            else:
                removals[source] = finding
        return removals

    def _refusal(self, overwrites: list[_Overwrite], removed: int) -> str | None:
        report, waiting = self.report, len(overwrites)
        # What another program wrote was cut in another way, so none of it could stay.
        overwritten = sum(each.is_owned for each in overwrites)
        had = len(report.kept) + len(report.changed) + len(report.doubts) + waiting + removed
        few = _FEW_PAGES if report.summary.pages else 1
        is_large = overwritten + removed > max(_LARGE_SHARE * had, few)
        if self._settings.force or not is_large:
            return None
        added = len(report.added)
        move = f"It also found {added:,} new pages, so the site may have moved. "
        return (
            f"This sync would remove {removed:,} and overwrite {overwritten:,} of its {had:,} "
            f"pages, which is too many at once. {move if 2 * added > removed > few else ''}"
            "Check the site and a dry run. If the change is real, or you have changed settings or "
            "the embedding model, run it again with force."
        )


def _default_name(start: str) -> str:
    """The same for each spelling of `start`. It is stored, and a query may hold a secret."""
    path, _, query = page_key(parse_url(start)).partition("?")
    return f"{path}?{digest(query)[:8]}" if query else path


async def _next_of(run: Run | AsyncRun) -> Outcome | None:
    return await anext(run, None) if isinstance(run, AsyncRun) else next(run, None)


def _unspooled(spool: IO[bytes], count: int) -> Iterator[tuple[Change, list[Note]]]:
    spool.seek(0)
    return (pickle.load(spool) for _ in range(count))
