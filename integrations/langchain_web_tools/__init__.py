"""Web search, fetch, loading and retrieval for LangChain."""

from web_tools.adapters import needs_extra

with needs_extra("langchain"):
    from langchain_web_tools.loader import WebLoader
    from langchain_web_tools.retriever import WebSearchRetriever
    from langchain_web_tools.tools import WebFetchTool, WebSearchTool, WebToolkit

__all__ = ["WebFetchTool", "WebLoader", "WebSearchRetriever", "WebSearchTool", "WebToolkit"]
