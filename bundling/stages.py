"""Runs that go on where they stopped, when a program is started again."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from sketchrnn import compose, fit
from sketchrnn.nn.checkpoint import LAST, halved, save_checkpoint


def is_finished(run: Path) -> bool:
    return (run / "result.json").exists() and json.loads((run / "result.json").read_bytes())["stopped"] == "finished"


def train(run: Path, *overrides: str) -> Path:
    if not is_finished(run):
        settings = compose(*overrides, "logger=csv")
        if fit(replace(settings, resume=str(run)) if (run / LAST).exists() else settings, run)["stopped"] != "finished":
            raise KeyboardInterrupt
    return run


def listed(*paths: Path) -> str:
    """As the value of an override."""
    return json.dumps([str(path) for path in paths], ensure_ascii=False)


def custom(*paths: Path) -> tuple[str, str]:
    """The overrides that train on these files."""
    return "dataset=custom", f"dataset.path={listed(*paths)}"


def export(checkpoint: dict[str, Any], out: Path) -> None:
    save_checkpoint(out, halved(checkpoint))
    print(f"Wrote {out}. Move it to sketchrnn/bundled/.")
