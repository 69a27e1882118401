"""A page of a reMarkable tablet, in the format of its software from version 3 on."""

import logging
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import rmscene
from rmscene.scene_items import Group, Line, Pen, PenColor

from sketchrnn.errors import require
from sketchrnn.formats.left_out import HIGHLIGHTER, warn_left_out
from sketchrnn.formats.painted.curves import polyline_curves
from sketchrnn.formats.painted.ink import ink_of
from sketchrnn.formats.painted.marks import BLACK, WHITE, Mark
from sketchrnn.ink.drawing import Drawing

log = logging.getLogger(__name__)

MAX_BYTES = 64 << 20
_HEADING = b"reMarkable .lines file, version="
_MARKERS = Pen.HIGHLIGHTER_1, Pen.HIGHLIGHTER_2, Pen.SHADER
_INK_BLOCKS = {block.BLOCK_TYPE for block in (rmscene.SceneLineItemBlock, rmscene.SceneGroupItemBlock)}

# It warns of every field that a newer tablet has added. What matters is checked here.
logging.getLogger("rmscene").setLevel(logging.ERROR)


def read_remarkable(path: Path) -> list[Drawing]:
    require(path.stat().st_size <= MAX_BYTES, f"it is past the limit of {MAX_BYTES >> 20} MiB")
    with path.open("rb") as file:
        heading = file.peek()[: len(_HEADING) + 1]
        require(heading.startswith(_HEADING), "it is not a page of a reMarkable")
        require(heading.endswith(b"6"), "it is not in reMarkable's format 6. Open it on the tablet, or export a PDF")
        blocks = list(rmscene.read_blocks(file))
    damaged = {block.get_block_type() for block in blocks if isinstance(block, rmscene.UnreadableBlock)}
    require(not damaged & _INK_BLOCKS, "some of its strokes are damaged, or from a newer tablet. Export a PDF")
    rmscene.build_tree(tree := rmscene.SceneTree(), blocks)

    lines = list(_lines(tree.root, 0))
    marks = [_mark(line, shift) for line, shift in lines if line.tool not in _MARKERS]
    ink = ink_of(marks, None)
    left_out = Counter({HIGHLIGHTER: len(lines) - len(marks), "typed text": int(tree.root_text is not None)})
    warn_left_out(path, left_out + Counter(ink.left_out))
    groups = (block.group for block in blocks if isinstance(block, rmscene.TreeNodeBlock))
    anchors = {group.anchor_id.value for group in groups if group.anchor_id}
    if tree.root_text and len(anchors) > 1:
        log.warning(f"{path}: ink that hangs on lines of typed text may be at the wrong height. Export a PDF.")
    return [ink.drawing]


def _lines(group: Group, shift: float) -> Iterator[tuple[Line, float]]:
    """Erased strokes have no value. Those that hang on typed text are `shift` to the right of where they say."""
    shift += group.anchor_origin_x.value if group.anchor_origin_x else 0
    for child in group.children.values() if group.visible.value else ():
        if isinstance(child, Group):
            yield from _lines(child, shift)
        elif isinstance(child, Line) and child.points:
            yield child, shift


def _mark(line: Line, shift: float) -> Mark:
    points = np.array([(point.x + shift, point.y) for point in line.points])
    curves = polyline_curves(points if len(points) > 1 else points.repeat(2, 0))
    if line.tool == Pen.ERASER_AREA:
        return Mark(curves, fill=WHITE)
    is_white = line.tool == Pen.ERASER or line.color == PenColor.WHITE
    width = sum(point.width for point in line.points) / len(line.points) / 4  # it is stored in quarters
    return Mark(curves, WHITE if is_white else BLACK, width)
