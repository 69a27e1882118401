"""Score a model on a file's test split, else its validation split, else all of it."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sketchrnn.cli.console import report
from sketchrnn.cli.read import add_beam_arguments, beam_options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", help="a run's folder, a checkpoint, or the bundled doodle, draw, guess or read")
    parser.add_argument("file", type=Path)
    parser.add_argument(
        "--samples", type=int, default=256, help="how many a SketchRNN is to draw and compare with the file (256)"
    )
    parser.add_argument("--temperature", type=float, default=1.0, help="of those samples (1)")
    parser.add_argument("--device", default="auto", help="auto, cpu, cuda or mps")
    parser.add_argument("--judge", default="guess", metavar="RUN", help="the classifier that is shown those samples")
    add_beam_arguments(parser)


def run(options: Namespace) -> None:
    from sketchrnn.runs.evaluate import evaluate

    chosen = {name: getattr(options, name) for name in ("samples", "temperature", "judge", "device")}
    report(evaluate(options.run, options.file, **chosen, **beam_options(options)), as_json=options.json)
