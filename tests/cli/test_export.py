import json
import shutil
import subprocess

import numpy as np
import onnxruntime
import pytest
import torch
from support import PAPER, ROOT, batch, plain_network, public, scribbles, slow, tiny_network

from sketchrnn import load
from sketchrnn.draw.model import SketchRNN
from sketchrnn.ink.stroke3 import to_stroke3
from sketchrnn.nn.checkpoint import save_checkpoint
from sketchrnn.nn.mixture import Mixture

(DRAWING,) = scribbles(1, seed=1)


def saved(network, path):
    with torch.no_grad():
        network.decoder.bias.normal_()
    save_checkpoint(path, SketchRNN(network).to_checkpoint())
    return path


@torch.no_grad()
def outputs(network, shard):
    inputs, conditions = network.perceive(shard.inputs, shard.views), network.conditions(shard.noise, shard.class_ids)
    return network.head(network.decoder(inputs, shard.writing, *conditions))


@pytest.mark.parametrize("changes", [{}, PAPER | {"encoder": False, "layer_norm": False}])
def test_stepping_the_onnx_graph_gives_the_decoders_outputs(shell, tmp_path, changes):
    network = tiny_network(**changes)
    shell("sketchrnn", "export", saved(network, tmp_path / "a.ckpt"), "--out", "a.onnx")
    session, (shard,) = onnxruntime.InferenceSession("a.onnx"), batch(network, [DRAWING])
    hidden = memory = np.ones((1, 24), np.float32)
    for step, expected in enumerate(outputs(network, shard)):
        given = {"point": shard.inputs[step, None], "sight": shard.views[step, None], "z": shard.noise}
        given |= {"hidden": hidden, "memory": memory, "first": np.float32([[step == 0]])}
        raw, hidden, memory = session.run(
            None, {need.name: np.asarray(given[need.name]) for need in session.get_inputs()}
        )
        assert np.allclose(raw[0], expected, atol=1e-4)
    assert str(ROOT).encode() not in (tmp_path / "a.onnx").read_bytes()


@pytest.mark.skipif(not (shutil.which("node") and (ROOT / "tests/node/node_modules").exists()), reason="needs Node.js")
@pytest.mark.parametrize("is_googles", [False, slow(True)])
def test_magenta_sketch_in_node_predicts_what_we_do(shell, tmp_path, is_googles):
    if is_googles:
        file = public("magenta/cat.gen.json")
        network = load(file, "cpu").network
        (drawing,) = load(file).sample(1, 0.5, max_points=12)
    else:
        file, network, drawing = "a.json", plain_network(), DRAWING
        shell("sketchrnn", "export", saved(network, tmp_path / "a.ckpt"), "--out", file)
    points = json.dumps([[x, y, 1 - lift, lift, 0] for x, y, lift in to_stroke3(drawing).tolist()])
    printed = subprocess.check_output(["node", ROOT / "tests/node/predict.js", file, points], text=True)
    theirs, raw = json.loads(printed.splitlines()[-1]), outputs(network, batch(network, [drawing])[0])[-1]
    logits, mean_x, mean_y, log_x, log_y, rho = (part[:, 0] for part in Mixture.from_raw(raw[None, 3:]))
    ours = {"pi": logits.softmax(0), "muX": mean_x, "muY": mean_y, "sigmaX": log_x.exp(), "sigmaY": log_y.exp()}
    for name, values in (ours | {"corr": rho, "pen": raw[:3].softmax(0)}).items():
        assert np.allclose(theirs[name][: len(values)], values, atol=3e-3), name


def test_a_model_that_magenta_cannot_hold_is_refused_with_the_config_to_train(shell, run):
    with pytest.raises(SystemExit, match=r"has an encoder, layer norm.*experiment=magenta"):
        shell("sketchrnn", "export", run, "--out", "a.json")


def test_a_bare_checkpoint_draws_the_same_and_names_no_path(shell, run):
    shell("sketchrnn", "export", run, "--out", "a.ckpt")
    assert load("a.ckpt").sample(2) == load(run).sample(2)
    assert "settings" not in torch.load("a.ckpt", weights_only=True)
    with pytest.raises(SystemExit, match="never replaced"):
        shell("sketchrnn", "export", run, "--out", "a.ckpt")
