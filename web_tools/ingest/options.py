"""The keywords of batches and crawls: as editors see them, and checked."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict

from web_tools._common.checks import UNCHECKED, Count, Settings, Whole
from web_tools.errors import ConfigError
from web_tools.models.options import Ocr, check_selectors, ocr_languages


class BatchOptions(TypedDict, total=False):
    """The keywords of `WebClient.fetch_many`, which explains each."""

    concurrency: int
    per_host: int
    processes: int | None
    store: str | os.PathLike[str] | None
    links: bool | None
    select: str | None
    drop: str | None
    ocr: Ocr | None
    progress: bool | None


class CrawlOptions(BatchOptions, total=False):
    """The keywords of `WebClient.crawl`, which explains each."""

    include: str | Sequence[str]
    exclude: str | Sequence[str]
    max_depth: int | None
    max_pages: int
    robots: bool
    sitemaps: bool
    copies: bool


class SyncOptions(TypedDict, total=False):
    """The keywords of `sync`.

    Attributes:
        dry_run: Whether only to report what would be done.
        force: Whether to remove or overwrite pages however many they are.
        prune: Whether to remove pages that the list or the patterns leave out. Needs `name`.
        name: Tells this sync's pages from others in the index. A crawl's is its start by default.
    """

    dry_run: bool
    force: bool
    prune: bool
    name: str | None


@dataclass(frozen=True, kw_only=True)
class SyncSettings(Settings):
    """`SyncOptions`, checked."""

    dry_run: bool = False
    force: bool = False
    prune: bool = False
    name: str | None = None


@dataclass(frozen=True, kw_only=True)
class Batch(Settings):
    """`BatchOptions`, checked."""

    concurrency: Count = 64
    per_host: Count = 6
    processes: Whole | None = None
    store: str | os.PathLike[str] | None = field(default=None, metadata=UNCHECKED)
    links: bool | None = None
    select: str | None = None
    drop: str | None = None
    ocr: Ocr | None = field(default=None, metadata=UNCHECKED)
    progress: bool | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_selectors(self.select, self.drop)
        if self.ocr is not None:
            self._set("ocr", ocr_languages(self.ocr))
        if not isinstance(self.store, str | os.PathLike | None) or self.store == "":
            raise ConfigError('store must be the path of a file, such as "pages.db".')
        self._set("per_host", min(self.per_host, self.concurrency))


class Known(NamedTuple):
    """The pages of an index, which a sync has its crawl ask for even if nothing leads to them.

    Attributes:
        own: Those that the same sync put there.
        unowned: Those that no sync put there. Only the ones within the crawl are asked for.
    """

    own: Collection[str] = ()
    unowned: Collection[str] = ()


@dataclass(frozen=True, kw_only=True)
class Crawl(Batch):
    """`CrawlOptions`, checked."""

    include: str | Sequence[str] = ()
    exclude: str | Sequence[str] = ()
    max_depth: Whole | None = None
    max_pages: Count = 1000
    robots: bool = True
    sitemaps: bool = True
    copies: bool = False
    known: Known = field(default=Known(), metadata=UNCHECKED)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.known, Known):
            raise ConfigError("Unknown Crawl setting 'known'.")
        for name in ("include", "exclude"):
            given = getattr(self, name)
            self._set(name, (given,) if isinstance(given, str) else given)
            for pattern in getattr(self, name):
                if not pattern.startswith(("/", "*", "http://", "https://")):
                    raise ConfigError(
                        f"{name}: a pattern starts with /, * or http, and * stands for any text, "
                        'as in "/blog/*" or "*.pdf".'
                    )
