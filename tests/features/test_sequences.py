"""Texts as runs of word ids."""

from itertools import pairwise

import numpy as np

from reuters_tui.config import Config
from reuters_tui.corpus.corpus import Rows
from reuters_tui.features.sequences import commonest_words, encode, words_read

ALPHABET = list("abcdefghijklmnopqrst")


def encoded(texts, vocabulary, **fields):
    ids = encode(Rows.of_texts(texts), vocabulary, Config(**fields))
    return [ids.values[start:end].tolist() for start, end in pairwise(ids.bounds)]


def test_a_long_text_is_cut_and_an_empty_one_is_one_unknown_word():
    texts = ["B a z", "", " ... ", "a b a b a b"]
    assert encoded(texts, ["a", "b"], max_words=4) == [[2, 1, 0], [0], [0], [1, 2, 1, 2]]


def test_the_vocabulary_comes_from_the_words_read_in_the_given_rows():
    rows = Rows.of_texts(["d c c", "held held held", "", "b a c unread"]).take(np.array([0, 2, 3]))
    assert commonest_words(rows, Config(max_words=3)) == ["c", "a", "b", "d"]
    assert commonest_words(rows, Config(max_words=3, vocabulary=4)) == ["c", "a", "b"]


def test_a_shuffle_keeps_the_words_read_and_depends_on_the_text_and_the_seed_alone():
    text, fields = " ".join(ALPHABET), {"shuffle_words": True, "max_words": 15}
    [alone] = encoded([text], ALPHABET, **fields)
    assert sorted(alone) == list(range(1, 16)) != alone
    assert encoded(["c b a", text, text], ALPHABET, **fields)[1:] == [alone, alone]
    assert encoded([text], ALPHABET, **fields, seed=1) != [alone]
    assert words_read(text, Config(**fields)) == [ALPHABET[number - 1] for number in alone]
