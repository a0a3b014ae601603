"""The non-empty cells of a confusion matrix, in an order that the labels' names do not decide.

Seeded resampling walks the cells in order. Ordering the classes by their counts alone is what makes
an interval the same for any numbering of the labels and any order of the rows.
"""

from typing import NamedTuple

import numpy as np

from reuters_tui.stats.metrics import Labels, Numbers, Tally, tally

# The largest tie in which every class is tried as the first.
TRIED_TIE = 12


class Cells(NamedTuple):
    """True class, predicted class and number of rows of each cell, sorted by true class."""

    true: Labels
    predicted: Labels
    rows: Numbers


class Confusion(NamedTuple):
    """The classes with a true row by rising support, then one that stands for all the others."""

    cells: Cells
    counts: Tally


def confusion(y_true: Labels, y_pred: Labels) -> Confusion:
    counts = tally(y_true, y_pred)
    present = counts.support > 0
    wrong = (y_true != y_pred) & present[y_pred]
    errors = _cells(y_true[wrong], y_pred[wrong])
    order = np.lexsort((_signatures(counts, errors), counts.support, ~present))
    number = np.minimum(np.argsort(order), present.sum())
    y_true, y_pred = number[y_true], number[y_pred]
    return Confusion(_cells(y_true, y_pred), tally(y_true, y_pred))


def _cells(y_true: Labels, y_pred: Labels) -> Cells:
    width = int(y_pred.max(initial=0)) + 1
    codes, rows = np.unique(y_true.astype(np.int64) * width + y_pred, return_counts=True)
    return Cells(codes // width, codes % width, rows)


def _signatures(counts: Tally, errors: Cells) -> Numbers:
    """A number for each class, shared only by classes that can change places.

    This is colour refinement on the graph of errors, with one class singled out whenever it stalls.
    """
    signatures = _refine(_scramble(_scramble(counts.support) + _scramble(~counts.hits)), errors)
    while True:
        _, group, size = np.unique(signatures, return_inverse=True, return_counts=True)
        shared = size[group] > 1
        errors = Cells(*(part[shared[errors.true] & shared[errors.predicted]] for part in errors))
        if not len(errors.rows):
            return signatures
        tied = np.flatnonzero(group == group[errors.true].min())
        firsts = tied if len(tied) <= TRIED_TIE else tied[:1]
        classes = np.arange(len(signatures))
        trials = (_refine(_scramble(signatures) + (classes == first), errors) for first in firsts)
        signatures = min(trials, key=np.sum)


def _refine(signatures: Numbers, errors: Cells) -> Numbers:
    """Mix in the classes that each is confused with, until that tells no more of them apart."""
    sent, received = _scramble(errors.rows), _scramble(-errors.rows)
    before = -1
    while (distinct := int(np.count_nonzero(np.diff(np.sort(signatures))))) > before:
        mixed = _scramble(signatures)
        np.add.at(mixed, errors.true, _scramble(signatures[errors.predicted] + sent))
        np.add.at(mixed, errors.predicted, _scramble(signatures[errors.true] + received))
        signatures, before = mixed, distinct
    return signatures


def _scramble(numbers: Numbers) -> Numbers:
    """A 64-bit hash, with the constants of SplitMix64."""
    bits: Numbers = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> 27)) * np.uint64(0x94D049BB133111EB)
    return np.asarray(bits ^ (bits >> 31))
