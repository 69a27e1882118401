"""Write synthetic handwriting to a file, or set it beside real ink."""

import itertools
import logging
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sketchrnn.cli.console import add_force, report
from sketchrnn.errors import require
from sketchrnn.files import claim, write_text
from sketchrnn.formats.outputs import check_output

if TYPE_CHECKING:
    from sketchrnn.synth.lines import Synthesis

log = logging.getLogger(__name__)

_CHECKED = 300


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help="a new .ndjson or .ndjson.gz; by default synth-N.ndjson"
    )
    parser.add_argument("-n", "--n", type=int, default=1000, help="how many lines (1,000)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--check", type=Path, metavar="REAL", help="write a page, and no lines, that compares with this ink"
    )
    style = parser.add_argument_group("the ink, as synth.* sets it for training", argument_default=SUPPRESS)
    style.add_argument("--fonts", metavar="FOLDER", help="without it, only the built-in hand writes")
    style.add_argument("--text", nargs="+", metavar="FILE", help="sentences, one a line")
    style.add_argument("--exclude", nargs="+", metavar="FILE", help="ink whose texts must never be written")
    style.add_argument("--tracer", choices=("loops", "simple"), help="of outline fonts (loops)")
    style.add_argument("--builtin", type=float, metavar="SHARE", help="of lines in the built-in hand (0.4)")
    style.add_argument("--single-line", type=float, metavar="SHARE", help="of lines in single-line fonts (0.05)")
    style.add_argument("--sentences", type=float, metavar="SHARE", help="of real sentences (0.5)")
    style.add_argument("--smoothing", type=float, metavar="X_HEIGHTS", help="(0)")
    for switch in ("lognormal", "width", "speed", "slant"):
        style.add_argument(f"--{switch}", action=BooleanOptionalAction, help="(on)")
    add_force(parser)


def run(options: Namespace) -> None:
    from sketchrnn.synth.lines import Synthesis

    require(options.n >= 1 and options.seed >= 0, "-n must be at least 1, and --seed 0 or more.")
    style = Synthesis(**{f.name: getattr(options, f.name) for f in fields(Synthesis) if f.name in options})
    report((_check if options.check else _write)(style, options), as_json=options.json)


def _write(style: "Synthesis", options: Namespace) -> dict[str, Any]:
    from sketchrnn.data.synthetic import write_lines

    if out := options.out:
        is_ink = out.name.lower().endswith((".ndjson", ".ndjson.gz"))
        require(is_ink, f"--out must end in .ndjson or .ndjson.gz, unlike {out}.")
        check_output(out, None, force=options.force)  # synthetic ink cannot be told from a person's own
    else:
        out = claim(Path(f"synth-{number}.ndjson") for number in itertools.count(1))
    try:
        write_lines(out, style, count=options.n, seed=options.seed)
    finally:
        if not options.out and not out.stat().st_size:
            out.unlink()
    return {"lines": options.n, "out": str(out)}


def _check(style: "Synthesis", options: Namespace) -> dict[str, Any]:
    from sketchrnn.data.synthetic import same_words
    from sketchrnn.data.usable import usable, with_texts
    from sketchrnn.formats.read import read_drawings
    from sketchrnn.ink.drawing import spread
    from sketchrnn.report.ink_check import REAL, check_page, ink_figures, ink_warnings

    require(not options.out or options.out.suffix.lower() == ".html", "With --check, --out must end in .html.")
    if options.out:
        check_output(options.out, "ink check", force=options.force)
    given, name = read_drawings(options.check), str(options.check)
    real = with_texts(usable(spread(given, _CHECKED), name, log.warning), name, log.warning)
    sources = {REAL: real, **same_words(real, style, seed=options.seed)}
    figures = {source: ink_figures(lines) for source, lines in sources.items()}
    out = options.out or claim(Path(f"check-{number}.html") for number in itertools.count(1))
    write_text(out, check_page(sources, figures))
    return figures | {"warnings": ink_warnings(figures["synthetic"], figures[REAL]), "report": str(out)}
