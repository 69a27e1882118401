"""Train a plan's arms and controls, and say which differences are more than noise."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from sketchrnn.cli.console import said_once
from sketchrnn.errors import InputError, cause_of, require

if TYPE_CHECKING:
    from sketchrnn.pilot.plan import Plan


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("plan", type=Path, metavar="PLAN.yaml")
    parser.add_argument(
        "changes", nargs="*", metavar="KEY=VALUE", help="in place of the plan's own, such as dose.epochs=2"
    )
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="by default outputs/pilots/PLAN")
    parser.add_argument("--jobs", type=int, help="runs at once; by default one for each GPU, or each core up to 8")


def run(options: Namespace) -> None:
    require(options.jobs is None or options.jobs >= 1, "--jobs must be at least 1.")
    plan = read_plan(options.plan, options.changes)
    from sketchrnn.pilot.run import run_pilot
    from sketchrnn.report.pilot import interval, verdict_lines

    folder = options.out or Path("outputs/pilots", options.plan.stem)
    with said_once("sketchrnn.data.dataset"):  # every run loads the same data
        figures = run_pilot(plan, folder, jobs=options.jobs)
    if options.json:
        print(json.dumps(figures))
        return
    width = max(map(len, plan.changes))
    for arm in figures["arms"]:
        print(f"{arm['name']:{width}}", *(f"{by} {interval(d, by)}" for by, d in arm["differences"].items()), sep="   ")
    print(*verdict_lines(figures), f"Report: {figures['report']}", sep="\n")


def read_plan(path: Path, changes: list[str]) -> "Plan":
    import yaml
    from omegaconf import DictConfig, OmegaConf

    from sketchrnn.pilot.plan import Plan
    from sketchrnn.runs.overrides import one_line_errors, to_dataclass

    try:
        with one_line_errors():
            written = OmegaConf.create(path.read_text("utf-8-sig"))
            require(isinstance(written, DictConfig), "it must be a mapping, with keys such as task and arms.")
            return to_dataclass(Plan, OmegaConf.merge(written, OmegaConf.from_dotlist(changes)))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (yaml.YAMLError, UnicodeError, TypeError, AssertionError, RecursionError) as error:
        raise InputError(f"{path} is not a plan in YAML: {cause_of(error)}.") from error
