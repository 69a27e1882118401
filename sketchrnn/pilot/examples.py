"""The drawings that a pilot is judged on."""

import logging
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np

from sketchrnn.data.dataset import splits_to_score
from sketchrnn.data.source import Source, listed
from sketchrnn.data.splits import independent, scored_split
from sketchrnn.data.usable import usable
from sketchrnn.errors import require
from sketchrnn.ink.drawing import Drawing, Ints

log = logging.getLogger(__name__)


def read_examples(files: Any, writers: Sequence[str], source: Source, *, test: bool) -> list[Drawing]:
    """Of a file with splits, the dev set is its `valid` and never its `test`."""
    found: list[Drawing] = []
    for path in listed(files):
        splits = independent(splits_to_score(Path(path), source))
        splits = splits if test else {name: drawings for name, drawings in splits.items() if name != "test"}
        found += usable(scored_split(splits)[1], path, log.warning)
    chosen = [d for d in found if not writers or any(fnmatchcase(d.writer or "", pattern) for pattern in writers)]
    require(chosen, f"{', '.join(listed(files))} has no drawings" + f" by {', '.join(writers)}" * bool(writers) + ".")
    return chosen


def groups_of(drawings: Sequence[Drawing]) -> tuple[Ints, str]:
    """A number for each drawing's writer, else its page, and a word for what those are.

    One writer's lines are all there is to resample, and the interval then speaks of that writer alone.
    """
    by_writer = len({drawing.writer for drawing in drawings}) > 1
    keys = [f"writer {d.writer}" if by_writer and d.writer else f"page {d.page}" for d in drawings]
    groups = np.unique(keys, return_inverse=True)[1]
    return groups, "writers" if by_writer else "pages" if groups.max() + 1 < len(drawings) else "examples"
