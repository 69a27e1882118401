"""The `sketchrnn` command. Each subcommand imports its libraries only when it runs."""

import argparse
from importlib import import_module

from sketchrnn.cli.console import short_errors

COMMANDS = (
    "prepare", "review", "show", "remix", "evaluate", "compare", "export", "guess", "read", "personalise", "synth",
    "fonts", "language", "pilot", "serve",
)  # fmt: skip


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        "sketchrnn",
        description="Learn from pen strokes.",
        epilog="To train and to draw, use sketchrnn-train and sketchrnn-sample.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        module = import_module(f"sketchrnn.cli.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.add_argument("--json", action="store_true", help="print one JSON object")
        module.add_arguments(command)
        command.set_defaults(command=module.run)
    options = parser.parse_args(arguments)
    with short_errors():
        options.command(options)
