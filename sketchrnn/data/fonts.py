"""A folder of font files as fonts that a pen can write. Outline fonts are traced once, into the cache."""

import logging
from functools import partial
from pathlib import Path

from sketchrnn.data.cache import cached, content_key, in_cache
from sketchrnn.errors import cause_of, require
from sketchrnn.formats.drawings import Drawings
from sketchrnn.formats.folders import list_files
from sketchrnn.formats.set_file import map_splits, write_splits
from sketchrnn.ink.drawing import Drawing
from sketchrnn.parallel import on_all_cores
from sketchrnn.synth.font import Font
from sketchrnn.synth.text import ALPHABET

log = logging.getLogger(__name__)

_METHOD = 1  # raise it when the same font would trace otherwise
_OUTLINE, _SINGLE_LINE = (".ttf", ".otf", ".woff", ".woff2"), (".svg", ".jhf")


def load_fonts(folder: Path, *, tracer: str = "loops") -> list[Font]:
    """A font that cannot be read is named in a warning, unless none can."""
    files = [path for path in list_files([folder]) if path.suffix.lower() in _OUTLINE + _SINGLE_LINE]
    require(files, f"{folder} holds no fonts: {' '.join(_OUTLINE + _SINGLE_LINE)}.")
    untraced = sum(path.suffix.lower() in _OUTLINE and not in_cache(_entry(path)).exists() for path in files)
    found = on_all_cores(partial(_load, tracer), files, worth_it=untraced > 8, bar="Tracing" if untraced > 8 else None)
    fonts, problems = [f for f in found if isinstance(f, Font)], [f for f in found if isinstance(f, str)]
    require(fonts, "".join(problems[:1]))
    for problem in problems:
        log.warning(f"Left out: {problem}")
    return fonts


def _load(tracer: str, path: Path) -> Font | str:
    from sketchrnn.formats.line_font import read_hershey, read_svg_font

    try:
        if path.suffix.lower() in _SINGLE_LINE:
            shapes = (read_svg_font if path.suffix.lower() == ".svg" else read_hershey)(path)
            return Font.of(path.stem, "single_line", {char: shapes[char] for char in ALPHABET if char in shapes})
        tables, about = map_splits(cached(_entry(path), partial(_trace, path)))
        inks = zip(about["advances"].items(), tables[tracer], strict=True)
        return Font.of(path.stem, "outline", {char: (ink, advance) for (char, advance), ink in inks})
    except Exception as error:  # a damaged font can raise nearly anything
        return f"{path} cannot be read as a font: {cause_of(error)}."


def _entry(path: Path) -> str:
    return f"fonts/{content_key([path], _METHOD, ALPHABET)}.npz"


def _trace(font: Path, into: Path) -> None:
    from sketchrnn.formats.outline_font import render_glyphs
    from sketchrnn.synth.tracers import TRACERS, trace_glyph

    inks: dict[str, list[Drawing]] = {tracer: [] for tracer in TRACERS}
    advances = {}
    for char, mask, corner, advance in render_glyphs(font, ALPHABET):
        advances[char] = advance
        for tracer, ink in trace_glyph(mask).items():
            inks[tracer].append(ink.moved(ink.points + corner))
    write_splits(into, {tracer: Drawings(glyphs) for tracer, glyphs in inks.items()}, advances=advances)
