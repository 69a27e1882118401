"""Guess what each doodle in a file is, after every stroke."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sketchrnn.cli.console import printable
from sketchrnn.errors import require


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", default="guess", metavar="RUN", help="by default the bundled one")
    parser.add_argument("--top", type=int, default=3, help="how many guesses to give each time (3)")
    parser.add_argument("--among", type=_classes, metavar="CAT,PIG", help="guess only among these classes")
    parser.add_argument("-n", "--n", type=int, help="only the first so many doodles")
    parser.add_argument("--device", default="auto", help="auto, cpu, cuda or mps")


def _classes(text: str) -> list[str]:
    return [label.strip() for label in text.split(",") if label.strip()]


def run(options: Namespace) -> None:
    from sketchrnn.formats.read import read_drawings

    require(options.top >= 1 and (options.n is None or options.n >= 1), "--top and -n must be at least 1.")
    drawings = read_drawings(options.file, per_class=options.n)[: options.n]
    require(drawings, f"{options.file} has no drawings.")
    from sketchrnn.runs.load import load

    model, entries = load(options.model, options.device, task="guess"), []
    for drawing, stages in zip(drawings, model.guess_all(drawings, options.top, among=options.among), strict=True):
        if options.json:
            guesses = [[guess._asdict() for guess in stage] for stage in stages]
            entries.append({"source": drawing.origin, "label": drawing.label, "guesses": guesses})
            continue
        print(printable(drawing.origin + f" ({drawing.label})" * bool(drawing.label) + " is blank." * (not stages)))
        for strokes, stage in enumerate(stages, 1):
            print(f"{strokes:4}  " + printable(", ".join(f"{label} {chance:.0%}" for label, chance in stage)))
    if options.json:
        print(json.dumps({"drawings": entries}))
