"""What a run trained on and what it held out, kept by content so that claims about it can be checked later."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sketchrnn.data.dataset import Dataset
from sketchrnn.data.source import Source
from sketchrnn.files import replacing
from sketchrnn.formats.drawings import Drawings
from sketchrnn.formats.read import read_drawings
from sketchrnn.formats.set_file import write_splits
from sketchrnn.ink.drawing import Drawing, Flags, Ints, spread

TRAINED_ON, HELD_OUT = "trained_on.npy", "held_out.npz"
PREVIEW = 300
_MOST_KEPT = 3000


def record(run: Path, data: Dataset, *, also: list[Drawing], inherits: Path | None) -> None:
    """A run that starts from another's weights has seen what that one saw. If that is unknown, so is this.

    Endless synthetic ink is known by its first lines, which come as `also`.
    """
    write_splits(run / HELD_OUT, {"valid": Drawings(spread(data.valid, _MOST_KEPT))})
    earlier = trained_on(inherits) if inherits else np.empty(0, np.int64)
    if earlier is not None:
        own = data.train.digests, data.train.pages, np.array([d.digest for d in also], np.int64)
        with replacing(run / TRAINED_ON) as file:
            np.save(file, np.unique(np.concatenate([earlier, *own])))


def trained_on(run: Path) -> Ints | None:
    """The digests of the training drawings and of their pages."""
    path = (run.parent if run.is_file() else run) / TRAINED_ON
    return np.load(path, allow_pickle=False) if path.is_file() else None


def source_of(checkpoint: dict[str, Any]) -> Source:
    return Source(**checkpoint.get("settings", {}).get("dataset", {}))


def held_out(run: Path) -> list[Drawing]:
    return list(read_drawings(run / HELD_OUT)) if (run / HELD_OUT).is_file() else []


def seen(drawings: Sequence[Drawing], digests: Ints) -> Flags:
    """Whether each drawing, or any other from its page, was trained on."""
    table = Drawings(drawings)
    return np.isin(table.digests, digests) | np.isin(table.pages, digests)
