"""What a request may hold, checked field by field so that a refusal can name the cause."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from starlette.exceptions import HTTPException
from starlette.requests import Request

from sketchrnn.data.usable import MAX_COORDINATE
from sketchrnn.errors import InputError, require
from sketchrnn.ink.drawing import Drawing, Floats

MAX_BYTES, MAX_POINTS, MAX_STROKES, MAX_TEXT = 4 << 20, 50_000, 2000, 500
Answer = dict[str, Any]


@dataclass(frozen=True)
class Fields:
    given: dict[str, Any]

    @classmethod
    async def of(cls, request: Request) -> "Fields":
        body = bytearray()
        too_large = HTTPException(413, f"The request is past the limit of {MAX_BYTES >> 20} MiB.")
        if int(request.headers.get("content-length", 0)) > MAX_BYTES:
            raise too_large
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BYTES:
                raise too_large
        # A form on another site cannot send this type without the browser asking first.
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            raise HTTPException(415, "Send JSON, with Content-Type: application/json.")
        try:
            given = json.loads(body or b"{}")
        except (ValueError, RecursionError) as error:
            raise InputError("The request is not JSON.") from error
        require(isinstance(given, dict), "The request must be a JSON object.")
        return cls(given)

    def only(self, *names: str) -> None:
        for name in self.given:
            require(name in names, f"{name[:40]!a} is not a field here. The fields are: {', '.join(names) or 'none'}.")

    def number(self, name: str, default: Any, low: float, high: float, *, whole: bool = False) -> Any:
        value = self.given.get(name)
        fits = value is None or (type(value) in ((int,) if whole else (int, float)) and low <= value <= high)
        require(fits, f"{name} must be a {'whole ' * whole}number from {low:g} to {high:g}.")
        return default if value is None else value

    def text(self, name: str) -> str | None:
        value = self.given.get(name)
        fits = value is None or (isinstance(value, str) and len(value) <= MAX_TEXT)
        require(fits, f"{name} must be text of at most {MAX_TEXT} characters.")
        value = " ".join((value or "").split())
        require(value == value.encode(errors="replace").decode(), f"{name} is not valid Unicode.")
        return value or None

    def texts(self, name: str) -> list[str] | None:
        value = self.given.get(name)
        fits = value is None or (isinstance(value, list) and all(isinstance(each, str) for each in value))
        require(fits, f"{name} must be a list of texts.")
        return None if value is None else [Fields({name: each}).text(name) or "" for each in value]

    def choice(self, name: str, choices: Sequence[str]) -> str:
        require(self.given.get(name) in choices, f"{name} must be one of: {', '.join(choices)}.")
        return self.given[name]

    def box(self, name: str) -> Floats | None:
        """Two corners, from `[left, top, width, height]`."""
        if (value := self.given.get(name)) is None:
            return None
        fits = isinstance(value, list) and len(value) == 4
        fits = fits and all(type(each) in (int, float) and abs(each) <= MAX_COORDINATE for each in value)
        require(fits and min(value[2:]) > 0, f"{name} must be [left, top, width, height].")
        return np.reshape(value, (2, 2)).cumsum(0, float)

    def drawing(self) -> Drawing:
        """`[[xs, ys], ...]` or `[[xs, ys, times], ...]`, as in the files."""
        strokes = self.given.get("drawing")
        require(isinstance(strokes, list) and strokes, "drawing must be a list of one or more strokes.")
        assert strokes
        require(len(strokes) <= MAX_STROKES, f"drawing is past the limit of {MAX_STROKES:,} strokes.")
        rows = [_stroke(stroke, number) for number, stroke in enumerate(strokes, 1)]
        require(sum(map(len, rows)) <= MAX_POINTS, f"drawing is past the limit of {MAX_POINTS:,} points.")
        times = np.concatenate([row[:, 2] for row in rows]) if all(row.shape[1] == 3 for row in rows) else None
        return Drawing.from_strokes((row[:, :2] for row in rows), times=times, source="The drawing")


def _stroke(stroke: Any, number: int) -> Any:
    shaped = isinstance(stroke, list) and len(stroke) in (2, 3) and all(isinstance(part, list) for part in stroke)
    require(shaped, f"Stroke {number} must be [xs, ys] or [xs, ys, times].")
    require(len({*map(len, stroke)}) == 1 and stroke[0], f"Stroke {number} needs as many xs as ys, and at least one.")
    require(
        {type(value) for part in stroke for value in part} <= {int, float}, f"Stroke {number} holds more than numbers."
    )
    # Times may count milliseconds from 1970.
    for part, limit in zip(stroke, (MAX_COORDINATE, MAX_COORDINATE, 1e18), strict=False):
        require(
            all(abs(value) <= limit for value in part),
            f"Stroke {number} has a number that is not finite, or too large.",
        )
    return np.array(stroke, float).T
