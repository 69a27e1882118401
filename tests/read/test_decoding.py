import itertools
from collections import defaultdict

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import log_softmax

from sketchrnn import InputError
from sketchrnn.read.beam import USUAL, Beam
from sketchrnn.read.ctc import fits, greedy
from sketchrnn.read.language import Language, advance
from sketchrnn.synth.text import WORD, builtin_sentences

ALPHABET = "aAb ."
LANGUAGE = Language.of(["a bb ab.", "Aa ba a", "abba b. a"])


def log_probability(language, text):
    context, total = advance(language.trie, 0, language.characters.find(" "))[1], 0
    for char in text:
        cost, context = advance(language.trie, context, language.characters.find(char))
        total += cost
    return total


def every_reading(frames, weight, bonus):
    """Each text's score, by adding up all its paths."""
    paths = defaultdict(list)
    for path in itertools.product(range(frames.shape[1]), repeat=len(frames)):
        text = "".join(ALPHABET[c - 1] for c, _ in itertools.groupby(path) if c)
        paths[text].append(frames[range(len(frames)), path].sum())
    return {
        text: np.logaddexp.reduce(scores)
        + weight * (log_probability(LANGUAGE, text + " ") + USUAL * len(text.replace(" ", "")))
        + bonus * sum(word in LANGUAGE.words for word in WORD.findall(text.lower()))
        for text, scores in paths.items()
    }


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.sampled_from([(0, 0), (0.5, 1.5), (1, 0), (0, 3)]))
def test_a_wide_beam_reads_four_frames_as_trying_every_path_does(seed, knobs):
    frames = log_softmax(1.5 * np.random.default_rng(seed).normal(size=(4, 6)), 1).astype(np.float32)
    scores, reading = (
        every_reading(frames, *knobs),
        Beam(ALPHABET, LANGUAGE)(frames, width=1000, weight=knobs[0], bonus=knobs[1]),
    )
    assert scores[reading] == pytest.approx(max(scores.values()), abs=1e-4)


def test_doubled_letters_need_a_blank_between_them():
    frames = log_softmax(20.0 * np.eye(6)[[3, 3, 0, 3, 4, 4, 1]], 1)
    assert greedy(frames, ALPHABET) == Beam(ALPHABET, LANGUAGE)(frames) == "bb a"
    assert fits("bb a", 5) and not fits("bb a", 4)


def test_without_a_language_it_agrees_with_flashlight():
    """These are the readings of flashlight-text 0.0.7's LexiconFreeDecoder, with a beam of 2,000."""
    for seed, theirs in enumerate(["abb.", "ab b", " A.", "b bAa", ".b .", "baba ", "a.a .", "ab. a", "ba.", ".a.A."]):
        frames = log_softmax(4 * np.random.default_rng(seed).normal(size=(8, 6)), 1).astype(np.float32)
        frames[[0, -1]] = log_softmax(20.0 * np.eye(6)[0])
        ours = Beam(ALPHABET, LANGUAGE)(frames, width=1000, weight=0, bonus=0)
        assert likelihood(frames, ours) >= likelihood(frames, theirs) - 1e-4


def likelihood(frames, text):
    targets = torch.tensor([ALPHABET.index(char) + 1 for char in text])
    return -torch.nn.functional.ctc_loss(torch.tensor(frames), targets, (len(frames),), (len(text),), reduction="sum")


@pytest.mark.parametrize("context", ["", "th", "The quick", "zqzq", "est"])
def test_the_language_model_is_a_distribution_after_any_context(context):
    language = Language.of(builtin_sentences())
    after = [log_probability(language, context + char) for char in language.characters]
    assert np.exp(np.array(after) - log_probability(language, context)).sum() == pytest.approx(1, abs=0.01)


def test_the_language_model_and_the_lexicon_each_settle_a_doubt():
    frames = np.log(np.array([[0, 1, 0, 0, 0, 0], [1, 0, 0, 0, 0, 0], [0, 0.6, 0, 0.4, 0, 0]]) + 1e-9)
    beam = Beam(ALPHABET, Language.of(["ab ab ab b a"]))
    assert [beam(frames, weight=w, bonus=b) for w, b in ((0, 0), (0.5, 0), (0, 1.5))] == ["aa", "ab", "ab"]


def test_the_command_builds_one_model_however_the_sentences_were_saved(shell, tmp_path):
    (tmp_path / "a.txt").write_text("L'été est là !\nIt's fine.\n")
    (tmp_path / "b.TXT").write_bytes("\ufeffL\u2019e\u0301té est là\u202f!\r\n\r\n It's fine. \r\n".encode())
    for name in ("a.txt", "b.TXT"):
        shell("sketchrnn", "language", name, "--out", f"{name}.npz")
    a, b = (Language.open(tmp_path / f"{name}.npz") for name in ("a.txt", "b.TXT"))
    assert a.words == b.words == ["est", "fine", "it's", "l'été", "là"]
    assert np.array_equal(a.trie.log_probs, b.trie.log_probs)
    (tmp_path / "c.txt").write_bytes(b"\x81\0\x8d")
    with pytest.raises(SystemExit, match=r"c\.txt cannot be read.* text in UTF-8"):
        shell("sketchrnn", "language", "c.txt", "--out", "c.npz")


def test_a_large_text_loses_its_slips_from_the_lexicon_and_keeps_its_lists_of_words():
    sentences = [f"said w{number} w{number}" for number in range(20_001)]
    words = Language.of([*sentences, "said teh", "Okonkwo", "O'Hare"]).words
    assert {"said", "w7", "okonkwo", "o'hare"} <= set(words)
    assert "teh" not in words


def test_a_damaged_language_model_is_refused():
    plain = LANGUAGE.to_plain()
    with pytest.raises(InputError, match="damaged"):
        Language.from_plain(plain | {"children": plain["children"][::-1]})
