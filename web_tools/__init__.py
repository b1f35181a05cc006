"""web_search and web_fetch for Python agents."""
