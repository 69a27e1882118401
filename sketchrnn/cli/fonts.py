"""Gather open handwriting fonts into a folder, with their licences. It needs npm, and apt-get for Debian's."""

import logging
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from sketchrnn.cli.console import report

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path)
    kinds = "fonts-NAME, @fontsource/NAME or hersheytext; by default over 200 of them"
    parser.add_argument("packages", nargs="*", metavar="PACKAGE", help=kinds)


def run(options: Namespace) -> None:
    from sketchrnn.data.gather import LICENCES, gather

    fonts, problems = gather(options.folder, options.packages)
    for problem in problems:
        log.warning(f"Left out: {problem}.")
    figures = {
        "fonts": len(fonts),
        "licences": dict(Counter(font.licence for font in fonts)),
        "left_out": len(problems),
    }
    report(figures | {"record": str(options.folder / LICENCES)}, as_json=options.json)
