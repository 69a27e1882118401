"""From every example's scores to the figures, and whether the rule promotes an arm."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sketchrnn.ink.drawing import Ints
from sketchrnn.pilot.arms import Outcome
from sketchrnn.pilot.plan import BEST, Plan
from sketchrnn.pilot.statistics import Difference, difference

_ALSO = {"draw": (), "guess": ("error", "error_half", "error_first"), "read": ("cer_greedy",)}


def judge(
    plan: Plan, arms: Mapping[str, Outcome], controls: Mapping[str, Outcome], groups: Ints, base: float | None
) -> dict[str, Any]:
    """`base` is the base's own score on the dev set."""
    metric, rule = plan.decider, plan.rule

    def against_controls(arm: str, by: str, confidence: float = rule.confidence) -> Difference:
        theirs = [control.measures[by] for control in controls.values()]
        return difference(arms[arm].measures[by], theirs, groups, confidence=confidence)

    entries = {name: _entry(name, outcome, plan) for name, outcome in arms.items()}
    for name, entry in entries.items():
        differences = {by: against_controls(name, by)._asdict() for by in dict.fromkeys([metric, *_ALSO[plan.task]])}
        entry |= {"overrides": plan.changes[name], "differences": differences}
    scores = [control.measures[metric].mean for control in controls.values()]

    # The best of many looks good by luck, so they share the chance of a false win.
    rivals = list(arms) if rule.candidate == BEST else [rule.candidate]
    candidate = min(rivals, key=lambda name: entries[name]["scores"][metric])
    confidence = 1 - (1 - rule.confidence) / len(rivals)
    found = against_controls(candidate, metric, confidence)
    clear, beats_base = found.high < -rule.margin, base is None or entries[candidate]["scores"][metric] <= base
    reason = f"Its {confidence:.2%} interval {'lies' if clear else 'does not lie'} below {-rule.margin or 0:g}"
    return {
        "promoted": candidate if clear and beats_base else None,
        "candidate": {"name": candidate, "confidence": confidence, **found._asdict()},
        "reason": reason + (", but the base itself scores better." if clear and not beats_base else "."),
        "metric": metric,
        "confidence": rule.confidence,
        "base": base,
        "control": {
            "mean": float(np.mean(scores)),
            "spread": float(np.ptp(scores)),
            "sd": float(np.std(scores, ddof=1)),
        },
        "controls": [_entry(name, outcome, plan) for name, outcome in controls.items()],
        "arms": list(entries.values()),
    }


def _entry(name: str, outcome: Outcome, plan: Plan) -> dict[str, Any]:
    cost = None if plan.price is None else plan.price * outcome.facts["seconds"] / 3600
    return {"name": name, **outcome.facts, "cost": cost, "scores": {n: m.mean for n, m in outcome.measures.items()}}
