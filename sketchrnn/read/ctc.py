"""Connectionist temporal classification: what a text costs under a line's frames, and the greedy reading."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from sketchrnn.ink.drawing import Floats
from sketchrnn.read.network import BLANK
from sketchrnn.read.strip import Strip


def fits(text: str, frames: int) -> bool:
    """A doubled letter needs a blank between its two."""
    return len(text) + sum(a == b for a, b in pairwise(text)) <= frames


def ctc_losses(log_probs: Tensor, strip: Strip, texts: Sequence[str], alphabet: str) -> tuple[Tensor, list[int]]:
    """The nats of the lines that can be scored, and which those are. Callers must count the rest."""
    known = set(alphabet)
    scored = [i for i, text in enumerate(texts) if fits(text, strip.frames[i]) and known.issuperset(text)]
    scored.sort(key=lambda i: strip.frames[i])
    losses = [log_probs[:0, 0]]
    # torch pads to the longest line, so score like lengths together.
    for group in np.split(scored, np.flatnonzero(np.diff([strip.frames[i].bit_length() for i in scored])) + 1):
        if len(group):
            frames = [strip.frames[i] for i in group]
            index = (torch.arange(frames[-1])[:, None] + torch.tensor(strip.starts)[group]).clamp(
                max=len(log_probs) - 1
            )
            padded = log_probs.index_select(0, index.ravel().to(log_probs.device)).unflatten(0, index.shape)
            targets = torch.tensor([alphabet.index(char) + 1 for i in group for char in texts[i]], device=padded.device)
            lengths = tuple(len(texts[i]) for i in group)
            losses.append(nn.functional.ctc_loss(padded, targets, tuple(frames), lengths, BLANK, "none"))  # type: ignore[arg-type]
    return torch.cat(losses), scored


def greedy(log_probs: Floats, alphabet: str) -> str:
    best = log_probs.argmax(1)
    return "".join(alphabet[i - 1] for i in best[(np.diff(best, prepend=BLANK) != 0) & (best != BLANK)].tolist())
