"""Data sets: where they come from, how they split, and in what order they are seen."""
