"""How a page looks apart from its lines. It tells a second scan from a copy made on other paper or with another pen."""

from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from sketchrnn.ink.drawing import Flags

_SIZE = 600
_LIGHT = 2.0  # how many times larger a measure may come out under other light


class Look(NamedTuple):
    ink: float  # its contrast, below 0 for dark ink
    print: float  # the share of the paper that has other fine marks
    paint: float  # the spread of the paper's hue

    @classmethod
    def of(cls, sheet: Image.Image, ink: Flags, page: Image.Image) -> "Look":
        """`ink` and `page` are masks of any size, stretched over the sheet."""
        size = [max(1, round(side * _SIZE / max(sheet.size))) for side in sheet.size]
        red, green, blue = (np.log(np.asarray(band) + np.float32(24)) for band in sheet.resize(size).split())
        cover = np.asarray(Image.fromarray(ink.astype(np.float32)).resize(size, Image.Resampling.BOX))
        paper = np.asarray(page.resize(size)) & (ndimage.maximum_filter(cover, 9) == 0)
        if not paper.any():
            return cls(0.0, 0.0, 0.0)
        level = (red + green + blue) / 3
        detail = level - ndimage.uniform_filter(level, 7)
        return cls(
            float(np.median(detail[cover > 0.8 * cover.max()])),
            float((abs(detail[paper]) > 0.07).mean()),
            float(np.hypot((red - blue)[paper].std(), (red - green)[paper].std())),
        )

    def could_be(self, other: "Look") -> bool:
        ours, theirs = (np.abs(look) + np.array([0.01, 0.004, 0.06]) for look in (self, other))
        return self.ink * other.ink >= 0 and bool((abs(np.log(ours / theirs)) < np.log(_LIGHT)).all())
