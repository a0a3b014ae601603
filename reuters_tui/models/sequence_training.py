"""Trains a network that reads words in order."""

import math, os
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from reuters_tui.features.sequences import UNKNOWN, Sequences
from reuters_tui.models.epochs import run_epochs
from reuters_tui.models.interface import Lesson, Monitor, Trained
from reuters_tui.models.runtime import tf
from reuters_tui.models.sequence_classifier import SequenceClassifier
from reuters_tui.models.sequence_layers import initial_weights
from reuters_tui.models.sequence_steps import Settings, new_state, training_step
from reuters_tui.models.sequence_vectors import starting_vectors

AVERAGINGS_PER_EPOCH = 16


def train_classifier(kind: type[SequenceClassifier], lesson: Lesson, monitor: Monitor) -> Trained:
    config = lesson.config
    rng = np.random.default_rng(config.seed)
    vocabulary, table = starting_vectors(lesson, monitor, rng)
    network = kind.network_of(config, table.shape[1], lesson.label_count)
    start = kind(
        config, lesson.label_count, vocabulary, table, initial_weights(network.shapes(), rng)
    )
    trainer = Trainer(start, lesson, monitor, rng)
    validation = None if lesson.validation is None else start.encoded(lesson.validation)
    epoch, classifier = run_epochs(
        lesson,
        monitor,
        trainer.train_epoch,
        lambda: trainer.classifier.output("logits", validation),
        lambda: trainer.classifier,
    )
    return Trained(classifier, (epoch,))


class Trainer:
    """A fit between epochs. `classifier` has the weights that would be scored now."""

    def __init__(
        self, start: SequenceClassifier, lesson: Lesson, monitor: Monitor, rng: np.random.Generator
    ) -> None:
        self.classifier = start
        self._config = lesson.config
        self._rows = lesson.training
        self._monitor = monitor
        self._rng = rng
        self._texts = start.encoded(lesson.training)
        self._state = new_state(start.table, start.weights, lesson.config.optimizer)
        self._step = training_step(start.network, lesson.config.optimizer)(
            self._state, _settings(lesson)
        )
        self._step_count = 0
        self._averaged_mass = 0.0
        ph = self._rows.positions >= self._rows.part.scorable
        g = np.where(ph, 1 + np.log2(self._texts.lengths).astype(int), 0)
        c = np.ones((g.max()+1, lesson.label_count)); np.add.at(c, (g, self._rows.labels), 1)
        lp = np.log(c/c.sum(1, keepdims=True))
        self._offsets = ((lp[g]-lp[0])*float(os.environ.get("PRIOR", 0))).astype(np.float32)

    def train_epoch(self, number: int) -> tuple[float, float]:
        order = self._drawn_rows()
        texts, labels = self._texts.take(order), self._rows.labels[order]
        texts.ids[self._rng.random(len(texts.ids), np.float32) < self._config.word_dropout] = UNKNOWN
        size = self._config.batch_size
        starts = np.arange(0, len(order), size)
        stretches = min(AVERAGINGS_PER_EPOCH if self._config.weight_averaging else 1, len(starts))
        sums = np.zeros(2)
        for stretch in np.array_split(starts, stretches):
            for start in stretch.tolist():
                self._monitor.step(f"epoch {number}", start, len(order))
                batch = texts.span(start, start + size)
                self._step_count += 1
                sums += self._step(
                    np.int64(self._step_count), batch.ids, batch.lengths, labels[start : start + size], self._offsets[order[start:start+size]]
                ).numpy()
            self._average(1 / stretches)
        return float(sums[0] / len(order)), float(sums[1] / len(order))

    def _drawn_rows(self) -> NDArray[np.int64]:
        """This epoch's rows, in a new order."""
        whole = self._rows.positions < self._rows.part.scorable
        draws = self._rng.random(len(whole)) * self._config.phrase_words
        return self._rng.permutation(np.flatnonzero(whole | (draws < self._texts.lengths)))

    def _average(self, epochs_passed: float) -> None:
        """Move the classifier towards the weights in training: an exponential running mean."""
        horizon = self._config.weight_averaging
        decay = math.exp(-epochs_passed / horizon) if horizon else 0.0
        self._averaged_mass = self._averaged_mass * decay + 1
        share = np.float32(1 / self._averaged_mass)
        table, weights = (held[0].numpy() for held in self._state)
        self.classifier = replace(
            self.classifier,
            table=share * table + (1 - share) * self.classifier.table,
            weights=share * weights + (1 - share) * self.classifier.weights,
        )


def _settings(lesson: Lesson) -> Settings:
    config = lesson.config
    ones = np.ones(lesson.label_count)
    floats = (
        config.learning_rate,
        config.learning_rate * config.vector_rate,
        config.dropout,
        config.vector_dropout,
        ones if lesson.class_weights is None else lesson.class_weights,
        0 * ones if lesson.logit_offsets is None else lesson.logit_offsets,
    )
    return Settings(
        *(tf.constant(value, tf.float32) for value in floats), tf.constant(config.seed, tf.int64)
    )
