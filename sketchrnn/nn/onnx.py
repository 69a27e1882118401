"""A module as an ONNX graph, once onnxruntime has been seen to agree with torch on it."""

import json
import logging
import os
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from sketchrnn.errors import InputError


def export_onnx(
    module: nn.Module, example: Callable[[int], dict[str, Tensor]], outputs: Sequence[str], about: dict[str, Any]
) -> bytes:
    """`example(n)` gives the inputs for a batch of `n`. `about` is kept in the graph's metadata."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or onnxruntime reports to its makers
    try:
        import onnxruntime
        import onnxscript  # noqa: F401
    except ModuleNotFoundError as error:
        raise InputError("ONNX export needs the onnx extra: pip install onnxscript onnxruntime") from error
    inputs, batch = example(3), torch.export.Dim("batch")
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(), tuple(inputs.values()), input_names=list(inputs), output_names=list(outputs),
            dynamic_shapes=(({0: batch},) * len(inputs),), dynamo=True, verbose=False,
        )  # fmt: skip
    assert program is not None
    graph = program.model_proto
    for node in graph.graph.node:  # they hold stack traces, with the paths of this machine
        del node.metadata_props[:]
    graph.metadata_props.add(key="sketchrnn", value=json.dumps(about))

    data, inputs = graph.SerializeToString(), example(5)
    found = onnxruntime.InferenceSession(data).run(None, {name: value.numpy() for name, value in inputs.items()})
    torch.testing.assert_close(list(map(torch.tensor, found)), list(module(*inputs.values())), atol=1e-3, rtol=1e-3)
    return data
