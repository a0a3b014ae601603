"""Which of a part's trained-only phrases may stay when some of its sentences are left out."""

from itertools import accumulate
from weakref import WeakKeyDictionary

import numpy as np

from reuters_tui.corpus.corpus import Part, Positions
from reuters_tui.corpus.repeats import text_ids

_occurrences: WeakKeyDictionary[Part, tuple[Positions, Positions]] = WeakKeyDictionary()


def phrases_beside(part: Part, sentences: Positions) -> Positions:
    """The trained-only rows, but for those whose words run only in sentences that are left out."""
    stays = np.ones(len(part), np.bool_)
    if part.trained_only and len(sentences) < part.scorable:
        if part not in _occurrences:
            _occurrences[part] = _find_occurrences(part)
        phrases, hosts = _occurrences[part]
        stays[phrases] = False
        stays[phrases[np.isin(hosts, sentences)]] = True
        stays = stays[text_ids(part)]
    return part.scorable + np.flatnonzero(stays[part.scorable :])


def _find_occurrences(part: Part) -> tuple[Positions, Positions]:
    """Pairs of a phrase's text id and a sentence that holds it as a run of whole words."""
    ids = dict(
        zip(part.texts[part.scorable :], text_ids(part)[part.scorable :].tolist(), strict=True)
    )
    phrases: list[int] = []
    hosts: list[int] = []
    for host, sentence in enumerate(part.texts[: part.scorable]):
        starts = [0, *accumulate(len(word) + 1 for word in sentence.split(" "))]
        runs = (
            sentence[start : end - 1] for i, start in enumerate(starts, 1) for end in starts[i:]
        )
        found = [ids[run] for run in runs if run in ids]
        phrases += found
        hosts += [host] * len(found)
    return np.array(phrases, np.int64), np.array(hosts, np.int64)
