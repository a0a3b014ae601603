"""Generated labels for the tests of the statistics."""

import numpy as np
import pytest


@pytest.fixture
def generated():
    """Long-tailed true labels, then the predictions of each fit."""

    def generate(rows, classes, fits=1, seed=0):
        random = np.random.default_rng(seed)
        shares = 1 / np.arange(1, classes + 1) ** 1.3
        y_true = random.choice(classes, rows, p=shares / shares.sum())
        right = random.random((fits, rows)) < 0.7
        return y_true, *np.where(right, y_true, random.integers(classes, size=(fits, rows)))

    return generate
