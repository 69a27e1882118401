"""What a pilot will train, and the rule that will judge it."""

import re
from dataclasses import dataclass, field
from typing import Any

from sketchrnn.data.source import listed
from sketchrnn.errors import require
from sketchrnn.runs.tasks import TASKS

BEST = "best"
# The plan sets these alike for every run.
_FIXED = re.compile(
    r"task|seed|init_from|resume|optim\.steps|dataset\.valid|hydra\b.*|trainer\.max_(steps|epochs|time)"
)


@dataclass(frozen=True)
class Dose:
    epochs: int = 1
    # In an epoch, and new in each if they are synthetic. By default the controls' whole set.
    examples: int | None = None

    def __post_init__(self) -> None:
        require(self.epochs >= 1, "dose.epochs must be at least 1.")
        require(self.examples is None or self.examples >= 1, "dose.examples must be at least 1.")


@dataclass(frozen=True)
class Rule:
    candidate: str = BEST  # an arm; or the best of all, whose interval then widens with their number
    confidence: float = 0.95
    margin: float = 0.0  # how far below zero the whole interval must lie

    def __post_init__(self) -> None:
        require(0.5 <= self.confidence <= 0.999, "rule.confidence must be from 0.5 to 0.999.")
        require(self.margin >= 0, "rule.margin must be 0 or more.")


@dataclass(frozen=True)
class Plan:
    task: str = "draw"
    base: str | None = None  # the run that every arm starts from
    overrides: list[str] = field(default_factory=list)  # of train.py, for all
    dose: Dose = field(default_factory=Dose)
    controls: list[int] = field(default_factory=lambda: [1, 2, 3])  # their seeds
    arms: dict[str, Any] = field(default_factory=dict)  # each one's override, or a list that makes one change
    combined: dict[str, Any] = field(default_factory=dict)  # each one's arms
    dev: Any = None  # files; by default the controls' validation drawings
    dev_writers: list[str] = field(default_factory=list)  # patterns such as lab-0*; by default all
    test: Any = None
    test_writers: list[str] = field(default_factory=list)
    metric: str | None = None
    rule: Rule = field(default_factory=Rule)
    earlier: list[str] = field(default_factory=list)  # pilots' folders, whose controls count if they match
    price: float | None = None  # of a device for an hour
    paths: dict[str, str] = field(default_factory=dict)  # for the rest to use as ${paths.NAME}

    def __post_init__(self) -> None:
        require(self.task in TASKS, f"task must be one of {', '.join(TASKS)}, and not {self.task}.")
        scores = TASKS[self.task].scores
        require(self.decider in scores, f"metric must be one of: {', '.join(scores)}.")
        distinct = len(set(self.controls)) == len(self.controls) >= 2 and min(self.controls) >= 0
        require(distinct, "controls must be two or more different seeds, none of them negative.")
        require(self.arms, "A plan needs at least one arm.")
        names = [*self.arms, *self.combined]
        for name in names:
            plain = re.fullmatch(r"\w[\w+-]{0,60}", name) and not re.fullmatch(rf"{BEST}|control-\d+", name.lower())
            require(plain, f"An arm cannot be called {name!r}. Use letters, digits, - and _.")
        require(len({name.lower() for name in names}) == len(names), "Two arms have the same name.")
        for name, parts in self.combined.items():
            require(
                len(listed(parts)) > 1 and set(listed(parts)) <= set(self.arms), f"{name} must list two or more arms."
            )
        require(self.rule.candidate in (BEST, *names), f"rule.candidate must be {BEST} or an arm's name.")
        for override in (*self.overrides, *(each for change in self.changes.values() for each in change)):
            key, equals, _ = override.lstrip("+~").partition("=")
            require(equals, f"{override} is not an override, such as augment=none.")
            require(not _FIXED.fullmatch(key), f"{key} is set by the plan itself, and cannot be overridden.")
        require(self.dev or not self.dev_writers, "dev_writers needs dev.")
        require(self.test or not self.test_writers, "test_writers needs test.")
        require((self.price or 0) >= 0, "price must be 0 or more.")

    @property
    def decider(self) -> str:
        return self.metric or TASKS[self.task].scores[0]

    @property
    def changes(self) -> dict[str, list[str]]:
        """Every arm's overrides, the combined ones' too."""
        single = {name: listed(change) for name, change in self.arms.items()}
        return single | {name: [o for arm in listed(arms) for o in single[arm]] for name, arms in self.combined.items()}
