"""Synthetic ink outside training: written to a file, or set beside real ink."""

import gzip
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from sketchrnn.data.synthesisers import fonts_of, load_synthesiser
from sketchrnn.errors import InputError
from sketchrnn.files import replacing
from sketchrnn.formats.ndjson_out import ndjson_line
from sketchrnn.ink.drawing import Drawing
from sketchrnn.parallel import each_on_all_cores
from sketchrnn.synth.lines import Synthesis, Synthesiser
from sketchrnn.synth.text import tidy

_CHUNK = 1000
_loaded: dict[str, Synthesiser] = {}


def write_lines(path: Path, style: Synthesis, *, count: int, seed: int) -> None:
    """As ndjson, gzipped if the name says so. The file is the same on any number of cores."""
    _loaded[repr(style)] = load_synthesiser(style)  # first here, so that bad input is refused and fonts are traced once
    chunks = [range(first, min(first + _CHUNK, count)) for first in range(0, count, _CHUNK)]
    work, many = partial(_chunk, style, seed, path.suffix.lower() == ".gz"), count > 20 * _CHUNK
    with replacing(path) as file:
        file.writelines(each_on_all_cores(work, chunks, worth_it=many, bar="Writing" if many else None))


def _chunk(style: Synthesis, seed: int, zipped: bool, numbers: range) -> bytes:
    if repr(style) not in _loaded:  # a worker loads the fonts, which is quicker than being sent them with each job
        _loaded[repr(style)] = load_synthesiser(style)
    text = "".join(ndjson_line(_loaded[repr(style)].line(n, seed=seed), decimals=0) for n in numbers).encode()
    return gzip.compress(text, 1, mtime=0) if zipped else text


def same_words(real: Sequence[Drawing], style: Synthesis, *, seed: int) -> dict[str, list[Drawing]]:
    """The real lines' texts as these settings write them, and as each kind of font does alone."""
    synth = load_synthesiser(style)
    synths, kinds = {"synthetic": synth}, {font.kind for font in synth.fonts}
    if len(kinds) > 1:
        synths["built-in hand"] = Synthesiser(synth.fonts, synth.texts, replace(style, builtin=1, single_line=0))
    if "single_line" in kinds:
        synths["single-line fonts"] = Synthesiser(synth.fonts, synth.texts, replace(style, builtin=0, single_line=1))
    for tracer in ("loops", "simple") if "outline" in kinds else ():
        own = replace(style, builtin=0, single_line=0, tracer=tracer)
        fonts = synth.fonts if tracer == style.tracer else fonts_of(own)
        synths[f"outline fonts, {tracer}"] = Synthesiser(fonts, synth.texts, own)
    written: dict[str, list[Drawing]] = {name: [] for name in synths}
    for name, each in synths.items():
        for number, line in enumerate(real):
            with suppress(InputError):  # no font of this kind has all its characters
                written[name].append(each.line(number, seed=seed, text=tidy(line.text or "")))
    return written
