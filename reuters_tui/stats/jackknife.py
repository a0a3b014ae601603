"""How a metric moves when one row is left out, in closed form."""

import numpy as np

from reuters_tui.stats.metrics import Labels, Numbers, Tally, class_values


def left_out(counts: Tally, true: Labels, predicted: Labels, metric: str) -> Numbers:
    """The change in the metric without one row, for each given pair of labels."""
    hits, support, guesses = counts
    right = true == predicted
    if metric == "accuracy":
        change: Numbers = (hits.sum() / support.sum() - right) / max(support.sum() - 1, 1)
        return change
    values = class_values(counts, metric)
    classes = np.count_nonzero(support)
    fewer = np.maximum(guesses - 1, 0)
    without_hit = class_values(Tally(hits - (hits > 0), support - 1, fewer), metric) - values
    without_miss = class_values(Tally(hits, support - 1, guesses), metric) - values
    without_alarm = class_values(Tally(hits, support, fewer), metric) - values
    change = np.where(right, without_hit[true], without_miss[true] + without_alarm[predicted])
    # A class leaves the average with its last row.
    gone = support[true] == 1
    change = (change + gone * values.sum() / classes) / np.maximum(classes - gone, 1)
    return change
