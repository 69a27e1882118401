"""Tell ink whose y points up, which is otherwise read as nonsense."""

import logging
from collections.abc import Callable

import numpy as np

from sketchrnn.ink.drawing import Drawing, Floats
from sketchrnn.ink.transforms import scale
from sketchrnn.read.network import BLANK
from sketchrnn.read.strip import View

log = logging.getLogger(__name__)

# A logistic regression on real lines and words. It is less sure of ink with few steps.
_HABITS, _FEW_STEPS = (52, -107, -32), 100
_DOUBT = 8  # log odds for each nat a character
_SURE = 4  # log odds


def upright_frames(
    page: Drawing, lines: list[View], frames: list[Floats], read: Callable[[Drawing], list[Floats]]
) -> list[Floats]:
    """The frames of its lines, or those of the page turned over if the pen's habits and the reader both say so."""
    if not lines or (habits := _upright_odds(lines)) >= 0:
        return frames
    turned = read(scale(page, (1, -1)))
    gain = _doubt(frames) - _doubt(turned)
    # A 6 or an M is as good a character either way up. A lone : or = may be split into two lines.
    is_lone = _characters(turned) < len(turned) + 0.5
    if is_lone or gain <= 0 or _DOUBT * gain - habits < _SURE:
        return frames
    log.warning(f"{page.origin} seems to have y pointing up, so it was turned over to be read.")
    return turned


def _upright_odds(lines: list[View]) -> float:
    """In logs. Stems are written downwards, the joins between them rise to the right, and loops go anticlockwise."""
    dx, dy, turn = np.concatenate([line.movements for line in lines]).T
    return float(np.dot(_HABITS, [(dy**3).sum(), dx @ dy, turn.sum()]) / (len(dy) + _FEW_STEPS))


def _doubt(frames: list[Floats]) -> float:
    """Nats a character of the likeliest path."""
    return -sum(float(rows.max(1).sum()) for rows in frames) / max(_characters(frames), 1)


def _characters(frames: list[Floats]) -> float:
    """About how many there are."""
    return sum(float((1 - np.exp(rows[:, BLANK])).sum()) for rows in frames)
