"""A look at each arm's data before any time is spent training on it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sketchrnn.ink.drawing import Drawing, spread
from sketchrnn.report.ink_check import ink_figures, ink_warnings
from sketchrnn.report.sheet import CELL, LINE, write_sheet
from sketchrnn.runs.evaluate import measures
from sketchrnn.runs.provenance import PREVIEW, seen, trained_on
from sketchrnn.train.data import TaskDataModule

_ILLEGIBLE = {"read": 0.5, "guess": 0.5}  # error rates


@dataclass(frozen=True)
class Checker:
    dev: list[Drawing]
    metric: str
    base: Any  # a model, or None
    base_path: Path | None

    def __call__(self, data: TaskDataModule, sheet: Path) -> dict[str, Any]:
        """Its figures and warnings. It writes a `sheet` of the ink as training shows it."""
        task = data.settings.task
        stored, rng = data.preview(PREVIEW), np.random.default_rng(0)
        shown = [data.dataset.augmented(drawing, rng) for drawing in stored]
        layout: dict[str, Any] = {"cell": LINE, "columns": 2} if task == "read" else {"cell": CELL, "columns": 8}
        write_sheet(sheet, spread(shown, 2 * layout["columns"]), colours=task == "read", **layout)

        found: dict[str, Any] = {"new_to_base": None, "base_score": None}
        shared = {d.writer for d in self.dev} & set(data.splits.train.words("writer"))
        warnings = [f"It trains on {len(shared)} of the dev set's writers."] * bool(shared)
        if task == "read":
            found["ink"] = ink_figures(stored)
            warnings += ink_warnings(found["ink"], ink_figures(spread(self.dev, PREVIEW)))
        if self.base_path and (known := trained_on(self.base_path)) is not None:
            found["new_to_base"] = new = 1 - float(seen(stored, known).mean())
            warnings += [f"Only {new:.0%} of its data is new to the base."] * (new < 0.9)
            warnings += ["The base was trained on some of the dev set."] * bool(seen(self.dev, known).any())
        elif self.base_path:
            warnings.append("What the base was trained on is not recorded, so this data may not be new to it.")
        # The reader augments a line after levelling it, so it is shown the lines as they were written.
        legible = [d for d in (stored if task == "read" else shown) if self._knows(d)]
        if legible:
            found["base_score"] = score = measures(self.base, legible)[self.metric].mean
            if self.metric != "nll" and score > _ILLEGIBLE[task]:
                warnings.append(f"The base can hardly make it out: its {self.metric} is {score:.2f}.")
        return found | {"warnings": warnings}

    def _knows(self, drawing: Drawing) -> bool:
        return self.base is not None and (self.base.task != "guess" or drawing.label in self.base.labels)
