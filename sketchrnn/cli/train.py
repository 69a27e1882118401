"""`python train.py`, installed as `sketchrnn-train`."""

import logging
import math
import sys
from contextlib import suppress
from pathlib import Path

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from sketchrnn.cli import sweeps
from sketchrnn.cli.console import short_errors, show_log
from sketchrnn.cli.launch import launch
from sketchrnn.runs.compose import register_defaults, to_settings
from sketchrnn.runs.tasks import TASKS

log = logging.getLogger(__name__)


def main() -> None:
    register_defaults()
    arguments, extra = ["force=true" if word == "--force" else word for word in sys.argv[1:]], []
    typed = dict(argument.split("=", 1) for argument in arguments if "=" in argument)
    if typed.get("resume", "null") != "null" and "hydra.run.dir" not in typed:
        from sketchrnn.runs.resume import resumed_folder

        extra.append(f"hydra.run.dir={resumed_folder(typed['resume'])}")
    with short_errors():
        launch(train, "train", [*arguments, sweeps.naming(typed), *extra])


def train(config: DictConfig) -> float:
    """One job. Sweepers minimise what it returns."""
    if HydraConfig.get().mode == RunMode.RUN:
        with short_errors():
            return _job(config)
    show_log()
    try:
        return _job(config)
    except Exception as error:
        # Hydra goes on to the next job, and at the end reports only the first failure.
        log.error(f"Job {HydraConfig.get().job.num} failed: {error}")
        if "Optuna" in HydraConfig.get().sweeper["_target_"]:
            return math.inf  # or it would end the search
        raise


def _job(config: DictConfig) -> float:
    hydra = HydraConfig.get()
    run = Path(hydra.runtime.output_dir)
    try:
        settings = to_settings(config, hydra.overrides.task, hydra.runtime.choices)
        from sketchrnn.runs.fit import fit  # Lightning takes seconds to import, so check the options first

        if hydra.mode == RunMode.RUN:
            result = fit(settings, run)
        elif finished := sweeps.finished(settings, run):
            result = finished
        else:
            result = fit(sweeps.going_on(sweeps.seated(settings, hydra), run), run, **sweeps.names(hydra))
    finally:
        with suppress(OSError):  # Hydra has made the folder, which is empty if the run was refused
            run.rmdir()
    if result["stopped"] == "interrupted":
        log.info(f"To go on: resume={run}")
        sys.exit(130)
    return result[result.get("picked_by", TASKS[settings.task].module.monitor)]
