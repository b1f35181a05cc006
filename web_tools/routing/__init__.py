"""Chooses who to ask, and keeps answering when they fail."""
