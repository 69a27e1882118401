"""A short run on a few drawings, none of which can be spared for validation."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from sketchrnn.data.source import Source
from sketchrnn.formats.drawings import Drawings
from sketchrnn.formats.set_file import write_splits
from sketchrnn.ink.transforms import translate
from sketchrnn.runs.settings import Settings


def tune(settings: Settings, drawings: Drawings, folder: Path) -> dict[str, Any]:
    from sketchrnn.runs.fit import fit  # Lightning takes seconds to import, so callers check their input first

    # A run must validate. Its one validation picks nothing here, so a drawing that is only moved will do.
    stand_in = replace(translate(drawings[0], 1), source=None)  # with its source, its whole page would be left out
    write_splits(data := folder / "ink.npz", {"train": drawings, "valid": Drawings([stand_in])})
    trainer = {"val_check_interval": settings.optim.steps, "log_every_n_steps": 2, "enable_progress_bar": False}
    source = Source(name="custom", path=str(data))
    result = fit(
        replace(settings, dataset=source, logger="csv", trainer=settings.trainer | trainer), folder, quiet=True
    )
    if result["stopped"] == "interrupted":
        raise KeyboardInterrupt
    return result
