"""HTTP with caps, the address guard, and the rules about URLs. The only importer of httpx."""
