"""The settings of each of a plan's runs."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

from sketchrnn.errors import require
from sketchrnn.pilot.plan import Plan
from sketchrnn.runs.compose import compose
from sketchrnn.runs.settings import Settings
from sketchrnn.runs.tasks import TASKS


def compose_runs(plan: Plan) -> dict[str, Settings]:
    """The controls come first. An arm has a seed of its own, since an interval takes the runs to be independent."""
    seeds = {f"control-{seed}": seed for seed in plan.controls}
    seeds |= {name: max(plan.controls) + 1000 + number for number, name in enumerate(plan.changes)}
    shared = [f"task={plan.task}", "logger=csv", *plan.overrides]
    return {name: compose(*shared, *plan.changes.get(name, []), f"seed={seed}") for name, seed in seeds.items()}


def from_base(runs: dict[str, Settings], config: Any, base: Path) -> dict[str, Settings]:
    """All take the base's network, but for the options that leave its weights' shapes alone."""
    control = next(iter(runs.values()))
    section, started = TASKS[control.task].sections[0], {}
    for name, settings in runs.items():
        own = getattr(settings, section)
        free = {option: getattr(own, option) for option in own.FREE}
        require(
            own == replace(getattr(control, section), **free), f"{name} changes the network, so it can have no base."
        )
        network: dict[str, Any] = {section: replace(config, **free)}
        started[name] = replace(settings, init_from=str(base), **network)
    return started


def dosed(settings: Settings, *, epochs: int, examples: int, dev: Path) -> Settings:
    """For so long, with the dev set picking the best epoch."""
    steps = math.ceil(examples / settings.batch_size)
    trainer = settings.trainer | {"val_check_interval": steps, "enable_progress_bar": False}
    optim, dataset = replace(settings.optim, steps=epochs * steps), replace(settings.dataset, valid=str(dev))
    return replace(settings, patience=None, trainer=trainer, optim=optim, dataset=dataset)
