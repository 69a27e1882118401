"""A whole scene: a page or a spread, drawn on, lying on a desk or a scanner, and lit."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial.transform import Rotation

from sketchrnn.ink.drawing import Drawing, Floats
from sketchrnn.ink.resample import resample
from sketchrnn.ink.transforms import translate
from tracer import desk, paper
from tracer.binding import draw_binding
from tracer.camera import develop, light
from tracer.coloring import bleed_ink, color_regions
from tracer.pens import Pen
from tracer.plane import Plane, paint, project
from tracer.real_pages import RealWindow
from tracer.scanner import apply_document_filter
from tracer.subjects import Subjects


class Scene(NamedTuple):
    pixels: NDArray[np.uint8]
    ink: Floats  # the pen's line on any sheet, from 0 to 1
    page: Floats  # the page that the picture is of
    near_page: Floats  # where a tracer that has found the page may still look


class _Shot(NamedTuple):
    medium: str  # photo, scan or digital
    width: float  # of a page
    facing: str  # what is across the binding: nothing, a page that is mostly out of view, or the rest of a spread
    to_pixels: Floats
    size: tuple[int, int]
    box: tuple[float, ...]  # on the page, where the drawing goes
    is_cropped: bool  # to the page's edges, by a scanner app


def scene(rng: Generator, subjects: Subjects, *, side: int, window: int | None = None) -> Scene:
    """A picture with `side` pixels on its longer side, or only a square `window` of it."""
    shot = _shoot(rng, side)
    drawing = subjects.page(rng, shot.box)
    to_pixels, size = shot.to_pixels, shot.size
    corner = _aim(rng, shot, drawing, window) if window else np.zeros(2)
    if window:
        to_pixels, size = np.array([[1, 0, -corner[0]], [0, 1, -corner[1]], [0, 0, 1]]) @ to_pixels, (window, window)
    plane = Plane.seen(rng, to_pixels, size)
    clean = shot.medium == "digital"
    colour = np.ones(3) if shot.medium != "photo" and plane.chance(0.4) else paper.paper_colour(rng).clip(0, 1)
    pen = Pen.any(plane, colour, clean=clean)
    is_outline = pen.width < 0.006 and pen.colour.max() < 0.5 and pen.contrast(colour) > 0.25

    bent = _bent(plane, shot) if shot.medium == "photo" or shot.is_cropped else plane
    sheet, ink = _sheet(bent, subjects, shot, colour, pen, drawing if plane.chance(0.9) else None)
    if is_outline and ink.any() and plane.chance(0.55):
        color_regions(sheet, bent, ink)
    picture, page, sheets, edge = _on_desk(sheet, bent, shot, colour)
    ink *= sheets
    if shot.medium == "photo" or shot.is_cropped:
        ink *= 1 - _clutter(picture, plane, shot, sheets)
        light(picture, plane)
    if plane.chance(0.12 if shot.medium == "photo" else 0.3):
        inside = _frame(picture, plane, shot, corner)
        ink, page = ink * inside, page * inside
    if plane.chance(0.06) and abs((pen.colour - colour).mean()) * pen.opacity > 0.2:
        picture[:] = picture.mean(0)
    most_blur = min(2.2, 0.5 + 0.3 * pen.width * plane.zoom)
    document_filter = None
    if not clean and colour.mean() > 0.6 and plane.chance(0.8 if shot.is_cropped else 0.15):
        document_filter = partial(apply_document_filter, rng=rng, pen_contrast=pen.contrast(colour))
    pixels = develop(picture, plane, noisy=not clean, most_blur=most_blur, document_filter=document_filter)
    if document_filter:  # it can whiten a faint line away
        ink *= ndimage.minimum_filter(pixels.min(axis=2), 9) < 240
    return Scene(pixels, ink, page, plane.inside(edge - 0.03))


def compose_real_scene(rng: Generator, subjects: Subjects, real: RealWindow, *, side: int) -> Scene:
    """Return a window of a real scan that is `side` pixels tall, as it is or on simulated paper in another pen."""
    size = real.darkness.shape[::-1]
    left, top = rng.uniform(0, 0.5 * side, 2)
    plane = Plane.seen(rng, np.array([[side, 0, -left], [0, side, -top], [0, 0, 1]]), size)
    pen_darkness = real.darkness * real.is_pen
    # A line's edge is at half of its own peak, however faint the line.
    peak = np.maximum(ndimage.maximum_filter(pen_darkness, 5), 0.25)
    ink = np.clip(2 * pen_darkness / peak - 0.5, 0, 1)
    everywhere = np.ones_like(ink)
    if plane.chance(0.3):
        return Scene(
            develop(plane.flat(np.ones(3)) - real.darkness, plane, noisy=False, most_blur=0.7),
            ink,
            everywhere,
            everywhere,
        )

    color = np.ones(3) if plane.chance(0.5) else np.maximum(paper.paper_colour(rng), 0.7).clip(0, 1)
    pen = Pen.any(plane, color, clean=False)
    shot = _Shot("scan", 0.77, "nothing", plane.to_pixels, size, (0, 0, 0.77, 1), is_cropped=True)
    drawing = subjects.page(rng, shot.box) if plane.chance(0.4) else None
    picture, simulated_ink = _sheet(plane, subjects, shot, color, pen, drawing)
    if plane.chance(0.3):
        color_regions(picture, plane, ink)
    if plane.chance(0.5):
        picture *= 1 - pen_darkness
    else:
        paint(picture, pen.colour, np.clip(pen_darkness * pen.sample_flow(plane), 0, 1))
    binding_darkness = real.darkness - pen_darkness
    picture *= 1 - binding_darkness * rng.uniform(0.6, 1)
    ink = np.maximum(ink, simulated_ink * (binding_darkness < 0.4))
    is_photo = plane.chance(0.4)
    if is_photo:
        light(picture, plane)
    return Scene(develop(picture, plane, noisy=is_photo, most_blur=1), ink, everywhere, everywhere)


def _shoot(rng: Generator, side: int) -> _Shot:
    medium = str(rng.choice(["photo", "scan", "digital"], p=[0.58, 0.33, 0.09]))
    width = rng.uniform(0.62, 0.82) if rng.random() < 0.75 else rng.uniform(0.9, 1.5)
    facing = str(
        rng.choice(["nothing", "glimpse", "spread"], p=[0.68, 0.16, 0.16] if medium != "digital" else [1, 0, 0])
    )
    span = np.array([width * (2 if facing == "spread" else 1), 1])
    middle = np.array([0 if facing == "spread" else width / 2, 0.5])
    close = medium == "digital" or rng.random() < (0.55 if medium == "scan" else 0.25)
    is_cropped = medium == "scan" and rng.random() < 0.55
    if is_cropped:
        # The app misses each edge by a little, and keeps some of the binding.
        margins = rng.normal(0, 0.008, 4)
        margins[0] += rng.uniform(-0.02, 0.05)
        middle = middle + (margins[2:] - margins[:2]) / 2
        span = span + margins[:2] + margins[2:]
        frame = span / span.max()
        fill = 1.0
        angles = rng.normal(0, 0.006, 3)
        close = True
    elif medium == "photo":
        frame = np.array([1, rng.choice([0.75, 0.75, 0.5625, 1])])[
            :: 1 if (span[0] > 1) == (rng.random() < 0.9) else -1
        ]
        fill = rng.uniform(1.0, 1.4) if close else rng.uniform(0.5 if facing != "glimpse" else 0.75, 1)
        angles = rng.normal(0, (0.09, 0.07, 0.05)) * rng.choice([0.3, 1, 2.8])
        if rng.random() < 0.25:  # it lies anyhow
            angles[2], fill = rng.uniform(-0.8, 0.8), fill * rng.uniform(0.65, 1)
    else:
        frame = span * (1 if close else rng.uniform(1, 1.25, 2))
        frame /= frame.max()
        fill, angles = (
            rng.uniform(1.06, 1.3) if close else rng.uniform(0.85, 1.02),
            np.array([0, 0, rng.normal(0, 0.01)]),
        )
    size = np.rint(frame * side).astype(int)
    zoom = fill * (size / span).min()
    distance = rng.uniform(0.7, 1.2) * side / zoom
    turn = Rotation.from_euler("xyz", angles.clip((-0.6, -0.6, -1), (0.6, 0.6, 1))).as_matrix()
    pose = np.column_stack([turn[:, :2], np.array([0, 0, distance]) - turn[:, :2] @ middle])
    centre = size / 2 + rng.normal(0, 0.04 if medium == "photo" or not close else 0.005, 2) * size
    to_pixels = np.array([[zoom * distance, 0, centre[0]], [0, zoom * distance, centre[1]], [0, 0, 1]]) @ pose
    margins = rng.uniform(0.03, 0.22, 4) if rng.random() < 0.72 else rng.uniform(-0.03, 0.04, 4)
    box = margins[0] * width, margins[1], width * (1 - margins[2]), 1 - margins[3]
    return _Shot(medium, width, facing, to_pixels / to_pixels[2, 2], (int(size[0]), int(size[1])), box, is_cropped)


def _aim(rng: Generator, shot: _Shot, drawing: Drawing, window: int) -> Floats:
    """A window's corner: mostly on the ink, and often on the binding or another edge."""
    at, choice = rng.uniform(0, (shot.width, 1)), rng.random()
    if choice < 0.6:
        strokes = drawing.strokes  # also by stroke, so that dots and loops are seen as often as long lines
        points = resample(drawing, spacing=0.02).points if choice < 0.42 else strokes[rng.integers(len(strokes))]
        at = points[rng.choice(len(points))]
    elif choice < 0.8:
        at[0] = 0.03
    elif choice < 0.88:
        at[1] = rng.integers(2)
    corner = project(at[None], shot.to_pixels)[0] - window * rng.uniform(0.25, 0.75, 2)
    return np.rint(corner.clip(0, np.maximum(np.subtract(shot.size, window), 0)))


