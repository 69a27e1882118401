"""Open a page to draw on: the models finish your line, guess your doodle and read your hand."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from sketchrnn.cli.address import add_address, announce, check_address
from sketchrnn.errors import require

_TASKS = ("draw", "guess", "read")


def add_arguments(parser: ArgumentParser) -> None:
    for task in _TASKS:
        parser.add_argument(f"--{task}", metavar="RUN", help=f"your own model for task={task}")
    parser.add_argument(
        "--data", type=Path, default=Path("my-ink"), metavar="FOLDER", help="for what you save (my-ink)"
    )
    parser.add_argument(
        "--runs", type=Path, default=Path("outputs"), metavar="FOLDER", help="drawing runs to offer too (outputs)"
    )
    parser.add_argument("--prompts", type=Path, metavar="SENTENCES", help="the lines to copy in guided mode")
    add_address(parser, port=8765)


def run(options: Namespace) -> None:
    check_address(options)
    require(options.data.is_dir() or not options.data.exists(), f"{options.data} is not a folder.")
    from sketchrnn.formats.sentences import read_sentences
    from sketchrnn.web.app import serve
    from sketchrnn.web.server import listen
    from sketchrnn.web.store import Store
    from sketchrnn.web.studio import Studio

    models = {task: run for task in _TASKS if (run := getattr(options, task))}
    studio = Studio(models, Store(options.data), options.runs, options.prompts and read_sentences(options.prompts))
    listener, url = listen(options.host, options.port)
    ready = partial(announce, options, url, f"What you save goes to {options.data}.", data=str(options.data))
    serve(studio, listener, host=options.host, ready=ready)
