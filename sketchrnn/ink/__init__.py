"""The Drawing type and the geometry on it."""
