"""Light, and what a camera or a scanner does to it."""

import io
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from sketchrnn.ink.drawing import Floats
from tracer.plane import Plane, channels, length, paint, repeat


def light(picture: Floats, plane: Plane) -> None:
    rng, way = plane.rng, plane.anyhow()
    level = np.exp(rng.uniform(0, 0.5) * way.x.clip(-1.5, 1) - rng.uniform(0, 0.5) * (way.y * way.y).clip(0, 1.5))
    exposure = rng.uniform(0.8, 1.12) if plane.chance(0.75) else rng.uniform(0.4, 0.8)
    picture *= level / level.max() * channels(exposure * np.exp(rng.normal(0, 0.08) * np.array([1, 0, -1.4])))
    for _ in range(rng.choice([0, 1, 2], p=[0.55, 0.35, 0.1])):
        way, kind = plane.anyhow(), rng.choice(["edge", "phone", "hand", "blinds", "leaves", "rod"])
        if kind == "edge":
            distance = way.x + rng.uniform(0, 0.06) * plane.noise(0.25, 1, 2)
        elif kind == "phone":
            distance = way.box(0, 0, 2, rng.uniform(0.2, 0.7), rng.uniform(0, 0.1))
        elif kind == "hand":
            fingers = np.maximum(abs(repeat(way.y, 0.1)) - 0.035, way.box(0, -0.2, 2, 0.2, 0.1))
            distance = np.minimum(fingers, way.box(0.3, -0.22, 2, 0.22, 0.15))
        elif kind == "blinds":
            pitch = plane.between(0.08, 0.5)
            distance = abs(repeat(way.y, pitch)) - pitch * rng.uniform(0.15, 0.35)
        elif kind == "leaves":
            distance = 0.05 * plane.noise(plane.between(0.06, 0.3), 1, 2)
        else:
            distance = way.box(-0.2, 0, 2, rng.uniform(0.03, 0.1))
        soft = plane.between(0.012 if kind in ("rod", "leaves") else 0.002, 0.12)
        depth = rng.uniform(0.1, 0.62) * (1 + rng.normal(0, 0.1) * np.array([1, 0, -1]))
        cover = plane.inside(distance, soft)
        picture *= 1 - channels(depth) * (cover * cover * (3 - 2 * cover))
    if plane.chance(0.12):  # glare
        way = plane.anyhow()
        spot = np.exp(-((length(way.x, way.y * rng.uniform(1, 3)) / rng.uniform(0.1, 0.4)) ** 2))
        paint(picture, (1, 1, 1), rng.uniform(0.2, 0.65) * spot)


def develop(
    picture: Floats,
    plane: Plane,
    *,
    noisy: bool,
    most_blur: float,
    document_filter: Callable[[Image.Image], Image.Image] | None = None,
) -> NDArray[np.uint8]:
    """(rows, columns, 3), as it comes out of a file."""
    rng = plane.rng
    image = _image(picture)
    if plane.chance(0.6 if noisy else 0.2):
        radius = plane.between(0.3, max(most_blur, 0.31))
        image = image.filter(ImageFilter.GaussianBlur((radius, radius * rng.uniform(0.4, 1))))
    if noisy:
        picture = np.moveaxis(np.asarray(image, np.float32), 2, 0) / 255
        grain = rng.standard_normal((rng.choice([1, 3]), *picture.shape[1:]), np.float32)
        image = _image(picture + plane.between(0.001, 0.03) * grain)
    if noisy and plane.chance(0.25):
        image = image.filter(ImageFilter.UnsharpMask(rng.uniform(1, 3), int(rng.integers(40, 160)), 0))
    if document_filter:
        image = document_filter(image)
    if plane.chance(0.7 if noisy else 0.3):
        image.save(file := io.BytesIO(), "JPEG", quality=int(rng.integers(40, 96)))
        image = Image.open(file)
    if most_blur > 1 and plane.chance(0.15):  # a small picture, enlarged
        small = [round(side / rng.uniform(1, most_blur + 0.5)) for side in image.size]
        image = image.resize((small[0], small[1])).resize(image.size)
    return np.asarray(image)


def _image(picture: Floats) -> Image.Image:
    return Image.merge("RGB", [Image.fromarray(band) for band in (picture * 255 + 0.5).clip(0, 255).astype(np.uint8)])
