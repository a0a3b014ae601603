"""How much one row moves a metric, in closed form."""

import numpy as np

from reuters_tui.stats.metrics import Labels, Numbers, Tally, class_rows, class_values


def left_out(counts: Tally, true: Labels, predicted: Labels, metric: str) -> Numbers:
    """The change in the metric without one row, for each given pair of labels."""
    hits, support, guesses = counts
    right = true == predicted
    if metric == "accuracy":
        return np.asarray((hits.sum() / support.sum() - right) / max(support.sum() - 1, 1))
    values = class_values(counts, metric)
    classes = np.count_nonzero(support)
    fewer = np.maximum(guesses - 1, 0)
    without_hit = class_values(Tally(hits - (hits > 0), support - 1, fewer), metric) - values
    without_miss = class_values(Tally(hits, support - 1, guesses), metric) - values
    without_alarm = class_values(Tally(hits, support, fewer), metric) - values
    change = np.where(right, without_hit[true], without_miss[true] + without_alarm[predicted])
    # A class leaves the average with its last row.
    gone = support[true] == 1
    return np.asarray((change + gone * values.sum() / classes) / np.maximum(classes - gone, 1))


def slopes(counts: Tally, true: Labels, predicted: Labels, metric: str) -> Numbers:
    """The metric's derivative by the weight of one row, for each given pair of labels."""
    right, support = true == predicted, counts.support
    if metric == "accuracy":
        return np.asarray((right - counts.hits.sum() / support.sum()) / support.sum())
    rows = class_rows(counts, metric)
    dilution = class_values(counts, metric) / rows
    lost = (dilution[true] + dilution[predicted]) / 2 if metric == "macro_f1" else dilution[true]
    return np.asarray((right / rows[true] - lost) / np.count_nonzero(support))
