"""The page that reports a pilot."""

from collections.abc import Mapping
from typing import Any

from matplotlib.figure import Figure

from sketchrnn.report.page import Markup, page, plot, table, tag


def in_points(metric: str) -> float:
    """Error rates are shown in percentage points."""
    return 1 if metric in ("nll", "offsets", "pen", "kl") else 100


def number(value: float | None, metric: str, sign: str = "") -> str:
    return "" if value is None else f"{value * in_points(metric):{sign}.{3 if in_points(metric) == 1 else 2}f}"


def interval(difference: Mapping[str, float], metric: str) -> str:
    return "{} ({} to {})".format(*(number(difference[part], metric, "+") for part in ("value", "low", "high")))


def verdict_lines(figures: Mapping[str, Any]) -> list[str]:
    metric, candidate, control, test = (figures[key] for key in ("metric", "candidate", "control", "test"))
    base = "" if figures["base"] is None else f" The base scores {number(figures['base'], metric)}."
    promoted = figures["promoted"]
    lines = [
        f"The {len(figures['controls'])} controls score {number(control['mean'], metric)} in {metric}, and differ "
        f"among themselves by up to {number(control['spread'], metric)}.{base}",
        f"The candidate is {candidate['name']}: {interval(candidate, metric)}. {figures['reason']}",
        f"Promoted: {promoted}." if promoted else "Nothing is promoted, and no test set was read.",
    ]
    if test:
        against = f", {interval(test['difference'], metric)} against the controls" if test["difference"] else ""
        lines.append(f"On the test set it scores {number(test['score'], metric)}{against}.")
    return lines + figures["notes"]


def pilot_report(figures: Mapping[str, Any], sheets: Mapping[str, str]) -> str:
    arms, runs, metric = figures["arms"], [*figures["controls"], *figures["arms"]], figures["metric"]
    compared, scored = list(arms[0]["differences"]), list(arms[0]["scores"])
    method = "{:.0%} intervals, on {examples:,} dev examples, resampling {groups:,} {resampled}. Below zero is better."
    differences = [
        [arm["name"], " ".join(arm["overrides"]), *(interval(arm["differences"][by], by) for by in compared)]
        for arm in arms
    ]
    scores = [[run["name"], *(number(run["scores"].get(by), by) for by in scored)] for run in runs]
    costs = [[run["name"], run["seed"], run["epoch"], round(run["seconds"]), _money(run["cost"])] for run in runs]
    return page(
        f"A pilot for task={figures['task']}",
        *(tag("p", line) for line in verdict_lines(figures)),
        _forest(figures),
        tag("p", method.format(figures["confidence"], **figures["dev"])),
        table(["arm", "change", *compared], differences),
        tag("h2", "Scores, and the kinds of error"),
        table(["run", *(by.replace("_", " ") for by in scored)], scores),
        tag("h2", "What each cost"),
        table(["run", "seed", "chosen epoch", "seconds", "money"], costs),
        tag("h2", "The data"),
        *(part for name, check in figures["checks"].items() for part in _check(name, check, metric, sheets[name])),
    )


def _money(cost: float | None) -> str:
    return "" if cost is None else f"{cost:.3f}"


def _check(name: str, check: Mapping[str, Any], metric: str, sheet: str) -> list[Markup]:
    facts = [f"{value:.2f} {kind} a letter." for kind, value in check.get("ink", {}).items()]
    if check["new_to_base"] is not None:
        facts.append(f"{check['new_to_base']:.0%} is new to the base.")
    if check["base_score"] is not None:
        facts.append(f"The base scores {number(check['base_score'], metric)} on it.")
    return [tag("h3", name), tag("p", " ".join(facts), " ", tag("b", " ".join(check["warnings"]))), Markup(sheet)]


def _forest(figures: Mapping[str, Any]) -> Markup:
    arms, metric = figures["arms"], figures["metric"]
    figure = Figure(figsize=(9, 1.4 + 0.38 * len(arms)), layout="constrained")
    axes, unit = figure.subplots(), in_points(metric)
    controls = [(run["scores"][metric] - figures["control"]["mean"]) * unit for run in figures["controls"]]
    axes.axvspan(min(controls), max(controls), color="0.92")
    axes.axvline(0, color="0.4", lw=0.8)
    axes.plot(controls, [0] * len(controls), "o", color="0.45", mfc="white")
    for row, arm in enumerate(arms, 1):
        value, low, high = (arm["differences"][metric][part] * unit for part in ("value", "low", "high"))
        colour = "#2b8a3e" if high < 0 else "#c2255c" if low > 0 else "#1f5fa8"
        axes.plot([low, high], [row, row], color=colour)
        axes.plot(value, row, "o", color=colour)
    axes.set_yticks(range(len(arms) + 1), ["controls", *(arm["name"] for arm in arms)])
    axes.set(xlabel=f"{metric}, less the controls'" + ", in points" * (unit > 1), ylim=(len(arms) + 0.6, -0.6))
    return plot(figure)
