"""Set runs side by side: curves, settings, samples, and scores on drawings that none of them trained on."""

import itertools
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sketchrnn.cli.console import add_force, report
from sketchrnn.errors import require
from sketchrnn.files import claim, write_text
from sketchrnn.formats.outputs import check_output


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("runs", type=Path, nargs="+", metavar="RUN", help="runs' folders, or a sweep's")
    parser.add_argument("--out", type=Path, metavar="PAGE.html", help="by default a new compare-N.html")
    parser.add_argument("--on", type=Path, metavar="FILE", help="score on this file's held-out drawings")
    parser.add_argument("--temperature", type=float, default=0.7, help="of the samples (0.7)")
    add_force(parser)


def run(options: Namespace) -> None:
    require(not options.out or options.out.suffix.lower() == ".html", "--out must end in .html.")
    if options.out:
        check_output(options.out, "comparison", force=options.force)
    from sketchrnn.runs.compare import compare

    figures, page = compare(options.runs, on=options.on, temperature=options.temperature)
    out = options.out or claim(Path(f"compare-{number}.html") for number in itertools.count(1))
    write_text(out, page)
    if options.json:
        report(figures | {"report": str(out)}, as_json=True)
        return
    last = next((name for name in ("error", "cer") if name in figures["runs"][0]), "picture_distance")
    print(f"{'nll':>8} {last.replace('_distance', 's'):>8} {'step':>7}  run")
    for entry in figures["runs"]:
        scores = (f"{'-':>8}" if entry[name] is None else f"{entry[name]:8.3f}" for name in ("nll", last))
        settings = (f"{key}={value}" for key, value in entry["settings"].items())
        print(*scores, f"{entry['best_step']:7} ", entry["run"], *settings)
    print(*figures["notes"], f"Report: {out}", sep="\n")
