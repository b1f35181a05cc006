"""Workbooks: each format fills in `Sheet`s, and `layout` writes them."""
