"""The linear model: support vector machines whose scores are calibrated into probabilities."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from reuters_tui.corpus.corpus import Labels, Rows
from reuters_tui.features.encoding import Encoding, fit_encoding
from reuters_tui.models.calibration import Calibration, calibrate
from reuters_tui.models.interface import Floats, Lesson, Monitor, Trained
from reuters_tui.models.linear_classifier import LinearClassifier, in_bytes, load
from reuters_tui.models.svm import Examples, Planes, add_svm

__all__ = ["load", "train"]

SHARD_VALUES = 2**24  # the solver needs about 36 bytes for each feature value
FEWEST_SHARD_ROWS = 10  # of a class, before it is dealt out among shards
SAMPLED_ROWS = 256
ENOUGH_HELD_OUT, MOST_HELD_OUT = 500, 3000


def train(lesson: Lesson, monitor: Monitor) -> Trained:
    encoding = fit_encoding(lesson.config, lesson.training, lesson.word_ranks, monitor.step)
    classes = np.unique(lesson.training.labels)
    shards = list(_shards(lesson.training, encoding))
    planes = Planes.zeros(len(classes), encoding.width)
    for done, (rows, row_weights) in enumerate(shards):
        examples = Examples(encoding.matrix(rows), rows.labels, row_weights)
        monitor.step("training", done, len(shards))
        if not done:
            calibration = _calibration(examples, rows.texts, lesson)
        add_svm(planes, examples, lesson)
        del examples
    if len(shards) > 1:
        monitor.note(f"To bound memory, this is the mean of {len(shards)} models on shards.")
    weights, scales = in_bytes(planes.weights)
    offsets = np.zeros(lesson.label_count) if lesson.logit_offsets is None else lesson.logit_offsets
    return Trained(
        LinearClassifier(
            encoding,
            calibration,
            lesson.label_count,
            classes,
            weights,
            scales / len(shards),
            planes.biases / len(shards),
            offsets[classes].astype(np.float32),
        )
    )


def _shards(training: Rows, encoding: Encoding) -> Iterator[tuple[Rows, NDArray[np.float64]]]:
    """Sets of rows that the solver can hold, usually one, with how many rows each stands for."""
    _, firsts, repeats = np.unique(training.positions, return_index=True, return_counts=True)
    rows = training.take(firsts)
    sample = rows.take(np.arange(0, len(rows), -(-len(rows) // SAMPLED_ROWS)))
    count = int(encoding.matrix(sample).nnz / len(sample) * len(rows) // SHARD_VALUES) + 1
    # A rare class is dealt into fewer hands than there are shards, so that every shard has it.
    hands = np.clip(np.bincount(rows.labels) // FEWEST_SHARD_ROWS, 1, count)[rows.labels]
    ranks = _ranks_in_class(rows.labels)
    for shard in range(count):
        dealt = np.flatnonzero(ranks % hands == shard % hands)
        yield rows.take(dealt), (repeats * hands)[dealt].astype(np.float64)


def _calibration(examples: Examples, texts: list[str], lesson: Lesson) -> Calibration:
    """Calibrate on half of the training rows, as scored by a rough model of the other half."""
    classes = np.unique(examples.labels)
    # Copies of a text stay together, or the held-out rows would be easier than new ones.
    first_copy: dict[str, int] = {}
    copies = [first_copy.setdefault(text, position) for position, text in enumerate(texts)]
    firsts, originals = np.unique(copies, return_inverse=True)
    halves = (_ranks_in_class(examples.labels[firsts]) % 2)[originals]
    scores, truth = [np.zeros((0, len(classes)), np.float32)], [np.zeros(0, np.intp)]
    for half in (0, 1) if len(texts) < 2 * ENOUGH_HELD_OUT else (0,):
        taught = halves == half
        held_out = ~taught & np.isin(examples.labels, examples.labels[taught])
        if held_out.any():
            held_out &= np.cumsum(held_out) % -(-held_out.sum() // MOST_HELD_OUT) == 0
            scores.append(_scores(examples.take(taught), examples.take(held_out), classes, lesson))
            truth.append(np.searchsorted(classes, examples.labels[held_out]))
    return calibrate(np.vstack(scores), np.hstack(truth))


def _scores(taught: Examples, held_out: Examples, classes: Labels, lesson: Lesson) -> Floats:
    known = np.isin(classes, taught.labels)
    planes = Planes.zeros(int(known.sum()), taught.matrix.shape[1])
    add_svm(planes, taught, lesson, rough=True)
    sums = held_out.matrix @ planes.weights.T
    if lesson.config.encoding == "tfidf":
        # A new text's unseen n-grams are dropped before its vector is scaled to length 1.
        squares = held_out.matrix.power(2)
        seen = squares @ (taught.matrix.sum(axis=0) != 0)
        sums *= np.sqrt(squares.sum(axis=1) / np.maximum(seen, 1e-9))[:, None]
    scores = np.full((len(sums), len(classes)), -2, np.float32)  # well outside the margin
    scores[:, known] = sums + planes.biases
    return scores


def _ranks_in_class(labels: Labels) -> NDArray[np.intp]:
    """For each row, how many earlier rows have its label."""
    order = np.argsort(labels, kind="stable")
    ranks = np.empty(len(labels), np.intp)
    ranks[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return ranks
