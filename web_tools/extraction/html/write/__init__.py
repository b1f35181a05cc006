"""Writes the chosen blocks as Markdown."""
