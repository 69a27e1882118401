"""What the review page asks for: a set's drawings, their pages, orders to see them in, and saving decisions."""

import io
import logging
import threading
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from sketchrnn.errors import require
from sketchrnn.formats.catalog import Catalog, UnreadableFile
from sketchrnn.formats.classes import telling_label
from sketchrnn.formats.decisions import CHOICES, WHOLE_PAGE, Decision, get_page, is_digest
from sketchrnn.formats.drawings import Drawings
from sketchrnn.formats.review import ReviewedSet, describe_missing_sidecar
from sketchrnn.formats.svg_out import picture_svg
from sketchrnn.ink.drawing import Drawing, Floats
from sketchrnn.ink.raster import rasterise
from sketchrnn.ink.transforms import rotate_quarter_turns
from sketchrnn.report.likeness import distances, oddness
from sketchrnn.web.fields import Answer, Fields
from sketchrnn.web.server import guarded_app, json_route

log = logging.getLogger(__name__)

MAX_DRAWINGS = 200_000
_SVG = "image/svg+xml"
_CHANGED = "The set has changed. Load this page again."


class Contents:
    """A set's candidates in one sequence, indexed by key."""

    def __init__(self, catalog: Catalog, path: Path) -> None:
        self.drawings = Drawings.joined(catalog.splits.values())
        require(self.drawings, f"{path} has no drawings.")
        require(len(self.drawings) <= MAX_DRAWINGS, f"{path} is past the limit of {MAX_DRAWINGS:,} to review.")
        self.keys = catalog.list_keys()
        self.indices = {key: index for index, key in enumerate(self.keys)}
        self.page_digests = set(map(get_page, self.keys))
        self.notes = [catalog.get_note(key) for key in self.keys]
        self.stroke_pages = catalog.stroke_pages
        stroke_page_digests = self.stroke_pages.digests.tolist()
        self.stroke_page_indices = {f"{digest:016x}": index for index, digest in enumerate(stroke_page_digests)}

    def get_index(self, key: str) -> int:
        """Return a candidate's index, or raise `InputError` for a key from a stale page."""
        require(key in self.indices, _CHANGED)
        return self.indices[key]

    @cached_property
    def pictures(self) -> Floats:
        """Soft and of one weight, so that the layout of the ink counts and not its amount."""
        pictures = np.array([rasterise(drawing, side=24, blur=1.0).ravel() for drawing in self.drawings], np.float32)
        return pictures / np.linalg.norm(pictures, axis=1, keepdims=True).clip(1e-9)


