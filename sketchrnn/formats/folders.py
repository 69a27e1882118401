"""The files that a user means by a list of files and folders."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from sketchrnn.errors import require
from sketchrnn.formats.outputs import kind_of
from sketchrnn.formats.set_file import header_of

_LITTER = ("__MACOSX", "Thumbs.db", "desktop.ini")


def list_files(inputs: Sequence[Path], *, notify: Callable[[str], object] | None = None) -> dict[Path, Path]:
    """Each file once, in a fixed order, with its name from its input on."""
    found: dict[Path, tuple[Path, Path]] = {}
    for given in inputs:
        require(given.exists(), f"{given} does not exist.")
        for path in _without_our_own(sorted(_walk(given, set())), notify) if given.is_dir() else [given]:
            found.setdefault(path.resolve(), (path, path.relative_to(given if given.is_dir() else given.parent)))
    require(found, f"{', '.join(map(str, inputs))} holds no files.")
    return dict(found.values())


def _without_our_own(paths: list[Path], notify: Callable[[str], object] | None) -> list[Path]:
    """What `prepare` has written among a folder's pages is not more pages. A folder of sets alone is read."""
    reports = {path for path in paths if path.suffix == ".html" and path.is_file() and kind_of(path) == "report"}
    sets = [path for path in paths if path.suffix.lower() == ".npz"]
    sets = [path for path in sets if path.with_suffix(".html") in reports or header_of(path).get("review")]
    if len(reports) + len(sets) == len(paths):
        return sets
    for path in sets:
        if notify:
            notify(f"Passed over {path}, which `prepare` wrote. To read it too, name it as an input.")
    return [path for path in paths if path not in reports and path not in sets]


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    seen.add(folder.resolve())
    for path in folder.iterdir():
        if path.name.startswith(".") or path.name in _LITTER or _is_review(path):
            continue
        if not path.is_dir():
            yield path
        elif path.resolve() not in seen:  # links can lead in a circle
            yield from _walk(path, seen)


def _is_review(path: Path) -> bool:
    """A set's review folder holds copies of its pages, which must not be read as more pages."""
    patterns = ("catalog-*.npz", "pages-*.npz", f"pictures/{'[0-9a-f]' * 16}.jpg", "pieces.json", "decisions.json")
    return path.suffix == ".review" and any(any(path.glob(pattern)) for pattern in patterns)
