"""The artist's tools, on the bundled model."""

from dataclasses import replace

import numpy as np
import pytest
from support import circle, save_stroke3, tiny_settings

from sketchrnn import Drawing, InputError, load
from sketchrnn.data.source import Source
from sketchrnn.draw.latent import slerp
from sketchrnn.ink.raster import rasterise
from sketchrnn.ink.transforms import mirror, scale, translate
from sketchrnn.report.likeness import copied_share, picture_distance
from sketchrnn.runs.fit import fit
from sketchrnn.runs.load import locate
from sketchrnn.runs.settings import Optim
from sketchrnn.synth.faces import faces

UNSEEN = faces(60, seed=7)


@pytest.fixture(scope="module")
def model():
    return load("draw")


def apart(first, second):
    return np.mean([np.linalg.norm(rasterise(a) - rasterise(b)) for a, b in zip(first, second, strict=True)])


def test_the_bundled_model_is_small_and_draws_new_faces(model):
    assert locate("draw").stat().st_size < 3e6
    drawn = model.sample(60, temperature=0.7)
    assert picture_distance(drawn, UNSEEN) < 0.05
    assert copied_share(drawn, UNSEEN, faces(500)) < 0.3


def test_the_measures_tell_copies_and_strangers_from_new_faces():
    training, rings = faces(200), [Drawing.from_strokes([circle(9 + i)]) for i in range(30)]
    assert abs(picture_distance(training, UNSEEN)) < 0.02 < 0.5 < picture_distance(rings, UNSEEN)
    assert copied_share([mirror(face) for face in training[:30]], UNSEEN, training) == 1
    assert copied_share(faces(60, seed=8), UNSEEN, training) < 0.2


def test_a_circle_is_completed_alike_at_any_size_and_density_and_stays_as_given(model):
    kinds = []
    for points, radius in ((20, 5), (2000, 5), (20, 900), (2000, 900)):
        given = Drawing.from_strokes([circle(points, radius, (40, -7))], writer="ann")
        completed = model.complete(given, n=24)
        assert all(np.array_equal(d.strokes[0], given.points) and d.writer == "ann" for d in completed)
        assert len({d.digest for d in completed}) == 24
        kinds.append(np.median([(len(d.points) - points, d.size / radius) for d in completed], 0))
    assert np.allclose(kinds, np.mean(kinds, 0), rtol=0.25)


def test_half_a_face_is_finished_at_its_own_scale(model):
    halves = [face.where(np.arange(len(face.points)) < 50) for face in UNSEEN[:12]]
    finished = [model.complete(translate(scale(half, 0.01), 3), n=1, size=2)[0] for half in halves]
    assert np.median([drawing.size for drawing in finished]) == pytest.approx(2, rel=0.15)
    guessed = [model.complete(scale(half, 0.01), n=1)[0] for half in halves]
    assert np.median([drawing.size for drawing in guessed]) == pytest.approx(2, rel=0.3)


def test_reconstructions_resemble_their_inputs_and_variations_drift_away(model):
    near, far = (
        [model.vary(scale(face, 7), 1, 0.1, i, amount=a)[0] for i, face in enumerate(UNSEEN[:20])] for a in (0, 1)
    )
    assert apart(near, UNSEEN[:20]) < 0.8 * apart(far, UNSEEN[:20])


def test_an_interpolation_runs_from_one_reconstruction_to_the_other(model):
    path = model.interpolate(*UNSEEN[:2], n=5)
    assert apart(path[::4], [model.reconstruct(face)[0] for face in UNSEEN[:2]]) < 0.5


def test_slerp_keeps_its_length():
    path = slerp(np.array([2.0, 0]), np.array([0, 2.0]), np.linspace(0, 1, 7))
    assert np.allclose(np.hypot(*path.T), 2)
    assert np.allclose(slerp(path[0], path[0], np.array([0.5])), path[0])


def test_best_prefers_faces_to_stubs_and_scrawls(model):
    rng = np.random.default_rng(0)
    stubs = [face.where(np.arange(len(face.points)) < 9) for face in UNSEEN[:3]]
    scrawls = [face.moved(face.points + rng.normal(0, 4, face.points.shape)) for face in UNSEEN[:3]]
    assert set(model.best([*stubs, *scrawls, *UNSEEN[3:6]], 3)) == set(UNSEEN[3:6])


def test_several_files_become_classes_that_can_be_asked_for(tmp_path):
    rng = np.random.default_rng(0)
    for name, way in (("across", (9, 0)), ("down", (0, 9))):
        lines = [Drawing(rng.normal(way, 1, (6, 2)).cumsum(0), [0, 6]) for _ in range(40)]
        save_stroke3(tmp_path / f"{name}.npz", train=lines)
    source = Source(name="custom", path=[str(path) for path in tmp_path.glob("*.npz")])
    settings = tiny_settings(120, dataset=source, optim=Optim(rate=0.03, warmup=5, average=0))
    fit(replace(settings, model=replace(settings.model, encoder=False)), tmp_path / "run")
    model = load(tmp_path / "run")
    assert model.labels == ["across", "down"]
    drawn = model.sample(20)
    assert {(d.label, int(d.points[-1].argmax())) for d in drawn} == {("across", 0), ("down", 1)}
    assert {int(d.points[-1].argmax()) for d in model.sample(10, label="down")} == {1}
    with pytest.raises(InputError, match=r"no class up.*across, down"):
        model.sample(label="up")
