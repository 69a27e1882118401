import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from photos import FIGURES, blank, dotted, drawn, likeness, photographed, ruled, spiral, washed
from PIL import Image, ImageDraw, ImageOps
from scipy import ndimage
from scipy.spatial.transform import Rotation
from support import ROOT, circle, public, stray_length

from sketchrnn import Drawing, InputError, read_drawings
from sketchrnn.ink.resample import resample
from sketchrnn.ink.transforms import translate
from sketchrnn.prep.recipe import Recipe
from sketchrnn.prep.trace import trace

FIGURE = FIGURES[0]
PAGE = drawn(blank(), FIGURE)
CASES = ROOT / "tests/fixtures/pages"


def traced(picture, **options):
    return trace(np.asarray(picture), **options)


def seen_from(pitch, yaw, roll, *, distance=1250, shift=(0, 0)):
    """The page's corners in a phone's camera."""
    corners = np.array([(-350, -490, 0), (350, -490, 0), (350, 490, 0), (-350, 490, 0)])
    turned = Rotation.from_euler("xyz", (pitch, yaw, roll), degrees=True).apply(corners) + np.array([*shift, distance])
    return 960 * turned[:, :2] / turned[:, 2:] + (450, 600)


def spread():
    both = Image.new("RGB", (1400, 980), "#f4f0e6")
    both.paste(PAGE, (700, 0))
    gutter = 1 - 0.45 * np.exp(-abs(np.arange(1400) - 700) / 18)
    both = Image.fromarray((np.asarray(both) * gutter[:, None]).astype(np.uint8))
    return photographed(both, [(80, 90), (1320, 70), (1335, 945), (90, 960)], size=(1400, 1050))


PICTURES = {
    "bordered": lambda: ImageOps.expand(PAGE, 20, "#111"),
    "ruled": lambda: drawn(ruled(blank()), FIGURE, ink="#777", pen=2),
    "squared": lambda: drawn(ruled(blank(), squared=True), FIGURE, ink="#2a3f9f", pen=2),
    "dotted": lambda: drawn(dotted(blank()), FIGURE),
    "washed": lambda: drawn(washed(blank()), FIGURE),
    "on wood": lambda: photographed(PAGE),
    "on a white desk": lambda: photographed(PAGE, desk=(0.9, 0.9, 0.9)),
    "black paper on a white desk": lambda: photographed(drawn(blank("#1a1a1c"), FIGURE, ink="#eee"), desk=(0.9,) * 3),
    "spiral in a shadow": lambda: photographed(drawn(spiral(blank()), FIGURE), shadow=True),
    "spread": spread,
    "from an angle": lambda: photographed(PAGE, seen_from(-24, 10, 12)),
    "partly out of frame": lambda: photographed(PAGE, seen_from(-12, 0, -9, distance=900, shift=(95, 0))),
}


@pytest.mark.parametrize("kind", PICTURES)
def test_the_figure_comes_out_straight_and_alone(kind):
    assert likeness(traced(PICTURES[kind]()), FIGURE) > 0.93


@pytest.mark.parametrize("kind", [ruled, dotted, washed, spiral])
def test_a_page_with_no_pen_on_it_has_no_strokes(kind):
    assert traced(photographed(kind(blank()))).stroke_count == 0


def test_the_pens_own_straight_lines_and_dots_stay_on_printed_paper():
    house = [[(0, 40), (100, 40), (100, 140), (0, 140), (0, 40), (50, 0), (100, 40)], [(30, 80)], [(70, 80)]]
    for paper in (ruled(blank(), squared=True), dotted(blank()), spiral(blank())):
        drawing = traced(drawn(paper, Drawing.from_strokes(house)))
        assert likeness(drawing, Drawing.from_strokes(house)) > 0.98
        assert (np.diff(drawing.offsets) == 1).sum() == 2


def test_a_frame_that_the_pen_drew_is_not_the_pages_edge():
    frame = Drawing.from_strokes([[(0, 0), (620, 0), (620, 900), (0, 900), (0, 0)]])
    assert np.allclose(traced(drawn(PAGE, frame, (40, 40, 660, 940))).bounds, [(40, 40), (660, 940)], atol=4)


def test_a_ruled_scan_is_its_two_shapes():
    assert read_drawings(CASES / "ruled-scan.png")[0].stroke_count == 2


def test_rings_of_under_two_millimetres_stay_rings():
    (page,) = read_drawings(CASES / "small-loops.pdf")
    rings = [stroke for stroke in page.strokes if len(stroke) > 4 and (stroke[0] == stroke[-1]).all()]
    assert (page.stroke_count, len(rings)) == (6, 5)
    assert np.allclose([np.ptp(ring, axis=0) / 72 * 25.4 for ring in rings], 1.3, atol=0.5)


@pytest.mark.parametrize(
    "name", ["amateur_char1.png", "amateur_char2.png", "amateur_char5.png", "garlic.png", "graph_paper_ink.jpg"]
)
@pytest.mark.slow
def test_a_dark_frame_changes_nothing_in_a_real_scan(name):
    picture = ImageOps.contain(ImageOps.exif_transpose(Image.open(public(f"scans/{name}"))).convert("RGB"), (1400,) * 2)
    picture = picture if name == "garlic.png" else Image.open(public(f"scans/{name}")).convert("RGB")
    border = max(picture.size) // 40
    plain, framed = traced(picture), translate(traced(ImageOps.expand(picture, border, "#101010")), -border)
    assert max(stray_length(a, b, plain.size / 60) for a, b in ((plain, framed), (framed, plain))) < 0.04 * plain.length


