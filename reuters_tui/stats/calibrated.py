"""The headline interval."""

from statistics import NormalDist

import numpy as np

from reuters_tui.stats.confusion import Confusion
from reuters_tui.stats.jackknife import left_out
from reuters_tui.stats.metrics import value


def calibrated_bounds(table: Confusion, metric: str, level: float) -> tuple[float, float]:
    cells, counts = table
    change = left_out(counts, cells.true, cells.predicted, metric)
    variance = cells.rows @ (change - np.average(change, weights=cells.rows)) ** 2
    reach = NormalDist().inv_cdf((1 + level) / 2) * np.sqrt(variance + 2 / cells.rows.sum() ** 2)
    score = value(counts, metric)
    return float(max(score - reach, 0)), float(min(score + reach, 1))
