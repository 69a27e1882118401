import numpy as np
import pytest
from PIL import Image, ImageOps
from scipy import ndimage
from support import FACE, circle, paint, public, stray_length

from sketchrnn import Drawing, InputError, read_drawings
from sketchrnn.formats.svg_out import to_svg
from sketchrnn.ink.transforms import rescale, scale
from sketchrnn.prep.recipe import Recipe

TURN = np.linspace(0, 2 * np.pi, 200)


def traced(picture, path, **options):
    picture.save(path, **options)
    (drawing,) = read_drawings(path)
    return drawing


def assert_is_the_face(drawing, within=3):
    truth = Drawing.from_strokes(FACE)
    assert sorted(len(stroke) > 1 for stroke in drawing.strokes) == [False, False, True, True]
    assert stray_length(drawing, truth, within) == 0
    assert stray_length(truth, drawing, within) < 10


@pytest.mark.parametrize("pen", [6, 24])
@pytest.mark.parametrize(
    "eight",
    [
        [np.column_stack([200 + 90 * np.sin(2 * TURN), 200 + 160 * np.sin(TURN)])],
        [circle(60, 70, (200, y)) for y in (130, 270)],
    ],
)
def test_a_figure_eight_is_one_stroke(tmp_path, eight, pen):
    drawing = traced(paint(eight, pen=pen), tmp_path / "8.png")
    assert drawing.stroke_count == 1
    assert drawing.length == pytest.approx(Drawing.from_strokes(eight).length, 0.07)


@pytest.mark.parametrize("pen", [5, 14, 30])
@pytest.mark.parametrize("half_width", [150, 90, 50])
def test_an_x_is_two_straight_strokes(tmp_path, pen, half_width):
    arms = [[(200 - side * half_width, 50), (200 + side * half_width, 350)] for side in (1, -1)]
    drawing = traced(paint(arms, pen=pen), tmp_path / "x.png")
    assert drawing.stroke_count == 2
    for stroke, length in zip(drawing.strokes, drawing.stroke_lengths, strict=True):
        assert np.allclose(stroke[[0, -1]].mean(0), 200, atol=8)
        assert length < 1.02 * np.hypot(*(stroke[0] - stroke[-1]))


@pytest.mark.parametrize(
    ("name", "colours"),
    [
        ("plain.png", {}),
        ("clear.png", {"mode": "RGBA", "paper": (0, 0, 0, 0)}),
        ("chalk.png", {"ink": "white", "paper": "black"}),
        ("chalk on clear.png", {"mode": "RGBA", "ink": "white", "paper": (0, 0, 0, 0)}),
        ("pâle.JPG", {"ink": "#aaccee"}),
        ("yellow.webp", {"ink": "yellow"}),
        ("phone.avif", {}),
        ("deep.tiff", {"mode": "I;16", "ink": 9000, "paper": 60000}),
        ("fax.bmp", {"mode": "1"}),
    ],
)
def test_any_ink_on_any_paper_gives_the_same_face(tmp_path, name, colours):
    assert_is_the_face(traced(paint(FACE, **colours), tmp_path / name))


@pytest.mark.parametrize("recipe", ["sketchbook", "20231214"])
def test_dots_for_eyes_survive_a_recipe_and_svg(tmp_path, recipe):
    (figure,) = Recipe.load(recipe)(traced(paint(FACE), tmp_path / "face.png")).stages[-1]
    (tmp_path / "face.svg").write_text(to_svg(figure))
    points = rescale(read_drawings(tmp_path / "face.svg")[0], size=300).points + 50
    assert all(np.hypot(*(points - eye).T).min() < 4 for eye in ((150, 160), (250, 160)))


def test_a_large_noisy_shadowed_photo_turned_by_exif_comes_out_upright_and_clean(tmp_path):
    ink = np.asarray(paint(FACE, pen=3, size=3000, mode="L", ink=50, paper=230), np.float32)
    y, x = np.mgrid[:3000:10, :3000:10]
    light = ndimage.gaussian_filter(np.where(x + 0.4 * y > 1900, 0.5, 1.0), 3) * (1 - y / 12_000)
    photo = ink * light.repeat(10, 0).repeat(10, 1) + np.random.default_rng(0).normal(0, 12, ink.shape)
    exif = Image.Exif()
    exif[0x0112] = 6
    sideways = Image.fromarray(photo.clip(0, 255).astype(np.uint8)).transpose(Image.Transpose.ROTATE_90)
    assert_is_the_face(scale(traced(sideways, tmp_path / "photo.jpg", exif=exif), 400 / 3000))


@pytest.mark.parametrize(("name", "mode"), [("a.png", "P"), ("a.png", "I;16"), ("a.png", "LA"), ("a.tif", "1")])
@pytest.mark.slow
def test_a_scan_that_is_shrunk_in_bands_comes_out_upright(tmp_path, name, mode):
    grey = paint(FACE, pen=3, size=1200, mode="L").resize((4900, 4900)).transpose(Image.Transpose.ROTATE_90)
    clear = Image.merge("LA", [Image.new("L", grey.size), ImageOps.invert(grey)])
    picture = clear if mode == "LA" else grey.convert(mode)
    (exif := Image.Exif())[0x0112] = 6
    assert_is_the_face(scale(traced(picture, tmp_path / name, exif=exif), 400 / 4900))


@pytest.mark.parametrize("noise", [0, 3, 20])
def test_a_blank_page_has_no_strokes(tmp_path, noise):
    pixels = np.random.default_rng(0).normal(200, noise, (900, 700)) * np.linspace(0.7, 1, 700)
    assert traced(Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), tmp_path / "blank.png").stroke_count == 0


@pytest.mark.parametrize("name", ["book.pdf", "book.tif"])
def test_each_page_of_a_book_is_a_drawing(tmp_path, name):
    paint(FACE).save(tmp_path / name, save_all=True, append_images=[paint([[(50, 50), (300, 80)]])])
    first, second = read_drawings(tmp_path / name)
    assert_is_the_face(first)
    assert (second.stroke_count, second.source) == (1, f"{name}#2")


@pytest.mark.parametrize("name", ["a.png", "a.pdf", "a.jpg"])
def test_half_a_file_is_named_in_one_line(tmp_path, name):
    paint(FACE).save(tmp_path / name)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:900])
    with pytest.raises(InputError, match=rf"^\S*{name} cannot be read: [^\n]+$"):
        read_drawings(tmp_path / name)


def test_a_picture_past_the_limit_is_refused(tmp_path):
    Image.new("1", (15_000, 15_000)).save(tmp_path / "vast.png")
    with pytest.raises(InputError, match="limit of 178 megapixels"):
        read_drawings(tmp_path / "vast.png")


def test_a_real_photo_has_no_line_from_its_table_or_its_shadow():
    (garlic,) = read_drawings(public("scans/garlic.png"))
    assert np.allclose(garlic.bounds, [(510, 760), (2560, 3130)], atol=80)


def test_graph_paper_gives_no_grid():
    (notes,) = read_drawings(public("scans/graph_paper_ink.jpg"))
    assert 25 < notes.stroke_count < 60
    assert max(np.ptp(stroke, axis=0).max() for stroke in notes.strokes) < 170
