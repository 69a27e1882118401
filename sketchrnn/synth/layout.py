"""Set a text in a font as one person might: uneven, joined here and there, with dots and bars added late."""

import numpy as np
from numpy.random import Generator

from sketchrnn.ink.drawing import Drawing, Flags, Floats, Ints, spans
from sketchrnn.synth.font import Font, Glyph

_TOUCH = 0.65  # x-heights between ends that a font means to meet


def lay_out(text: str, font: Font, rng: Generator) -> Drawing:
    """In x-heights, from the baseline. The font must cover the text."""
    letters = text.replace(" ", "")
    spaced = np.diff([place for place, char in enumerate(text) if char != " "], prepend=-1) > 1
    codes = [ord(char) % 256 for char in letters]
    glyphs = _choose(letters, rng.random(256)[codes], font, rng)
    ink, owner, cursive = _place(glyphs, rng.standard_normal((2, 256))[:, codes], spaced, font, rng)
    return _join(ink, owner, glyphs, letters, spaced, cursive, font, rng)


def _choose(letters: str, habits: Floats, font: Font, rng: Generator) -> list[Glyph]:
    """A writer has one way with each character, and now and then another."""
    picks = np.where(rng.random(len(letters)) < 0.2, rng.random(len(letters)), habits).tolist()
    return [font.glyphs[char][int(pick * len(font.glyphs[char]))] for char, pick in zip(letters, picks, strict=True)]


def _place(
    glyphs: list[Glyph], habits: Floats, spaced: Flags, font: Font, rng: Generator
) -> tuple[Drawing, Ints, Flags]:
    """All glyphs in a row, which glyph each stroke is from, and which glyphs are made to join."""
    count, mess = len(glyphs), rng.uniform(0.5, 1.7)
    sizes = np.array([len(glyph.ink.points) for glyph in glyphs])
    x, y = np.concatenate([glyph.ink.points for glyph in glyphs]).T
    # People differ in how far their tall and deep letters reach, but less than fonts do.
    ascent, descent = rng.uniform(0.5, 2.0) / (font.ascent - 1), rng.uniform(0.6, 2.1) / font.descent
    noise = mess * rng.standard_normal((8, count))
    noise[:2] += habits  # a writer makes some letters wider or taller than others do
    wide, tall, lean, drop, high = (row.repeat(sizes) for row in noise[:5])
    y = y.clip(-1, 0) + (np.minimum(y + 1, 0) * ascent**0.7 + np.maximum(y, 0) * descent**0.7) * np.exp(0.13 * high)

    loose = rng.uniform(-0.1, 0.35) + rng.exponential(0.35) * (rng.random() < 0.2)
    gaps = loose + 0.06 * noise[5] + spaced * (rng.uniform(1.0, 3.0) + 2.5 * max(loose, 0)) * np.exp(0.15 * noise[6])
    advances = np.array([glyph.advance for glyph in glyphs]) * np.exp(0.14 * noise[0])
    x = (x + 0.07 * lean * y) * np.exp(0.14 * wide) + ((advances + gaps).cumsum() - advances).repeat(sizes)
    y = y * np.exp(0.1 * tall) + 0.05 * drop + (0.035 * noise[7]).cumsum().repeat(sizes)

    points = np.column_stack([x, y])
    # Waves about a letter long change each letter's shape, and lines that met still meet.
    points += np.sin(points @ rng.normal(0, 2.2, (2, 4)) + rng.uniform(0, 7, 4)) @ rng.normal(0, 0.04 * mess, (4, 2))
    ends = [
        glyph.ink.offsets[1:] + start for glyph, start in zip(glyphs, (sizes.cumsum() - sizes).tolist(), strict=True)
    ]
    owner = np.arange(count).repeat([glyph.ink.stroke_count for glyph in glyphs])
    return Drawing(points, np.concatenate([[0], *ends])), owner, np.array([glyph.joins for glyph in glyphs])


def _join(
    ink: Drawing, owner: Ints, glyphs: list[Glyph], letters: str, spaced: Flags, cursive: Flags, font: Font,
    rng: Generator,
) -> Drawing:  # fmt: skip
    first = owner.searchsorted(np.arange(len(glyphs)))
    last = first + np.array([glyph.body - 1 for glyph in glyphs], np.int64)
    entries, exits = ink.points[ink.offsets[first]], np.roll(ink.points[ink.offsets[last + 1] - 1], 1, 0)
    jump, small = np.hypot(*(entries - exits).T), np.array([char.islower() for char in letters])
    meant = np.roll(cursive, 1) | ((jump < _TOUCH) & (font.kind != "builtin"))
    dragging = rng.random() * (rng.random() < 0.5) * (np.roll(small, 1) & (jump < 2))  # a hasty pen stays down
    joined = small & ~spaced & (rng.random(len(glyphs)) < np.where(meant, rng.uniform(0.75, 1.1), dragging))
    joined &= np.roll([char.isalpha() for char in letters], 1)
    joined[0] = False

    starts, stops = ink.offsets[:-1].copy(), ink.offsets[1:]
    # A lead-in is needless below where the pen comes from, and many people leave it off a word's first letter.
    floor = np.where(joined, exits[:, 1], -0.9 if rng.random() < 0.6 else np.inf)
    for glyph in np.flatnonzero(cursive & small).tolist():
        starts[first[glyph]] += _lead_in(ink.points[starts[first[glyph]] : stops[first[glyph]], 1], floor[glyph])

    strokes = np.arange(len(owner))
    late, dots = strokes > last[owner], np.array([char in "ij" for char in letters])[owner]
    order = np.lexsort((late, (~joined).cumsum()[owner]))
    # What is added late lands a little off, and some people leave out dots.
    misses = rng.normal((0.1, 0), (0.25, 0.15), (len(owner), 2)) * (late * np.where(dots, 1, 0.4))[:, None]
    ink = ink.moved(ink.points + misses.repeat(np.diff(ink.offsets), 0))
    order = order[~(late & dots & (rng.random(len(owner)) < 0.6 * (rng.random() < 0.12)))[order]]
    index, offsets = spans(starts[order], stops[order])
    return ink.take(index, offsets[np.append(~(joined[owner] & (strokes == first[owner]))[order], True)])


def _lead_in(heights: Floats, floor: float) -> int:
    """How many first points rise, and still lie below `floor`."""
    return int(((heights[:-1] > heights[1:]) & (heights[:-1] > floor)).argmin())
