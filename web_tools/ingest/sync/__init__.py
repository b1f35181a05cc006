"""Brings an index in step with a site or a list. The rules are here, for every kind of index."""
