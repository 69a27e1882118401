"""Write drawings as PNG."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from sketchrnn.files import replacing
from sketchrnn.formats.outputs import MARK
from sketchrnn.formats.svg_out import PALETTE, Caption
from sketchrnn.ink.drawing import Drawing


def write_png(
    path: Path,
    placed: list[Drawing],
    size: tuple[int, int],
    captions: Sequence[Caption] = (),
    *,
    pen: float,
    colours: bool = False,
) -> None:
    """Coordinates are pixels."""
    from PIL import Image, ImageDraw, ImageFont, PngImagePlugin

    zoom = 3 if size[0] * size[1] < 2e7 else 1  # Pillow does not smooth lines, so draw large and shrink
    image = Image.new("RGB" if colours else "L", (size[0] * zoom, size[1] * zoom), "white")
    canvas, radius = ImageDraw.Draw(image), pen * zoom / 2
    for drawing in placed:
        for stroke, colour in zip(drawing.strokes, itertools.cycle(PALETTE if colours else ["black"]), strict=False):
            canvas.line((stroke * zoom).ravel().tolist(), colour, max(1, round(2 * radius)), joint="curve")
            for end in stroke[[0, -1]] * zoom:
                canvas.ellipse([*(end - radius), *(end + radius)], colour)
    if captions:
        from matplotlib import get_data_path

        font = ImageFont.truetype(Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf"), 13 * zoom)  # Pillow's has no é
        for x, y, text in captions:
            canvas.text((x * zoom, y * zoom), " ".join(text.split()), "#555", font, "ms")
    about = PngImagePlugin.PngInfo()
    about.add_text("Software", MARK.decode())
    with replacing(path) as file:
        image.reduce(zoom).save(file, "PNG", pnginfo=about)
