"""Score runs on one held-out set that none of them trained on."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sketchrnn.data.dataset import splits_to_score
from sketchrnn.data.source import Source
from sketchrnn.data.splits import scored_split
from sketchrnn.errors import require
from sketchrnn.formats.drawings import Drawings
from sketchrnn.ink.drawing import Drawing, Ints
from sketchrnn.report.comparison import comparison_report
from sketchrnn.report.likeness import picture_distance
from sketchrnn.runs.curves import read_metrics
from sketchrnn.runs.evaluate import measures, scorable
from sketchrnn.runs.load import locate, model_in, read_model
from sketchrnn.runs.provenance import held_out, seen, source_of, trained_on
from sketchrnn.runs.settings import flatten
from sketchrnn.runs.tasks import TASKS

_SAMPLES, _SHOWN = 128, 16
_NO_DIFFERENCE = (
    "resume", "force", "wandb.", "logger", "trainer.enable_progress_bar",
    "dataset.url", "dataset.blob", "dataset.bucket",
)  # fmt: skip


@dataclass(frozen=True)
class _Run:
    path: Path
    step: int
    settings: dict[str, Any]
    source: Source
    model: Any
    trained_on: Ints | None
    held_out: list[Drawing]
    metrics: list[dict[str, float]]

    @classmethod
    def open(cls, path: Path) -> "_Run":
        checkpoint = locate(path)
        content, folder = read_model(checkpoint), checkpoint.parent
        settings, model = flatten(content.get("settings", {})), model_in(content, checkpoint, "auto")
        if not settings:  # an exported model, whatever lies beside it
            return cls(path, 0, {}, Source(), model, None, [], [])
        records = trained_on(folder), held_out(folder), read_metrics(folder)
        return cls(path, content.get("step", 0), settings, source_of(content), model, *records)

    @property
    def validation(self) -> frozenset[int]:
        return frozenset(drawing.digest for drawing in self.held_out)

    @property
    def is_published(self) -> bool:
        return bool(self.settings.get("dataset.url") and not self.settings.get("dataset.pages"))


def compare(paths: list[Path], *, on: Path | None = None, temperature: float = 0.7) -> tuple[dict[str, Any], str]:
    """The figures, and an HTML page. A sweep's folder stands for its runs. `on` is a set to use for the scores."""
    runs = [_Run.open(path) for given in paths for path in _expand(given)]
    require(len({run.model.task for run in runs}) == 1, "Runs of different tasks cannot be compared.")
    common, notes = _given_set(runs, on) if on else _common_set(runs)
    for run in runs if common else ():
        common = list(scorable(run.model, common, str(run.path), notes.append))
    curves_compare = len({run.validation for run in runs if run.metrics}) <= 1 and bool(common)
    if not curves_compare:
        notes.append("The curves do not compare: they are not of the same held-out drawings.")
    differing = _differences([run.settings for run in runs if run.settings])

    entries, curves, samples = [], [], []
    for run in runs:
        model, rows = run.model, run.metrics
        drawn = model.sample(_SAMPLES, temperature) if model.task == "draw" else []
        scores = {name: measure.mean for name, measure in measures(model, common).items()} if common else {}
        entries.append(
            {
                "run": str(run.path),
                "name": run.path.resolve().name,
                **{"nll": None}
                | {name: scores[name] for name in ("nll", TASKS[model.task].scores[0]) if name in scores},
                "picture_distance": picture_distance(drawn, common) if drawn else None,
                "best_step": run.step,
                "best_nll": next((row.get("valid/nll") for row in rows if row["step"] == run.step), None),
                "settings": {key.removeprefix("groups."): run.settings.get(key) for key in differing},
            }
        )
        curves.append(rows)
        samples.append(drawn[:_SHOWN])
    metrics = {"runs": entries, "comparable": bool(common), "curves_compare": curves_compare}
    metrics |= {"held_out": len(common), "notes": notes}
    return metrics, comparison_report(metrics, curves, samples, common[:_SHOWN])


def _differences(runs: list[dict[str, Any]]) -> list[str]:
    """The keys whose values differ. A preset, such as augment=paper, stands for the options that follow from it."""

    def count(*keys: str) -> int:
        return len({json.dumps([settings.get(key) for key in keys]) for settings in runs})

    def follows_preset(key: str) -> bool:
        preset = f"groups.{key.partition('.')[0]}"
        return all(preset in settings for settings in runs) and count(preset) == count(preset, key)

    keys = dict.fromkeys(key for settings in runs for key in settings if not key.startswith(_NO_DIFFERENCE))
    return [key for key in keys if count(key) > 1 and not follows_preset(key)]


def _expand(path: Path) -> list[Path]:
    jobs = {checkpoint.parent for checkpoint in path.glob("*/*.ckpt")}
    return sorted(jobs, key=lambda job: (len(job.name), job.name)) if jobs and not any(path.glob("*.ckpt")) else [path]


def _common_set(runs: list[_Run]) -> tuple[list[Drawing], list[str]]:
    """A drawing counts only if every run held out its page, and none trained on it."""
    refusal = "The runs do not compare, because no held-out set can be vouched for:"
    notes, runs = _unchecked(runs), [run for run in runs if run.trained_on is not None]
    if not runs:
        return [], [f"{refusal} none of them records what it held out. Name a set with --on."]
    sets = Counter(run.validation for run in runs)
    if len(sets) > 1 and any(run.is_published for run in runs):
        return [], [f"{refusal} a published file does not say which pages it is from. Rebuild with dataset.pages=."]
    host = max(runs, key=lambda run: sets[run.validation])
    pages = set.intersection(*({drawing.page for drawing in run.held_out} for run in runs))
    common = _unseen([drawing for drawing in host.held_out if drawing.page in pages], runs)
    if not common:
        return [], [f"{refusal} they held out no page in common that none of them trained on."]
    notes.insert(0, f"All are scored on {len(common):,} drawings, from pages that none is known to have trained on.")
    if len(sets) > 1:
        notes.append(f"Those are as {host.path} prepared them, which favours it. Judge preparation by the pictures.")
    return common, notes


def _given_set(runs: list[_Run], path: Path) -> tuple[list[Drawing], list[str]]:
    notes = _unchecked(runs)
    given = scored_split(splits_to_score(path, next((run for run in runs if run.settings), runs[0]).source))[1]
    common = _unseen(given, runs)
    require(common, f"{path} has no drawing that none of the runs trained on.")
    return common, [
        *notes,
        f"All are scored on {len(common):,} drawings of {path}. {len(given) - len(common):,} more were trained on.",
    ]


def _unchecked(runs: list[_Run]) -> list[str]:
    unknown = (run.path for run in runs if run.trained_on is None)
    return [f"What {path} was trained on is not recorded, so its score may flatter it." for path in unknown]


def _unseen(drawings: Sequence[Drawing], runs: list[_Run]) -> list[Drawing]:
    table = Drawings(drawings)
    for run in runs:
        if run.trained_on is not None:
            table = table.where(~seen(table, run.trained_on))
    return list(table)
