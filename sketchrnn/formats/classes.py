"""The classes that files' names stand for, where their drawings have no labels of their own."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Literal

from sketchrnn.ink.drawing import Drawing, strip_directories

# Google publishes a class as cat.npz, cat.full.npz, sketchrnn.cat.npz, sketchrnn_cat.npz or full_simplified_cat.ndjson.
_AROUND = re.compile(r"^(sketchrnn[._]|full_(simplified|raw|binary)_)|(\.full)?\.[a-z]+(\.gz)?$", re.IGNORECASE)
_CAMERA_DIRECTORY = re.compile(r"DCIM|[1-9]\d\d[A-Z_][A-Z\d_]{4}")  # such as 100APPLE; a camera starts new ones itself
# Which pictures take their directory's name as their class. With "auto" they do if that gives several classes.
PictureClasses = Literal["auto", "all", "none"]


def class_of(path: Path) -> str:
    return _AROUND.sub("", path.name)


def classes_of(
    files: Mapping[Path, Path],
    inputs: Sequence[Path],
    is_picture: Callable[[Path], bool],
    picture_classes: PictureClasses = "auto",
) -> dict[Path, str]:
    """A picture's folder, or a stroke file's name, if there are several. `files` are as `list_files` gives them."""
    has_several_directories = sum(path.is_dir() for path in inputs) > 1
    given = set(inputs)
    classes = {}
    for path, name in files.items():
        if not is_picture(path):
            classes[path] = class_of(path)
            continue
        directory_name = name.parent.name.removesuffix(".zip") or path.absolute().parent.name
        is_grouped = name.parent.name or (has_several_directories and path not in given)
        is_implied = picture_classes == "auto" and is_grouped and not _CAMERA_DIRECTORY.fullmatch(directory_name)
        if is_implied or picture_classes == "all":
            classes[path] = directory_name
    return classes if len(set(classes.values())) > 1 or picture_classes == "all" else {}


def telling_label(drawing: Drawing) -> str | None:
    """Its label, unless that only repeats its file's name."""
    file_name = strip_directories(drawing.origin).partition("#")[0]
    return None if drawing.label == class_of(Path(file_name)) else drawing.label
