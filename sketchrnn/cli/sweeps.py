"""What a job does differently when it is one of many."""

import json
import logging
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from sketchrnn.errors import require
from sketchrnn.runs.settings import Settings

log = logging.getLogger(__name__)


def naming(typed: dict[str, str]) -> str:
    """The override that makes Hydra name each job by what differs."""
    alike = (key.lstrip("+~") for key, value in typed.items() if not re.search(r"[,(]", value) or value[0] in "[{'\"")
    keys = ",".join(key for key in alike if re.fullmatch(r"\w[\w./]*", key))
    return f"hydra.job.config.override_dirname.exclude_keys=[{keys}]"


def names(hydra: Any) -> dict[str, Any]:
    """For wandb."""
    return {"name": re.sub(r"['+]", "", hydra.job.override_dirname), "group": Path(hydra.sweep.dir).resolve().name}


def going_on(settings: Settings, run: Path) -> Settings:
    """A job that is run again, or requeued, resumes."""
    from sketchrnn.nn.checkpoint import LAST

    return replace(settings, resume=str(run)) if (run / LAST).exists() else settings


def finished(settings: Settings, run: Path) -> dict[str, Any] | None:
    """The result of this very job, if it has run to its end before."""
    from sketchrnn.runs.resume import continuing, last_checkpoint

    if not (again := going_on(settings, run)).resume or not (run / "result.json").exists():
        return None
    checkpoint, result = last_checkpoint(run), json.loads((run / "result.json").read_bytes())
    continuing(again, checkpoint)
    was = checkpoint["settings"]["trainer"]
    is_as_long = all(was.get(key) == settings.trainer.get(key) for key in ("max_steps", "max_epochs"))
    if result["stopped"] == "interrupted" or result["steps"] != checkpoint["step"] or not is_as_long:
        return None
    log.info(f"{run} is finished already.")
    return result


def seated(settings: Settings, hydra: Any) -> Settings:
    """The job's settings, with its process's own GPU."""
    import torch

    from sketchrnn.runs.devices import own_gpu, pick_device

    require(not settings.resume, "A sweep takes no resume=. Run it again, with the same hydra.sweep.dir.")
    given, on_slurm = settings.trainer.get("devices", 1), "Slurm" in hydra.launcher["_target_"]
    devices = len(given) if isinstance(given, list) else given
    if devices != 1 or settings.trainer.get("num_nodes", 1) != 1:
        # Lightning starts more ranks from the command line, so each would run the whole sweep.
        require(
            on_slurm and hydra.launcher.tasks_per_node == devices,
            "A sweep's jobs can have several devices only on Slurm, with hydra.launcher.tasks_per_node equal to "
            "trainer.devices. To use all GPUs here, give each a job: hydra/launcher=joblib.",
        )
    if on_slurm or "devices" in settings.trainer or pick_device(settings.device) != "cuda":
        return settings
    gpu = own_gpu(Path(hydra.sweep.dir), torch.cuda.device_count())
    return replace(settings, trainer=settings.trainer | {"devices": [gpu]})
