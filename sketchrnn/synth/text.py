"""What synthetic lines say: real sentences, or frequent words at random among capitals, numbers and signs."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.random import Generator

from sketchrnn.errors import require

ALPHABET = "".join(map(chr, range(32, 127))) + "àâçèéêëîïôùûüœÀÇÈÉÊ«»°€×÷"
SHORTEST, LONGEST = 12, 50  # of a sentence
WORD = re.compile(r"[^\W_](?:\S*[^\W_])?")  # what stands between spaces, less the punctuation around it

_PLAIN = str.maketrans(
    dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("\u201c\u201d", '"')
    | dict.fromkeys("\u2010\u2011\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u200b\u00ad\ufeff", "")
    | {"…": "..."}
)
_FREQUENT = 30_000
_NUMBERS = (
    "9", "99", "999", "9999", "1999", "9.99", "99,9", "99%", "$99", "9:99", "99/99", "999-9999", "99€", "99°",
    "(999) 999", "99999",
)  # fmt: skip
_SUMS = "9+9=99", "x = 9", "9 × 9", "99 ÷ 9", "y<9", "n > 99", "(a-b)/9", "x^9", "9*9"
_WRAPS = '""', "()", '""', "()", "''", "[]", "«»", "{}"


def tidy(text: str) -> str:
    """One spelling for what a pen writes alike: accents composed, plain quotes and dashes, single spaces."""
    return " ".join((text if text.isascii() else unicodedata.normalize("NFC", text).translate(_PLAIN)).split())


def word_counts(sentences: Iterable[str]) -> Counter[str]:
    counts, sentences = Counter[str](), iter(sentences)
    while some := list(islice(sentences, 10_000)):  # a list of all the words would take ten times the text's memory
        counts.update(WORD.findall(" ".join(some)))
    return counts


def builtin_sentences() -> list[str]:
    return Path(__file__).with_name("sentences.txt").read_text("utf-8").splitlines()


class Texts:
    """Lines of text, none of which is `banned`, in any case."""

    def __init__(self, sentences: Sequence[str], *, share: float = 0.5, banned: Iterable[str] = ()) -> None:
        self.share, self._banned, known = share, {tidy(text).lower() for text in banned}, set(ALPHABET)
        self.sentences = [s for s in map(tidy, sentences) if s and s.lower() not in self._banned]
        writable = [s for s in self.sentences if known.issuperset(s)]
        self._short = [s for s in writable if SHORTEST <= len(s) <= LONGEST]
        counts = word_counts(s[0].lower() + s[1:] for s in writable).most_common(_FREQUENT)
        require(counts, "The text has no words in the Latin alphabet.")
        require(self._short or not share, f"The text has no sentence of {SHORTEST} to {LONGEST} characters.")
        self._words = [word for word, _ in counts]
        self._ladder = np.cumsum([count**0.5 for _, count in counts])  # flatter than in prose, for more kinds of word

    def draw(self, rng: Generator) -> str:
        real = rng.random() < self.share
        while True:
            text = self._short[rng.integers(len(self._short))] if real else self._jumble(rng)
            if text.lower() not in self._banned:
                shouted = text.upper()
                return shouted if rng.random() < 0.05 and set(shouted) <= set(ALPHABET) else text

    def _jumble(self, rng: Generator) -> str:
        count = 1 if rng.random() < 0.45 else rng.integers(2, 7)
        return " ".join(self._token(rng) for _ in range(count))

    def _token(self, rng: Generator) -> str:
        def one(choices: Sequence[str]) -> str:
            return choices[int(rng.integers(len(choices)))]

        kind, case, mark = rng.random(3)
        if kind < 0.09:
            word = re.sub("9", lambda _: one(string.digits), one(_NUMBERS if kind < 0.075 else _SUMS))
        elif kind < 0.16:  # so that rare characters are seen, and the reader looks more than it spells
            word = "".join(
                one(ALPHABET[1:] if kind < 0.11 else string.ascii_lowercase) for _ in range(rng.integers(1, 7))
            )
        else:
            word, other = (self._words[i] for i in self._ladder.searchsorted(rng.random(2) * self._ladder[-1]))
            if kind < 0.5:  # like a name: it can be said, but not guessed from its first letters
                word = word[: rng.integers(1, 6)] + other[-rng.integers(1, 6) :].lower()
        if word.isascii() and case < 0.17:
            word = word.upper() if case < 0.03 else word[0].upper() + word[1:]
        if mark < 0.03:
            return word.join(one(_WRAPS))
        return word + one(",,,,....;:!?-") if mark < 0.14 else word
