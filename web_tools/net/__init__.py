"""The loop thread, HTTP with caps, and the address guard. The only importer of httpx."""
