import re
from xml.etree import ElementTree

import numpy as np
import pytest
import vpype
from PIL import Image
from support import FACE, circle

from sketchrnn import Drawing, Paper, read_drawings, to_svg
from sketchrnn.formats.drawings import Drawings
from sketchrnn.formats.set_file import write_splits
from sketchrnn.synth.faces import faces

MILLIMETRE = 96 / 25.4


@pytest.mark.parametrize(
    ("options", "files"),
    [
        ("", 17),
        ("n=2 best_of=9", 3),
        ("n=2 mode=temperatures temperatures=[0.1,0.5,1]", 7),
        ("n=2 mode=complete input=ring.svg", 3),
        ("n=2 mode=reconstruct input=faces.npz index=1", 3),
        ("n=2 mode=vary input=faces.npz amount=0.3 smooth=true colours=true seconds=3 page=9x12in", 3),
        ("n=5 mode=interpolate input=faces.npz", 6),
        ("n=5 mode=interpolate input=faces.npz to=ring.svg", 6),
    ],
)
def test_every_mode_works_straight_after_installation(shell, tmp_path, options, files):
    write_splits(tmp_path / "faces.npz", {"train": Drawings(faces(2))})
    (tmp_path / "ring.svg").write_text(to_svg(Drawing.from_strokes([circle(50)])))
    shell("sample.py", *options.split())
    written = sorted((tmp_path / "samples").iterdir())
    assert len(written) == files
    assert len(read_drawings(written[0])[0].points) > 10


def test_png(shell, tmp_path):
    shell("sample.py", "n=1", "format=png", "page=100x50")
    picture = Image.open(tmp_path / "samples/001-000.png")
    assert (picture.size, picture.getextrema()) == ((400, 200), (0, 255))


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("mode=vary", "needs input"),
        ("page=huge", "page must be"),
        ("margin=200", "no room"),
        ("checkpoint=x", "x does not"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(shell, tmp_path, option, message):
    with pytest.raises(SystemExit, match=rf"^error: [^\n]*{message}[^\n]*$"):
        shell("sample.py", option)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("options", [{}, {"colours": True}, {"smooth": True, "seconds": 2}])
def test_vpype_reads_the_page_the_margins_and_a_layer_for_each_pen(tmp_path, options):
    (tmp_path / "a.svg").write_text(to_svg(Drawing.from_strokes(FACE), Paper(page="a5", margin=10, **options)))
    document = vpype.read_multilayer_svg(str(tmp_path / "a.svg"), 0.1)
    assert np.divide(document.page_size, MILLIMETRE) == pytest.approx([148, 210], abs=0.01)
    assert np.divide(document.bounds(), MILLIMETRE) == pytest.approx([10, 41, 138, 169], abs=0.2)
    assert [len(layer) for layer in document.layers.values()] == ([1] * 4 if "colours" in options else [4])


def test_an_animation_draws_one_stroke_after_another():
    tree = ElementTree.fromstring(to_svg(Drawing.from_strokes(FACE), Paper(seconds=4)))
    times = [[float(re.sub("s", "", a.get(key))) for key in ("begin", "dur")] for a in tree.findall(".//{*}animate")]
    begins, takes = np.transpose(times)
    assert np.allclose([*begins, 4], [0, *(begins + takes)], atol=0.002)
