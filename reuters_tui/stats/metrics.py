"""The three metrics of a classifier."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def metric_values(y_true: NDArray[Any], y_pred: NDArray[Any]) -> dict[str, float]:
    """Macro F1, accuracy and balanced accuracy of label numbers, over the true classes."""
    support = np.bincount(y_true)
    present = support > 0
    hits = np.bincount(y_true[y_true == y_pred], minlength=len(support))[present]
    predicted = np.bincount(y_pred, minlength=len(support))[: len(support)][present]
    return {
        "macro_f1": float(np.mean(2 * hits / (support[present] + predicted))),
        "accuracy": float(hits.sum() / len(y_true)),
        "balanced_accuracy": float(np.mean(hits / support[present])),
    }
