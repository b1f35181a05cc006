"""Reduces a page to what a reader sees, with each construct in one form."""
