"""How well a classifier guesses, and whether its probabilities can be believed."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from sketchrnn.data.usable import Warn, of_known_classes
from sketchrnn.formats.drawings import Drawings
from sketchrnn.guess.model import Guesser
from sketchrnn.guess.stages import SCORED, scored_stages
from sketchrnn.ink.drawing import Drawing, Flags, Floats, Ints
from sketchrnn.nn.measures import Measure

_BINS, _CONFUSIONS = 10, 10


def scorable(model: Guesser, drawings: Drawings, name: str, warn: Warn) -> Drawings:
    return of_known_classes(drawings, model.labels, name, warn)


def measures(model: Guesser, drawings: Sequence[Drawing]) -> dict[str, Measure]:
    """The error at each scored stage, and the error and `nll` over all three."""
    rows, truth = _scored(model, drawings)
    wrong, ones = (rows.argmax(2) != truth).astype(float), np.ones(len(truth))
    found = {f"error{ending}": Measure(errors, ones) for ending, errors in zip(SCORED, wrong, strict=True)}
    nats = -np.log(rows[:, np.arange(len(truth)), truth].clip(1e-30))
    return found | {"error_stages": Measure(wrong.mean(0), ones), "nll": Measure(nats.mean(0), ones)}


def metrics(model: Guesser, drawings: Sequence[Drawing]) -> dict[str, Any]:
    (rows, truth), labels = _scored(model, drawings), model.labels
    guessed, sure = rows.argmax(2), rows.max(2)
    rank = (np.argsort(-rows[0], 1, kind="stable") == truth[:, None]).argmax(1) + 1
    found: dict[str, Any] = {
        "top1": np.mean(rank == 1),
        "top3": np.mean(rank <= 3),
        "map3": np.mean((rank <= 3) / rank),
    }
    found |= {f"top1{ending}": np.mean(guessed[i] == truth) for i, ending in enumerate(SCORED)}
    found |= {f"ece{ending}": calibration_error(sure[i], guessed[i] == truth) for i, ending in enumerate(SCORED)}
    mistakes = Counter((labels[a], labels[b]) for a, b in zip(truth, guessed[0], strict=True) if a != b)
    confusions = [{"drawn": a, "guessed": b, "count": count} for (a, b), count in mistakes.most_common(_CONFUSIONS)]
    return {name: float(value) for name, value in found.items()} | {"confusions": confusions}


def calibration_error(confidence: Floats, right: Flags) -> float:
    """The mean gap between how sure it is and how often it is right, over bins of confidence."""
    bins = (confidence * _BINS).astype(int).clip(max=_BINS - 1)
    return float(abs(np.bincount(bins, confidence - right)).sum() / len(right))


def recognised_share(model: Guesser, drawings: Sequence[Drawing]) -> float | None:
    """How many are guessed to be what their labels say, of those whose class the model knows."""
    labels = model.labels
    known = [drawing for drawing in drawings if drawing.label in labels and drawing.stroke_count]
    guessed = model.probabilities(known).argmax(1)
    return float(np.mean([labels[i] == d.label for i, d in zip(guessed, known, strict=True)])) if known else None


def _scored(model: Guesser, drawings: Sequence[Drawing]) -> tuple[Floats, Ints]:
    """(stages, drawings, classes) probabilities, and each drawing's class."""
    rows = model.probabilities(stage for drawing in drawings for stage in scored_stages(drawing))
    classes = {label: index for index, label in enumerate(model.labels)}
    truth = np.array([classes[str(drawing.label)] for drawing in drawings])
    return rows.reshape(len(drawings), len(SCORED), -1).swapaxes(0, 1), truth
