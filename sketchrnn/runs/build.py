"""From settings to a LightningModule and a LightningDataModule."""

import math
from dataclasses import replace
from typing import Any

import torch

from sketchrnn.errors import require
from sketchrnn.runs.load import load
from sketchrnn.runs.resume import stretched
from sketchrnn.runs.settings import Settings
from sketchrnn.runs.tasks import TASKS
from sketchrnn.train.data import TaskDataModule
from sketchrnn.train.module import TaskModule


def build(
    settings: Settings, *, module: type[TaskModule] | None = None, data: type[TaskDataModule] | None = None
) -> tuple[TaskModule, TaskDataModule]:
    """What `train.py` would train, for a Trainer of your own. `module` and `data` are subclasses of the task's."""
    require(not settings.resume, "resume is for `fit` and train.py. Give your own Trainer a ckpt_path.")
    task = TASKS[settings.task]
    pretrained = load(settings.init_from, "cpu", task=settings.task) if settings.init_from else None
    if pretrained:
        settings = _with_sizes_of(settings, pretrained.network.config)
    datamodule: Any = data or task.data
    datamodule = datamodule(settings, pretrained)
    # A shorter run is the start of the full one, and can be resumed into it. A longer one stretches it.
    settings = stretched(settings, planned_steps(settings, datamodule) or 0)
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(settings.seed)
        return (module or task.module).from_config(settings, datamodule, pretrained), datamodule


def planned_steps(settings: Settings, data: TaskDataModule) -> int | None:
    """The step at which the run ends, or None if only the clock or overfitting ends it."""
    given = {name: value for name, value in settings.trainer.items() if value is not None}
    for name in given.keys() & {"max_steps", "max_epochs", "accumulate_grad_batches", "log_every_n_steps"}:
        is_endless = name.startswith("max") and given[name] == -1
        require(is_endless or (isinstance(given[name], int) and given[name] > 0), f"trainer.{name} must be above 0.")
    per_epoch = math.ceil(data.batches_per_epoch / given.get("accumulate_grad_batches", 1))
    limits = [given[name] * unit for name, unit in (("max_steps", 1), ("max_epochs", per_epoch)) if name in given]
    return min((limit for limit in limits if limit > 0), default=None) if limits else settings.optim.steps


def _with_sizes_of(settings: Settings, pretrained: Any) -> Settings:
    """The options that a config calls `FREE` do not change its weights' shapes, and stay as they were given."""
    section = TASKS[settings.task].sections[0]
    given, default = getattr(settings, section), type(pretrained)()
    for key, size in vars(pretrained).items():
        advice = "Leave out the options that change it."
        fits = key in given.FREE or getattr(given, key) in (size, getattr(default, key))
        require(fits, f"init_from={settings.init_from} has {section}.{key}={size}. {advice}")
    return replace(settings, **{section: replace(pretrained, **{key: getattr(given, key) for key in given.FREE})})
