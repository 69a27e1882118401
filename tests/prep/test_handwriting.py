import numpy as np
import pytest
from support import public, stray_length, write

from sketchrnn import Drawing, read_drawings, split_lines
from sketchrnn.ink.resample import subdivide
from sketchrnn.ink.transforms import rotate, scale, translate
from sketchrnn.prep.level import level

TEXT = "Pack my box with five jugs"


@pytest.mark.parametrize(
    "change",
    [
        lambda line: translate(scale(line, 1e-4), (5, -3)),
        lambda line: subdivide(line, spacing=0.7),
        lambda line: rotate(line, degrees=20),
    ],
    ids=["units", "rate", "slope"],
)
def test_a_levelled_line_does_not_depend_on(change):
    line = write(TEXT)
    assert stray_length(level(change(line)), level(line), within=0.1) == 0


def test_levelling_undoes_slant_and_most_of_a_stretch():
    line = write(TEXT, slant=False, lognormal=False)
    leaning, wide = line.moved(line.points @ [[1, 0], [-0.5, 1]]), scale(line, (2, 1))
    assert stray_length(level(leaning), level(line), within=0.6) < 0.1 * level(line).length
    assert level(wide).size == pytest.approx(level(line).size, rel=0.25)


@pytest.mark.parametrize("strokes", [[[(3, 4)]], [[(0, 0), (9, 0)]], [[(0, 0), (0, 9)]], [[(0, 0)], [(9, 0)]]])
def test_a_dot_a_dash_and_a_bar_stay_small(strokes):
    assert level(Drawing.from_strokes(strokes)).size < 12


@pytest.mark.parametrize("seed", range(6))
def test_a_page_splits_into_its_lines_in_any_order_and_at_a_slope(seed):
    texts, page = ["Quickly, bring the jam", "it is in my tin", "Yes", "and paper for writing"], []
    for row, text in enumerate(texts):
        line = write(text, seed)
        line = rotate(line, degrees=-np.degrees(np.polyfit(*write(TEXT, seed).points.T, 1)[0]))
        page.append(translate(line, (0, 300 * row - line.points[:, 1].mean())))
    whole = page[0].then(page[1]).then(page[2]).then(page[3])
    shuffled = rotate(whole.pick(np.random.default_rng(seed).permutation(whole.stroke_count)), degrees=3 * seed - 8)
    assert [line.stroke_count for line in split_lines(shuffled)] == [line.stroke_count for line in page]


@pytest.mark.parametrize("name", ["dev-lines", "dev-words"])
@pytest.mark.slow
def test_real_single_lines_stay_whole(name):
    lines = read_drawings(public(f"handwriting/{name}.ndjson.gz"))[::4]
    assert np.mean([len(split_lines(line)) > 1 for line in lines]) < 0.005
