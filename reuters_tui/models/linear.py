"""The linear model: a support vector machine for each class, with calibrated probabilities."""

import io
import warnings
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from reuters_tui.config import Config
from reuters_tui.corpus.corpus import Rows
from reuters_tui.features.encoding import Encoding, fit_encoding, load_encoding
from reuters_tui.models.interface import Files, Floats, Lesson, Monitor, Trained


@dataclass(frozen=True)
class Linear:
    encoding: Encoding
    weights: Floats
    biases: Floats

    def probabilities(self, rows: Rows) -> Floats:
        return softmax(self.encoding.matrix(rows) @ self.weights + self.biases, axis=1)

    def files(self) -> Files:
        archive = io.BytesIO()
        np.savez_compressed(archive, weights=self.weights, biases=self.biases)
        return self.encoding.files() | {"linear.npz": archive.getvalue()}


def train(lesson: Lesson, monitor: Monitor) -> Trained:
    from sklearn.svm import LinearSVC

    encoding = fit_encoding(lesson.config, lesson.training, lesson.word_ranks, monitor.step)
    present = np.unique(lesson.training.labels)
    weigh = lesson.class_weights
    svm = LinearSVC(C=lesson.config.cost, tol=0.1, dual=True, random_state=lesson.config.seed)
    svm.class_weight = None if weigh is None else {c: weigh[c] for c in present}
    weights = np.zeros((encoding.width, lesson.label_count), np.float32)
    biases = np.full(lesson.label_count, -1e4, np.float32)
    biases[present] = 0
    if len(present) > 1:
        with warnings.catch_warnings(action="ignore"):
            svm.fit(encoding.matrix(lesson.training), lesson.training.labels)
        columns = present[1:] if len(present) == 2 else present
        weights[:, columns], biases[columns] = 4 * svm.coef_.T, 4 * svm.intercept_
    if lesson.logit_offsets is not None:
        biases[present] -= lesson.logit_offsets[present]
    return Trained(Linear(encoding, weights, biases))


def load(config: Config, label_count: int, files: Files) -> Linear:
    arrays = np.load(io.BytesIO(files["linear.npz"]))
    return Linear(load_encoding(config, files), arrays["weights"], arrays["biases"])
