"""Pick a run up where it stopped."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from sketchrnn.errors import require
from sketchrnn.files import replacing
from sketchrnn.nn.checkpoint import BEST, LAST, read_checkpoint
from sketchrnn.runs.provenance import HELD_OUT, TRAINED_ON
from sketchrnn.runs.settings import Settings, flatten
from sketchrnn.runs.tasks import TASKS

# Where a run's files are, how long it goes on and who watches do not change what it learns.
_MAY_CHANGE = (
    "trainer.", "device", "logger", "patience", "temperature", "precision", "workers", "resume", "force",
    "wandb.", "groups",
    "dataset.path", "dataset.valid", "dataset.pages", "synth.fonts", "synth.text", "synth.exclude",
)  # fmt: skip
# The Trainer's options that do, with its defaults.
_STEP = {
    "trainer.gradient_clip_val": None,
    "trainer.gradient_clip_algorithm": None,
    "trainer.accumulate_grad_batches": 1,
}


def resumed_folder(resume: str) -> Path:
    path = Path(resume).expanduser()
    return path.parent if path.is_file() else path


def last_checkpoint(run: Path) -> dict[str, Any]:
    require((run / LAST).is_file(), f"{run} cannot be resumed: it holds no {LAST}.")
    checkpoint = read_checkpoint(run / LAST)
    require("training" in checkpoint, f"{run / LAST} holds a model but no training state. Use init_from.")
    return checkpoint


def stretched(settings: Settings, steps: int) -> Settings:
    return replace(settings, optim=replace(settings.optim, steps=max(settings.optim.steps, steps)))


def recipe_of(settings: Settings) -> dict[str, Any]:
    """The settings that decide what a run learns from its data."""
    return {key: value for key, value in flatten(settings.to_plain()).items() if _decides(key)}


def _decides(key: str) -> bool:
    return key in _STEP or not key.startswith(_MAY_CHANGE)


def continuing(settings: Settings, checkpoint: dict[str, Any]) -> Settings:
    """The settings with the run's own schedule. They are refused if they would make it another run."""
    settings = stretched(settings, checkpoint["settings"]["optim"]["steps"])
    if "train_on_stars" not in checkpoint["settings"]["dataset"]:  # the run predates the option, and keeps its split
        settings = replace(settings, dataset=replace(settings.dataset, train_on_stars=False))
    now, defaults, sizes = _STEP | recipe_of(settings), recipe_of(Settings()), TASKS[settings.task].sections[0]
    for key, was in (_STEP | flatten(checkpoint["settings"])).items():
        # A run that began from another's weights took its sizes from them.
        is_inherited = settings.init_from and key.startswith(f"{sizes}.") and now.get(key) == defaults.get(key)
        is_same = not _decides(key) or now.get(key) == was or is_inherited
        require(is_same, f"{settings.resume} was trained with {key}={was}. To change it, use init_from and not resume.")
    return settings


def carry_over(earlier: Path, run: Path) -> None:
    """Clear what a kill left half written, and bring the checkpoints along if the run goes on elsewhere."""
    for partial in run.glob(".*.partial"):
        partial.unlink()
    for name in (BEST, LAST, TRAINED_ON, HELD_OUT):
        if not earlier.samefile(run) and (earlier / name).exists():
            with replacing(run / name) as file:
                file.write((earlier / name).read_bytes())
