"""Turns texts into runs of word ids, packed end to end with no padding."""

import zlib
from collections.abc import Sequence

import numpy as np

from reuters_tui.config import Config
from reuters_tui.corpus.corpus import Part, Rows
from reuters_tui.features.memo import remember
from reuters_tui.features.ragged import Integers, Ragged, number
from reuters_tui.features.tokens import Tokens
from reuters_tui.features.words import words

UNKNOWN = 0  # the id of a word outside the vocabulary; the vocabulary's own words count from 1
NO_WORDS = "(no words)"  # what an empty text is read as: one word that is in no vocabulary


def distinct_words(part: Part) -> list[str]:
    return _read(part).names


def commonest_words(rows: Rows, config: Config) -> list[str]:
    """The words that are read in `rows`, commonest first, as many as the vocabulary holds."""
    read = _read(rows.part)
    taken = read.texts.take(np.unique(rows.positions), config.max_words)
    counts = np.bincount(taken.values, minlength=len(read.names)).tolist()
    ranked = sorted(
        (-count, word)
        for word, count in zip(read.names, counts, strict=True)
        if count and word != NO_WORDS
    )
    return [word for _, word in ranked[: config.vocabulary - 1]]


def encode(rows: Rows, vocabulary: Sequence[str], config: Config) -> Ragged:
    """The ids of each text's first `max_words` words, shuffled if the config says so."""
    read = _read(rows.part)
    id_of = {word: position for position, word in enumerate(vocabulary, 1)}
    taken = read.texts.take(rows.positions, config.max_words)
    ids = np.array([id_of.get(word, UNKNOWN) for word in read.names], np.int32)[taken.values]
    if config.shuffle_words:
        for text, start, end in zip(rows.texts, taken.bounds[:-1], taken.bounds[1:], strict=True):
            ids[start:end] = ids[start + _shuffled_order(text, end - start, config.seed)]
    return Ragged(ids, taken.bounds)


def words_read(text: str, config: Config) -> list[str]:
    """The words behind the ids that `encode` gives for a text."""
    found = _words(text)[: config.max_words]
    if config.shuffle_words:
        return [found[position] for position in _shuffled_order(text, len(found), config.seed)]
    return found


def _words(text: str) -> list[str]:
    return words(text) or [NO_WORDS]


def _read(part: Part) -> Tokens:
    return remember(part, "sequences", lambda: Tokens(*number(map(_words, part.texts))))


def _shuffled_order(text: str, length: int, seed: int) -> Integers:
    checksum = zlib.crc32(text.encode(errors="replace"))
    return np.random.default_rng([seed, checksum]).permutation(length)
