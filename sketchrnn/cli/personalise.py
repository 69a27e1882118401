"""Fit a reader to one person's lines, and keep the base if that reads them better."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sketchrnn.cli.console import add_force, report
from sketchrnn.errors import require


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="lines with their `text`, or a folder of them")
    parser.add_argument("--out", type=Path, required=True, metavar="RUN", help="a new folder for the reader")
    parser.add_argument("--model", default="read", metavar="RUN", help="the base; by default the bundled reader")
    parser.add_argument("--writer", help="take only this writer's lines")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", default="auto", help="auto, cpu, cuda or mps")
    add_force(parser)


def run(options: Namespace) -> None:
    from sketchrnn.formats.read import read_drawings

    require(options.seed >= 0, "--seed must be 0 or more.")
    lines = [line for line in read_drawings(options.file) if options.writer in (None, line.writer)]
    require(lines, f"{options.file} has no lines" + f" by {options.writer}" * bool(options.writer) + ".")
    from sketchrnn.runs.personalise import personalise

    chosen = {"name": str(options.file), "seed": options.seed, "device": options.device, "force": options.force}
    figures = personalise(options.model, lines, options.out, **chosen)
    report(figures | {"out": str(options.out)}, as_json=options.json)