@pytest.mark.slow
def test_an_iphones_own_format_is_read_upright():
    (arrow,) = read_drawings(public("devices/iphone_arrow.heic"))
    assert np.allclose(arrow.bounds, [(250, 350), (2750, 2950)], atol=120)
    assert arrow.points[arrow.points[:, 1].argmin(), 0] == pytest.approx(1510, abs=120)  # its tip


def test_a_crop_takes_one_part_in_the_pictures_own_pixels():
    page = drawn(drawn(blank(), FIGURES[1], (100, 60, 600, 440)), FIGURE, (100, 540, 600, 920))
    lower = traced(page, crop=[0, 0.5, 1, 1])
    assert likeness(lower, FIGURE) > 0.95 and np.allclose(lower.bounds[:, 1], (540, 920), atol=5)


@pytest.mark.parametrize(("ink", "kept"), [("black", 0), ("blue", 1), ("#c02020", 2), ("light", 3)])
def test_an_ink_colour_leaves_out_the_other_pens(ink, kept):
    page, boxes = blank("#c8c4bc"), [(x, y, x + 270, y + 380) for x in (50, 380) for y in (70, 530)]
    for figure, box, colour in zip(FIGURES, boxes, ("#202020", "#3050b0", "#d03030", "white"), strict=False):
        page = drawn(page, figure, box, ink=colour)
    assert likeness(traced(page, ink=ink), FIGURES[kept]) > 0.95


def test_a_threshold_takes_whatever_is_that_dark_print_included():
    page = drawn(ruled(blank()), Drawing.from_strokes([circle(60)]))
    assert traced(page, threshold=0.6).stroke_count == 1
    assert traced(page, threshold=0.1).length > 25 * page.width


@pytest.mark.parametrize(
    "options", [{"crop": [0, 0, 900, 500]}, {"crop": [0.5, 0, 0.2, 1]}, {"ink": "bleu"}, {"threshold": 128}]
)
def test_a_wrong_option_is_named(options):
    with pytest.raises(InputError, match=f"{next(iter(options))} must be"):
        traced(PAGE, **options)


@given(st.integers(0, 2**32), st.integers(1, 300), st.integers(1, 300))
@settings(max_examples=8)
def test_any_picture_of_any_shape_traces_to_something_or_nothing(seed, width, height):
    rng = np.random.default_rng(seed)
    blotches = Image.fromarray(rng.integers(0, 256, (*rng.integers(1, 12, 2), 3), np.uint8))
    drawing = traced(blotches.resize((width, height), int(rng.choice([0, 2]))), ink=rng.choice([None, "red"]))
    assert drawing.size < 5 * max(width, height)


def bind_with_twin_loops(page):
    """A binding as a scanner app leaves it: black, and joined by the shadow of the page's edge."""
    canvas = ImageDraw.Draw(page := page.copy())
    canvas.line((4, 0, 4, page.height), "black", 3)
    for y in range(30, page.height - 20, 44):
        canvas.rectangle((44, y - 9, 58, y + 9), "#222")
        for offset in (-5, 6):
            canvas.line((0, y + offset + 6, 25, y + offset + 5, 50, y + offset), "black", 5, "curve")
    return page


def test_line_that_touches_the_binding_does_not_bring_it_along():
    expected = Drawing.from_strokes([[(58, 514), (500, 200), (560, 800), (58, 520)]])
    page = drawn(bind_with_twin_loops(blank("white")), expected, expected.bounds.ravel(), ink="black", pen=2)
    actual = traced(page)
    assert stray_length(actual, expected, 4) < 30
    assert stray_length(expected, actual, 4) < 30


def test_flat_scan_with_one_slanted_edge_keeps_its_coordinates():
    page = PAGE.copy()
    ImageDraw.Draw(page).polygon([(0, 0), (45, 0), (10, page.height), (0, page.height)], "#333")
    assert np.allclose(traced(page).bounds, traced(PAGE).bounds, atol=1)


@pytest.mark.parametrize("name", ["sb45p064.jpg", "sb45p001.jpg", "sb45p030.jpg"])
def test_real_scan_is_traced_in_place_without_its_binding(name):
    path = public(f"scans/look/sb45/{name}")
    gray = np.asarray(Image.open(path).convert("L"))
    (drawing,) = read_drawings(path)
    x, y = resample(drawing, spacing=5).points.round().astype(int).T
    assert len(x) > 1000
    assert np.mean(ndimage.minimum_filter(gray, 9)[y, x] < 160) > 0.98
    assert np.mean(ndimage.maximum_filter(gray, 9)[y, x] < 100) < 0.02  # only wires are that broad


@pytest.mark.parametrize("name", ["pencil_bird.png", "pencil_rocket.png", "crayon_outline.png"])
def test_soft_pencil_and_colored_outline_give_one_whole_drawing(name):
    path = public(f"scans/hard/{name}")
    (piece,) = [piece for piece in Recipe.load("sketchbook")(read_drawings(path)[0]).pieces if not piece.reason]
    assert piece.on_page.size > 0.9 * max(Image.open(path).size)


def test_boosted_dot_grid_leaves_no_dots_in_the_figures():
    (page,) = read_drawings(public("scans/look/cropped/0013.jpg"))
    assert page.length > 8000
    assert (np.diff(page.offsets) == 1).sum() <= 5