class Review:
    """The routes for the data set at `path`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._snapshot_lock = threading.RLock()  # routes run in a thread pool
        self._set = ReviewedSet(path)
        self._contents = Contents(self._set.catalog, path)
        if message := describe_missing_sidecar(path):
            log.warning(message)
        if self._set.is_catalog_missing:
            log.warning(f"{self._set.directory.path} is missing or incomplete, so only the kept drawings are shown.")

    def get_decisions_path(self) -> Path:
        """Return the file that a decision is written to: the set itself, unless it is foreign."""
        return self._set.sidecar.decisions_file if self._set.is_foreign else self._path

    def _get_snapshot(self) -> tuple[ReviewedSet, Contents]:
        """The set is read again if another process has written it."""
        with self._snapshot_lock:
            if self._path.exists() and not self._set.is_current():
                reviewed_set = ReviewedSet(self._path)
                self._contents = Contents(reviewed_set.catalog, self._path)
                self._set = reviewed_set
            return self._set, self._contents

    def listing(self, _: Fields) -> Answer:
        """Return a row for each candidate and for each unreadable file, and the turns of the pages."""
        reviewed_set, contents = self._get_snapshot()
        decisions = reviewed_set.state.decisions
        pictured_pages = reviewed_set.directory.list_pictured_pages()
        rows = []
        for key, drawing, note in zip(contents.keys, contents.drawings, contents.notes, strict=True):
            page = get_page(key)
            picture = page if page in pictured_pages else None
            row = {
                "key": key,
                "page": page,
                "source": _text(note.path or drawing.origin),
                "points": len(drawing.points),
                "label": _text(telling_label(drawing)),
                "reason": _text(note.reason),
                "twin": _text(note.twin),
                "choice": decisions[key].choice if key in decisions else None,
                "picture": note.cut_from if note.cut_from in contents.stroke_page_indices else picture,
                "box": note.box,
                "sideways": note.is_sideways,
            }
            rows.append(row)
        rows += [_make_unreadable_row(*entry) for entry in enumerate(reviewed_set.catalog.unreadable_files)]
        return {"name": _text(self._path.name), "drawings": rows, "turns": reviewed_set.state.turns}

    def decide(self, fields: Fields) -> Answer:
        """Store `choices` and `turns`, all or none.

        `choices` gives drop, keep, star or null for each key. Null goes back to what `prepare` chose.
        `turns` gives 0 to 3 clockwise quarter turns for each page.
        """
        fields.only("choices", "turns")
        choices = fields.given.get("choices", {})
        turns = fields.given.get("turns", {})
        require(isinstance(choices, dict), "choices must give a choice for each drawing's key.")
        require(isinstance(turns, dict), "turns must give a number of quarter turns for each page.")
        with self._snapshot_lock, self._set.directory.lock():
            require(self._path.exists(), f"{self._path} no longer exists.")
            reviewed_set, contents = self._get_snapshot()
            require(turns.keys() <= contents.page_digests, _CHANGED)
            decisions = dict(reviewed_set.state.decisions)
            for key, choice in choices.items():
                index = contents.get_index(key)
                require(choice is None or choice in CHOICES, f"A choice must be null or one of {', '.join(CHOICES)}.")
                if choice is None:
                    decisions.pop(key, None)
                else:
                    decisions[key] = Decision(choice, decisions.get(key, contents.notes[index]).box)
            all_turns = reviewed_set.state.turns | turns
            reviewed_set.commit_decisions(replace(reviewed_set.state, decisions=decisions, turns=all_turns))
        return {"saved": len(choices) + len(turns)}

    def ranking(self, fields: Fields) -> Answer:
        """The keys, oddest first, or by their likeness to the drawing whose key is `like`."""
        fields.only("like")
        _, contents = self._get_snapshot()
        pictures = contents.pictures
        if like := fields.text("like"):
            scores = distances(pictures, pictures[[contents.get_index(like)]])[:, 0]
        else:
            is_kept = np.array([not note.reason for note in contents.notes])
            scores = -oddness(pictures, pictures[is_kept] if is_kept.any() else pictures)
        return {"keys": [contents.keys[index] for index in np.argsort(scores, kind="stable").tolist()]}

    def drawing(self, request: Request) -> Response:
        """Return a candidate as SVG, rotated by the query's `turns`."""
        _, contents = self._get_snapshot()
        return _make_svg_response(contents.drawings[contents.get_index(request.path_params["key"])], request)

    def picture(self, request: Request) -> Response:
        """Return a page as SVG or JPEG, rotated by the query's `turns`."""
        reviewed_set, contents = self._get_snapshot()
        name = request.path_params["name"]
        if name in contents.stroke_page_indices:
            return _make_svg_response(contents.stroke_pages[contents.stroke_page_indices[name]], request)
        if not (is_digest(name) and (path := reviewed_set.directory.get_picture_path(name)).is_file()):
            raise HTTPException(404, "There is no such picture.")
        jpeg = path.read_bytes()
        if turn_count := _get_turn_count(request):
            rotated = io.BytesIO()
            Image.open(io.BytesIO(jpeg)).rotate(-90 * turn_count, expand=True).save(rotated, "JPEG")
            jpeg = rotated.getvalue()
        return Response(jpeg, media_type="image/jpeg")


def review_app(review: Review, *, host: str) -> Starlette:
    routes = [
        json_route("GET", "drawings", review.listing),
        json_route("POST", "decide", review.decide),
        json_route("POST", "ranking", review.ranking),
        Route("/api/drawing/{key}", review.drawing),
        Route("/api/picture/{name}", review.picture),
    ]
    return guarded_app(routes, front="review.html", host=host)


def _text(text: str | None) -> str | None:
    """A name from a file may hold half a character, which JSON cannot carry."""
    return text and text.encode(errors="replace").decode()


def _make_unreadable_row(index: int, file: UnreadableFile) -> dict[str, Any]:
    key = f"unreadable{index}"
    row = dict.fromkeys(("label", "twin", "choice", "picture"))
    return row | {
        "key": key,
        "page": key,
        "source": _text(file.name),
        "points": 0,
        "reason": "unreadable",
        "problem": _text(file.problem),
        "box": WHOLE_PAGE,
        "sideways": False,
    }


def _make_svg_response(drawing: Drawing, request: Request) -> Response:
    return Response(picture_svg(rotate_quarter_turns(drawing, _get_turn_count(request))), media_type=_SVG)


def _get_turn_count(request: Request) -> int:
    turns = request.query_params.get("turns", "0")
    require(turns in ("0", "1", "2", "3"), f"turns must be 0 to 3, got {turns[:40]!a}.")
    return int(turns)
