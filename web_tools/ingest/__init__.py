"""Many URLs: batches, crawls, records for an index, and keeping one in step."""

from web_tools.ingest.options import BatchOptions, CrawlOptions
from web_tools.ingest.run import AsyncRun, Run
from web_tools.models.outcome import Outcome, Summary

__all__ = ["AsyncRun", "BatchOptions", "CrawlOptions", "Outcome", "Run", "Summary"]
