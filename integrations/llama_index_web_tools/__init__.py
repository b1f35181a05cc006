"""Web search, fetch, reading and retrieval for LlamaIndex."""

from web_tools.adapters import needs_extra

with needs_extra("llama-index"):
    from llama_index_web_tools.reader import WebReader
    from llama_index_web_tools.retriever import WebSearchRetriever
    from llama_index_web_tools.tools import WebToolSpec

__all__ = ["WebReader", "WebSearchRetriever", "WebToolSpec"]
