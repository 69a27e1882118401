"""Ways to finish what is on the paper."""

from typing import Any

import numpy as np

from sketchrnn.draw.model import SketchRNN
from sketchrnn.formats.ndjson_out import stroke_lists
from sketchrnn.guess.model import Guesser
from sketchrnn.ink.drawing import Drawing, Floats
from sketchrnn.web.fields import Answer

_TRIES = 3  # for each offer, to find a good one that stays on the paper
_MOST_OF_PAPER = 0.9
# It is finished if this share of the tries add no more than a touch. People stop at many points, so none is sure.
_FINISHED, _TOUCH = 1 / 3, 0.08
_NAMED = 5


def offers(
    model: SketchRNN, guesser: Guesser, given: Drawing, paper: Floats | None, *, n: int, label: str | None,
    **options: Any,
) -> Answer:  # fmt: skip
    """`paper` holds two corners. With it, no ending leaves them, and a finished drawing gets none."""
    shares = _classes(model, guesser, given)
    size = model.finished_size(given, label or next(iter(shares), None))
    if paper is not None:
        size = min(size, max(_MOST_OF_PAPER * float(np.ptp(paper, axis=0).min()), given.size))
    tries = _TRIES if model.critic or (paper is not None and not model.network.encoder) else 1  # z has tries of its own
    options |= {"label": label or shares or None, "size": size, "may_end": paper is not None, "choose": False}
    wholes = model.complete(given, tries * n, **options)
    limit = len(given.points) + (options.get("max_points") or np.inf)
    is_touch = [whole.length <= (1 + _TOUCH) * given.length and len(whole.points) < limit for whole in wholes]
    # Either way, the first few have each class in its share.
    wholes = model.best(wholes, len(wholes)) if model.critic else [w for k in range(tries) for w in wholes[k::tries]]
    cuts = [_on(paper, _after(whole, len(given.points))) for whole in wholes]
    cuts = [(ending, share) for ending, share in cuts if ending.stroke_count]
    finished = paper is not None and bool(np.mean(is_touch) >= _FINISHED)
    shown = [] if finished else sorted(cuts, key=lambda cut: -cut[1])[:n]
    return {
        "continuations": [stroke_lists(ending) for ending, _ in shown],
        "labels": [ending.label for ending, _ in shown],
        "whole": [share == 1 for _, share in shown],
        "guesses": [{"label": name, "probability": share} for name, share in list(shares.items())[:_NAMED]],
        "finished": finished,
    }


def _classes(model: SketchRNN, guesser: Guesser, given: Drawing) -> dict[str, float]:
    """A classifier that knows the model's classes tells them apart better than the model does, and sooner."""
    if model.labels and set(model.labels) <= set(guesser.labels):
        return dict(guesser.guess(given, len(model.labels), among=model.labels))
    return model.recognises(given)


def _after(whole: Drawing, given: int) -> Drawing:
    """The new part, from the last given point on if the pen stayed down."""
    stayed = given < len(whole.points) and not whole.lifts[given - 1]
    return whole.where(np.arange(len(whole.points)) >= given - stayed)


def _on(paper: Floats | None, ending: Drawing) -> tuple[Drawing, float]:
    """As far as it gets before it would leave the paper, and what share of it that is."""
    if paper is None or not ending.stroke_count:
        return ending, 1
    stays = np.logical_and.accumulate(((paper[0] <= ending.points) & (ending.points <= paper[1])).all(1))
    return ending.where(stays), float(stays.mean())
