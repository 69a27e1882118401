"""Write drawings as the ndjson that `ndjson.py` reads."""

import json
from itertools import pairwise
from typing import Any

import numpy as np

from sketchrnn.ink.drawing import Drawing


def stroke_lists(drawing: Drawing, *, decimals: int = 2) -> list[list[list[Any]]]:
    """`[[xs, ys], ...]`, or with times `[[xs, ys, times], ...]`."""
    rows = np.vstack([drawing.points.T, *([] if drawing.times is None else [drawing.times])]).round(decimals)
    columns = (rows if decimals else rows.astype(int)).tolist()
    return [[column[start:stop] for column in columns] for start, stop in pairwise(drawing.offsets.tolist())]


def ndjson_line(drawing: Drawing, *, decimals: int = 2) -> str:
    notes = {"word": drawing.label, "text": drawing.text, "writer": drawing.writer}
    row: dict[str, Any] = {key: note for key, note in notes.items() if note is not None}
    return json.dumps(row | {"drawing": stroke_lists(drawing, decimals=decimals)}, separators=(",", ":")) + "\n"
