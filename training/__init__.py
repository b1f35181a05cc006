"""Rebuilds the weights of the content classifier."""
