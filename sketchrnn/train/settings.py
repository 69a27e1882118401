"""The settings that every task has. They are checked before torch is imported."""

import math
from dataclasses import asdict, dataclass, field, fields, is_dataclass, replace
from pathlib import Path
from typing import Any, Self

import yaml

from sketchrnn.data.source import Source
from sketchrnn.errors import require
from sketchrnn.ink.augment import Augment

_PACKAGE = Path(__file__).parents[1]
# A wheel carries conf/ inside the package; a checkout has it alongside.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
BY_TASK: Any = "???"  # Hydra's mark for a missing value. The task's preset in conf/task fills it.
_CLIPPING = {"gradient_clip_val": 1.0, "gradient_clip_algorithm": "norm"}


@dataclass(frozen=True)
class Optim:
    """AdamW. The learning rate warms up, then falls to `final_rate`: by `decay` a step, or along a cosine."""

    steps: int = BY_TASK  # of the cosine; also the run's length, unless `trainer` sets another
    rate: float = BY_TASK
    final_rate: float = BY_TASK
    decay: float | None = None
    warmup: int = 50
    weight_decay: float = BY_TASK
    muon: float = BY_TASK  # convolutions take Muon's steps, at this many times the rate; 0 for Adam's
    muon_recurrent: float = 0.0  # the same, for SketchRNN's recurrent weights
    average: float = 0.99  # the decay of the EMA of the weights, which is what is validated and saved; 0 for none

    def check(self) -> None:
        require(self.steps >= 1, "optim.steps must be at least 1.")
        for name in ("rate", "final_rate", "warmup", "weight_decay", "muon", "muon_recurrent"):
            require(0 <= getattr(self, name) < math.inf, f"optim.{name} must be 0 or more.")
        require(self.decay is None or 0 < self.decay <= 1, "optim.decay must be above 0 and at most 1.")
        require(0 <= self.average < 1, "optim.average must be at least 0 and under 1.")

    def rate_at(self, step: int) -> float:
        left = self.decay**step if self.decay else (1 + math.cos(math.pi * min(step / self.steps, 1))) / 2
        return (self.final_rate + (self.rate - self.final_rate) * left) * min((step + 1) / (self.warmup + 1), 1)


@dataclass(frozen=True)
class TrainSettings:
    task: str = "draw"
    seed: int = 0
    batch_size: int = BY_TASK
    bucket: int | None = None  # batches sorted by length together; by default only where padding is computed
    # Of large products: float32, tf32 or bf16. `auto` is tf32 on CUDA, int16 for a SketchRNN on x86, and bf16 for
    # convolutions where it is fast.
    precision: str = "auto"
    workers: int | None = None  # processes that prepare batches; by default at most one on a CPU
    resume: str | None = None
    init_from: str | None = None
    dataset: Source = field(default_factory=Source)
    augment: Augment = BY_TASK
    optim: Optim = field(default_factory=Optim)
    trainer: dict[str, Any] = field(default_factory=dict)  # for Lightning's Trainer

    def __post_init__(self) -> None:
        self._fill_from_task()
        self.optim.check()
        require(self.precision in ("auto", "float32", "tf32", "bf16"), "precision must be auto, float32, tf32 or bf16.")
        require((self.workers or 0) >= 0, "workers must be 0 or more.")
        require(0 <= self.seed < 2**63, "seed must be 0 or more.")
        require(self.batch_size >= 1, "batch_size must be at least 1.")
        require(self.bucket is None or self.bucket >= 1, "bucket must be at least 1.")

    def _fill_from_task(self) -> None:
        """From the files that Hydra reads, so that Python and `train.py` have the same defaults."""
        preset = _preset("task", self.task)
        missing = {name: value for name, value in preset["optim"].items() if getattr(self.optim, name) == BY_TASK}
        filled = {
            "optim": replace(self.optim, **missing),
            "trainer": _CLIPPING | preset.get("trainer", {}) | self.trainer,
        }
        if self.batch_size == BY_TASK:
            filled["batch_size"] = preset["batch_size"]
        if self.augment == BY_TASK:
            filled["augment"] = Augment(**_preset("augment", preset["defaults"][0]["override /augment"]))
        vars(self).update(filled)

    def to_plain(self) -> dict[str, Any]:
        """To store. Objects that were handed to the Trainer are left out, since a checkpoint holds no code."""
        return asdict(replace(self, trainer={key: value for key, value in self.trainer.items() if _is_plain(value)}))

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        given = {option.name: plain[option.name] for option in fields(cls) if option.name in plain}
        sections: dict[str, Any] = {option.name: option.type for option in fields(cls) if is_dataclass(option.type)}
        given |= {name: kind(**given[name]) for name, kind in sections.items() if name in given}
        given["trainer"] = without_code(given.get("trainer", {}))
        return cls(**given)


def names_code(value: Any) -> bool:
    """Whether Hydra would import and call something to build it."""
    if isinstance(value, dict):
        return "_target_" in value or any(map(names_code, value.values()))
    return isinstance(value, list | tuple) and any(map(names_code, value))


def without_code(stored: dict[str, Any]) -> dict[str, Any]:
    """A checkpoint's options for the Trainer. Nothing that a file names is ever imported or called."""
    return {name: value for name, value in stored.items() if not names_code(value)}


def _preset(group: str, name: str) -> dict[str, Any]:
    return yaml.safe_load((CONF / group / f"{name}.yaml").read_bytes())


def _is_plain(value: Any) -> bool:
    if isinstance(value, list | tuple | dict):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return type(value) in (type(None), bool, int, float, str)
