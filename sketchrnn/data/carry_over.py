"""Match the decisions of an earlier `prepare` to new drawings, by their boxes on their pages."""

from collections import defaultdict
from dataclasses import replace
from enum import IntEnum

from sketchrnn.formats.catalog import Catalog
from sketchrnn.formats.decisions import Box, Decision, get_page

_MIN_IOU = 0.7  # the intersection over union of two boxes of one drawing
_MIN_COVERAGE = 0.8  # the fraction of a part's box that is inside the box of the whole
_PADDING = 0.002  # so that the box of a horizontal or vertical line has an area


class Status(IntEnum):
    """What a drawing was in the earlier set. Of two scans of one figure, the one with the lower status is kept.

    So a retake replaces a dropped photo, but a second scan that was already set aside does not come back.
    """

    KEPT = 0
    NEW = 1
    DROPPED = 2
    SET_ASIDE = 3


class History:
    """The boxes and statuses of an earlier set's candidates and decisions."""

    def __init__(self, catalog: Catalog, decisions: dict[str, Decision]) -> None:
        self._entries: dict[str, list[tuple[Box, Status]]] = defaultdict(list)
        for key, decision in decisions.items():
            status = Status.DROPPED if decision.choice == "drop" else Status.KEPT
            self._entries[get_page(key)].append((decision.box, status))
        for key, note in catalog.notes.items():
            if key not in decisions:
                self._entries[get_page(key)].append((note.box, Status.SET_ASIDE if note.reason else Status.KEPT))

    def get_status(self, page: str, box: Box) -> Status:
        """Return the status of the earlier drawing on `page` that overlaps `box` most, or NEW if none does."""
        entries = self._entries.get(page, [])
        overlaps = [
            (-_compute_iou(box, other), status) for other, status in entries if _compute_intersection(box, other)
        ]
        return min(overlaps)[1] if overlaps else Status.NEW


def carry_over_decisions(decisions: dict[str, Decision], catalog: Catalog, history: History) -> dict[str, Decision]:
    """Return `decisions` under the keys of `catalog`. One that matches nothing keeps its key, in case it returns."""
    if not decisions:
        return {}
    carried = dict(decisions)
    keys_by_page = defaultdict(list)
    for key in catalog.list_keys():
        keys_by_page[get_page(key)].append(key)
    unmatched_keys = sorted(decisions.keys() - set(catalog.list_keys()))

    def list_undecided_boxes(key: str) -> dict[str, Box]:
        return {other: catalog.get_note(other).box for other in keys_by_page[get_page(key)] if other not in carried}

    for key in unmatched_keys:
        boxes = list_undecided_boxes(key)
        overlaps = {other: _compute_iou(decisions[key].box, box) for other, box in boxes.items()}
        if max(overlaps.values(), default=0) > _MIN_IOU:
            best_key = max(overlaps, key=overlaps.__getitem__)
            carried[best_key] = replace(carried.pop(key), box=boxes[best_key])
    # A new recipe or tracer may split or trim a dropped drawing. Its parts stay dropped.
    for key in unmatched_keys:
        if key in carried and carried[key].choice == "drop":
            part_decisions = {
                other: Decision("drop", box)
                for other, box in list_undecided_boxes(key).items()
                if _compute_intersection(box, carried[key].box) > _MIN_COVERAGE * _compute_intersection(box, box)
                and history.get_status(get_page(key), box) == Status.DROPPED
            }
            carried |= part_decisions
    return carried


def _compute_intersection(first: Box, second: Box) -> float:
    width = min(first[2], second[2]) - max(first[0], second[0]) + 2 * _PADDING
    height = min(first[3], second[3]) - max(first[1], second[1]) + 2 * _PADDING
    return max(width, 0) * max(height, 0)


def _compute_iou(first: Box, second: Box) -> float:
    intersection = _compute_intersection(first, second)
    union = _compute_intersection(first, first) + _compute_intersection(second, second) - intersection
    return intersection / union if intersection else 0.0
