"""The handwriting reader."""
