"""The drawings that were starred in review."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from sketchrnn.formats.drawings import Drawings
from sketchrnn.formats.folders import list_files
from sketchrnn.formats.read import read_drawings
from sketchrnn.formats.review import read_review_state


def read_stars(inputs: Iterable[Path]) -> Drawings:
    """Return the starred drawings of every split of the sets among `inputs`, which may have none."""
    sets = [path for path in list_files(list(inputs)) if path.suffix.lower() == ".npz"]
    starred_sets = [path for path in sets if read_review_state(path).get_keys("star")]
    return Drawings.joined(read_drawings(path, starred=True) for path in starred_sets)


def stars_among(drawings: Drawings, inputs: Iterable[Path]) -> Drawings:
    """Those of the drawings that have a star in one of these sets."""
    stars = read_stars(inputs)
    return drawings.where(np.isin(drawings.digests, stars.digests)) if stars else stars
