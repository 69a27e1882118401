"""The classifier as an ONNX graph, from a doodle's views to calibrated probabilities."""

from dataclasses import asdict

from torch import Tensor, nn

from sketchrnn.errors import require
from sketchrnn.guess.model import Guesser
from sketchrnn.guess.network import Classifier, PictureAndPath
from sketchrnn.nn.onnx import export_onnx
from sketchrnn.synth.shapes import shapes


class _Probabilities(nn.Module):
    def __init__(self, network: Classifier) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: Tensor) -> tuple[Tensor]:
        return ((self.network.vote(*inputs) / self.network.temperature).softmax(1),)


def to_onnx(model: Guesser) -> bytes:
    net = model.network
    require(isinstance(net, PictureAndPath), "The tutorial's network cannot be exported to ONNX.")
    about = asdict(net.config) | {"labels": net.labels}
    return export_onnx(_Probabilities(net), lambda count: model.inputs(shapes(count)), ["probabilities"], about)
