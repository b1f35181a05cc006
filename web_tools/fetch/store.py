"""The page store: one SQLite file that lets a later run skip what an earlier one did."""

import asyncio
import os
import sqlite3
import time
import uuid
from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

import msgspec
from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_random

from web_tools._runtime.loop import in_thread
from web_tools.errors import StoreError
from web_tools.fetch.revalidation import Entry

T = TypeVar("T")
_Statement = tuple[str, *tuple[object, ...]]

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"AWTp")
_SECONDS_FOR_A_LOCK = 30
# Resuming asks the site nothing, so it is only for a recent run's recent pages.
_RESUME_RUN_WITHIN = 3600
_RESUME_PAGE_WITHIN = 86_400

_TABLES = (
    """CREATE TABLE pages (
        url TEXT NOT NULL, settings TEXT NOT NULL, run TEXT NOT NULL, checked REAL NOT NULL,
        entry BLOB NOT NULL, PRIMARY KEY (url, settings))""",
    "CREATE TABLE unfinished_runs (id TEXT PRIMARY KEY, rules TEXT NOT NULL, seen REAL NOT NULL)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
# A file without this table is of the same format: nothing is known to have been delivered.
_DELIVERIES = """CREATE TABLE IF NOT EXISTS deliveries (
    url TEXT NOT NULL, options TEXT NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (url, options))"""
# Unlike REPLACE, an update does not write the bytes of an unchanged page again.
_PUT = """INSERT INTO pages VALUES (?, ?, ?, ?, ?) ON CONFLICT (url, settings)
    DO UPDATE SET run = excluded.run, checked = excluded.checked, entry = excluded.entry"""


class Store:
    """One run's connection to the store. Every write is one transaction, made off the loop.

    Args:
        options: Stands for the settings that shape a page. Entries made under others are not
            seen, nor are those of another version of this library.
        rules: Stands for all that decides whether a page may be fetched. A run resumes only
            from one with the same rules.
    """

    def __init__(self, path: str | os.PathLike[str], *, options: str, rules: str) -> None:
        self._path = Path(path).expanduser()
        self._options = options
        self._version = f"{version('agent-web-tools')} "
        self._settings = self._version + options
        self._delivered: dict[str, str] = {}  # read with each entry, to spare a transaction
        self._rules = rules
        self._run = uuid.uuid4().hex
        self._one_at_a_time = asyncio.Semaphore()
        self._connection: sqlite3.Connection | None = None

    async def open(self) -> None:
        """Make the file, or check that it is a store of this format."""
        await self._transact(self._check_format)

    async def get(self, url: str) -> tuple[Entry | None, bool]:
        """The entry for `url`, and whether an interrupted run has just checked it."""
        now = time.time()
        query = """SELECT entry, checked > ? AND run IN (
                SELECT id FROM unfinished_runs WHERE id != ? AND rules = ? AND seen > ?)
            FROM pages WHERE url = ? AND settings = ?"""
        recent = (now - _RESUME_PAGE_WITHIN, self._run, self._rules, now - _RESUME_RUN_WITHIN)
        values = (*recent, url, self._settings)
        delivery = "SELECT url, digest FROM deliveries WHERE url = ? AND options = ?"
        row, delivered = await self._transact(
            lambda db: (
                db.execute(query, values).fetchone(),
                db.execute(delivery, (url, self._options)).fetchall(),
            )
        )
        self._delivered.update(delivered)
        try:
            return (msgspec.json.decode(row[0], type=Entry), row[1]) if row else (None, False)
        except msgspec.DecodeError:
            return None, False

    async def put(self, url: str, entry: Entry) -> None:
        """Keep a page that has just been fetched or revalidated, in place of other versions'."""
        stored = msgspec.json.encode(replace(entry, page=replace(entry.page, attempts=())))
        await self._execute(
            ("DELETE FROM pages WHERE url = ? AND instr(settings, ?) != 1", url, self._version),
            (_PUT, url, self._settings, self._run, time.time(), stored),
            self._still_running(),
        )

    async def adopt(self, url: str) -> None:
        """Take a page over from an interrupted run, so that this run's end makes it due again."""
        update = "UPDATE pages SET run = ? WHERE url = ? AND settings = ?"
        await self._execute((update, self._run, url, self._settings), self._still_running())

    async def remove(self, url: str) -> None:
        """Drop a page that is gone."""
        await self._execute(("DELETE FROM pages WHERE url = ?", url))

    async def urls_of(self, host: str) -> list[str]:
        """The stored URLs that hold `host`, under these options in any version."""
        query = "SELECT url FROM pages WHERE instr(url, ?) AND instr(settings, ?) ORDER BY url"
        rows = await self._transact(lambda db: db.execute(query, (host, self._options)).fetchall())
        return [url for (url,) in rows]

    def last_delivered(self, url: str) -> str | None:
        """The digest of what a caller was last given for `url`. Known once, after `get`."""
        return self._delivered.pop(url, None)

    async def set_delivered(self, url: str, digest: str | None) -> None:
        """Note what the caller now holds for `url`; None where that is not known."""
        if digest:
            statement = "INSERT OR REPLACE INTO deliveries VALUES (?, ?, ?)"
            await self._execute((statement, url, self._options, digest))
        else:
            statement = "DELETE FROM deliveries WHERE url = ? AND options = ?"
            await self._execute((statement, url, self._options))

    async def finish(self) -> None:
        """Mark the run as complete: the next one revalidates its pages."""
        delete = "DELETE FROM unfinished_runs WHERE id = ? OR seen < ?"
        await self._execute((delete, self._run, time.time() - _RESUME_RUN_WITHIN))

    async def aclose(self) -> None:
        def close() -> None:
            if self._connection:
                self._connection.close()

        await in_thread(close, self._one_at_a_time)

    def _still_running(self) -> _Statement:
        insert = "INSERT OR REPLACE INTO unfinished_runs VALUES (?, ?, ?)"
        return insert, self._run, self._rules, time.time()

    async def _execute(self, *statements: _Statement) -> None:
        def execute(db: sqlite3.Connection) -> None:
            for sql, *values in statements:
                db.execute(sql, values)

        await self._transact(execute)

    async def _transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        def transact() -> T:
            self._connection = self._connection or self._connect()
            with self._connection as db:
                return work(db)

        try:
            return await in_thread(transact, self._one_at_a_time)
        except (sqlite3.Error, OSError) as error:
            raise StoreError(
                f"The page store {self._path} could not be used: {error}. Check the path and the "
                "free space, then run again; the pages stored so far are kept."
            ) from None

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        return sqlite3.connect(
            self._path.absolute(),
            timeout=_SECONDS_FOR_A_LOCK,
            isolation_level="IMMEDIATE",
            check_same_thread=False,
        )

    def _check_format(self, db: sqlite3.Connection) -> None:
        db.execute("BEGIN IMMEDIATE")
        if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            for statement in _TABLES:
                db.execute(statement)
        if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise StoreError(f"{self._path} is another program's database. Choose another path.")
        if (found := db.execute("PRAGMA user_version").fetchone()[0]) != FORMAT_VERSION:
            raise StoreError(
                f"{self._path} is a page store of format {found}, and this version reads format "
                f"{FORMAT_VERSION}. Choose another path, or delete the file."
            )
        db.execute(_DELIVERIES)
        db.commit()
        # SQLite does not wait for the lock that changing the journal needs.
        patiently = Retrying(
            retry=retry_if_exception(lambda error: "locked" in str(error)),
            wait=wait_random(0, 0.05),
            stop=stop_after_delay(_SECONDS_FOR_A_LOCK),
            reraise=True,
        )
        patiently(db.execute, "PRAGMA journal_mode = WAL").close()
        db.execute("PRAGMA synchronous = NORMAL")
