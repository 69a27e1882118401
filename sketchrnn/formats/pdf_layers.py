"""Evaluate the optional content (layers) of annotations, which PDFium neither applies nor exposes."""

from pathlib import Path
from typing import Any

import pikepdf

from sketchrnn.errors import require
from sketchrnn.formats.xml_file import MAX_DEPTH


def find_hidden_layer_annotations(path: Path) -> list[set[int]]:
    """Return, for each page, the indices of the annotations that are off in the default layer configuration."""
    with pikepdf.open(path) as document:
        configuration: Any = document.Root.get("/OCProperties", pikepdf.Dictionary()).get("/D", pikepdf.Dictionary())
        layers = _LayerStates(configuration)
        hidden_indices = []
        for page in document.pages:
            annotations: Any = page.obj.get("/Annots", pikepdf.Array())
            entries = [item.get("/OC") if isinstance(item, pikepdf.Dictionary) else None for item in annotations]
            hidden_indices.append({index for index, entry in enumerate(entries) if not layers.is_visible(entry)})
    return hidden_indices


class _LayerStates:
    """The state of each optional content group under `configuration`, as in ISO 32000-1, section 8.11."""

    def __init__(self, configuration: Any) -> None:
        self._is_on_by_default = configuration.get("/BaseState") != "/OFF"
        self._states = {group.objgen: True for group in configuration.get("/ON", ()) if group is not None}
        self._states |= {group.objgen: False for group in configuration.get("/OFF", ()) if group is not None}

    def is_visible(self, entry: Any) -> bool:
        """Return whether an /OC entry is on. It is a group, a membership dictionary or None."""
        if entry is None:
            return True
        if entry.get("/Type") != "/OCMD":
            return self._is_group_on(entry)
        if "/VE" in entry:
            return self._evaluate_expression(entry["/VE"], depth=0)
        groups = entry.get("/OCGs")
        if groups is None:
            return True
        states = [
            self._is_group_on(group)
            for group in (groups if isinstance(groups, pikepdf.Array) else [groups])
            if group is not None
        ]
        policies = {"/AllOn": all(states), "/AnyOff": not all(states), "/AllOff": not any(states)}
        return not states or policies.get(str(entry.get("/P")), any(states))

    def _is_group_on(self, group: Any) -> bool:
        is_off_on_screen = group.get("/Usage", {}).get("/View", {}).get("/ViewState") == "/OFF"
        return not is_off_on_screen and self._states.get(group.objgen, self._is_on_by_default)

    def _evaluate_expression(self, expression: Any, depth: int) -> bool:
        require(depth <= MAX_DEPTH, f"it nests past the limit of {MAX_DEPTH} levels")
        if not isinstance(expression, pikepdf.Array):
            return self._is_group_on(expression)
        operator, *operands = expression
        states = [self._evaluate_expression(operand, depth + 1) for operand in operands]
        return {"/And": all(states), "/Not": not any(states)}.get(str(operator), any(states))
