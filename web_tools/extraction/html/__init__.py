"""HTML to Markdown: parse, keep what is visible, cut into blocks, choose among them, write."""
