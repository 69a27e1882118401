"""W3C InkML: the traces that the pen drew, with the file's `truth` and `writer` annotations."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from sketchrnn.errors import require
from sketchrnn.formats.left_out import HIGHLIGHTER, warn_left_out
from sketchrnn.formats.xml_file import MAX_DEPTH, read_xml
from sketchrnn.ink.drawing import Drawing, Floats

_ID = "{http://www.w3.org/XML/1998/namespace}id"
# A prefix says whether a value is itself (!), a difference (') or a second difference ("), until the next prefix.
_VALUE = re.compile(r"""(?:([!'"])\s*)?([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|-?#[0-9A-Fa-f]+|[TF*?])|(\S)""")


class _Format(NamedTuple):
    channels: tuple[str, ...] = ("X", "Y")
    scale: tuple[float, ...] = (1, 1, 1)  # of X, Y and T


class _Stroke(NamedTuple):
    traces: list[Element]  # several, if it is continued
    form: _Format | None
    is_highlighter: bool


def read_inkml(path: Path) -> list[Drawing]:
    root = read_xml(path)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    require(root.tag == "ink", "it is a saved web page or other XML, not InkML")
    strokes = _Contexts(root).strokes()
    pens = [stroke for stroke in strokes if not stroke.is_highlighter] or strokes
    warn_left_out(path, {HIGHLIGHTER: len(strokes) - len(pens)})
    spare = root.find(".//traceFormat")
    spare_format = _Format() if spare is None else _format(spare, root)
    rows = [_decode(stroke, spare_format, number) for number, stroke in enumerate(pens, 1)]
    points = np.concatenate([np.empty((0, 3)), *rows])
    notes = {note.get("type"): (note.text or "").strip() or None for note in root.iterfind("annotation")}
    times = points[:, 2] if len(points) and np.isfinite(points[:, 2]).all() else None
    text = notes.get("truth") or notes.get("transcription") or notes.get("label")
    return [Drawing.from_strokes((r[:, :2] for r in rows), times=times, text=text, writer=notes.get("writer"))]


class _Contexts:
    """Which channels and which brush each trace has. Contexts refer to each other, to sources and to formats."""

    def __init__(self, root: Element) -> None:
        self.root = root
        self.named = {name: element for element in root.iter() if (name := element.get(_ID) or element.get("id"))}
        self.known: dict[Element, _Format | None] = {}

    def strokes(self) -> list[_Stroke]:
        strokes, owners = list[_Stroke](), dict[Element | None, _Stroke]()
        for trace, form, brush in self._within(self.root, None, None, 0):
            stroke = None
            if trace.get("continuation") in ("middle", "end"):
                stroke = owners.get(self._target(trace, "priorRef"), strokes[-1] if strokes else None)
            if stroke is None:
                strokes.append(stroke := _Stroke([], form, brush is not None and self._is_highlighter(brush)))
            stroke.traces.append(trace)
            owners[trace] = stroke
        return [stroke for stroke in strokes if stroke.traces[0].get("type") != "penUp"]

    def _within(
        self, group: Element, form: _Format | None, brush: Element | None, depth: int
    ) -> Iterator[tuple[Element, _Format | None, Element | None]]:
        require(depth <= MAX_DEPTH, f"it nests past the limit of {MAX_DEPTH} levels")
        for child in group:
            if child.tag in ("context", "traceFormat"):
                form, brush = self._resolve(child, 0) or form, self._brush(child, brush)
            elif child.tag in ("traceGroup", "trace"):
                own = self._resolve(self._target(child, "contextRef"), 0) or form, self._brush(child, brush)
                if child.tag == "traceGroup":
                    yield from self._within(child, *own, depth + 1)
                else:
                    yield child, *own
            elif child.tag == "definitions":
                require(child.find(".//trace") is None, "it keeps traces among its definitions, which are not read")

    def _target(self, element: Element, reference: str) -> Element | None:
        return self.named.get(element.get(reference, "").removeprefix("#"))

    def _chain(self, element: Element | None, reference: str) -> Iterator[Element]:
        """The element, the one that it refers to, and so on."""
        for _ in range(MAX_DEPTH):
            if element is None:
                return
            yield element
            element = self._target(element, reference)

    def _brush(self, element: Element, outer: Element | None) -> Element | None:
        found = (
            b for own in self._chain(element, "contextRef") for b in (own.find("brush"), self._target(own, "brushRef"))
        )
        return next((brush for brush in found if brush is not None), outer)

    def _is_highlighter(self, brush: Element) -> bool:
        """Office says so by how it paints. Others give it a flat tip, and let the ink through."""
        inherited = reversed(list(self._chain(brush, "brushRef")))
        said = {part.get("name"): part.get("value") for own in inherited for part in own.iterfind("brushProperty")}
        is_clear = float(said.get("transparency") or 0) > 0
        return said.get("rasterOp") == "maskPen" or (is_clear and said.get("tip") == "rectangle")

    def _resolve(self, element: Element | None, depth: int) -> _Format | None:
        require(depth <= MAX_DEPTH, "its contexts refer to each other in a circle")
        if element is not None and element not in self.known:
            own = next(element.iter("traceFormat"), None)
            others = (self._target(element, name) for name in ("traceFormatRef", "inkSourceRef", "contextRef"))
            found = (self._resolve(other, depth + 1) for other in others)
            self.known[element] = next(filter(None, found), None) if own is None else _format(own, element)
        return None if element is None else self.known[element]


def _format(trace_format: Element, source: Element) -> _Format:
    channels = {channel.get("name", ""): channel for channel in trace_format.iterfind("channel")}
    require({"X", "Y"} <= channels.keys(), "a trace format has no X or no Y channel")
    given = (p for p in source.iter("channelProperty") if p.get("name") == "resolution")
    resolution = {p.get("channel"): float(p.get("value", 0)) for p in given}
    across, down = resolution.get("X", 0), resolution.get("Y", 0)
    x, y = (-1 if channels[axis].get("orientation") == "-ve" else 1 for axis in "XY")
    seconds = "T" in channels and channels["T"].get("units") == "s"
    return _Format(tuple(channels), (x, y * (across / down if min(across, down) > 0 else 1), 1000 if seconds else 1))


def _decode(stroke: _Stroke, spare: _Format, number: int) -> Floats:
    """Rows of x, y and time, or NaN for no time."""
    points = []
    for trace in stroke.traces:
        own = [_VALUE.findall(point) for point in (trace.text or "").split(",") if point.strip()]
        # Each trace begins with plain values unless it says otherwise, though it may go on from the last.
        points += [[(prefix or "!", *rest) for prefix, *rest in first] for first in own[:1]] + own[1:]
    require(not any(stray for point in points for *_, stray in point), f"trace {number} holds more than numbers")
    # Many files define a format and never refer to it. It counts only for points that the default cannot explain.
    is_spare = bool(points) and 2 < len(spare.channels) <= len(points[0])
    form = stroke.form or (spare if is_spare else _Format())
    rows = np.full((len(points), 3), np.nan)
    for axis, name in enumerate("XYT"):
        place = form.channels.index(name) if name in form.channels else None
        if place is not None and all(place < len(point) for point in points):
            rows[:, axis] = _channel([point[place] for point in points])
    require(np.isfinite(rows[:, :2]).all(), f"trace {number} has a point without a finite X and Y")
    return rows * form.scale


def _channel(tokens: list[tuple[str, ...]]) -> list[float]:
    values, mode, given, value, speed = list[float](), "!", np.nan, 0.0, 0.0
    for prefix, token, _ in tokens:
        mode = prefix or mode
        if token != "*":  # which repeats the last
            given = (
                np.nan if token in "TF?" else float.fromhex(token.replace("#", "")) if "#" in token else float(token)
            )
        speed = {"!": (given - value) * bool(values), "'": given, '"': speed + given}[mode]
        value = given if mode == "!" else value + speed
        values.append(value)
    return values
