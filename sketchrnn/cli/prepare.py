"""Turn scans, photos, PDFs, SVGs or stroke files into a data set, with an HTML report beside it."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from sketchrnn.cli.console import add_force, printable, report
from sketchrnn.errors import require
from sketchrnn.files import refuse_input_as_output, write_text
from sketchrnn.formats.outputs import check_output

if TYPE_CHECKING:
    from sketchrnn.data.prepare_options import PrepareOptions

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", type=Path, nargs="+", metavar="INPUT", help="files and folders")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.npz")
    names = "sketchbook (the default), whole, none, v2-splicedata, 20231214, 20231214-filtered, or a YAML file"
    parser.add_argument("--recipe", metavar="NAME", help=names)
    parser.add_argument("--join", choices=("seed", "retrace"), help="how to join strokes, in place of the recipe's way")
    parser.add_argument("--format", choices=("sketchrnn", "magenta"), default="sketchrnn")
    parser.add_argument("--valid-share", type=float, help="of the pages that have no split yet (0.1)")
    parser.add_argument("--seed", type=int, help="chooses those pages (0)")
    parser.add_argument("--classes", action="store_true", default=None, help="label each picture by its directory")
    parser.add_argument("--replace", action="store_true", help="remove the set's pages that are not among the inputs")
    add_force(parser)


def run(options: Namespace) -> None:
    from sketchrnn.data.set_update import SetUpdate
    from sketchrnn.formats.folders import list_files
    from sketchrnn.formats.npz import write_magenta
    from sketchrnn.formats.read import SPLITS
    from sketchrnn.report.preparation import preparation_report

    out = options.out
    report_path = out.with_suffix(".html")
    is_magenta = options.format == "magenta"
    require(out.suffix.lower() == ".npz", f"--out must end in .npz, unlike {out}.")
    prepare_options = _parse_prepare_options(options)
    files = list_files(options.inputs)
    for path, kind in ((out, "data set"), (report_path, "report")):
        refuse_input_as_output(path, files)
        check_output(path, kind, force=options.force)
    update = SetUpdate(out, replace_pages=options.replace, force=options.force)
    page_paths = [*files, *map(Path, update.list_stored_names())]
    for tracing in prepare_options.get_recipe().tracing:
        require(any(map(tracing.is_for, page_paths)), f"{options.recipe}: trace: no input matches {tracing.files}.")
    is_reviewed = update.previous_state.decisions or update.previous_state.turns
    advice = f"Give another --out, and {out} as the input with --recipe none."
    require(not (is_magenta and is_reviewed), f"{out} has been reviewed. {advice}")

    prepared = update.prepare(options.inputs, prepare_options)
    figures = prepared.figures()
    splits = {name: table for name, table in prepared.splits.items() if table}
    for line in prepared.losses():
        log.warning(printable(line))
    html = preparation_report(
        prepared.recipe, figures, list(splits.values()), prepared.aside, prepared.examples, prepared.scans
    )
    write_text(report_path, html)
    if is_magenta:
        update.check_for_losses(prepared)
        require(splits, f"No drawing was left to write to {out}. {report_path} shows why.")
        write_magenta(out, splits)
    else:
        # An earlier set outlives a run that kept nothing. A new one is written, so that there is something to review.
        require(splits or not out.exists(), f"No drawing was left, so {out} stays as it was. {report_path} shows why.")
        splits = update.commit(prepared)
        advice = f"{report_path} shows why, and `sketchrnn review {out}` restores them."
        require(any(splits.values()), f"No drawing was left in {out}. {advice}")
        if prepared.aside:
            log.warning(f"All that was dropped is set aside: `sketchrnn review {out}` shows it, and restores it.")
    figures["drawings"] = sum(map(len, splits.values()))
    figures |= {name: len(splits.get(name, [])) for name in SPLITS}
    logged = () if options.json else ("dropped", "blank", "unread")
    paths = {"out": str(out), "report": str(report_path)}
    report({name: value for name, value in figures.items() if name not in logged} | paths, as_json=options.json)


def _parse_prepare_options(options: Namespace) -> "PrepareOptions":
    from sketchrnn.data.prepare_options import PrepareOptions
    from sketchrnn.prep.recipe import Recipe

    require(0 <= (options.valid_share or 0) < 1, f"--valid-share must be in [0, 1), got {options.valid_share}.")
    require((options.seed or 0) >= 0, f"--seed must be 0 or more, got {options.seed}.")
    recipe = Recipe.load(options.recipe or "sketchbook") if options.recipe or options.join else None
    if recipe and options.join:
        recipe = recipe.joined_by(options.join)
    return PrepareOptions(recipe, options.valid_share, options.seed, options.classes)
