"""Turns texts into runs of word ids, packed end to end with no padding."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from reuters_tui.config import Config
from reuters_tui.corpus.corpus import Part, Rows
from reuters_tui.features.words import words

UNKNOWN = 0  # the id of a word outside the vocabulary; the vocabulary's own words count from 1

Ids = NDArray[np.int32]


@dataclass(frozen=True)
class Sequences:
    ids: Ids  # of all texts, one after another
    lengths: Ids  # never 0

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def ends(self) -> NDArray[np.int64]:
        return np.cumsum(self.lengths, dtype=np.int64)

    def take(self, positions: NDArray[Any], max_words: int | None = None) -> "Sequences":
        """The texts at `positions`, each cut after `max_words`."""
        lengths = self.lengths[positions]
        starts = self.ends[positions] - lengths
        if max_words is not None:
            lengths = np.minimum(lengths, max_words)
        shifts = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
        return Sequences(self.ids[shifts + np.arange(len(shifts))], lengths)

    def span(self, start: int, stop: int) -> "Sequences":
        lengths = self.lengths[start:stop]
        first = self.ends[start] - lengths[0]
        return Sequences(self.ids[first : first + lengths.sum()], lengths)

    def pieces(self, word_count: int) -> Iterator["Sequences"]:
        """Runs of whole texts, each of about `word_count` words."""
        cuts = np.flatnonzero(np.diff(self.ends // word_count, prepend=-1)).tolist()
        for start, stop in zip(cuts, [*cuts[1:], len(self)], strict=False):
            yield self.span(start, stop)


_read_parts: WeakKeyDictionary[Part, tuple[list[str], Sequences]] = WeakKeyDictionary()


def _read(part: Part) -> tuple[list[str], Sequences]:
    """A part's distinct words, and its texts as positions among them."""
    if part not in _read_parts:
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        lengths: list[int] = []

        def numbered() -> Iterator[int]:
            for text in part.texts:
                found = words(text) or [""]  # an empty text is read as one unknown word
                lengths.append(len(found))
                yield from map(numbers.__getitem__, found)

        ids = np.fromiter(numbered(), np.int32)
        _read_parts[part] = list(numbers), Sequences(ids, np.array(lengths, np.int32))
    return _read_parts[part]


def distinct_words(part: Part) -> list[str]:
    return _read(part)[0]


def commonest_words(rows: Rows, config: Config) -> list[str]:
    """The words that are read in `rows`, commonest first, as many as the vocabulary holds."""
    known, texts = _read(rows.part)
    counts = np.bincount(texts.take(np.unique(rows.positions), config.max_words).ids).tolist()
    ranked = sorted((-n, word) for word, n in zip(known, counts, strict=False) if n and word)
    return [word for _, word in ranked[: config.vocabulary - 1]]


def encode(rows: Rows, vocabulary: Sequence[str], config: Config) -> Sequences:
    """Each text's first `max_words` words, shuffled if the config says so."""
    known, texts = _read(rows.part)
    ids = {word: number for number, word in enumerate(vocabulary, 1)}
    renumbered = np.array([ids.get(word, UNKNOWN) for word in known], np.int32)
    taken = texts.take(rows.positions, config.max_words)
    encoded = Sequences(renumbered[taken.ids], taken.lengths)
    if config.shuffle_words:
        for text, end, length in zip(rows.texts, encoded.ends, encoded.lengths, strict=True):
            encoded.ids[end - length : end] = encoded.ids[end - length : end][
                _shuffled_order(text, length, config.seed)
            ]
    return encoded


def words_read(text: str, config: Config) -> list[str]:
    """The words behind the ids that `encode` gives for a text."""
    found = words(text)[: config.max_words] or [""]
    if config.shuffle_words:
        return [found[position] for position in _shuffled_order(text, len(found), config.seed)]
    return found


def _shuffled_order(text: str, length: int, seed: int) -> NDArray[np.int64]:
    checksum = zlib.crc32(text.encode(errors="replace"))
    return np.random.default_rng([seed, checksum]).permutation(length)
