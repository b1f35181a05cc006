"""What an adapter for a framework needs, beside the public names. It imports nothing else."""

from web_tools._common.checks import reject_unknown
from web_tools._common.extras import needs_extra
from web_tools.client import client_or_default
from web_tools.ingest.records import Loading, LoadOptions, Record
from web_tools.ingest.run import Urls
from web_tools.search.read import Filters, check_retrieval

__all__ = [
    "Filters",
    "LoadOptions",
    "Loading",
    "Record",
    "Urls",
    "check_retrieval",
    "client_or_default",
    "needs_extra",
    "reject_unknown",
]
