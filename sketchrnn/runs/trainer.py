"""Build Lightning's Trainer from a run's settings."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lightning import Callback, Trainer
from lightning.pytorch.callbacks import ProgressBar
from lightning.pytorch.loggers import Logger
from lightning.pytorch.plugins.environments import SLURMEnvironment
from lightning.pytorch.utilities.exceptions import MisconfigurationException

from sketchrnn.errors import InputError, cause_of, require
from sketchrnn.runs.devices import pick_device
from sketchrnn.runs.settings import Settings
from sketchrnn.train.callbacks import StepBar
from sketchrnn.train.settings import names_code

# Often enough to catch the best point of a 1,000-step run.
_CADENCE = {"val_check_interval": 50, "check_val_every_n_epoch": None}
_DEFAULTS = {"devices": 1, "log_every_n_steps": 10, "num_sanity_val_steps": 0, "enable_model_summary": False}


def build_trainer(settings: Settings, run: Path, callbacks: list[Callback], *, steps: int | None) -> Trainer:
    given = {name: _built(name, value) for name, value in settings.trainer.items() if value is not None}
    require(given.get("strategy", "auto") in ("auto", "ddp"), "trainer.strategy must be auto or ddp.")
    callbacks = [*callbacks, *given.get("callbacks", [])]
    if given.get("enable_progress_bar", True) and not any(isinstance(each, ProgressBar) for each in callbacks):
        callbacks.append(StepBar())

    options: dict[str, Any] = {"accelerator": pick_device(settings.device), "default_root_dir": run, "logger": False}
    if not (given.get("check_val_every_n_epoch") or isinstance(given.get("val_check_interval"), float)):
        options |= _CADENCE
    if SLURMEnvironment.detect():  # or Lightning would save a checkpoint of its own on a signal, and load any it finds
        options["plugins"] = SLURMEnvironment(auto_requeue=False)
    options |= _DEFAULTS | given
    options |= {"callbacks": callbacks, "enable_checkpointing": True, "max_steps": steps or -1, "max_epochs": -1}
    with blaming_options(TypeError, ValueError):
        return Trainer(**options)


def _built(name: str, value: Any) -> Any:
    """An option as the Trainer takes it. Callbacks and loggers may be one, a list, or a mapping that names them."""
    require(name in inspect.signature(Trainer.__init__).parameters, f"trainer.{name} is not an option of the Trainer.")
    if names_code(value):
        from sketchrnn.runs.overrides import instantiate  # Hydra is not needed otherwise

        value = instantiate(f"trainer.{name}", value)
    if name == "callbacks" and value is False:
        return []
    if name not in ("callbacks", "logger") or (name == "logger" and isinstance(value, bool)):
        return value
    if isinstance(value, dict):
        value = list(value.values())
    objects = value if isinstance(value, list) else [value]
    kind = Callback if name == "callbacks" else Logger
    advice = f"Name one by its class, as in +trainer.{name}={{_target_:my.{kind.__name__}}}."
    require(all(isinstance(each, kind) for each in objects), f"trainer.{name} takes a {kind.__name__}. {advice}")
    return objects


@contextmanager
def blaming_options(*also: type[Exception]) -> Iterator[None]:
    kinds: tuple[type[Exception], ...] = (MisconfigurationException, *also)
    try:
        yield
    except kinds as error:
        raise InputError(f"trainer: {cause_of(error)}.") from error