def _bent(plane: Plane, shot: _Shot) -> Plane:
    """Paper never lies flat, and least of all at a binding."""
    rng = plane.rng
    rise = rng.uniform(0, 0.06) * (shot.facing != "nothing") * np.exp(-abs(plane.x) / rng.uniform(0.04, 0.2))
    wave = plane.between(0.0003, 0.008)
    y = plane.y + rise * (plane.y - rng.uniform(0.2, 0.8)) + wave * plane.noise(0.5)
    return replace(plane, x=plane.x + wave * plane.noise(0.5), y=y)


def _sheet(
    plane: Plane, subjects: Subjects, shot: _Shot, colour: Floats, pen: Pen, drawing: Drawing | None
) -> tuple[Floats, Floats]:
    """The paper with all that is on it, without end, and where its ink is."""
    rng, clean, width = plane.rng, shot.medium == "digital", shot.width
    either = plane if shot.facing == "nothing" else replace(plane, x=abs(plane.x))
    picture = plane.flat(colour) if clean or (colour == 1).all() else paper.blank_paper(plane, colour)
    if plane.chance(0.46):
        paper.print_on(picture, either, width, colour, pen)
    if plane.chance(0.15):
        paper.type_on(picture, either, width, whole=plane.chance(0.2))
    if not clean and plane.chance(0.2):  # from overleaf, or rubbed out
        ghost = plane.strokes(subjects.page(rng, shot.box), pen.width * 1.3 + 0.001)[0]
        ghost = ndimage.gaussian_filter(ghost, plane.between(0.0007, 0.003) * plane.zoom)
        paint(picture, pen.colour, ghost * pen.opacity * rng.uniform(0.04, 0.2))
    if not clean and plane.chance(0.2):
        paper.soil(picture, plane, width)
    if plane.chance(0.25):
        paper.paint_on(picture, plane, width, int(rng.integers(1, 7)))

    ink, before = np.zeros_like(plane.x), picture.copy()
    jobs = [] if drawing is None else [(pen, drawing)]
    if jobs and plane.chance(0.14):
        other = Pen.any(plane, colour, clean=clean)
        jobs.append((replace(other, width=min(other.width, 0.015)), subjects.page(rng, shot.box)))
    if shot.facing != "nothing" and plane.chance(0.7):
        jobs.append((pen, translate(subjects.page(rng, shot.box), (-width, 0))))
    for own, lines in jobs:
        # A broad pen would make a blot of a busy drawing, and nobody draws so.
        room = 0.35 * lines.size**2 / max(lines.length, 1e-3)
        own = replace(own, width=min(own.width, room, 0.004 + 0.1 * float(np.percentile(lines.stroke_lengths, 90))))
        ink = np.maximum(ink, own.draw(picture, plane, lines))
        shown = np.clip(abs(before - own.colour[:, None, None].astype(np.float32)).max(0) * 10, 0, 1)
        ink *= np.maximum(shown, abs(before - picture).max(0) > 0.08)  # a line on paint of its own colour is lost
    if jobs and plane.chance(0.5 if pen.kind == "wash brush" else 0.04):
        bleed_ink(picture, plane, ink, 1 - (1 - pen.colour) * pen.opacity)
    if jobs and colour.mean() > 0.5 and pen.contrast(colour) > 0.3 and plane.chance(0.12):
        color_regions(picture, plane, ink)
    return picture, ink


