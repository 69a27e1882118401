"""The page that sets runs side by side."""

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure

from sketchrnn.ink.drawing import Drawing
from sketchrnn.report.page import Markup, page, plot, table, tag
from sketchrnn.report.sheet import sheet_svg

Curve = list[dict[str, float]]
SCORES = {"nll": "nll, common set", "error": "top-1 error", "cer": "CER", "picture_distance": "picture distance"}


def comparison_report(
    figures: dict[str, Any], curves: Sequence[Curve], samples: Sequence[Sequence[Drawing]], real: Sequence[Drawing]
) -> str:
    runs = figures["runs"]
    scores = {name: heading for name, heading in SCORES.items() if name in runs[0]}
    scores |= {"best_step": "best step", "best_nll": "nll, own set"}
    rows = [[number, run["run"], *(_number(run[name]) for name in scores)] for number, run in enumerate(runs, 1)]
    settings = [[key, *(run["settings"][key] for run in runs)] for key in runs[0]["settings"]]
    sheets = [
        (f"{number}: {run['name']}", drawn) for number, (run, drawn) in enumerate(zip(runs, samples, strict=True), 1)
    ]
    sheets += [("held out", real)] * bool(real)
    return page(
        "Runs compared",
        *(tag("p", note) for note in figures["notes"]),
        _curves(runs, curves),
        table(["", "run", *scores.values()], rows),
        table(["setting that differs", *range(1, len(runs) + 1)], settings),
        table(
            ["", "samples"], ([name, Markup(sheet_svg(drawn, columns=8, width=900))] for name, drawn in sheets if drawn)
        ),
    )


def _number(value: object) -> object:
    return "" if value is None else f"{value:.3f}" if isinstance(value, float) else value


def _curves(runs: list[dict[str, Any]], curves: Sequence[Curve]) -> Markup:
    figure = Figure(figsize=(11, 4.5), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for axes, clock in zip(panels, ("step", "seconds"), strict=True):
        for number, (run, rows) in enumerate(zip(runs, curves, strict=True)):
            colour, valid = f"C{number % 10}", [row for row in rows if "valid/nll" in row]
            name = f"{number + 1}: {run['name']}".replace("$", r"\$")
            train = [row for row in rows if "train/nll" in row]
            axes.plot([row[clock] for row in train], [row["train/nll"] for row in train], colour, alpha=0.25, lw=0.8)
            axes.plot([row[clock] for row in valid], [row["valid/nll"] for row in valid], colour, label=name)
            best = [(row[clock], row["valid/nll"]) for row in valid if row["step"] == run["best_step"]]
            axes.plot(*zip(*best, strict=True), "o", color=colour)
        axes.set(xlabel=clock)
    # The first steps are far above the part that matters.
    late = sorted(row["valid/nll"] for rows in curves for row in rows[len(rows) // 10 :] if "valid/nll" in row)
    if len(set(late)) > 1:
        panels[0].set_ylim(late[0] - 0.25 * (late[-1] - late[0]), late[-1] + 0.1 * (late[-1] - late[0]))
    panels[0].set(ylabel="nll: validation, and faintly training")
    panels[1].legend(fontsize="small")
    return plot(figure)
