"""The CUDA path itself. These are skipped where there is no GPU."""

import gc
import math

import pytest
import torch
from oracle import compare_with_oracle
from support import (
    PAPER,
    batch,
    costs_and_gradients,
    guess_settings,
    read_settings,
    scribbles,
    tiny_network,
    tiny_settings,
    write,
)

from sketchrnn import load
from sketchrnn.data.source import Source
from sketchrnn.draw.graphs import Graphs, cuda_capture
from sketchrnn.draw.guard import Guarded
from sketchrnn.nn.backends import backend_for
from sketchrnn.runs.fit import fit

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no CUDA device")
CUDA = torch.device("cuda")
SHAPES = [{}, PAPER, {"encoder": False, "layer_norm": False}, {"layout": True}, {"cell": "hyper"}]


@pytest.fixture(autouse=True)
def nothing_falls_back(caplog):
    yield
    assert not [record.message for record in caplog.get_records("call") if record.name.endswith("guard")]
    gc.collect()


@pytest.mark.parametrize("units", [37, 512])
@pytest.mark.parametrize("layer_norm", [True, False])
@pytest.mark.parametrize("dropout", [0.0, 0.3])
def test_the_kernels_give_the_plain_cells_outputs_and_gradients(units, layer_norm, dropout):
    compare_with_oracle(backend_for(torch.empty(0, device=CUDA)), [9, 1, 4, 9, 6], units, layer_norm, dropout, "cuda")


@pytest.mark.parametrize("changes", SHAPES)
def test_every_replay_gives_what_a_cpu_does_after_its_first_batch_is_gone(changes):
    on_cpu, network = tiny_network(**changes).eval(), tiny_network(**changes).eval().to(CUDA)
    network.load_state_dict(on_cpu.state_dict())
    graphs = Graphs(network, cuda_capture())
    for seed, longest in enumerate([30, 30, 60, 30, 60]):
        drawings = scribbles(9, longest, seed)
        expected = costs_and_gradients(on_cpu, on_cpu.losses(batch(on_cpu, drawings)[0]))
        found = costs_and_gradients(network, graphs(batch(network, drawings, padded=True)[0].to(CUDA)))
        torch.testing.assert_close(found, expected, atol=1e-3, rtol=1e-3)
        for freed in [torch.empty(2**power, dtype=torch.int64, device=CUDA) for power in [*range(12)] * 20]:
            freed.zero_()


def test_dropout_differs_on_every_replay_and_no_step_waits_for_the_device():
    network = tiny_network(dropout=0.3).to(CUDA)
    (shard,), guarded = batch(network, scribbles(9), padded=True), Guarded(network, cuda_capture)
    assert not torch.equal(guarded([shard.to(CUDA)]).pen, guarded([shard.to(CUDA)]).pen)
    torch.cuda.set_sync_debug_mode("error")
    try:
        sum(guarded([shard.to(CUDA)])).sum().backward()
    finally:
        torch.cuda.set_sync_debug_mode("default")


@pytest.mark.parametrize("precision", ["auto", "float32", "bf16"])
def test_a_sketchrnn_learns_and_scores_as_it_does_on_a_cpu(precision, tmp_path):
    first = fit(tiny_settings(2, device="cuda", workers=0, precision=precision), tmp_path / "first")
    later = fit(tiny_settings(60, device="cuda", workers=2, precision=precision), tmp_path / "later")
    assert later["nll"] < first["nll"]
    on_gpu, on_cpu, drawings = load(tmp_path / "later", "cuda"), load(tmp_path / "later", "cpu"), scribbles(9)
    torch.testing.assert_close(*(torch.stack(m.losses(drawings)).cpu() for m in (on_gpu, on_cpu)), atol=1e-3, rtol=1e-3)
    assert all(drawing.stroke_count for drawing in on_gpu.sample(20))


def test_a_run_resumes_on_the_other_device(tmp_path):
    fit(tiny_settings(3, device="cuda", workers=0), tmp_path)
    for steps, device in ((6, "cpu"), (9, "cuda")):
        assert fit(tiny_settings(steps, device=device, workers=0, resume=str(tmp_path)), tmp_path)["steps"] == steps


def test_the_classifier_and_the_reader_train(tmp_path):
    guessing = fit(guess_settings(120, device="cuda", workers=2, dataset=Source(count=200)), tmp_path / "guess")
    assert guessing["nll"] < math.log(len(load(tmp_path / "guess").labels))
    assert math.isfinite(fit(read_settings(device="cuda", workers=2), tmp_path / "read")["nll"])


def test_the_bundled_models_answer_as_they_do_on_a_cpu():
    line, doodle = write("the quick brown fox"), load("doodle", "cpu").sample(1)[0]
    assert load("read", "cuda").read(line) == load("read", "cpu").read(line)
    assert load("guess", "cuda").guess(doodle)[0][0] == load("guess", "cpu").guess(doodle)[0][0]
