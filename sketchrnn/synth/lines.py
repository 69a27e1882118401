"""Synthetic handwriting: seeded, timed lines of text in fonts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d

from sketchrnn.errors import InputError, require
from sketchrnn.ink.drawing import Drawing
from sketchrnn.ink.resample import subdivide
from sketchrnn.synth.font import Font
from sketchrnn.synth.layout import lay_out
from sketchrnn.synth.movement import lognormal, steady
from sketchrnn.synth.text import Texts

X_HEIGHT = 50  # in a line's units
_TRIES = 1000


@dataclass(frozen=True)
class Synthesis:
    fonts: str | None = None  # a folder; without one, only the built-in hand writes
    text: Any = None  # a file of sentences, or a list of such files; without one, a few built-in sentences
    exclude: Any = None  # files of ink whose texts are never written
    lines: int = 100_000  # in an epoch without real ink; every epoch's are new
    share: float | None = None  # of an epoch with real ink; by default a quarter if there are fonts, and else none
    tracer: str = "loops"  # or simple
    builtin: float = 0.4  # the share of lines in the built-in hand,
    single_line: float = 0.05  # and in the folder's single-line fonts
    sentences: float = 0.5  # the share of real sentences; the rest are words at random
    lognormal: bool = True
    width: bool = True  # from 0.7 to 1.15 times the font's
    speed: bool = True  # a spread of speeds,
    slant: bool = True  # and of slants
    smoothing: float = 0.0  # in x-heights along the line

    def __post_init__(self) -> None:
        require(self.tracer in ("simple", "loops"), "synth.tracer must be simple or loops.")
        require(self.lines >= 1, "synth.lines must be at least 1.")
        for name in ("builtin", "single_line", "sentences", "smoothing"):
            require(0 <= getattr(self, name) <= 1, f"synth.{name} must be from 0 to 1.")
        require(self.builtin + self.single_line <= 1, "synth.builtin and synth.single_line must add up to at most 1.")
        require(self.share is None or 0 <= self.share < 1, "synth.share must be at least 0 and under 1.")


class Synthesiser:
    """Line number `n` depends on the seed and `n` alone, so any process can write any line."""

    def __init__(self, fonts: Sequence[Font], texts: Texts, style: Synthesis) -> None:
        shares = {"builtin": style.builtin, "single_line": style.single_line}
        shares["outline"] = 1 - sum(shares.values())
        counts = Counter(font.kind for font in fonts)
        weights = np.array([shares[font.kind] / counts[font.kind] for font in fonts])
        require(weights.sum() > 1e-9, "No font is left to write with. Check synth.builtin and synth.single_line.")
        self.fonts, self.texts, self.style, self._ladder = list(fonts), texts, style, weights.cumsum() / weights.sum()

    def line(self, number: int, *, seed: int, text: str | None = None) -> Drawing:
        rng = np.random.default_rng([seed, number, 2])
        for _ in range(_TRIES):
            words, font = text or self.texts.draw(rng), self.fonts[self._ladder.searchsorted(rng.random(), "right")]
            if font.covers(words):
                ink = self._write(words, font, rng)
                return replace(ink, text=words, writer=font.name, source=f"synth#{seed}/{number}")
        raise InputError(f"No font has all the characters of {words!r}.")

    def _write(self, text: str, font: Font, rng: np.random.Generator) -> Drawing:
        style, ink = self.style, lay_out(text, font, rng)
        # Drawn whether or not they are used, so that one switch changes one thing.
        width, slant, speed, care, slope = rng.uniform((0.7, -0.25, 0.7, 0, -0.12), (1.15, 0.5, 1.4, 1, 0.08))
        ink = ink.moved(ink.points @ [[width if style.width else 1, slope], [-slant * style.slant, 1]])
        speed = speed if style.speed else 1.0
        if style.smoothing:
            ink = subdivide(ink, spacing=0.05)
            blurred = [gaussian_filter1d(stroke, style.smoothing / 0.05, 0, mode="nearest") for stroke in ink.strokes]
            ink = ink.moved(np.concatenate(blurred))
        ink = lognormal(ink, rng, speed=speed, care=care) if style.lognormal else steady(ink, speed=speed)
        return ink.moved(ink.points * X_HEIGHT)
