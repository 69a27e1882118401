"""A trained handwriting reader, as its users see it."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from functools import cached_property
from itertools import islice, tee
from typing import Any

import numpy as np
import torch
from torch import Tensor

from sketchrnn.ink.drawing import Drawing, Floats
from sketchrnn.nn.convolution import for_inference
from sketchrnn.prep.level import level
from sketchrnn.prep.lines import split_lines
from sketchrnn.read import beam
from sketchrnn.read.config import ReaderConfig
from sketchrnn.read.ctc import greedy
from sketchrnn.read.language import Language
from sketchrnn.read.network import ReadNetwork
from sketchrnn.read.strip import Strip, View, view_of
from sketchrnn.read.upright import upright_frames
from sketchrnn.synth.text import tidy

_FRAMES = 1000  # on a strip at once


def views(lines: Iterable[Drawing]) -> Iterator[View]:
    return (view_of(level(line)) for line in lines)


class Reader:
    """It takes ink in any units, at any sampling rate, with or without times."""

    task = "read"

    def __init__(self, network: ReadNetwork, language: Language) -> None:
        self.network, self.language = network.eval(), language

    @classmethod
    def from_checkpoint(cls, content: dict[str, Any], device: str = "cpu") -> "Reader":
        with torch.device("meta"):
            network = ReadNetwork(ReaderConfig(**content["architecture"]), str(content["alphabet"]))
        network.load_state_dict(content["weights"], assign=True)
        return cls(network.float().to(device), Language.from_plain(content["language"]))

    def to_checkpoint(self) -> dict[str, Any]:
        net, plain = self.network, self.language.to_plain()
        return {
            "task": self.task,
            "architecture": asdict(replace(net.config, language=None)),
            "alphabet": net.alphabet,
            "weights": net.state_dict(),
            "language": {key: torch.from_numpy(v) if isinstance(v, np.ndarray) else v for key, v in plain.items()},
        }

    @property
    def alphabet(self) -> str:
        return self.network.alphabet

    def read(self, page: Drawing, **search: Any) -> str:
        """The text of a line or a page, with a newline between lines. `search` is as for `decode`."""
        return self.read_all([page], **search)[0]

    def read_all(self, pages: Iterable[Drawing], **search: Any) -> list[str]:
        """Sooner than one by one."""
        return ["\n".join(self.decode(rows, **search) for rows in lines) for lines in self.page_frames(pages)]

    def decode(
        self, frames: Floats, *, width: int = beam.WIDTH, weight: float = beam.WEIGHT, bonus: float = beam.BONUS
    ) -> str:
        """By beam search, or greedily if `width` is 0."""
        if not width:
            return tidy(greedy(frames, self.alphabet))
        return tidy(self._beam(frames, width=width, weight=weight, bonus=bonus))

    def page_frames(self, pages: Iterable[Drawing]) -> Iterator[list[Floats]]:
        counted, split = tee((page, list(views(split_lines(page)))) for page in pages)
        frames = self._frames(line for _, lines in split for line in lines)
        for page, lines in counted:
            own = list(islice(frames, len(lines)))
            yield upright_frames(page, lines, own, lambda turned: list(self.frames(split_lines(turned))))

    def frames(self, lines: Iterable[Drawing]) -> Iterator[Floats]:
        """For each line, (frames, classes) log probabilities: the blank's, then those of `alphabet`."""
        return self._frames(views(lines))

    def _frames(self, lines: Iterable[View]) -> Iterator[Floats]:
        for strip, log_probs in self.strips(lines):
            yield from (rows.numpy() for rows in strip.split(log_probs))

    def strips(self, lines: Iterable[View]) -> Iterator[tuple[Strip, Tensor]]:
        waiting: list[View] = []
        for line in lines:
            waiting.append(line)
            if sum(view.frames for view in waiting) > _FRAMES:
                yield self._run(waiting)
                waiting = []
        if waiting:
            yield self._run(waiting)

    @torch.inference_mode()
    def _run(self, lines: list[View]) -> tuple[Strip, Tensor]:
        strip = Strip.of(lines).to(self._fast.head.weight.device)
        return strip, self._fast(strip).cpu()

    @cached_property
    def _fast(self) -> ReadNetwork:
        return for_inference(self.network)

    @cached_property
    def _beam(self) -> beam.Beam:
        return beam.Beam(self.alphabet, self.language)
