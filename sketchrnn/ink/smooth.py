"""Round a drawing's corners with curves through its points."""

import numpy as np

from sketchrnn.ink.drawing import Drawing
from sketchrnn.ink.resample import cut


def smooth(drawing: Drawing, *, steps: int = 6) -> Drawing:
    """Replace each segment by `steps` pieces of a cubic. Every point stays, and hairpins stay sharp."""
    ahead = drawing.segments
    reach = np.hypot(*ahead.T)[:, None]
    heading = ahead / np.where(reach > 0, reach, 1)
    # A handle as long as the shorter neighbour, so that a long segment makes no loop in a short one.
    tangent = (heading + np.roll(heading, 1, 0)) / 2 * np.minimum(reach, np.roll(reach, 1, 0))

    fine, owner, share = cut(drawing, np.full(len(ahead), steps))
    t = share[:, None]
    bend = t * (1 - t) * ((1 - t) * tangent[owner] - t * np.roll(tangent, -1, 0)[owner])
    return fine.moved(drawing.points[owner] + t * t * (3 - 2 * t) * ahead[owner] + bend)
