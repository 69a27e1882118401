"""One spelling for each class, however its label was typed."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

import numpy as np

from sketchrnn.formats.drawings import Drawings, note_columns


class Spellings:
    """Labels that differ in spaces, in how accents are encoded or in case are one, but `A` and `a` are two.

    A class keeps the spelling that is `known`, or else its commonest among the first drawings that have it.
    """

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._exact = set(known)
        self._chosen = {_key(label): label for label in sorted(self._exact)}

    def of(self, label: str) -> str:
        return label if label in self._exact else self._chosen.setdefault(_key(label), _tidy(label))

    def __call__(self, table: Drawings) -> Drawings:
        words, codes = table.every_word("label"), table.columns["label"]
        if not words:
            return table
        counts = Counter[str]()
        for word, count in zip(words, np.bincount(codes + 1, minlength=len(words) + 1)[1:].tolist(), strict=True):
            counts[_tidy(word)] += count
        for word in sorted(counts, key=lambda word: (counts[word], word), reverse=True):  # lower case wins a tie
            self.of(word)
        if (spelt := [self.of(word) or None for word in words]) == words:
            return table
        columns = note_columns("label", [*spelt, None])
        return Drawings(columns=table.columns | columns | {"label": columns["label"][codes]})


def _tidy(label: str) -> str:
    return " ".join(unicodedata.normalize("NFC", label).split())


def _key(label: str) -> str:
    return tidy if len(tidy := _tidy(label)) == 1 else tidy.casefold()
