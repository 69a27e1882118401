"""Save drawings from Python."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from sketchrnn.errors import require
from sketchrnn.formats.drawings import Drawings
from sketchrnn.formats.read import SPLITS
from sketchrnn.formats.set_file import write_splits
from sketchrnn.ink.drawing import Drawing


def write_drawings(path: str | Path, drawings: Iterable[Drawing] | Mapping[str, Iterable[Drawing]]) -> None:
    """A data set that `read_drawings` gives back exactly.

    A mapping names the splits, from train, valid and test. Otherwise training holds out its own.
    """
    path = Path(path).expanduser()
    require(path.suffix.lower() == ".npz", f"{path}: a data set's name must end in .npz.")
    tables = {}
    for split, given in (drawings if isinstance(drawings, Mapping) else {"train": drawings}).items():
        require(split in SPLITS, f"{path}: the splits are {', '.join(SPLITS)}, and not {split}.")
        own = list(given) if isinstance(given, Iterable) else [given]
        require(all(isinstance(d, Drawing) for d in own), f"{path}: give Drawings, as from Drawing.from_strokes.")
        tables[split] = Drawings(own)
    write_splits(path, tables)
