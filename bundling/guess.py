"""Remake the bundled classifier: python -m bundling.guess QUICKDRAW_FOLDER OUT_FOLDER"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from bundling.stages import custom, export, train
from sketchrnn import Drawing, load, read_drawings, write_drawings

TEST, VALID = 4, 2  # drawings of each class


def splits_of(folder: Path) -> dict[str, list[Drawing]]:
    """As many of each class are held out, and where it can be, from the files that are a fair sample of the game."""
    selected = {drawing.digest: drawing for drawing in read_drawings(folder / "mixed-train.ndjson.gz")}
    taken = selected.keys() | {drawing.digest for drawing in read_drawings(folder / "mixed-dev.ndjson.gz")}
    fair, spare = defaultdict[str, dict[int, Drawing]](dict), defaultdict[str, list[Drawing]](list)
    for name in ("simplified-344-classes", "more-classes"):
        for drawing in read_drawings(folder / f"{name}.ndjson.gz"):
            if drawing.digest not in taken:
                fair[str(drawing.label)].setdefault(drawing.digest, drawing)
    for drawing in selected.values():
        spare[str(drawing.label)].append(drawing)

    splits: dict[str, list[Drawing]] = {"train": [], "valid": [], "test": []}
    rng = np.random.default_rng(0)
    for label in sorted(spare.keys() | fair.keys()):
        own = list(fair[label].values())
        own = [own[place] for place in rng.permutation(len(own))] + spare[label]
        splits["test"] += own[:TEST]
        splits["valid"] += own[TEST : TEST + VALID]
        splits["train"] += own[TEST + VALID :]
    return splits


def main(folder: Path, out: Path) -> None:
    write_drawings(out / "doodles.npz", splits_of(folder))
    run = train(out / "run", "experiment=bundled-guess", *custom(out / "doodles.npz"))
    export(load(run, "cpu").to_checkpoint(), out / "guess.ckpt")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
