"""Notebook views and progress bars."""
