"""A pilot's plan and dev set are fixed before anything trains, so that no result can change how it is judged."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sketchrnn.errors import InputError, require
from sketchrnn.files import write_text
from sketchrnn.pilot.arms import SCORES, Outcome, read_outcome
from sketchrnn.pilot.plan import Plan
from sketchrnn.runs.settings import flatten

LOCK = "plan.json"
_FREE = ("price", "paths")
_EARLY = ("dev.npz", "checks")  # what a pilot that was refused may have left


def check_plan(folder: Path, plan: Plan) -> None:
    """Refuse a plan that differs from the one that this folder began with."""
    if (locked := read_lock(folder)) is None:
        others = [path for path in folder.glob("*") if not path.name.startswith(".") and path.name not in _EARLY]
        require(not others, f"{folder} holds other files. Choose another --out.")
        return
    was, now = flatten(locked["plan"]), flatten(_terms(plan))
    for key in {**was, **now}:
        change = f"{key} was {json.dumps(was.get(key))} when {folder} began, and is now {json.dumps(now.get(key))}"
        require(was.get(key) == now.get(key), f"{change}. A plan cannot be edited afterwards. Choose another --out.")


def lock(folder: Path, plan: Plan, fingerprints: dict[str, str]) -> None:
    """`fingerprints` are of what the plan only names: the base, the dev set and the controls' recipe."""
    if (locked := read_lock(folder)) is None:
        write_text(
            folder / LOCK, json.dumps({"version": 1, "plan": _terms(plan), "prints": fingerprints}, indent=2) + "\n"
        )
        return
    for name, value in fingerprints.items():
        require(locked["prints"][name] == value, f"The {name} has changed since {folder} began. Choose another --out.")


def earlier_controls(plan: Plan, fingerprints: dict[str, str]) -> tuple[dict[str, Outcome], list[str]]:
    """Those of other pilots that were locked with the same fingerprints, and why any are left out."""
    found, notes, seeds = {}, [], set(plan.controls)
    for folder in map(Path, plan.earlier):
        locked = read_lock(folder)
        require(locked, f"{folder} is not a pilot's folder.")
        if differing := [name for name, value in fingerprints.items() if locked and locked["prints"][name] != value]:
            notes.append(f"The controls of {folder} are left out: its {' and '.join(differing)} differ.")
            continue
        for run in sorted(path.parent for path in folder.glob(f"control-*/{SCORES}")):
            # The same seed would be the same run again, and no more evidence.
            if (outcome := read_outcome(run)).facts["seed"] not in seeds:
                seeds.add(outcome.facts["seed"])
                found[str(run)] = outcome
    return found, notes


def read_lock(folder: Path) -> dict[str, Any] | None:
    try:
        return json.loads((folder / LOCK).read_bytes()) if (folder / LOCK).is_file() else None
    except ValueError as error:
        raise InputError(f"{folder / LOCK} is damaged.") from error


def _terms(plan: Plan) -> dict[str, Any]:
    return {key: value for key, value in asdict(plan).items() if key not in _FREE} | {"metric": plan.decider}
