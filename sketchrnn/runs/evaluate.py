"""Score a model on a file."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sketchrnn.collage.details import Details
from sketchrnn.data.dataset import splits_to_score
from sketchrnn.data.splits import scored_split
from sketchrnn.data.usable import Warn, usable
from sketchrnn.errors import require
from sketchrnn.formats.drawings import Drawings
from sketchrnn.ink.drawing import Drawing
from sketchrnn.nn.measures import Measure
from sketchrnn.report.likeness import copied_share, picture_distance, stroke_statistics
from sketchrnn.runs.load import load, locate, model_in, read_model
from sketchrnn.runs.provenance import seen, source_of, trained_on
from sketchrnn.runs.tasks import TASKS

log = logging.getLogger(__name__)


def evaluate(
    run: str | Path, path: Path, *, samples: int = 256, temperature: float = 1.0, judge: str = "guess",
    device: str = "auto", **search: Any,
) -> dict[str, Any]:  # fmt: skip
    """The figures of the model's task on the file's held-out drawings, less any that it was trained on.

    A SketchRNN also draws `samples`, which the classifier `judge` tries to recognise. `search` is for a reader's beam.
    """
    content = read_model(checkpoint := locate(run))
    model, splits = model_in(content, checkpoint, device), splits_to_score(path, source_of(content))
    require(model.task == "read" or not search, f"{run} is not a reader, so it has no beam.")
    split, real = scored_split(splits)
    digests = trained_on(checkpoint) if "settings" in content else None  # an exported model may lie anywhere
    is_seen = np.zeros(len(real), bool) if digests is None else seen(real, digests)
    require(not (real and is_seen.all()), f"{run} was trained on all the drawings that {path} would score it on.")
    training = real.where(is_seen) if split == "all" else splits.get("train")
    real = scorable(model, real.where(~is_seen), str(path), log.warning)
    if kind := getattr(model, "kind", None):  # it has learned only these
        real, training = Drawings(kind.members(real)), Drawings(kind.members(training or ()))
    metrics = {"split": split, "drawings": len(real), "trained_on": None if digests is None else int(is_seen.sum())}
    metrics |= TASKS[model.task].metrics.metrics(model, real, **search)
    if model.task != "draw" or not samples:
        return metrics
    drawn = model.sample(samples, temperature)
    metrics |= {
        "picture_distance": picture_distance(drawn, real),
        **_details(model.sample(samples), real, training or real),
        "copied": copied_share(drawn, real, training) if training else None,
        "sampled": stroke_statistics(drawn),
        "real": stroke_statistics(real),
    }
    if model.labels:
        from sketchrnn.guess.metrics import recognised_share

        guesser = load(judge, device, task="guess")
        metrics |= {"recognised": recognised_share(guesser, drawn), "recognised_real": recognised_share(guesser, real)}
    return metrics


def _details(drawn: Sequence[Drawing], real: Drawings, training: Drawings) -> dict[str, float | None]:
    known = Details.of(training)
    count = min(len(drawn), len(real))  # the same for both, since more drawings agree better
    held_out = None if training is real else known.agreement(real[:count])
    return {"details": known.agreement(drawn[:count]), "details_real": held_out}


def scorable(model: Any, drawings: Sequence[Drawing], name: str, warn: Warn) -> Drawings:
    """Those that this model can be scored on. It will `warn` of the others."""
    kept = usable(drawings, name, warn)
    require(kept, f"{name} has no drawings to score.")
    return TASKS[model.task].metrics.scorable(model, kept, name, warn)


def measures(model: Any, drawings: Sequence[Drawing]) -> dict[str, Measure]:
    """Every example's score, by each of the task's measures."""
    return TASKS[model.task].metrics.measures(model, drawings)
