"""Trains one linear support vector machine for each class, with scikit-learn's LIBLINEAR."""

import warnings
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from reuters_tui.corpus.corpus import Labels
from reuters_tui.models.interface import Floats, Lesson

# The solver spends most of its time on digits that change no prediction, so it is stopped early:
# at this tolerance, or after as many passes as the work allows.
TOLERANCE = 0.3
WORK = 10**9  # feature values × classes × passes
FEWEST_PASSES, MOST_PASSES = 7, 300
# A constant feature as long as the whole TF-IDF vector, the default, doubles the passes needed.
INTERCEPT_SCALING = 0.3
WEIGHTS_AT_ONCE = 2**25  # scikit-learn holds two float64 copies of them
REST = -1


class Examples(NamedTuple):
    matrix: csr_array
    labels: Labels
    weights: NDArray[np.float64]

    def take(self, selection: NDArray[np.bool_]) -> "Examples":
        return Examples(self.matrix[selection], self.labels[selection], self.weights[selection])


@dataclass
class Planes:
    """A class's score is `weights[class] @ features + biases[class]`."""

    weights: Floats
    biases: Floats

    @staticmethod
    def zeros(classes: int, width: int) -> "Planes":
        return Planes(np.zeros((classes, width), np.float32), np.zeros(classes, np.float32))


def add_svm(planes: Planes, examples: Examples, lesson: Lesson, *, rough: bool = False) -> None:
    """Add each class's machine to its row of `planes`. The rows are the labels present, sorted."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    classes = np.unique(examples.labels)
    width = examples.matrix.shape[1]
    if len(classes) < 2 or not width:
        return
    passes = WORK // max(examples.matrix.nnz * len(classes), 1)
    passes = min(max(passes, FEWEST_PASSES), MOST_PASSES)
    group_count = min(-(-len(classes) * width // WEIGHTS_AT_ONCE), len(classes) // 2)
    for group in np.array_split(np.arange(len(classes)), group_count):
        labels = classes[group]
        svm = LinearSVC(
            C=lesson.config.cost,
            dual=True,
            tol=TOLERANCE,
            max_iter=passes // 2 if rough else passes,
            intercept_scaling=INTERCEPT_SCALING,
            random_state=lesson.config.seed,
        )
        if lesson.class_weights is not None:
            svm.class_weight = {label: float(lesson.class_weights[label]) for label in labels}
        targets = np.where(np.isin(examples.labels, labels), examples.labels, REST)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            svm.fit(examples.matrix, targets, examples.weights)
        weights, biases = svm.coef_, svm.intercept_
        if len(classes) == 2:
            weights, biases = np.vstack([-weights, weights]), np.hstack([-biases, biases])
        planes.weights[group[0] : group[-1] + 1] += weights[-len(group) :]
        planes.biases[group] += biases[-len(group) :]
