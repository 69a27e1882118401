import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import vpype
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import KDTree
from support import FACE, ROOT, paint, stray_length

from sketchrnn import Drawing, InputError, Paper, read_drawings, sheet_svg, to_svg, write_drawings
from sketchrnn.ink.resample import subdivide
from sketchrnn.ink.transforms import rescale
from sketchrnn.prep.retrace import single_line
from sketchrnn.synth.shapes import shapes

MILLIMETRE = 96 / 25.4


def paths(svg):
    return ElementTree.fromstring(svg).findall(".//{*}path")


@given(st.integers(0, 2**32), st.integers(2, 9))
def test_a_single_line_has_all_the_ink_and_adds_only_the_shortest_bridges(seed, count):
    rng = np.random.default_rng(seed)
    strokes = [rng.uniform(0, 200, 2) + rng.normal(0, 15, (rng.integers(1, 6), 2)).cumsum(0) for _ in range(count)]
    drawing = rescale(Drawing.from_strokes(strokes, label="cat"), size=200)
    line, fine = single_line(drawing), subdivide(drawing, spacing=0.2).strokes
    gaps = [[KDTree(a).query(b)[0].min() + 1e-9 for a in fine] for b in fine]
    assert (line.stroke_count, line.label) == (1, "cat")
    assert KDTree(subdivide(line, spacing=0.2).points).query(np.concatenate(fine))[0].max() < 1
    # A bridge may be crossed twice.
    assert stray_length(line, drawing, 0.5) <= 2 * minimum_spanning_tree(gaps).sum() + count


@pytest.mark.parametrize("options", [[], ["smooth=true", "colours=true"]])
def test_each_sample_is_exactly_one_path_on_its_page_and_on_the_sheet(shell, run, tmp_path, options):
    shell("sample.py", f"checkpoint={run}", "n=6", "temperature=1", "single_line=true", *options)
    *pages, sheet = (path.read_text() for path in sorted((tmp_path / "samples").iterdir()))
    assert [len(paths(svg)) for svg in (*pages, sheet)] == [1] * 6 + [6]
    assert all(path.get("d").count("M") == 1 for path in paths(sheet))


def test_ones_own_drawings_reach_paper_as_samples_do(shell, tmp_path):
    write_drawings("mine.npz", mine := shapes(20))
    shell("sample.py", "mode=plot", "input=mine.npz", "page=a5", "landscape=true", "single_line=true", "out=all")
    *pages, _ = (path.read_text() for path in sorted((tmp_path / "all").iterdir()))
    assert pages == [to_svg(drawing, Paper("a5", landscape=True, single_line=True)) for drawing in mine]
    shell("sample.py", "mode=plot", "input=mine.npz", "index=18", "n=1", "out=one")
    assert (tmp_path / "one/001-000.svg").read_text() == to_svg(mine[18])
    paint(FACE).save("face.png")
    shell("sample.py", "mode=plot", "input=face.png", "out=photo")
    assert len(paths((tmp_path / "photo/001-000.svg").read_text())) == 4


@pytest.mark.parametrize(("options", "size"), [("", (210, 297)), ("page=a3 landscape=true", (420, 297))])
def test_a_sheet_fills_its_page_within_the_margins(shell, options, size):
    shell("sample.py", "n=12", "margin=20", *options.split())
    document = vpype.read_multilayer_svg("samples/001-sheet.svg", 0.1)
    low, high = np.reshape(document.bounds(), (2, 2)) / MILLIMETRE
    assert np.divide(document.page_size, MILLIMETRE) == pytest.approx(size, abs=0.01)
    assert (low >= 20).all() and (high <= np.subtract(size, 20)).all() and (high - low > 0.65 * np.array(size)).all()


def test_a_sheet_from_python_takes_paper_but_then_no_captions():
    assert 'width="297mm" height="210mm"' in sheet_svg(shapes(3), paper=Paper(landscape=True))
    with pytest.raises(InputError, match="no captions"):
        sheet_svg(shapes(1), paper=Paper(), captions=["a clock"])


def test_the_manuals_vpype_commands_put_the_pen_down_once(shell, tmp_path):
    write_drawings("mine.npz", [Drawing.from_strokes(FACE)])
    shell("sample.py", "mode=plot", "input=mine.npz", "single_line=true", "out=drawings")
    for command in re.findall(r"^vpype (.*)$", (ROOT / "docs/drawing.md").read_text(), re.MULTILINE):
        subprocess.run([Path(sys.executable).with_name("vpype"), *command.split()], check=True)
    gcode, hpgl = ((tmp_path / f"drawing.{ending}").read_text() for ending in ("gcode", "hpgl"))
    assert gcode.count("G00") == hpgl.count("PD") == 1
    moves = np.array(re.findall(r"G01 X(\S+) Y(\S+)", gcode), float)
    assert np.allclose([moves.min(0), moves.max(0)], [(15, 58.5), (195, 238.5)], atol=0.5)


def test_drawings_written_from_python_read_back_whole_and_keep_their_splits(tmp_path):
    timed = Drawing.from_strokes([[(0.1, 2), (3, 4)]], times=[0, 5], text="été", writer="ann")
    write_drawings(tmp_path / "a.npz", iter([timed, *shapes(2)]))
    assert read_drawings(tmp_path / "a.npz") == [timed, *shapes(2)]
    write_drawings(tmp_path / "a.npz", {"train": shapes(2), "valid": [replace(timed, label="x")]})
    assert read_drawings(tmp_path / "a.npz", "valid")[0].label == "x"
    for name, drawings in (("a.svg", []), ("a.npz", {"dev": []}), ("a.npz", [np.zeros((3, 3))])):
        with pytest.raises(InputError, match=name):
            write_drawings(tmp_path / name, drawings)
