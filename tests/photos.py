"""Pages and photos of them, made without the code that made the networks' training scenes."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from scipy import ndimage
from skimage.transform import ProjectiveTransform, warp
from support import stray_length, write

from sketchrnn import Drawing
from sketchrnn.ink.transforms import centre, rescale, translate
from sketchrnn.synth.faces import faces

SIZE = 700, 980
FIGURES = faces(12, seed=5)
SQUARE_ON = (110, 120), (790, 100), (810, 1070), (95, 1085)


def blank(colour="#f4f0e6"):
    return Image.new("RGB", SIZE, colour)


def drawn(page, drawing, box=(110, 150, 590, 830), *, ink="#1c1c24", pen=3):
    """The page, with the drawing as large as the box allows."""
    placed = translate(centre(drawing, box=np.subtract(box[2:], box[:2]), margin=0), box[:2])
    mask = Image.new("L", (2 * page.width, 2 * page.height))
    for stroke in placed.strokes:
        ImageDraw.Draw(mask).line((2 * stroke).ravel().tolist(), 255, 2 * pen, "curve")
        if len(stroke) == 1:
            ImageDraw.Draw(mask).circle(tuple(2 * stroke[0]), 2 * pen, 255)
    return Image.composite(Image.new("RGB", page.size, ink), page, mask.reduce(2))


def ruled(page, *, squared=False):
    canvas = ImageDraw.Draw(page := page.copy())
    for at in range(20, max(page.size), 31):
        canvas.line((0, at, page.width, at), "#9fb4d4")
        if squared:
            canvas.line((at, 0, at, page.height), "#9fb4d4")
    return page


def dotted(page):
    canvas = ImageDraw.Draw(page := page.copy())
    for x in range(20, page.width, 27):
        for y in range(20, page.height, 27):
            canvas.ellipse((x, y, x + 2, y + 2), "#999")
    return page


def washed(page):
    pixels, (y, x) = np.asarray(page) / 255, np.mgrid[: page.height, : page.width]
    for colour, (cx, cy) in (((0.9, 0.6, 0.55), (280, 380)), ((0.6, 0.75, 0.9), (430, 600))):
        blot = ndimage.gaussian_filter(1.0 * (np.hypot(x - cx, y - cy) + 20 * np.sin(x / 40 + y / 55) < 170), 1.5)
        pixels = pixels * np.power(colour, (blot + 3 * ndimage.gaussian_gradient_magnitude(blot, 2))[..., None])
    return Image.fromarray((255 * pixels).astype(np.uint8))


def spiral(page):
    canvas = ImageDraw.Draw(page := page.copy())
    for y in range(30, page.height - 20, 30):
        canvas.ellipse((26, y - 6, 38, y + 6), "#222")
        canvas.line((0, y + 6, 32, y), "#333", 4)
    return page


def written(page):
    for row, text in enumerate(["milk and two loaves", "call the framer on Monday", "the light was better then"] * 3):
        page = drawn(page, write(text, row), (60, 80 + 90 * row, 640, 140 + 90 * row), pen=2)
    return page


def photographed(page, corners=SQUARE_ON, *, desk=(0.42, 0.29, 0.2), shadow=False, size=(900, 1200), seed=0):
    """`corners` are where the page's are seen, clockwise from its top left."""
    rng, own = np.random.default_rng(seed), np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * page.size
    back = ProjectiveTransform.from_estimate(np.array(corners, float), own)
    layers = warp(np.asarray(page.convert("RGBA")), back, output_shape=size[::-1], order=1)
    grain = ndimage.gaussian_filter(rng.normal(0, 0.4, size[::-1]), (1, 20))[..., None]
    shade = ndimage.gaussian_filter(layers[..., 3], 5)[..., None]
    scene = layers[..., :3] + np.multiply(desk, (1 + grain) * (1 - 0.6 * shade)) * (1 - layers[..., 3:])
    y, x = np.mgrid[: size[1], : size[0]]
    light = (0.95 - x / 6000) * (1 - shadow * 0.5 * ndimage.gaussian_filter(1.0 * (x + 2 * y > 1700), 6))
    pixels = scene * light[..., None] + rng.normal(0, 0.008, scene.shape)
    return Image.fromarray((255 * pixels.clip(0, 1)).astype(np.uint8)).filter(ImageFilter.GaussianBlur(0.5))


def likeness(traced, truth):
    """The lesser share of either's ink that is within 1.5% of the other's, once both are of one size."""
    a, b = (rescale(Drawing(drawing.points, drawing.offsets), size=200) for drawing in (traced, truth))
    return min(1 - stray_length(a, b, 3) / a.length, 1 - stray_length(b, a, 3) / b.length)
