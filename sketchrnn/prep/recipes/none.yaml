# The strokes exactly as they were read.
steps: []
