"""Open an SVG's XML, and refuse one that nests or expands without bound."""

from pathlib import Path
from xml.etree.ElementTree import Element

from sketchrnn.errors import require
from sketchrnn.formats.xml_file import MAX_DEPTH, read_xml

MAX_ELEMENTS = 2_000_000  # after every <use> is expanded
_MOST_TIMES, _FREE = 200, 50_000
_NAMESPACE = "{http://www.w3.org/2000/svg}"


class Tree:
    def __init__(self, path: Path) -> None:
        self.root = root = read_xml(path)
        for element in root.iter():
            element.tag = element.tag.removeprefix(_NAMESPACE)
        require(root.tag == "svg", "it is a saved web page or other XML, not an SVG")
        self.named = {f"#{element.get('id')}": element for element in reversed(list(root.iter())) if element.get("id")}
        self._sizes: dict[Element, int] = {}
        self._room = min(_FREE + _MOST_TIMES * sum(map(_own_size, root.iter())), MAX_ELEMENTS)
        self._expanded_size(root, 0)

    def linked(self, element: Element) -> Element | None:
        return self.named.get((element.get("href") or element.get("{http://www.w3.org/1999/xlink}href") or "").strip())

    def visit(self, element: Element, depth: int) -> None:
        """Clips and masks expand too, and only a walk finds by how much, since a style sheet may name them."""
        self._room -= _own_size(element)
        self._check(0, depth)

    def _expanded_size(self, element: Element, depth: int) -> int:
        self._check(0, depth)
        if element not in self._sizes:
            used = self.linked(element) if element.tag == "use" else None
            inner = sum(self._expanded_size(child, depth + 1) for child in [*element, used] if child is not None)
            self._sizes[element] = _own_size(element) + inner
            self._check(self._sizes[element], depth)
        return self._sizes[element]

    def _check(self, size: int, depth: int) -> None:
        require(depth <= MAX_DEPTH, f"it nests past the limit of {MAX_DEPTH} levels, or an element refers to itself")
        require(
            size <= self._room,
            f"it expands past the limit of {_MOST_TIMES} times its size, or {MAX_ELEMENTS:,} elements",
        )


def _own_size(element: Element) -> int:
    return 1 + len(element.get("d") or element.get("points") or "") // 200
