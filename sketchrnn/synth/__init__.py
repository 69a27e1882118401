"""Drawings made by our own code."""
