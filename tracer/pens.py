"""Pens, and the marks that they leave."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from sketchrnn.ink.drawing import Drawing, Floats
from tracer.plane import Plane, length, paint

_WIDTHS = {
    "fineliner": (0.0008, 0.005), "ballpoint": (0.0009, 0.003), "pencil": (0.0011, 0.007), "brush": (0.003, 0.014),
    "crayon": (0.004, 0.018), "marker": (0.006, 0.05), "soft pencil": (0.003, 0.013), "wash brush": (0.004, 0.028),
}  # fmt: skip
_PROBABILITIES = 0.19, 0.13, 0.19, 0.07, 0.06, 0.14, 0.12, 0.1
_GRAINY = ("pencil", "soft pencil", "crayon")
_OPACITIES = {"pencil": (0.3, 0.9), "crayon": (0.3, 0.9), "soft pencil": (0.2, 0.7), "wash brush": (0.25, 0.9)}


@dataclass(frozen=True)
class Pen:
    kind: str
    width: float
    colour: Floats
    opacity: float

    @classmethod
    def any(cls, plane: Plane, paper: Floats, *, clean: bool) -> "Pen":
        """One that shows on this paper. A `clean` one is a drawing program's."""
        rng = plane.rng
        kind = str(rng.choice(list(_WIDTHS), p=_PROBABILITIES))
        width = plane.between(0.0008, 0.08) if clean else plane.between(*_WIDTHS[kind])
        while True:
            colour = rng.uniform(0, 0.18) + rng.uniform(0, 0.06, 3)
            if kind in ("pencil", "soft pencil"):
                colour = rng.uniform(0.15, 0.45) + rng.uniform(0, 0.04, 3)
            if plane.chance(0.12 if kind in ("soft pencil", "wash brush") else 0.35):
                blue = np.array([0.1, 0.18, 0.55]) + rng.uniform(-0.1, 0.25, 3)
                colour = blue if plane.chance(0.4) else rng.permutation(rng.uniform((0, 0, 0.3), (0.4, 1, 1)))
            if paper.mean() < 0.4 or (paper.mean() < 0.65 and plane.chance(0.15)):
                colour = rng.uniform(0.75, 1) - rng.uniform(0, 0.7, 3) * plane.chance(0.3)
            opacity = rng.uniform(*_OPACITIES.get(kind, (0.7, 1)))
            if clean and plane.chance(0.2):
                colour = rng.uniform(0, 1, 3)
            pen = cls("clean" if clean else kind, width, colour.clip(0, 1), 1.0 if clean else opacity)
            if pen.contrast(paper) > 0.15:
                return pen

    def contrast(self, paper: Floats) -> float:
        return float(abs(self.colour - paper).max() * self.opacity)

    def draw(self, picture: Floats, plane: Plane, drawing: Drawing) -> Floats:
        """Gives where its line is, grain and dry spots included."""
        rng = plane.rng
        travelled = np.hypot(*drawing.segments.T).cumsum() / rng.uniform(0.02, 0.15)
        swell = np.sin(travelled + rng.uniform(0, 6)) * np.sin(0.37 * travelled + rng.uniform(0, 6))
        spread = {"clean": 0, "brush": 0.75, "wash brush": 0.6}.get(self.kind, rng.uniform(0, 0.3))
        widths = np.maximum(self.width * (1 + spread * swell), 0.7 / plane.zoom if plane.zoom > 450 else 0)
        dots = np.diff(drawing.offsets) == 1
        widths[drawing.offsets[:-1][dots]] = (
            self.width + rng.uniform(0.001, 0.004) + min(self.width, 0.01) * rng.random()
        )
        ragged = 0 if self.kind == "clean" else rng.uniform(0, 0.3) * plane.noise(plane.between(0.001, 0.008))
        cover, line = plane.strokes(drawing, widths, ragged)
        fill_probability = 0.3 if self.width > 0.008 else 0.12
        if self.kind == "crayon" and np.ptp(self.colour) > 0.3:
            fill_probability = 0  # that is coloring in
        for _ in range(rng.integers(1, 4) * plane.chance(fill_probability)):
            filled = self._filled(plane, drawing)
            cover, line = np.maximum(cover, filled), np.maximum(line, filled)
        if self.kind == "soft pencil" and plane.chance(0.6):
            cover = np.maximum(cover, self._draw_searching_lines(plane, drawing))
        if self.kind in ("soft pencil", "wash brush"):
            cover = self._soften_edges(plane, cover)
        if self.kind != "clean":
            cover = np.clip(cover * self.sample_flow(plane), 0, 1)
        paint(picture, self.colour, cover)
        if self.kind == "marker" and plane.chance(0.6):  # darker where it has gone over itself
            overlaps = np.clip(3 * plane.anyhow().noise(2 * self.width, 2) - 1, 0, 1)
            picture *= 1 - rng.uniform(0.1, 0.5) * cover * overlaps
        return line

    def _filled(self, plane: Plane, drawing: Drawing) -> Floats:
        """Something that is inked in, such as a pupil or hair."""
        rng = plane.rng
        here = plane.turned(rng.uniform(0, 3), drawing.points[rng.integers(len(drawing.points))])
        radius = plane.between(0.005, min(0.02 + 3 * self.width, 0.06))
        edge = length(here.x / rng.uniform(1, 2.5), here.y) - radius * (1 + 0.25 * plane.noise(0.6 * radius))
        return plane.inside(edge)

    def _draw_searching_lines(self, plane: Plane, drawing: Drawing) -> Floats:
        """Return the coverage of the paler passes with which a hand finds a line. They are no lines of their own."""
        coverage = np.zeros_like(plane.x)
        for _ in range(2):
            drift = ndimage.gaussian_filter1d(plane.rng.normal(0, 2.5 * self.width, drawing.points.shape), 3, axis=0)
            line = plane.strokes(drawing.moved(drawing.points + drift), 0.6 * self.width)[0]
            coverage = np.maximum(coverage, line * np.clip(0.35 + 0.3 * plane.noise(0.06), 0, 0.7))
        return coverage

    def _soften_edges(self, plane: Plane, coverage: Floats) -> Floats:
        """Graphite fades towards a line's edges. Diluted ink feathers, or dries darker there."""
        blurred = ndimage.gaussian_filter(coverage, plane.rng.uniform(0.1, 0.4) * self.width * plane.zoom, truncate=2.5)
        if self.kind == "soft pencil":
            return 1.15 * blurred
        if plane.chance(0.5):
            return coverage * (1 + plane.rng.uniform(0, 1) * (1 - blurred))
        return np.clip(blurred * (1.3 + 0.4 * (1 - blurred) * plane.noise(0.003)), 0, 1)

    def sample_flow(self, plane: Plane) -> Floats:
        """How much of the paper it covers at each place, by the hand's pressure and the paper's tooth."""
        rng, grainy = plane.rng, self.kind in _GRAINY
        uneven = rng.uniform(0.05, 0.55) if grainy or self.kind in ("ballpoint", "wash brush") else rng.uniform(0, 0.15)
        pressure = np.exp(uneven * (plane.noise(plane.between(0.02, 0.2), 1, 2) - 0.3))
        pressure = np.clip(pressure * self.opacity, min(0.2, 0.6 * self.opacity), 1)
        tooth = plane.noise(plane.between(0.0007, max(0.0016, self.width / 2 if grainy else 0)))
        return pressure * (1 + (rng.uniform(0.1, 0.5) if grainy else rng.uniform(0, 0.12)) * tooth)