def _on_desk(sheet: Floats, plane: Plane, shot: _Shot, colour: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The picture, the cover of the page in question and of all pages, and the signed distance to their edge."""
    rng, width, bound = plane.rng, shot.width, shot.facing != "nothing"
    left = -width if bound else 0
    edge = plane.box(left, 0, width, 1, rng.uniform(0.01, 0.05) * plane.chance(0.3))
    if plane.chance(0.1):  # torn or deckled
        edge += plane.between(0.001, 0.005) * plane.noise(plane.between(0.005, 0.05), 1, 2)
    if bound:
        gutter = np.exp(-abs(plane.x) / plane.between(0.006, 0.08)) * np.where(plane.x < 0, rng.random(), 1).astype("f")
        sheet *= 1 - rng.uniform(0.1, 0.55) * gutter
        sheet *= 1 - rng.uniform(0.1, 0.8) * plane.along(plane.x, plane.between(0.001, 0.005))
    sheets, picture = plane.inside(edge), sheet
    if edge.max() > -0.01:
        picture = desk.surface(plane, colour) if shot.medium == "photo" else plane.flat(desk.any_colour(plane))
        for _ in range(rng.choice([0, 1, 2, 4]) * (shot.medium == "photo")):
            place = _beside(plane, left, width, rng.uniform(-0.05, 0.25))
            desk.lay_thing(picture, place, kinds=["pen", "cup", "cable", "sheet", "eraser", "slab"])
        if plane.chance(0.7 if bound else 0.3):  # the book's cover, and its other leaves
            stack, shifted = rng.uniform(0.002, 0.025), plane.turned(rng.normal(0, 0.006), rng.normal(0, 0.006, 2))
            leaves = shifted.box(left - stack * bound, 0, width + stack, 1 + stack / 2, 0.01)
            cover = leaves - plane.between(0.003, 0.04)
            desk.cast_shadow(picture, plane, cover, 0.008)
            paint(picture, desk.any_colour(plane), plane.inside(cover) * plane.chance(0.7))
            lines = 0.85 + rng.uniform(0.02, 0.2) * np.sin(leaves * rng.uniform(600, 2500))
            paint(picture, plane.flat(colour) * lines, plane.inside(leaves))
        desk.cast_shadow(picture, plane, edge, plane.between(0.0008, 0.008))
        paint(picture, sheet, sheets)
    page = sheets * plane.inside(-plane.x) if shot.facing == "glimpse" else sheets
    if shot.medium != "digital" and plane.chance(0.6 if shot.is_cropped else 0.35):
        spine = plane
        if not bound and plane.chance(0.2):  # along the top
            to_pixels = plane.to_pixels @ [[0, width, 0], [1, 0, 0], [0, 0, 1]]
            spine = replace(plane, to_pixels=to_pixels, x=plane.y, y=plane.x / width)
        sheets = sheets * (1 - draw_binding(picture, spine, both_sides=bound))
    if shot.facing == "glimpse" and _in_view(shot, -width) > 0.6 * _in_view(shot, 0):
        page = plane.inside(edge)  # enough of the facing page shows for it to count
    return picture, page, sheets, edge


def _in_view(shot: _Shot, left: float) -> float:
    places = np.mgrid[left : left + shot.width : 12j, 0:1:12j].reshape(2, -1).T
    seen = project(places, shot.to_pixels)
    return float(((seen > 0) & (seen < shot.size)).all(1).mean())


def _beside(plane: Plane, left: float, right: float, gap: float) -> Plane:
    """With its origin this far outside one of the page's edges, and x leading away."""
    rng, side = plane.rng, plane.rng.integers(4)
    x, y = rng.uniform(left, right), rng.random()
    place = [(right + gap, y), (x, 1 + gap), (left - gap, y), (x, -gap)][side]
    return plane.turned(side * np.pi / 2 + rng.uniform(-1.3, 1.3), place)


def _clutter(picture: Floats, plane: Plane, shot: _Shot, sheets: Floats) -> Floats:
    """Things that lie on the page or hold it down. Gives their cover."""
    hidden = np.zeros_like(sheets)
    for _ in range(plane.rng.choice([0, 1, 2], p=[0.65, 0.27, 0.08])):
        place = _beside(plane, 0, shot.width, -plane.rng.uniform(0.02, 0.16))
        hidden = np.maximum(
            hidden, desk.lay_thing(picture, place, kinds=["pen", "pen", "pen", "fingers", "eraser", "sticky note"])
        )
    return hidden


def _frame(picture: Floats, plane: Plane, shot: _Shot, corner: Floats) -> Floats:
    """A border round the picture itself, as apps and scanners add. Gives what is left inside it."""
    rng, (rows, columns) = plane.rng, np.ogrid[: picture.shape[1], : picture.shape[2]]
    sides = np.full(4, plane.between(0.004, 0.1) * max(shot.size)) * (rng.random(4) < 0.85)
    x, y = columns + corner[0], rows + corner[1]
    inside = ((x >= sides[0]) & (x < shot.size[0] - sides[1])) & ((y >= sides[2]) & (y < shot.size[1] - sides[3]))
    paint(picture, np.full(3, rng.uniform(0, 0.2)) if plane.chance(0.8) else np.ones(3), (~inside).astype(np.float32))
    return inside.astype(np.float32)
