"""From Hydra's overrides to a run's settings."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import hydra
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from omegaconf import OmegaConf

from sketchrnn.errors import require
from sketchrnn.ink.augment import Augment
from sketchrnn.runs.overrides import as_hydra_arguments, one_line_errors, to_dataclass
from sketchrnn.runs.settings import Settings
from sketchrnn.runs.tasks import TASKS
from sketchrnn.train.settings import CONF, without_code

log = logging.getLogger(__name__)


def compose(*overrides: str) -> Settings:
    """What `train.py` would make of these arguments. It also works within a Hydra program of your own."""
    register_defaults()
    shared = GlobalHydra.instance()
    hosts, shared.hydra = shared.hydra, None
    try:
        with one_line_errors(), hydra.initialize_config_dir(str(CONF), version_base="1.3"):
            config = hydra.compose("train", as_hydra_arguments(list(overrides)), return_hydra_config=True)
    finally:
        GlobalHydra.instance().hydra = hosts
    own = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    return to_settings(own, config.hydra.overrides.task, config.hydra.runtime.choices)


def register_defaults() -> None:
    defaults = asdict(_before_presets())
    defaults["dataset"]["mirror"] = None  # it goes by the data set's name
    ConfigStore.instance().store("defaults_of_settings", defaults)


def _before_presets() -> Settings:
    return Settings(augment=Augment())


def to_settings(config: Any, overrides: Sequence[str], choices: Mapping[str, Any]) -> Settings:
    """`choices` names the preset that Hydra took from each group."""
    config.experiment = choices["experiment"]
    config.groups = {group: choices[group] for group in ("dataset", "model", "augment")}
    settings = to_dataclass(Settings, _resumed(config, overrides) if config.resume else config, _before_presets())
    unused = {section for name, task in TASKS.items() if name != settings.task for section in task.sections}
    for override in overrides:
        key, _, value = override.lstrip("+~").partition("=")
        name, sections = (override, _sized_by(value)) if key == "model" else (key, {key.partition(".")[0]})
        require(not sections or sections - unused, f"{name} has no effect on task={settings.task}.")
    # Paths are kept whole, so that the run can be resumed from any folder.
    recipe = ["recipe"] if str(settings.dataset.recipe).lower().endswith((".yaml", ".yml")) else []
    return replace(
        settings,
        dataset=_with_whole_paths(settings.dataset, "path", "valid", "pages", *recipe),
        synth=_with_whole_paths(settings.synth, "fonts", "text", "exclude"),
        read=_with_whole_paths(settings.read, "language"),
    )


def _resumed(config: Any, overrides: Sequence[str]) -> Any:
    """The run's own settings, under whatever was typed this time."""
    from sketchrnn.runs.resume import last_checkpoint, resumed_folder  # which imports torch

    plain = last_checkpoint(resumed_folder(config.resume))["settings"]
    keys = [override.split("=")[0].lstrip("+~") for override in overrides]
    trainer = {"gradient_clip_val": None, "gradient_clip_algorithm": None} | without_code(plain["trainer"])
    for name in plain["trainer"].keys() - trainer.keys() - {key.removeprefix("trainer.") for key in keys}:
        log.warning(f"trainer.{name} is left out, since code that a checkpoint names is never run. Give it again.")
    if {"trainer.max_steps", "trainer.max_epochs"} & set(keys):
        trainer |= {"max_steps": None, "max_epochs": None}  # a new end replaces the old, in either unit
    stored = OmegaConf.create(_as_text(plain | {"trainer": trainer}))
    for key in keys:
        if key.split(".")[0] in config:
            OmegaConf.update(stored, key, OmegaConf.select(config, key), merge=True)
    return stored


def _as_text(value: Any) -> Any:
    """OmegaConf would call the resolver that a string in a checkpoint names, as in ${oc.env:HOME}."""
    if isinstance(value, dict):
        return {key: _as_text(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_text, value))
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", value) if isinstance(value, str) else value


def _sized_by(preset: str) -> set[str]:
    """The sections of the settings that `model=preset` sets. The default suits every task."""
    path = CONF / f"model/{preset}.yaml"
    if preset == "default" or not path.is_file():
        return set()
    return set(map(str, OmegaConf.load(path))) & {task.sections[0] for task in TASKS.values()} or {"model"}


def _with_whole_paths(section: Any, *names: str) -> Any:
    def whole(path: Any) -> Any:
        return [whole(each) for each in path] if isinstance(path, list) else path and str(Path(str(path)).absolute())

    return replace(section, **{name: whole(getattr(section, name)) for name in names})
