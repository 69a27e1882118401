"""How like real drawings a model's samples are, without asking the model."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sketchrnn.ink.drawing import Drawing, Floats, spread
from sketchrnn.ink.raster import rasterise

_MOST_REAL, _MOST_TRAINING = 1000, 20_000


def picture_distance(samples: Sequence[Drawing], real: Sequence[Drawing]) -> float | None:
    """The energy distance between two sets of pictures, over the real ones' spread: about 0 if they are alike."""
    if min(len(samples), len(real)) < 2:
        return None
    a, b = _pictures(samples), _pictures(spread(real, _MOST_REAL))
    within_a, within_b = (distances(x, x).sum() / (len(x) * (len(x) - 1)) for x in (a, b))
    return float((2 * distances(a, b).mean() - within_a - within_b) / np.maximum(within_b, 1e-6))


def copied_share(samples: Sequence[Drawing], real: Sequence[Drawing], training: Sequence[Drawing]) -> float:
    """The share of samples nearer to a training picture, or its mirror image, than 95% of held-out drawings are.

    New drawings give about 0.05, and copies give 1.
    """
    known = _pictures(spread(training, _MOST_TRAINING))
    nearest = [
        np.minimum(distances(pictures, known).min(1), distances(pictures[..., ::-1], known).min(1))
        for pictures in (_pictures(samples), _pictures(spread(real, _MOST_REAL)))
    ]
    return float((nearest[0] < np.percentile(nearest[1], 5)).mean())


def stroke_statistics(drawings: Sequence[Drawing]) -> dict[str, Any]:
    """Medians over the drawings."""
    rows = [(len(d.points), d.stroke_count, d.size, d.length) for d in spread(drawings, _MOST_REAL)]
    return dict(zip(("points", "strokes", "size", "length"), np.median(rows, 0).round(1).tolist(), strict=True))


def oddness(pictures: Floats, usual: Floats) -> Floats:
    """How far each picture is from its few nearest among the usual ones, which may hold itself."""
    usual, rank = usual[:: 1 + len(usual) // _MOST_REAL], min(5, len(usual) - 1)
    blocks = np.array_split(pictures, 1 + len(pictures) // _MOST_REAL)
    return np.concatenate([np.sort(distances(block, usual))[:, : rank + 1].mean(1) for block in blocks])


def _pictures(drawings: Sequence[Drawing]) -> Floats:
    return np.array([rasterise(drawing) for drawing in drawings], np.float64)


def distances(a: Floats, b: Floats) -> Floats:
    a, b = a.reshape(len(a), -1), b.reshape(len(b), -1)
    return np.sqrt(((a * a).sum(1)[:, None] + (b * b).sum(1) - 2 * a @ b.T).clip(0))
