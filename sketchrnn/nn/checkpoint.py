"""The checkpoint format: a dictionary of plain values and tensors, with a version."""

from pathlib import Path
from typing import Any

import torch

from sketchrnn.errors import InputError, require
from sketchrnn.files import replacing

VERSION = 2
BEST, LAST = "best.ckpt", "last.ckpt"


def save_checkpoint(path: Path, content: dict[str, Any]) -> None:
    with replacing(path) as file:
        try:
            torch.save({"sketchrnn": VERSION, **content}, file)
        except RuntimeError as error:  # torch hides a full disk behind an error of its own
            raise error.__context__ or error from None


def halved(content: dict[str, Any]) -> dict[str, Any]:
    """With matrices in 16 bits. Vectors are small, and a variance can be too large for that."""
    return content | {"weights": {name: w.half() if w.ndim > 1 else w for name, w in content["weights"].items()}}


def find_checkpoint(run: Path) -> Path:
    """The file itself, or a run's best checkpoint, or its last if it has not been validated yet."""
    require(run.exists(), f"{run} does not exist.")
    for path in (run, run / BEST, run / LAST):
        if path.is_file():
            return path
    raise InputError(f"{run} holds no {BEST} or {LAST}.")


def read_checkpoint(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        try:
            content: dict[str, Any] = torch.load(file, map_location="cpu", weights_only=True)
        except Exception as error:  # a damaged file can raise nearly anything
            raise InputError(f"{path} is damaged, or is not a checkpoint of plain values and tensors.") from error
    version = content.get("sketchrnn") if isinstance(content, dict) else None
    require(isinstance(version, int), f"{path} is not a sketchrnn checkpoint.")
    require(version in (1, VERSION), f"{path} has format {version}, which needs a newer sketchrnn.")
    return _from_format_1(content) if version == 1 else content


def _from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    """It kept the best `nll` alone, where format 2 keeps all the best validation's figures."""
    progress = content.get("training", {}).get("progress", {})
    if "best_nll" in progress:
        progress["best"] = {"nll": progress.pop("best_nll")}
    return content | {"sketchrnn": VERSION}
