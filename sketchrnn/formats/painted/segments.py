"""Put together strokes that were saved piece by piece, as a pen's are when its width follows the pressure."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from sketchrnn.formats.painted.marks import Mark

_FEWEST = 8  # pieces, to say that a whole page was saved so


def joined_segments(marks: list[Mark], *, tolerance: float) -> list[Mark]:
    """A stroke takes the strongest colour of its pieces, and their mean width."""
    touches = [is_continuation(before, after, tolerance) for before, after in pairwise(marks)]
    is_in_pieces = sum(touches) >= max(_FEWEST, len(marks) / 2)
    chains = [[mark] for mark in marks[:1]]
    for (before, after), touch in zip(pairwise(marks), touches, strict=True):
        # Elsewhere a stroke may begin where another ended, so it takes a change of width to tell.
        if touch and (is_in_pieces or (before.width != after.width and before.stroke == after.stroke)):
            chains[-1].append(after)
        else:
            chains.append([after])
    return [_joined(chain) if len(chain) > 1 else chain[0] for chain in chains]


def is_continuation(before: Mark, after: Mark, tolerance: float) -> bool:
    """Return whether `after` is a similar stroke that starts within `tolerance` of the end of `before`."""
    if not (before.stroke and after.stroke and len(before.curves) == len(after.curves) == 1):
        return False
    is_filled = any(mark.fill and mark.is_fill_meant and len(mark.curves[0]) > 1 for mark in (before, after))
    is_alike = max(abs(a - b) for a, b in zip(before.stroke[:3], after.stroke[:3], strict=True)) < 0.5
    return is_alike and not is_filled and abs(before.curves[0][-1, -1] - after.curves[0][0, 0]).max() <= tolerance


def _joined(chain: list[Mark]) -> Mark:
    curves, width = np.concatenate([mark.curves[0] for mark in chain]), sum(mark.width for mark in chain) / len(chain)
    strongest = max((mark.stroke for mark in chain if mark.stroke), key=lambda colour: colour.alpha)
    return replace(chain[0], curves=[curves], width=width, stroke=strongest, fill=None)
