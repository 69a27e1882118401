"""The one rule for files that are in an output's way.

A command replaces only its own kind of output, never a checkpoint, and anything else only when it is forced to.
"""

import re
import zipfile
from pathlib import Path

from sketchrnn.errors import require

MARK = b"sketchrnn"  # for formats that have room for their maker's name
_CHECKPOINTS = (".ckpt", ".pt", ".pth", ".safetensors")
_PAGE = rb'<!doctype html>\s<html><head><meta charset="utf-8"><title>'
# How each kind of ours begins.
_BEGINNINGS = {
    "sheet": rb'<svg xmlns=[^>]*style="background: white">\s<g stroke="black"|\x89PNG.*Software\0' + MARK,
    "report": _PAGE + b"Prepared with",
    "comparison": _PAGE + b"Runs compared",
    "ink check": _PAGE + b"Synthetic ink beside",
    "Magenta model": rb'\[{"name": "[^\n]*?", "mode": 2, "version": 6, "max_seq_len": ',
    "config": rb"# The settings of this sketchrnn run",
    "table of metrics": rb"step,seconds,points,skipped,rate\b",
    "result": rb'{\s+"(steps|lines)": \d+,\s.*"(best_step|kept_back)": ',
}
_MEMBERS = {"data set": "sketchrnn.npy", "language model": "language.npy"}


def check_output(path: Path, kind: str | None, *, force: bool = False) -> None:
    """Refuse to go on unless a file of this `kind` may be written at `path`. With no kind, nothing there is ours."""
    if not path.exists():
        return
    require(path.is_file(), f"{path} is a folder, and the output is a file. Choose another name.")
    found = kind_of(path)
    require(found != "checkpoint", f"{path} is a checkpoint, which is never replaced. Choose another name.")
    what = f"is no {kind} that sketchrnn wrote" if kind else "exists"
    is_free = force or not path.stat().st_size or (found is not None and found == kind)
    require(is_free, f"{path} {what}. Choose another name, or replace it with --force.")


def kind_of(path: Path) -> str | None:
    if path.suffix.lower() in _CHECKPOINTS:
        return "checkpoint"
    with path.open("rb") as file:
        head = file.read(2048)
        file.seek(max(path.stat().st_size - (1 << 16), 0))
        tail = file.read()
    if head.startswith(b"PK") and zipfile.is_zipfile(path):
        return _kind_of_archive(path)
    if head.startswith(b"\x08") and re.search(rb"\n\t" + MARK + rb"\x12", tail):  # a key of its metadata
        return "ONNX model"
    return next((kind for kind, start in _BEGINNINGS.items() if re.match(start, head, re.DOTALL)), None)


def _kind_of_archive(path: Path) -> str | None:
    try:
        with zipfile.ZipFile(path) as archive:
            names, comment = archive.namelist(), archive.comment
    except zipfile.BadZipFile:
        return None
    if any(name.endswith("/data.pkl") for name in names):  # as torch saves
        return "checkpoint"
    return "data set" if comment == MARK else next((kind for kind, name in _MEMBERS.items() if name in names), None)
