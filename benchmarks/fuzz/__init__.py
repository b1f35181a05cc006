"""Mutated inputs for every parser."""
