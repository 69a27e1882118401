# The paper's size, with a decoder that sees the page: the defaults in sketchrnn/draw/architecture.py.
