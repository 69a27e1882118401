"""A character 5-gram model with Kneser-Ney smoothing, and a lexicon.

The n-grams are a trie laid out level by level, so a node's children are side by side. Node 0 is the empty context.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sketchrnn.errors import InputError, require
from sketchrnn.files import replacing
from sketchrnn.ink.drawing import Floats, Ints
from sketchrnn.kernels import kernel
from sketchrnn.synth.text import WORD, tidy, word_counts

VERSION, ORDER = 1, 5
MAX_GRAMS = 10_000_000  # of one length
_BITS, _DISCOUNT, _PART = 12, 0.8, 1 << 23
_RICH = 20_000  # distinct words, past which one that was seen once is taken for a slip
_UNKNOWN = -12.0  # the log probability of a character that the text never had


class Trie(NamedTuple):
    symbols: Ints
    first_child: Ints  # for each node, and one more
    shorter: Ints  # the node without its first character
    log_probs: Floats
    backoffs: Floats


@dataclass(frozen=True, eq=False)
class Language:
    characters: str
    words: list[str]  # in lower case
    columns: Mapping[str, NDArray[Any]]  # for each node: symbols, children, log_probs and backoffs

    @classmethod
    def of(cls, sentences: Iterable[str]) -> "Language":
        """A word that stands alone always joins the lexicon, so lists of words and names can be among the sentences."""
        sentences = list(filter(None, map(tidy, sentences)))
        codes = np.frombuffer(f" {' '.join(sentences)} ".encode("utf-32-le", "replace"), np.uint32)
        present = np.zeros(codes.max() + 1, bool)
        present[codes] = True
        require(present.sum() < 1 << _BITS, f"The text is past the limit of {(1 << _BITS) - 1:,} distinct characters.")
        counts = word_counts(map(str.lower, sentences))
        fewest = 2 if len(counts) > _RICH else 1
        listed = word_counts(line.lower() for line in sentences if " " not in line)
        words = sorted(word for word, count in counts.items() if count >= fewest or word in listed)
        symbols = (present.cumsum() - 1).astype(np.int16)[codes]
        return cls("".join(map(chr, np.flatnonzero(present))), words, _estimate(symbols))

    def with_words(self, texts: Iterable[str]) -> "Language":
        return replace(self, words=sorted({*self.words, *WORD.findall(tidy(" ".join(texts)).lower())}))

    @cached_property
    def trie(self) -> Trie:
        symbols, children, log_probs, backoffs = (self.columns[name] for name in _COLUMNS)
        symbols, first_child = symbols.astype(np.int32), np.cumsum([1, *children.tolist()]).astype(np.int32)
        sound = len(symbols) == len(children) == len(log_probs) == len(backoffs) == first_child[-1]
        sound = sound and children.min() >= 0 and (first_child[:-1] > np.arange(len(children))).all()
        require(sound, "the language model is damaged")
        return Trie(symbols, first_child, _links(symbols, first_child), *np.array([log_probs, backoffs], np.float32))

    def to_plain(self) -> dict[str, Any]:
        return {"characters": self.characters, "words": " ".join(self.words), **self.columns}

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> "Language":
        columns = {name: np.asarray(plain[name]) for name in _COLUMNS}
        language = cls(plain["characters"], plain["words"].split(), columns)
        language.trie  # noqa: B018  so that a damaged one is refused now
        return language

    def save(self, path: Path) -> None:
        header = json.dumps({"version": VERSION, "characters": self.characters, "words": " ".join(self.words)})
        with replacing(path) as file:
            arrays: dict[str, Any] = {"language": np.frombuffer(header.encode(), np.uint8), **self.columns}
            np.savez_compressed(file, **arrays)

    @classmethod
    def open(cls, path: Path) -> "Language":
        require(path.is_file(), f"{path} does not exist.")
        try:
            with np.load(path, allow_pickle=False) as arrays:
                header = json.loads(arrays["language"].tobytes())
                language = cls.from_plain({**arrays, **header})
        except Exception as error:  # a damaged file can raise nearly anything
            raise InputError(f"{path} is not a language model. Build one with `sketchrnn language`.") from error
        require(header["version"] == VERSION, f"{path} has format {header['version']}, which needs a newer sketchrnn.")
        return language


_COLUMNS = ("symbols", "children", "log_probs", "backoffs")


def _counted(text: Ints, order: int) -> tuple[Ints, Ints]:
    """The distinct n-grams in order, and how often each comes. A part at a time, to bound the memory."""
    seen, times = np.zeros((2, 0), np.int64)
    for first in range(0, len(text) - order + 1, _PART):
        part = text[first : first + _PART + order - 1].astype(np.int64)
        keys = part[: len(part) - order + 1]
        for place in range(1, order):
            keys = keys << _BITS | part[place : place + len(keys)]
        keys, counts = np.unique(keys, return_counts=True)
        seen, places = np.unique(np.concatenate([seen, keys]), return_inverse=True)
        times = np.bincount(places, np.concatenate([times, counts])).astype(np.int64)
        require(len(seen) <= MAX_GRAMS, f"The text is past the limit of {MAX_GRAMS:,} distinct {order}-grams.")
    return seen, times


def _estimate(text: Ints) -> dict[str, NDArray[Any]]:
    counted = [_counted(text, order) for order in range(1, ORDER + 1)]
    grams, counts = [np.zeros(1, np.int64), *(seen for seen, _ in counted)], counted[-1][1]

    def suffixes(order: int) -> Ints:
        return grams[order - 1].searchsorted(grams[order] & ((1 << _BITS * (order - 1)) - 1))

    probabilities, children, backoffs = [np.array([1 / len(grams[1])])], [], []
    for order in range(1, ORDER + 1):
        # A shorter n-gram counts once for each character that was seen before it.
        count = counts if order == ORDER else np.bincount(suffixes(order + 1), minlength=len(grams[order])).clip(1)
        parents, contexts = grams[order - 1].searchsorted(grams[order] >> _BITS), len(grams[order - 1])
        total = np.bincount(parents, count, contexts).clip(1)
        if order == ORDER:  # those that came once take much room, and tell little more than their ends do
            again = count > 1
            grams[order], parents, count = grams[order][again], parents[again], count[again]
        own = (count - _DISCOUNT) / total[parents]
        left = 1 - np.bincount(parents, own, contexts)
        probabilities.append(own + left[parents] * probabilities[-1][suffixes(order)])
        children.append(np.bincount(parents, minlength=contexts))
        backoffs.append(np.log(left))
    leaves = np.zeros(len(grams[ORDER]))
    parts: tuple[Iterable[Any], ...] = (
        [g & ((1 << _BITS) - 1) for g in grams],
        [*children, leaves],
        map(np.log, probabilities),
        [*backoffs, leaves],
    )
    kinds_of_number = np.int16, np.int16, np.float16, np.float16
    return {n: np.concatenate([*p]).astype(k) for n, p, k in zip(_COLUMNS, parts, kinds_of_number, strict=True)}


@kernel(inline="always")
def _child(symbols: Ints, first_child: Ints, node: int, symbol: int) -> int:
    low, high = first_child[node], first_child[node + 1]
    while low < high:
        middle = (low + high) // 2
        if symbols[middle] < symbol:
            low = middle + 1
        else:
            high = middle
    return low if low < first_child[node + 1] and symbols[low] == symbol else 0


@kernel
def _links(symbols: Ints, first_child: Ints) -> Ints:
    shorter = np.zeros(len(symbols), np.int32)
    for parent in range(1, len(symbols)):
        for node in range(first_child[parent], first_child[parent + 1]):
            shorter[node] = _child(symbols, first_child, shorter[parent], symbols[node])
    return shorter


@kernel(inline="always")
def advance(trie: Trie, context: int, symbol: int) -> tuple[float, int]:
    """The log probability of `symbol` after a context, and the context that follows."""
    cost = 0.0
    while True:
        node = _child(trie.symbols, trie.first_child, context, symbol)
        if node:
            return cost + trie.log_probs[node], node
        if not context:
            return _UNKNOWN, 0
        cost, context = cost + trie.backoffs[context], trie.shorter[context]
