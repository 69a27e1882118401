"""Scans and photos, traced page by page."""

import hashlib
import io
import itertools
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageOps, ImageSequence

from sketchrnn.errors import InputError, require
from sketchrnn.formats.scan import Scan
from sketchrnn.ink.drawing import Floats
from sketchrnn.prep.trace import trace_picture
from sketchrnn.prep.tracing import Tracing

MAX_PAGES = 10_000
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "GIF", "WEBP", "AVIF", "HEIF")
DECODED = 2000  # pixels on the longer side, where a file has more. The page may fill only part of the picture.
_COPY = 1024
_SUBFILE_TYPE, _NOT_A_PAGE = 254, 0b101  # a thumbnail or a mask

pi_heif.register_heif_opener()


def read_image(path: Path, tracing: Tracing) -> list[Scan]:
    return [scan_of(page, tracing, zoom=size / max(page.size)) for page, size in _image_pages(path)]


def scan_of(picture: Image.Image, tracing: Tracing, *, zoom: float) -> Scan:
    copy = Image.fromarray(np.asarray(picture.reduce(-(-max(picture.size) // _COPY))))
    copy.save(jpeg := io.BytesIO(), "JPEG", quality=70)
    digest = int.from_bytes(hashlib.blake2b(copy.tobytes(), digest_size=8).digest()) >> 1
    return Scan(trace_picture(picture, tracing, zoom=zoom), jpeg.getvalue(), digest)


def _image_pages(path: Path) -> Iterator[tuple[Image.Image, int]]:
    """Each page, upright and on its paper, with the longer side that it has in the file."""
    try:
        # Pillow only warns at half of its limit, which an A3 scan at 600 dpi comes near.
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            file = Image.open(path, formats=_FORMATS)
        with file:
            is_a_book = file.format == "TIFF" and file.is_animated  # type: ignore[attr-defined]
            # Further frames are pages only in a TIFF. Elsewhere they are previews or animation.
            for frame in itertools.islice(ImageSequence.Iterator(file), None if is_a_book else 1):
                require(frame.tell() < MAX_PAGES, f"it is past the limit of {MAX_PAGES:,} pages")
                if is_a_book and frame.getexif().get(_SUBFILE_TYPE, 0) & _NOT_A_PAGE:
                    continue
                size, stretch = max(frame.size), _stretch(frame)
                frame.draft(None, (frame.width * DECODED // size or 1, frame.height * DECODED // size or 1))
                page = _shrunk(frame, max(frame.size) // DECODED)
                page = _on_paper(ImageOps.exif_transpose(page))
                whole = page.resize(tuple(np.round(stretch * page.size).astype(int).tolist()))
                yield whole, round(size * max(whole.size) / max(page.size))
    except Image.DecompressionBombError as error:
        raise InputError("it is past the limit of 178 megapixels") from error
    except Image.UnidentifiedImageError as error:
        raise InputError("it is not a JPEG, PNG, TIFF, BMP, GIF, WebP, AVIF or HEIC picture") from error


def _stretch(picture: Image.Image) -> Floats:
    """What makes its pixels square once it is upright. A fax's are twice as tall as they are wide."""
    dpi = np.array(picture.info.get("dpi", (1, 1)), float)
    if not 0 < dpi.max() < 4.5 * dpi.min():
        return np.ones(2)
    is_turned = picture.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    return dpi.max() / (dpi[::-1] if is_turned else dpi)


def _shrunk(picture: Image.Image, factor: int) -> Image.Image:
    """A band at a time, so that a large scan is never copied whole."""
    picture.load()  # which turns a TIFF upright
    if factor < 2:
        return picture
    plain = "L" if picture.mode in ("1", "L") else "RGB"
    mode = "F" if picture.mode.startswith(("I", "F")) else "RGBA" if picture.has_transparency_data else plain
    (width, height), rows = picture.size, 64 * factor
    small = Image.new(mode, (-(-width // factor), -(-height // factor)))
    for top in range(0, height, rows):
        band = picture.crop((0, top, width, min(top + rows, height)))
        small.paste(band.convert(mode).reduce(factor), (0, top // factor))
    small.info = {key: picture.info[key] for key in picture.info.keys() - {"transparency"}}
    return small


def _on_paper(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):  # converting would clip these at 255
        values = np.asarray(picture, np.float32)
        return Image.fromarray((values * (255 / np.maximum(values.max(), 1e-9))).clip(0).astype(np.uint8))
    if picture.has_transparency_data:
        picture = picture.convert("RGBA")
        grey, cover = np.asarray(picture.convert("LA"), np.float32).reshape(-1, 2).T
        # On a mostly clear ground, what shows is the ink. Otherwise it is paper with clear corners.
        light_ink = cover.mean() < 128 and (grey * cover).sum() > 200 * cover.sum()
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "black" if light_ink else "white"), picture)
    return picture.convert("L" if picture.mode in ("1", "L") else "RGB")
