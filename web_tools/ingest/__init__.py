"""Many URLs: batches, crawls, the page store, and records for an index."""

from web_tools.ingest.options import BatchOptions, CrawlOptions
from web_tools.ingest.run import AsyncRun, Run
from web_tools.models.outcome import Outcome, Summary

__all__ = ["AsyncRun", "BatchOptions", "CrawlOptions", "Outcome", "Run", "Summary"]
