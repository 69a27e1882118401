"""What can be proved of the CUDA path on a CPU."""

import os
import subprocess
import sys
from importlib.util import find_spec

import pytest
import torch
from support import PAPER, ROOT, batch, costs_and_gradients, scribbles, slow, tiny_network, tiny_settings

from sketchrnn.draw.graphs import Graphs
from sketchrnn.draw.guard import Guarded
from sketchrnn.nn.cell import PlainCell
from sketchrnn.nn.cell_numba import NumbaCell
from sketchrnn.nn.recurrence import configure
from sketchrnn.runs.fit import fit

needs_triton = pytest.mark.skipif(not find_spec("triton"), reason="Triton is built only for Linux")


def check(*arguments, **environment):
    command = [sys.executable, "triton_checks.py", *arguments]
    done = subprocess.run(command, cwd=ROOT / "tests", env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@needs_triton
def test_triton_kernels_give_the_plain_cells_outputs_and_gradients_in_the_interpreter():
    check("interpret", TRITON_INTERPRET="1", OMP_NUM_THREADS="1")  # one thread gives products with padded rows


@needs_triton
@pytest.mark.parametrize("capability", [slow("80"), "90"])
def test_triton_kernels_compile(capability, tmp_path):
    check("compile_for", capability, TRITON_INTERPRET="0", TRITON_CACHE_DIR=str(tmp_path))


def replaying(function, samples):
    """Like a captured graph, this reads only the buffers that it was captured with."""

    def replay(*tensors):
        for buffer, tensor in zip(samples[1:], tensors[1:], strict=True):
            buffer.data.copy_(tensor)
        return function(tensors[0], *samples[1:])

    return replay


@pytest.mark.parametrize("changes", [{}, PAPER, {"encoder": False, "layer_norm": False}])
def test_the_fixed_shape_route_equals_the_packed_one_on_every_replay(changes):
    network, captures = tiny_network(**changes).eval(), []
    graphs = Graphs(network, lambda *given: captures.append(1) or replaying(*given))
    for seed, longest in enumerate([30, 30, 60, 30]):
        drawings = scribbles(9, longest, seed)
        (packed,), (padded,) = batch(network, drawings), batch(network, drawings, padded=True)
        expected = costs_and_gradients(network, network.losses(packed))
        torch.testing.assert_close(costs_and_gradients(network, graphs(padded)), expected, atol=1e-4, rtol=1e-4)
    assert len(captures) == 2


class WrongBackwards(NumbaCell):
    def backward(self, d_later, *place):
        super().backward(d_later * 0.5, *place)


def stale(function, samples):
    return lambda weights, *_: function(weights, *samples[1:])


def broken(*_):
    raise RuntimeError("no driver")


@pytest.mark.parametrize(
    ("backend", "capture", "cause"),
    [
        (None, replaying, None),
        (WrongBackwards, replaying, "differs"),
        (None, stale, "differs"),
        (None, broken, "no driver"),
    ],
)
def test_a_wrong_kernel_or_graph_is_reported_and_never_trains(backend, capture, cause, caplog):
    network = tiny_network(dropout=0.0)
    shards = batch(network, scribbles(9), padded=True)
    expected = costs_and_gradients(network, torch.stack(network(shards)))
    configure(network, backend=backend)
    guarded = Guarded(network, lambda: capture)
    for _ in range(2):
        found = costs_and_gradients(network, torch.stack(guarded(shards)))
        torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)
    assert network.training
    assert (network.decoder.backend is PlainCell) == (backend is WrongBackwards)
    assert bool(cause) == bool(caplog.text) != guarded.has_graphs
    assert not cause or cause in caplog.text


def test_batches_prepared_by_workers_train_the_same_model(run, tmp_path):
    fit(tiny_settings(workers=2), tmp_path)
    weights = (torch.load(folder / "last.ckpt", weights_only=True)["weights"] for folder in (tmp_path, run))
    torch.testing.assert_close(*weights, rtol=0, atol=0)
