"""HTML to Markdown: parse, keep what is visible, cut into blocks, choose among them, write."""

from web_tools.extraction.html.reader import fragment_to_markdown, read_html

__all__ = ["fragment_to_markdown", "read_html"]
