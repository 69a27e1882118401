"""CTC prefix beam search, with a character language model and a bonus for each finished word of a lexicon."""

import heapq
import math
from typing import NamedTuple

import numpy as np

from sketchrnn.errors import require
from sketchrnn.ink.drawing import Flags, Floats, Ints
from sketchrnn.kernels import kernel
from sketchrnn.read.language import Language, Trie, advance

WIDTH, WEIGHT, BONUS = 16, 0.5, 1.5
MAX_WIDTH = 1000
USUAL = 2.0  # nats that a letter costs in a language model. They are given back, or it would favour dropping some.
UNLIKELY, HOPELESS = 7.5, 16.0  # nats below a frame's best character, and below the best prefix
_SEED, _PRIME = 0x4BF29CE484222325, 0x100000001B3  # texts are known by a 64-bit hash
_NEVER = -1e30
# What a prefix carries: its last class, its hash and its parent's, the language model's context, and the hash of
# the word in hand with and without the punctuation after it.
_LAST, _HASH, _PARENT, _CONTEXT, _TOKEN, _WORD, _FROM, _ADDED = range(8)
_BLANK, _INK, _PRIOR = range(3)  # its log probability ending in a blank and in its last character, and the rest


class _Classes(NamedTuple):
    symbols: Ints  # in the language model
    codes: Ints  # of the lower-case character
    spelling: Flags  # whether it is a letter or a digit
    space: int
    space_symbol: int


class Beam:
    def __init__(self, alphabet: str, language: Language) -> None:
        self._alphabet, self._trie, padded = alphabet, language.trie, "\0" + alphabet
        self._classes = _Classes(
            np.array([language.characters.find(char) for char in padded]),
            np.array([ord(char.lower()[0]) for char in padded]),
            np.array([char.isalnum() for char in padded]),
            padded.find(" "),
            language.characters.find(" "),
        )
        words = "".join(word + " " for word in language.words).encode("utf-32-le", "replace")
        self._lexicon = _hash_table(np.frombuffer(words, np.int32), len(language.words))

    def __call__(self, log_probs: Floats, *, width: int = WIDTH, weight: float = WEIGHT, bonus: float = BONUS) -> str:
        """The text with the most log P(text | ink) + weight * (log P(text) + 2 a letter) + bonus * known words."""
        require(1 <= width <= MAX_WIDTH, f"The beam's width must be from 1 to {MAX_WIDTH:,}, not {width}.")
        require(0 <= weight < math.inf and math.isfinite(bonus), "The weight must be 0 or more, and the bonus finite.")
        frames = np.ascontiguousarray(log_probs, np.float32)
        found = _search(frames, self._classes, self._trie, self._lexicon, int(width), float(weight), float(bonus))
        return "".join(self._alphabet[index - 1] for index in found.tolist())


@kernel
def _hash_table(text: Ints, words: int) -> Ints:
    table, word = np.zeros(4 << int(np.log2(words + 1)), np.int64), 0
    for code in text:
        if code == 32:
            table[_slot(table, word)], word = word, 0
        else:
            word = (word ^ code) * _PRIME
    return table


@kernel(inline="always")
def _slot(table: Ints, word: int) -> int:
    slot = (word ^ (word >> 31)) & (len(table) - 1)
    while table[slot] and table[slot] != word:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@kernel(inline="always")
def _add(a: float, b: float) -> float:
    gap = abs(a - b)
    return max(a, b) + (math.log1p(math.exp(-gap)) if gap < 20 else 0.0)


@kernel
def _least_of_best(totals: Floats, count: int) -> float:
    """By a heap, since `np.partition` would double the time that the search takes to compile."""
    best = list(totals[:count])
    heapq.heapify(best)
    for total in totals[count:]:
        heapq.heappushpop(best, total)
    return best[0]


