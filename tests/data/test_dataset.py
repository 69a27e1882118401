import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import circle, save_stroke3, scribbles

from sketchrnn import Drawing, InputError
from sketchrnn.data.buckets import by_length, epoch_batches
from sketchrnn.data.dataset import load_dataset
from sketchrnn.data.source import Source
from sketchrnn.data.splits import scored_split
from sketchrnn.formats.drawings import Drawings
from sketchrnn.synth.faces import faces


def custom(path, **options):
    return load_dataset(Source(name="custom", path=str(path), **options))


def digests(drawings):
    return {drawing.digest for drawing in drawings}


def test_a_file_with_no_validation_split_gets_a_seeded_one_that_shares_no_drawing(tmp_path):
    path = save_stroke3(tmp_path / "a.npz", train=scribbles(50) * 2)
    data = custom(path)
    assert (len(data.train), len(data.valid)) == (90, 10)
    assert not digests(data.train) & digests(data.valid)
    assert digests(custom(path).valid) == digests(data.valid) != digests(custom(path, split_seed=1).valid)


def test_a_validation_file_replaces_the_split(tmp_path):
    path = save_stroke3(tmp_path / "a.npz", train=scribbles(9), valid=scribbles(2, seed=1))
    data = custom(path, valid=str(save_stroke3(tmp_path / "b.npz", train=scribbles(4, seed=2))))
    assert (len(data.train), len(data.valid)) == (9, 4)


def test_a_long_drawing_is_simplified_to_fit_and_counted(tmp_path, caplog):
    spiral = Drawing.from_strokes([circle(600, turns=5) * np.linspace(0.1, 1, 600)[:, None]])
    path = save_stroke3(tmp_path / "a.npz", train=[spiral, Drawing.from_strokes([])], valid=scribbles(2))
    (fitted,) = custom(path, max_points=250).train
    assert len(fitted.points) == 250
    assert np.allclose(fitted.points[-1], spiral.points[-1])
    assert fitted.length == pytest.approx(spiral.length, 0.01)
    assert "1 drawing simplified to fit 250 points" in caplog.text
    assert "a.npz#train/1 (blank" in caplog.text
    assert len(custom(path).train[0].points) == 600


def test_a_drawing_past_the_limit_is_refused_with_the_way_out(tmp_path):
    path = save_stroke3(tmp_path / "a.npz", train=[Drawing.from_strokes([circle(100_001)])])
    with pytest.raises(InputError, match=r"limit.*dataset\.max_points"):
        custom(path)


def test_a_test_split_that_copies_validation_is_not_called_a_test():
    a, b = Drawings(scribbles(3)), Drawings(scribbles(3, seed=1))
    assert scored_split({"train": a, "valid": b, "test": Drawings(list(b))})[0] == "valid"
    assert scored_split({"valid": b, "test": a}) == ("test", a)
    assert scored_split({"train": a}) == ("all", a)


@given(st.integers(1, 300), st.integers(1, 120), st.integers(1, 8))
def test_an_epoch_holds_every_drawing_in_full_batches(count, batch_size, bucket):
    lengths = np.random.default_rng(count).integers(1, 200, count)
    batches = epoch_batches(lengths, batch_size=batch_size, bucket=bucket, seed=0, epoch=3)
    assert batches.shape == (-(-count // batch_size), min(count, batch_size))
    assert set(batches.ravel()) == set(range(count))
    assert sorted(np.concatenate(list(by_length(lengths, points=500)))) == list(range(count))


def test_buckets_cut_the_padding():
    lengths = np.random.default_rng(0).integers(1, 200, 800)
    plain, bucketed = (lengths[epoch_batches(lengths, batch_size=50, bucket=b, seed=0, epoch=0)] for b in (1, 8))
    assert bucketed.max(1).sum() < 0.65 * plain.max(1).sum()


def test_the_built_in_faces_are_seeded_varied_single_lines():
    drawn = faces(30)
    assert drawn == faces(30) != faces(30, seed=1)
    assert {face.stroke_count for face in drawn} == {1}
    assert len({len(face.points) for face in drawn}) > 15
