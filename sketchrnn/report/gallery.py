"""A folder of drawings on paper: a file each and a sheet, under names that no earlier sampling took."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from sketchrnn.files import claim
from sketchrnn.formats.svg_out import Paper
from sketchrnn.ink.drawing import Drawing
from sketchrnn.report.paper import arrange, write_page


def write_gallery(
    folder: Path, drawings: Sequence[Drawing], paper: Paper, *, kind: str, columns: int | None, titled: bool = False
) -> Path:
    """`kind` is svg or png, and a `titled` SVG names its drawing's source. Returns the sheet's path."""
    placed = [paper.place(drawing) for drawing in drawings]
    folder.mkdir(parents=True, exist_ok=True)
    taken = {path.name.split("-")[0] for path in folder.iterdir()}
    sheet = claim(folder / f"{number:03}-sheet.{kind}" for number in itertools.count(1) if f"{number:03}" not in taken)
    for index, drawing in enumerate(placed):
        path = sheet.with_name(sheet.name.replace("sheet", f"{index:03}"))
        write_page(path, drawing, paper, drawings[index].origin if titled else "")
    write_page(sheet, *arrange(placed, paper, columns))
    return sheet
