"""Decides which blocks are the content."""
