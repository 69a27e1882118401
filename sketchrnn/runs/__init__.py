"""Training, loading and judging models."""
