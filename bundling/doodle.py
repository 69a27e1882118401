"""Remake the bundled `doodle`: python -m bundling.doodle QUICKDRAW_FOLDER OUT_FOLDER

A model that has learned from all of the players draws as carelessly as they do. So it is then tuned, twice,
on what the bundled classifier finds clearest: among their drawings, among its own, and among its endings to theirs.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from bundling.guess import splits_of
from bundling.stages import custom, export, train
from sketchrnn import Drawing, load, write_drawings
from sketchrnn.draw.model import SketchRNN
from sketchrnn.guess.critic import clearness
from sketchrnn.guess.model import Guesser
from sketchrnn.guess.stages import stage
from sketchrnn.nn.checkpoint import LAST

ROUNDS = 2  # each takes away some variety
TUNING = ("optim.steps=900", "optim.rate=2.5e-3", "batch_size=96", "trainer.val_check_interval=900")
REAL, OWN, ENDED = 160, 120, 120  # drawings of each class in a round
TRIES, TEMPERATURE = 8, 0.35


def clearest(guesser: Guesser, drawings: list[Drawing], count: int, longest: int) -> list[Drawing]:
    """A tangle can hold all that a classifier looks for, so none is long."""
    short = [drawing for drawing in drawings if len(drawing.points) <= longest]
    return [short[place] for place in np.argsort(-clearness(guesser, short))[:count]] if short else []


def chosen(model: SketchRNN, guesser: Guesser, real: list[Drawing], rng: Generator) -> list[Drawing]:
    """What one class is tuned on in a round."""
    label, longest = real[0].label, int(np.percentile([len(drawing.points) for drawing in real], 80))
    options: dict[str, Any] = {"label": label, "max_points": longest + 1}
    own = model.sample(TRIES * OWN, TEMPERATURE, int(rng.integers(2**32)), **options)
    ended = []
    for place in rng.permutation(len(real))[: ENDED * 4 // 3]:
        whole = real[place]
        begun = stage(whole, 1 if rng.random() < 0.6 else int(rng.integers(whole.stroke_count)) + 1)
        wholes = model.complete(begun, TRIES, TEMPERATURE, size=whole.size, may_end=True, **options)
        ended += clearest(guesser, [*wholes, whole], 1, longest)
    kinds = (real, REAL), (own, OWN), (ended, ENDED)
    return [drawing for drawings, count in kinds for drawing in clearest(guesser, drawings, count, longest)]


def main(folder: Path, out: Path) -> None:
    # The last checkpoint draws better than the one with the least nll.
    latest = train(out / "0", "experiment=doodle", *custom(folder / "mixed-train.ndjson.gz")) / LAST
    real, guesser = splits_of(folder)["train"], load("guess", "cpu")
    for number in range(1, ROUNDS + 1):
        if not (data := out / f"{number}.npz").exists():
            model, rng = load(latest, "cpu", task="draw"), np.random.default_rng(number)
            classes = ([drawing for drawing in real if drawing.label == label] for label in model.labels)
            write_drawings(data, [drawing for own in classes for drawing in chosen(model, guesser, own, rng)])
        latest = train(out / str(number), "experiment=doodle", *custom(data), f"init_from={latest}", *TUNING) / LAST
    export(load(latest, "cpu").to_checkpoint() | {"judged": True, "temperature": 0.3}, out / "doodle.ckpt")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
