"""Draw a file's drawings on a sheet, a page of them at a time."""

import math
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from sketchrnn.cli.console import add_force, report
from sketchrnn.errors import require
from sketchrnn.files import refuse_input_as_output
from sketchrnn.formats.outputs import check_output

if TYPE_CHECKING:
    from sketchrnn.ink.drawing import Drawing

_CAPTION = 20  # characters that fit under a drawing


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path)
    parser.add_argument("--out", type=Path, required=True, metavar="SHEET", help="an .svg or .png file")
    parser.add_argument("--split", help="train, valid or test; all of them by default")
    parser.add_argument("-n", "--n", type=int, default=100, help="how many go on a sheet (100)")
    parser.add_argument("--page", type=int, default=1, help="which sheet: 2 shows the next so many (1)")
    parser.add_argument("--starred", action="store_true", help="only those that were starred in review")
    parser.add_argument("--no-captions", action="store_true", help="leave out each one's number and name")
    add_force(parser)


def run(options: Namespace) -> None:
    from sketchrnn.formats.folders import list_files
    from sketchrnn.formats.read import read_drawings
    from sketchrnn.report.sheet import write_sheet

    require(options.n >= 1, "-n must be at least 1.")
    refuse_input_as_output(options.out, list_files([options.file]))
    check_output(options.out, "sheet", force=options.force)
    drawings = read_drawings(options.file, options.split, starred=options.starred)
    require(drawings, f"{options.file} has no drawings.")
    pages, first = math.ceil(len(drawings) / options.n), (options.page - 1) * options.n
    require(1 <= options.page <= pages, f"--page must be from 1 to {pages}, for the {len(drawings):,} drawings there.")
    shown = drawings[first : first + options.n]
    captions = [] if options.no_captions else [_caption(number, d) for number, d in enumerate(shown, first)]
    write_sheet(options.out, shown, captions=captions)
    figures = {"drawings": len(drawings), "shown": len(shown), "page": options.page, "pages": pages}
    report(figures | {"sheet": str(options.out)}, as_json=options.json)


def _caption(number: int, drawing: "Drawing") -> str:
    """The number is `sample.py`'s index. Of a long source, the end says most."""
    from sketchrnn.formats.classes import telling_label
    from sketchrnn.ink.drawing import strip_directories

    room = _CAPTION - len(f"{number} ")
    if words := drawing.text or telling_label(drawing):
        name = words if len(words) <= room else words[: room - 1] + "…"
    else:
        name = strip_directories(drawing.origin) if drawing.source else ""
        name = name if len(name) <= room else "…" + name[1 - room :]
    return f"{number} {name}".strip()