@kernel
def _search(
    frames: Floats, classes: _Classes, trie: Trie, lexicon: Ints, width: int, weight: float, bonus: float
) -> Ints:
    room = width * frames.shape[1]
    facts, scores, sums = np.zeros((width, 8), np.int64), np.zeros((width, 3)), np.zeros(width)
    new_facts, new_scores, totals = np.empty((room, 8), np.int64), np.empty((room, 3)), np.empty(room)
    new_sums, taken = np.empty(room), np.full((width, frames.shape[1]), -1)
    history, likely = np.empty((len(frames), width, 2), np.int32), np.empty(frames.shape[1], np.int64)
    facts[0, _HASH], facts[0, _CONTEXT] = _SEED, advance(trie, 0, classes.space_symbol)[1]
    scores[0, _INK], size = _NEVER, 1

    for t, frame in enumerate(frames):
        floor, choices, best = frame.max() - UNLIKELY, 0, _NEVER
        for c in range(1, len(frame)):
            if frame[c] > floor:
                likely[choices], choices = c, choices + 1

        # Each prefix stays as it is, and takes in the paths that reach it from its parent.
        for i in range(size):
            last = facts[i, _LAST]
            ink = scores[i, _INK] + frame[last] if last else _NEVER
            for j in range(size if last and frame[last] > floor else 0):
                if facts[j, _HASH] == facts[i, _PARENT]:
                    ink = _add(ink, (scores[j, _BLANK] if facts[j, _LAST] == last else sums[j]) + frame[last])
                    taken[j, last] = t
                    break
            for k in range(_FROM):
                new_facts[i, k] = facts[i, k]
            new_facts[i, _FROM], new_facts[i, _ADDED] = i, 0
            new_scores[i, _BLANK], new_scores[i, _INK] = sums[i] + frame[0], ink
            new_scores[i, _PRIOR] = scores[i, _PRIOR]
            new_sums[i] = _add(sums[i] + frame[0], ink)
            totals[i] = new_sums[i] + scores[i, _PRIOR]
            best = max(best, totals[i])

        count, bar = size, totals[:size].min() if size == width else _NEVER
        for i in range(size):
            for choice in range(choices):
                c, word, token = likely[choice], facts[i, _WORD], facts[i, _TOKEN]
                ink = (scores[i, _BLANK] if facts[i, _LAST] == c else sums[i]) + frame[c]
                prior = scores[i, _PRIOR] + weight * USUAL * (c != classes.space)
                if c == classes.space:
                    prior, word, token = prior + bonus * (lexicon[_slot(lexicon, word)] != 0), 0, 0
                if taken[i, c] == t or ink + prior < max(bar, best - HOPELESS):
                    continue
                if c != classes.space and (token or classes.spelling[c]):
                    token = (token ^ classes.codes[c]) * _PRIME
                    word = token if classes.spelling[c] else word
                cost, context = advance(trie, facts[i, _CONTEXT], classes.symbols[c])
                total = ink + prior + weight * cost
                if total > bar:
                    known = c, (facts[i, _HASH] ^ c) * _PRIME, facts[i, _HASH], np.int64(context), token, word, i, c
                    for k in range(8):
                        new_facts[count, k] = known[k]
                    new_scores[count, _BLANK], new_scores[count, _INK] = _NEVER, ink
                    new_scores[count, _PRIOR], new_sums[count], totals[count] = prior + weight * cost, ink, total
                    count, best = count + 1, max(best, total)

        bar, size = best - HOPELESS, 0
        if count > width:
            bar = max(bar, _least_of_best(totals[:count], width))
        for i in range(count):
            if totals[i] >= bar and size < width:
                for k in range(_FROM):
                    facts[size, k] = new_facts[i, k]
                for k in range(3):
                    scores[size, k] = new_scores[i, k]
                history[t, size, 0], history[t, size, 1] = new_facts[i, _FROM], new_facts[i, _ADDED]
                sums[size], size = new_sums[i], size + 1

    for i in range(size):  # the line's end finishes a word as a space does
        totals[i] = sums[i] + scores[i, _PRIOR] + bonus * (lexicon[_slot(lexicon, facts[i, _WORD])] != 0)
        totals[i] += weight * advance(trie, facts[i, _CONTEXT], classes.space_symbol)[0]
    slot, text = totals[:size].argmax(), np.zeros(len(frames), np.int64)
    for t in range(len(frames) - 1, -1, -1):
        slot, text[t] = history[t, slot, 0], history[t, slot, 1]
    return text[text > 0]
