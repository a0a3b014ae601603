"""The three metrics of a classifier, from the counts of each class."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reuters_tui.errors import InputError

METRICS = ("macro_f1", "accuracy", "balanced_accuracy")
LEVEL = 0.95

Labels = NDArray[Any]
Numbers = NDArray[Any]


class Tally(NamedTuple):
    """For each class: its right, its true and its predicted rows. A second axis holds resamples."""

    hits: Numbers
    support: Numbers
    predicted: Numbers


def tally(y_true: Labels, y_pred: Labels) -> Tally:
    """Count label numbers."""
    classes = int(max(y_true.max(), y_pred.max())) + 1
    counted = (y_true[y_true == y_pred], y_true, y_pred)
    return Tally(*(np.bincount(labels, minlength=classes) for labels in counted))


def class_rows(counts: Tally, metric: str) -> Numbers:
    """What each class's hits are divided by, or 1 for a class with no true row."""
    rows = (counts.support + counts.predicted) / 2 if metric == "macro_f1" else counts.support
    return np.where(counts.support > 0, rows, 1)


def class_values(counts: Tally, metric: str) -> Numbers:
    """Each class's F1 for macro F1, and otherwise its recall. A class with no true row has 0."""
    values: Numbers = counts.hits / class_rows(counts, metric)
    return values


def value(counts: Tally, metric: str) -> Numbers:
    """One metric over the classes that have a true row: a number, or one for each resample."""
    if metric == "accuracy":
        return np.asarray(counts.hits.sum(axis=0) / counts.support.sum(axis=0))
    return np.asarray(class_values(counts, metric).sum(axis=0) / (counts.support > 0).sum(axis=0))


def metric_values(y_true: Labels, y_pred: Labels) -> dict[str, float]:
    """Macro F1, accuracy and balanced accuracy of label numbers, over the true classes."""
    counts = tally(y_true, y_pred)
    return {metric: float(value(counts, metric)) for metric in METRICS}


def check_metric(metric: str) -> None:
    if metric not in METRICS:
        raise InputError(f"{metric!r} is not a metric. Use one of {', '.join(METRICS)}.")
