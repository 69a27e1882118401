"""From the settings of synthetic ink to the synthesisers that write it."""

import zlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from sketchrnn.data.source import listed
from sketchrnn.formats.read import read_drawings
from sketchrnn.formats.sentences import read_sentences
from sketchrnn.synth.builtin import builtin_fonts
from sketchrnn.synth.font import Font
from sketchrnn.synth.lines import Synthesis, Synthesiser
from sketchrnn.synth.text import Texts, builtin_sentences


def load_synthesiser(style: Synthesis, *, banned: Iterable[str] = ()) -> Synthesiser:
    """It never writes a `banned` text, nor one of those in `style.exclude`."""
    sentences = read_sentences(*map(Path, listed(style.text)))
    banned = [*banned, *(d.text for path in listed(style.exclude) for d in read_drawings(path) if d.text)]
    return Synthesiser(
        fonts_of(style), Texts(sentences or builtin_sentences(), share=style.sentences, banned=banned), style
    )


def fonts_of(style: Synthesis) -> list[Font]:
    if not style.fonts:
        return list(builtin_fonts())
    from sketchrnn.data.fonts import load_fonts

    return [*builtin_fonts(), *load_fonts(Path(style.fonts), tracer=style.tracer)]


def hold_out_fonts(synth: Synthesiser) -> tuple[Synthesiser, Synthesiser]:
    """One to train on, and one with about a font in twenty that the first lacks. Too few fonts are shared."""
    outlines = sorted((zlib.crc32(font.name.encode()), font.name) for font in synth.fonts if font.kind == "outline")
    held = {name for _, name in outlines[: len(outlines) // 20]}
    if not held:
        return synth, synth
    kept, apart = ([font for font in synth.fonts if (font.name in held) == side] for side in (False, True))
    return Synthesiser(kept, synth.texts, synth.style), Synthesiser(apart, synth.texts, replace(synth.style, builtin=0))
