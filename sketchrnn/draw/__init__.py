"""SketchRNN."""
