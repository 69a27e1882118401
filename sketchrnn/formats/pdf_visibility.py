"""Cut a PDF's vector ink to the parts that its rendering shows."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sketchrnn.formats.painted.ink import Ink
from sketchrnn.formats.painted.layers import find_runs, split_visible_runs, subdivide_stroke
from sketchrnn.formats.painted.marks import Mark
from sketchrnn.formats.pdf_probe import RenderProbe
from sketchrnn.ink.drawing import Drawing, Flags, Floats

_COVER_WIDTH_RATIO = 3  # a pen about this many times wider than a line covers it
_MAX_CROSSING_FRACTION = 0.01  # of the page's longer side; a shorter gap under any pen is a crossing, not a cover
_NEIGHBOR_OFFSETS = np.array(list(itertools.product((-1, 0, 1), repeat=2)))  # (9, 2), in pixels


class Visibility:
    """Where each group of paths is visible, from O(log groups) renderings.

    Each group has a bit code with a fixed number of set bits, so that no code contains another. Rendering `k` darkens
    the groups whose bit `k` is set, and a group is visible at a pixel that changes in all of its renderings.
    Opaque and translucent groups use separate bits, since both can be visible at one pixel.
    """

    def __init__(self, probe: RenderProbe, marks: Sequence[Mark]) -> None:
        self._probe = probe
        groups = {mark.group_index for mark in marks}
        translucent = {mark.group_index for mark in marks if any(color.alpha < 1 for color in mark.colours)}
        self._group_codes = dict[int, int]()
        self._bit_masks = list[int]()
        bit_count = 0
        for members in (sorted(groups - translucent), sorted(groups & translucent)):
            codes, code_length = _generate_codes(len(members))
            self._group_codes |= {index: code << bit_count for index, code in zip(members, codes, strict=True)}
            self._bit_masks.append((2**code_length - 1) << bit_count)
            bit_count += code_length
        self._pixel_codes = np.zeros(probe.pixels.shape[:2], np.min_scalar_type(2**bit_count - 1))
        for bit in range(bit_count):
            coverage = probe.compute_coverage(index for index, code in self._group_codes.items() if code >> bit & 1)
            self._pixel_codes |= coverage.astype(self._pixel_codes.dtype) << bit

    def select_visible_marks(self, marks: Sequence[Mark]) -> list[Mark]:
        """Return the marks whose group is visible somewhere. The others must neither be read nor cover ink."""
        flat_codes = self._pixel_codes.ravel()
        pixel_codes = np.unique(flat_codes[np.append(True, flat_codes[1:] != flat_codes[:-1])])
        unmixed_codes = {code for mask in self._bit_masks for code in (pixel_codes & mask).tolist()}
        visible_groups = {index for index, code in self._group_codes.items() if code in unmixed_codes}
        for mark in marks:
            if mark.group_index not in visible_groups:  # it may yet show through or over another path
                step = 1 / self._probe.zoom
                points = np.concatenate([subdivide_stroke(line, step)[0] for line in mark.outline().strokes])
                if self._is_painted(mark, points).mean() > 0.25:
                    visible_groups.add(mark.group_index)
        return [mark for mark in marks if mark.group_index in visible_groups]

    def cut_hidden_ink(self, ink: Ink) -> Ink:
        """Return `ink` without its hidden parts. A line stays whole where another pen line merely crosses it."""
        pen_widths = {layer.mark.group_index: layer.mark.width for layer in ink.layers if layer.area is None}
        pen_coverages = dict[frozenset[int], Flags]()
        coverage_by_width = dict[float, Flags]()

        def is_under_pen(points: Floats, max_width: float) -> Flags:
            if max_width not in coverage_by_width:
                groups = frozenset(index for index, width in pen_widths.items() if width <= max_width)
                if groups not in pen_coverages:
                    pen_coverages[groups] = self._probe.compute_coverage(groups)
                coverage_by_width[max_width] = pen_coverages[groups]
            return self._sample(coverage_by_width[max_width], points, _NEIGHBOR_OFFSETS).any(axis=1)

        max_crossing_pixels = _MAX_CROSSING_FRACTION * max(self._pixel_codes.shape)
        strokes = []
        layers = []
        for layer, stroke in zip(ink.layers, ink.drawing.strokes, strict=True):
            points, is_corner = subdivide_stroke(stroke, 1 / self._probe.zoom)
            is_visible = self._is_painted(layer.mark, points) & self._has_contrast(layer.mark, points)
            # A power of two, so that strokes of similar widths share a rendering.
            similar_width = 2.0 ** round(math.log2(_COVER_WIDTH_RATIO * max(layer.mark.width, 1 / self._probe.zoom)))
            for start, stop in find_runs(~is_visible) if is_visible.any() else ():
                gap = points[start:stop]
                is_short = np.hypot(*np.diff(gap, axis=0).T).sum() * self._probe.zoom <= max_crossing_pixels
                is_visible[start:stop] = is_under_pen(gap, math.inf if is_short else similar_width).all()
            parts = [stroke] if is_visible.all() else split_visible_runs(points, is_corner, is_visible)
            strokes += parts
            layers += [layer] * len(parts)
        return Ink(Drawing.from_strokes(strokes), ink.left_out, layers)

    def _is_painted(self, mark: Mark, points: Floats) -> Flags:
        """Return, for each point, whether the mark's paths are visible within a pixel of it."""
        code = self._group_codes[mark.group_index]
        return (self._sample(self._pixel_codes, points, _NEIGHBOR_OFFSETS) & code == code).any(axis=1)

    def _has_contrast(self, mark: Mark, points: Floats) -> Flags:
        """Return, for each point, whether the page's color varies across the line, unlike black on black."""
        radius = round(mark.width * self._probe.zoom) + 2
        colors = self._sample(self._probe.pixels, points, radius * _NEIGHBOR_OFFSETS)  # (points, 9, 3)
        return (colors != colors[:, :1]).any(axis=(1, 2))

    def _sample[Scalar: np.generic](self, image: NDArray[Scalar], points: Floats, offsets: Floats) -> NDArray[Scalar]:
        """Return the pixels (points, offsets, ...) around `points`, clamped to the image."""
        positions = (points[:, None] * self._probe.zoom + offsets).astype(int)
        columns = positions[..., 0].clip(0, image.shape[1] - 1)
        rows = positions[..., 1].clip(0, image.shape[0] - 1)
        return image[rows, columns]


def _generate_codes(count: int) -> tuple[list[int], int]:
    """Return `count` distinct codes with equally many set bits, and their length in bits."""
    if count <= 1:
        return [1] * count, count
    length = next(length for length in itertools.count(2) if math.comb(length, length // 2) >= count)
    combinations = itertools.islice(itertools.combinations(range(length), length // 2), count)
    return [sum(1 << bit for bit in bits) for bits in combinations], length
