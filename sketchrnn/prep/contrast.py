"""Tell ink from paper by contrast and colour alone, for the pictures that need a hand."""

import numpy as np
from PIL import Image, ImageColor
from scipy import ndimage

from sketchrnn.ink.drawing import Flags, Floats

# Pixels on a page's longer side. Larger pictures cost more and add only grain; smaller ones thin badly.
LEAST_THINNED, _LARGEST = 1200, 1500


def contrast_mask(page: Image.Image, threshold: float, *, light: bool | None) -> Flags:
    """Whatever is darker than the paper around it by this share, or lighter if the ink is `light`."""
    channels = _channels(page)
    if ink_is_light(channels.mean(0)) if light is None else light:
        channels = 255 - channels
    # A coloured pen is dark in at least one channel.
    darkness = np.max([_darkness(channel) for channel in channels], 0)
    return darkness - np.median(darkness[::4, ::4]) > threshold


def of_colour(mask: Flags, page: Image.Image, ink: str) -> Flags:
    """Only the ink that is `light`, or `dark`, or near a colour in hue."""
    channels = _channels(page)
    paper = np.array([_local_mean(channel, ~ndimage.maximum_filter(mask, 5), 101) for channel in channels])
    change = np.array([_local_mean(channel, mask, 7)[mask] for channel in channels / paper.clip(20) - 1]).T
    tint = change - change.mean(1, keepdims=True)
    is_grey = np.ptp(change, axis=1) < 0.3 * abs(change).max(1)
    chosen = np.zeros_like(mask)
    if ink in ("light", "dark"):
        chosen[mask] = (change.mean(1) > 0) == (ink == "light")
    elif np.ptp(colour := np.array(ImageColor.getrgb(ink)[:3])) < 40:
        chosen[mask] = is_grey & ((change.mean(1) > 0) == (colour.mean() > paper.mean(0)[mask]))
    else:
        hue = (colour - colour.mean()) / np.linalg.norm(colour - colour.mean())
        chosen[mask] = ~is_grey & (tint @ hue > np.cos(np.radians(55)) * np.linalg.norm(tint, axis=1))
    return chosen


def working_size(page: Image.Image, least: int) -> tuple[int, int]:
    zoom = min(max(*page.size, least), _LARGEST) / max(page.size)
    return max(1, round(page.width * zoom)), max(1, round(page.height * zoom))


def resized(page: Image.Image, least: int) -> Image.Image:
    return page.resize(working_size(page, least), Image.Resampling.BICUBIC)


def _channels(page: Image.Image) -> Floats:
    bands = resized(page, LEAST_THINNED).split()
    return np.array([ndimage.gaussian_filter(np.asarray(band, np.float32), 0.8) for band in bands])


def _local_mean(values: Floats, among: Flags, window: int) -> Floats:
    weights = among.astype(np.float32)
    return ndimage.uniform_filter(values * weights, window) / ndimage.uniform_filter(weights, window).clip(1e-4)


def ink_is_light(grey: Floats) -> bool:
    """Ink covers less of a page than paper does. The rim is passed over, since a border or a desk may show there."""
    rows, columns = (side // 8 for side in grey.shape)
    inner = grey[rows : len(grey) - rows, columns : grey.shape[1] - columns]
    coarse = ndimage.median_filter(inner[::24, ::24], 17, mode="reflect")  # which keeps shadows' edges where they are
    around, fine = coarse.repeat(8, 0).repeat(8, 1), inner[::3, ::3]
    return bool(((fine - around[: len(fine), : fine.shape[1]]) ** 3).sum() > 0)


def _darkness(channel: Floats) -> Floats:
    """The share of the paper's light that is missing. Closing wipes out lines, but not shadows or the table."""
    window = max(channel.shape) // 7 | 1
    paper = ndimage.grey_closing(np.pad(channel, window // 2, "edge"), window)
    paper = paper[window // 2 : -(window // 2), window // 2 : -(window // 2)]
    # The page's edge is never straight, and closing would take its bays for ink.
    paper = ndimage.minimum_filter(paper, window // 6)
    return (paper - channel) / np.maximum(paper, 100)  # in deep shade, noise would pass for ink
