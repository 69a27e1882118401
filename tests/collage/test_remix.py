import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import circle, scribble, stray_length

from sketchrnn import Drawing, InputError, read_drawings, remix, write_drawings
from sketchrnn.collage.cuts import clip, parts_of
from sketchrnn.collage.graft import graft
from sketchrnn.collage.once import once
from sketchrnn.ink.transforms import scale, translate
from sketchrnn.synth.faces import faces
from sketchrnn.synth.shapes import shapes

FACES = faces(40)


@given(st.integers(0, 999), st.floats(0, 6.3), st.floats(-20, 20))
def test_the_two_sides_of_a_cut_share_all_the_ink_and_their_loose_ends(seed, angle, depth):
    drawing, cut = scribble(np.random.default_rng(seed), 30), np.array([np.cos(angle), np.sin(angle), depth + 1e-3])
    (near, near_ends), (far, far_ends) = clip(drawing, cut), clip(drawing, -cut)
    assert near.length + far.length == pytest.approx(drawing.length) and len(near_ends) == len(far_ends)
    assert (near.points @ cut[:2] <= cut[2] + 1e-9).all() and (far.points @ cut[:2] >= cut[2] - 1e-9).all()


def test_once_drops_the_way_back_and_keeps_a_crossing():
    line = Drawing.from_strokes([[(0, 100), (200, 100), (100, 100.3), (150, 200), (150, 0)]])
    ink = once(line)
    assert ink.length == pytest.approx(line.length - 100, abs=5) and stray_length(line, ink, within=2) == 0


def test_a_drawing_parts_at_its_neck():
    head, body = circle(60, 30, (0, 30)), circle(60, 60, (0, 140))
    sizes = [part.size for part in parts_of(Drawing.from_strokes([head, [(0, 60), (0, 80)], body]))]
    assert any(60 <= size <= 80 for size in sizes) and any(120 <= size <= 140 for size in sizes)


def test_a_graft_of_a_stretched_twin_mends_without_a_seam():
    twin = translate(scale(FACES[0], (2.2, 2)), (500, -40))
    whole, mismatch = graft(FACES[0], twin, np.random.default_rng(0), share=(0.4, 0.6))
    assert mismatch < 0.5 and stray_length(whole, FACES[0], within=FACES[0].size / 50) < FACES[0].length / 20


def test_remixes_are_seeded_new_single_lines_of_their_parents_size():
    remixes = remix(FACES, 8, seed=3)
    assert remixes[:3] == remix(FACES, 3, seed=3) != remix(FACES, 3, seed=4)
    for drawing in remixes:
        names = drawing.source.removeprefix("remix of ").split(" + ")
        parents = [next(face for face in FACES if face.origin == name) for name in names]
        first = parents[0]
        assert len(set(parents)) == 3 and drawing.stroke_count == 1 and drawing.size == pytest.approx(first.size)
        assert all(stray_length(drawing, parent, within=first.size / 200) > drawing.length / 4 for parent in parents)


def test_remixes_stay_within_a_class_keep_strokes_apart_and_begin_from_favourites():
    doodles = [replace(drawing, source=f"{drawing.label}#{i}") for i, drawing in enumerate(shapes(60))]
    remixes = remix(doodles, 30)
    assert all(drawing.source.count(drawing.label) == 3 for drawing in remixes)
    assert np.median([drawing.stroke_count for drawing in remixes if drawing.label == "clock"]) >= 2
    assert {d.source.split()[2] for d in remix(doodles, 5, favourites=doodles[7:8])} == {doodles[7].source}


@pytest.mark.parametrize("drawings", [[], FACES[:1], FACES[:1] * 3, [Drawing.from_strokes([[(1, 1)]])] * 2])
def test_too_few_drawings_are_refused(drawings):
    with pytest.raises(InputError, match="two different drawings"):
        remix(drawings)


@given(st.integers(0, 99), st.integers(1, 3))
def test_any_ink_can_be_remixed(seed, strokes):
    rng = np.random.default_rng(seed)
    odd = [Drawing.from_strokes([[(0, 0), (0, 9)]]), Drawing.from_strokes([[(0, 0)], [(5, 5)]])]
    for drawing in remix([*odd, *(scribble(rng, rng.integers(2, 12), strokes) for _ in range(3))], 4, seed):
        assert drawing.stroke_count


def test_the_command_takes_only_the_training_split_and_names_parents_but_no_folders(shell, tmp_path):
    named = [replace(face, source=f"/home/me/<{i}>.png") for i, face in enumerate(FACES)]
    write_drawings("set.npz", {"train": named[:4], "valid": named[4:]})
    said = json.loads(shell("sketchrnn", "remix", "set.npz", "-n", 6, "--out", "out", "--json"))
    pages = sorted(tmp_path.glob("out/001-0*.svg"))
    assert len(pages) == said["remixes"] == 6 and (tmp_path / said["sheet"]).exists()
    titles = [ElementTree.parse(page).findtext("{*}title") for page in pages]
    assert {name for title in titles for name in title.split()[2::2]} == {f"<{i}>.png" for i in range(4)}
    assert read_drawings(pages[0])[0].stroke_count == 1
