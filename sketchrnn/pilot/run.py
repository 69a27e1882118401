"""Carry out a plan: check, train, judge, report. Running it again goes on from where it stopped."""

import json
import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from sketchrnn.data.cache import content_key
from sketchrnn.data.source import listed
from sketchrnn.errors import InputError, require
from sketchrnn.files import write_text
from sketchrnn.formats.set_file import write_splits
from sketchrnn.ink.drawing import Drawing
from sketchrnn.nn.checkpoint import save_checkpoint
from sketchrnn.pilot.arms import read_outcome, train_all
from sketchrnn.pilot.checks import Checker
from sketchrnn.pilot.examples import groups_of, read_examples
from sketchrnn.pilot.lock import check_plan, earlier_controls, lock, read_lock
from sketchrnn.pilot.plan import Plan
from sketchrnn.pilot.recipes import compose_runs, dosed, from_base
from sketchrnn.pilot.statistics import difference
from sketchrnn.pilot.verdict import judge
from sketchrnn.report.pilot import pilot_report
from sketchrnn.runs.build import build
from sketchrnn.runs.evaluate import measures, scorable
from sketchrnn.runs.load import load, locate
from sketchrnn.runs.resume import recipe_of

log = logging.getLogger(__name__)

PROMOTED = "promoted.ckpt"


def run_pilot(plan: Plan, folder: Path, *, jobs: int | None = None) -> dict[str, Any]:
    """What `report.json` holds."""
    check_plan(folder, plan)
    for path in listed(plan.test):
        require(Path(path).exists(), f"{path} does not exist.")
    pilot = _Pilot(plan, folder.absolute())
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", timeout=0):
            return pilot.run(jobs)
    except Timeout as error:
        raise InputError(f"Another pilot is running in {folder}.") from error


class _Pilot:
    def __init__(self, plan: Plan, folder: Path) -> None:
        self.plan, self.folder = plan, folder
        self.base_path = locate(plan.base).absolute() if plan.base else None
        self.base: Any = load(self.base_path, task=plan.task) if self.base_path else None
        self.settings = compose_runs(plan)
        if self.base and self.base_path:
            self.settings = from_base(self.settings, self.base.network.config, self.base_path)
        self.controls = [name for name in self.settings if name not in plan.changes]

    def run(self, jobs: int | None) -> dict[str, Any]:
        plan, folder = self.plan, self.folder
        dev, fingerprints = self._prepare()
        groups, kind = groups_of(dev)
        require(groups.max() > 0, "The dev set needs two or more writers, pages or examples.")
        earlier, notes = earlier_controls(plan, fingerprints)
        checks = self._check(dev, again=read_lock(folder) is None)
        lock(folder, plan, fingerprints)
        train_all({folder / name: settings for name, settings in self.settings.items()}, jobs=jobs)

        arms, controls = (
            {name: read_outcome(folder / name) for name in names} for names in (plan.changes, self.controls)
        )
        base = measures(self.base, scorable(self.base, dev, "The dev set", log.warning)) if self.base else None
        figures = judge(plan, arms, controls | earlier, groups, base[plan.decider].mean if base else None)
        figures["dev"] = {"examples": len(dev), "groups": int(groups.max()) + 1, "resampled": kind}
        figures |= {"task": plan.task, "checks": checks, "notes": notes, "test": None, "exported": None}
        if winner := figures["promoted"]:
            figures["test"] = self._once("test.json", lambda: self._test(winner, dev)) if plan.test else None
            save_checkpoint(folder / PROMOTED, load(folder / winner, "cpu").to_checkpoint())
            figures["exported"] = str(folder / PROMOTED)
        sheets = {name: (folder / "checks" / f"{name}.svg").read_text("utf-8") for name in checks}
        write_text(folder / "report.html", pilot_report(figures, sheets))
        write_text(folder / "report.json", json.dumps(figures, indent=2) + "\n")
        return figures | {"report": str(folder / "report.html")}

    def _prepare(self) -> tuple[list[Drawing], dict[str, str]]:
        """Fix the dev set and the dose in every run's settings, and take their fingerprints."""
        plan, first, file = self.plan, self.settings[self.controls[0]], self.folder / "dev.npz"
        module, data = build(first)
        dev = read_examples(plan.dev, plan.dev_writers, first.dataset, test=False) if plan.dev else data.splits.valid
        table = scorable(module.model(), dev, "The dev set", log.warning)
        examples = plan.dose.examples or len(data.dataset.lengths)
        for name, settings in self.settings.items():
            self.settings[name] = dosed(settings, epochs=plan.dose.epochs, examples=examples, dev=file)
        recipe = recipe_of(replace(self.settings[self.controls[0]], seed=0, init_from=None))
        fingerprints = {
            "base": content_key([self.base_path] if self.base_path else []),
            "dev set": content_key([], [(d.digest, d.label, d.text, d.writer) for d in table]),
            "recipe": content_key([], recipe, data.fingerprint()),
        }
        if read_lock(self.folder):
            lock(self.folder, plan, fingerprints)
        write_splits(file, {"valid": table})
        return list(table), fingerprints

    def _check(self, dev: list[Drawing], *, again: bool) -> dict[str, Any]:
        checker, checks = Checker(dev, self.plan.decider, self.base, self.base_path), {}
        for name in [self.controls[0], *self.plan.changes]:

            def check(name: str = name) -> dict[str, Any]:
                return checker(build(self.settings[name])[1], self.folder / "checks" / f"{name}.svg")

            checks[name] = self._once(f"checks/{name}.json", check, again=again)
            for warning in checks[name]["warnings"]:
                log.warning(f"{name}: {warning}")
        return checks

    def _once(self, name: str, work: Callable[[], Any], *, again: bool = False) -> Any:
        if again or not (self.folder / name).exists():
            write_text(self.folder / name, json.dumps(work()))
        return json.loads((self.folder / name).read_bytes())

    def _test(self, winner: str, dev: list[Drawing]) -> dict[str, Any]:
        """The one reading of the test set. It reports, and decides nothing."""
        plan, model = self.plan, load(self.folder / winner)
        given = read_examples(plan.test, plan.test_writers, self.settings[winner].dataset, test=True)
        pages = {drawing.page for drawing in dev}
        test = scorable(model, [d for d in given if d.page not in pages], "The test set, less the dev set", log.warning)
        arm, *controls = (measures(load(self.folder / name), test)[plan.decider] for name in (winner, *self.controls))
        groups = groups_of(test)[0]
        found = difference(arm, controls, groups, confidence=plan.rule.confidence)._asdict() if groups.max() else None
        base = measures(self.base, scorable(self.base, test, "The test set", log.warning)) if self.base else None
        figures = {"examples": len(test), "score": arm.mean, "difference": found}
        return figures | {"base": base[plan.decider].mean if base else None}
