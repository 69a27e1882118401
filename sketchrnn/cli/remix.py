"""Make new drawings as collages of a set's training drawings."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sketchrnn.cli.console import report
from sketchrnn.errors import InputError, require


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="SET.npz")
    parser.add_argument("-n", "--n", type=int, default=16, help="how many (16)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("remixes"), metavar="FOLDER", help="by default remixes")
    parser.add_argument("--label", help="only this class")
    parser.add_argument("--no-mirror", action="store_true", help="never take a part from a mirror image")
    parser.add_argument("--page", default="a4", help="a3 to a6, letter, or a size such as 200x150 (a4)")
    parser.add_argument("--smooth", action="store_true", help="curves through the points")


def run(options: Namespace) -> None:
    from sketchrnn.collage.remix import remix
    from sketchrnn.data.stars import read_stars
    from sketchrnn.formats.read import read_drawings
    from sketchrnn.formats.svg_out import Paper
    from sketchrnn.report.gallery import write_gallery

    require(options.n >= 1, "-n must be at least 1.")
    paper, drawings = Paper(options.page, smooth=options.smooth), read_drawings(options.file, "train")
    stars = read_stars([options.file])
    if options.label:
        known = ", ".join(drawings.labels) or "none"
        require(options.label in drawings.labels, f"{options.file} has no class {options.label}. It has: {known}.")
        drawings = drawings.where(drawings.has("label", options.label.__eq__))
        stars = stars.where(stars.has("label", options.label.__eq__))
    try:
        remixes = remix(drawings, options.n, options.seed, favourites=stars, mirror=not options.no_mirror)
    except InputError as error:
        raise InputError(f"{options.file}: {error}") from error
    sheet = write_gallery(options.out, remixes, paper, kind="svg", columns=None, titled=True)
    report({"remixes": len(remixes), "stars": len(stars), "sheet": str(sheet)}, as_json=options.json)
