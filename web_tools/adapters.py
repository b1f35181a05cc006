"""What an adapter for a framework needs, beside the public names. It imports nothing else."""

from web_tools._common.checks import reject_unknown
from web_tools._common.extras import needs_extra
from web_tools.client import client_or_default
from web_tools.ingest.loading import Loading, LoadOptions
from web_tools.ingest.options import SyncOptions
from web_tools.ingest.records import ID_PREFIX_CHARS, Record, page_id
from web_tools.ingest.run import Urls
from web_tools.ingest.sync.calls import Caller
from web_tools.ingest.sync.index import Held, Note, in_slices
from web_tools.search.read import Filters, check_retrieval
from web_tools.tools.known_urls import KNOWN_URLS, SOLE_CONVERSATION, checked_urls
from web_tools.tools.result import MCP_DATA, field_of
from web_tools.tools.runs import client_for_run

__all__ = [
    "ID_PREFIX_CHARS",
    "KNOWN_URLS",
    "MCP_DATA",
    "SOLE_CONVERSATION",
    "Caller",
    "Filters",
    "Held",
    "LoadOptions",
    "Loading",
    "Note",
    "Record",
    "SyncOptions",
    "Urls",
    "check_retrieval",
    "checked_urls",
    "client_for_run",
    "client_or_default",
    "field_of",
    "in_slices",
    "needs_extra",
    "page_id",
    "reject_unknown",
]
