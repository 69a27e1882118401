"""Print the seconds that flashlight-text takes to decode the arrays of an .npz. It has no build for sketchrnn's Python.

python benchmarks/flashlight_beam.py FRAMES.npz WIDTH SPACE THRESHOLD
"""

import sys

import numpy as np
from flashlight.lib.text.decoder import CriterionType, LexiconFreeDecoder, LexiconFreeDecoderOptions, ZeroLM
from measure import seconds

TOKENS = 8  # that it tries in a frame; by default it tries all, and is several times slower

if __name__ == "__main__":
    path, width, space, threshold = sys.argv[1:]
    frames = [np.ascontiguousarray(rows) for rows in np.load(path).values()]
    options = LexiconFreeDecoderOptions(int(width), TOKENS, float(threshold), 0, 0, True, CriterionType.CTC)
    decoder = LexiconFreeDecoder(options, ZeroLM(), int(space), 0, [])
    print(seconds(lambda: [decoder.decode(rows.ctypes.data, *rows.shape) for rows in frames]))
