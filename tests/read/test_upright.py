import pytest
from support import public, write

from sketchrnn import load, read_drawings
from sketchrnn.ink.transforms import scale


def turned_over(pages, caplog):
    caplog.clear()
    load("read").read_all(pages)
    return caplog.text.count("y pointing up")


def test_a_lone_word_with_y_up_is_read(caplog):
    words = ["mountain", "house", "Paris", "bread", "and", "été"]
    assert load("read").read_all(scale(write(word, 1), (1, -1)) for word in words) == words
    assert caplog.text.count("y pointing up") == len(words)


def test_no_upright_character_is_turned_over(caplog):
    characters = [char for char in load("read").alphabet if not char.isspace()]
    assert turned_over([write(char, seed) for char in characters for seed in (1, 2)], caplog) == 0


@pytest.mark.slow
def test_real_words_are_turned_over_only_when_y_points_up(caplog):
    words = read_drawings(public("handwriting/dev-words.ndjson.gz"))[::10]
    assert turned_over(words, caplog) == 0
    assert turned_over([scale(word, (1, -1)) for word in words], caplog) > 0.9 * len(words)
