"""The multi-view network of Guo, Cherry and Su (2017, arXiv:1704.05907)."""

from dataclasses import dataclass

import numpy as np

from reuters_tui.config import Config
from reuters_tui.corpus.corpus import Rows
from reuters_tui.features.sequences import words_read
from reuters_tui.models.interface import Files, Floats, Lesson, Monitor, Trained
from reuters_tui.models.runtime import tf
from reuters_tui.models.sequence_classifier import SequenceClassifier
from reuters_tui.models.sequence_layers import (
    Batch,
    Dropout,
    Shapes,
    Tensor,
    Weights,
    affine,
    affine_shapes,
    convolution_shapes,
    pooled_convolutions,
)
from reuters_tui.models.sequence_training import train_classifier

SPANS = (2, 3, 4, 5)
# Scores are held within this, so that exp cannot overflow without taking out each text's largest.
SCORE_LIMIT = 30.0


@dataclass(frozen=True)
class MultiViewNetwork:
    dimensions: int
    label_count: int
    width: int
    views: int
    links: str
    convolutions: bool
    attention_width: int
    perceptron_width: int

    def shapes(self) -> Shapes:
        shapes = affine_shapes("projection", self.dimensions, self.width)
        if self.convolutions:
            shapes |= convolution_shapes(SPANS, self.width, self.width)
        shapes["attention"] = (self.width, self.views * self.attention_width)
        shapes["scoring"] = (self.views, self.attention_width)
        for view in range(self.views):
            if seen := self._seen_by(view):
                shapes[f"link_{view}"] = ((len(seen) + 1) * self.width, self.width)
        shapes |= affine_shapes("hidden", self.views * self.width, self.perceptron_width)
        return shapes | affine_shapes("output", self.perceptron_width, self.label_count)

    def outputs(self, weights: Weights, batch: Batch, dropout: Dropout) -> dict[str, Tensor]:
        rows, members, texts = self._rows(weights, batch)
        # A softmax-weighted sum is a sum of exp(score) × row over a sum of exp(score), and both
        # terms depend on the row alone.
        hidden = tf.tanh(rows @ weights["attention"])
        scores = tf.reduce_sum(
            tf.reshape(hidden, [-1, self.views, self.attention_width]) * weights["scoring"], axis=2
        )
        strengths = tf.exp(tf.clip_by_value(scores, -SCORE_LIMIT, SCORE_LIMIT))
        totals = tf.sparse.segment_sum(strengths, members, texts)
        sums = tf.sparse.segment_sum(strengths[:, :, None] * rows[:, None, :], members, texts)
        selections = tf.unstack(sums * (1 / totals)[:, :, None], self.views, axis=1)

        views: list[Tensor] = []
        for view, selection in enumerate(selections):
            if seen := self._seen_by(view):
                inputs = tf.concat([*(views[earlier] for earlier in seen), selection], axis=1)
                views.append(tf.tanh(inputs @ weights[f"link_{view}"]))
            else:
                views.append(selection)
        joined = tf.concat(views, axis=1)
        hidden = tf.nn.relu(affine(weights, "hidden", dropout(joined)))
        return {
            "logits": affine(weights, "output", hidden),
            "views": tf.reshape(joined, [-1, self.views, self.width]),
            "attention": tf.gather(strengths, members) / tf.gather(totals, texts),
        }

    def _rows(self, weights: Weights, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """The distinct rows of the texts' matrices B, and which row belongs to which text."""
        rows = tf.tanh(affine(weights, "projection", batch.vectors))
        if not self.convolutions:
            return rows, batch.words, batch.texts
        pooled = tf.tanh(pooled_convolutions(weights, rows, batch, SPANS))
        added = tf.range(batch.size * len(SPANS))
        texts = tf.concat([batch.texts, added // len(SPANS)], axis=0)
        members = tf.concat([batch.words, added + tf.shape(rows)[0]], axis=0)
        # Sparse sums need each text's rows together: its words, and then its convolutions.
        word_places = tf.range(tf.size(batch.words)) + batch.texts * len(SPANS)
        added_places = added + tf.searchsorted(batch.texts, added // len(SPANS), side="right")
        order = tf.math.invert_permutation(tf.concat([word_places, added_places], axis=0))
        rows = tf.concat([rows, tf.reshape(pooled, [-1, self.width])], axis=0)
        return rows, tf.gather(members, order), tf.gather(texts, order)

    def _seen_by(self, view: int) -> range:
        if self.links == "none" or view in (0, self.views - 1):
            return range(0)
        return range(view - 1 if self.links == "previous" else 0, view)


class MultiViewClassifier(SequenceClassifier):
    @staticmethod
    def network_of(config: Config, dimensions: int, label_count: int) -> MultiViewNetwork:
        return MultiViewNetwork(
            dimensions,
            label_count,
            config.width,
            config.views,
            config.links,
            config.convolutions,
            config.attention_width,
            config.perceptron_width,
        )

    def view_vectors(self, rows: Rows) -> Floats:
        """Rows × views × width."""
        return self.output("views", self.encoded(rows))

    def attention(self, text: str) -> tuple[list[str], Floats]:
        """The words read and then any convolution rows, and views × their weights."""
        names = [word or "(no words)" for word in words_read(text, self.config)]
        if self.config.convolutions:
            names += [f"({span}-word convolution)" for span in SPANS]
        weights = self.output("attention", self.encoded(Rows.of_texts([text])))
        return names, np.ascontiguousarray(weights.T)


def train(lesson: Lesson, monitor: Monitor) -> Trained:
    return train_classifier(MultiViewClassifier, lesson, monitor)


def load(config: Config, label_count: int, files: Files) -> MultiViewClassifier:
    return MultiViewClassifier.from_files(config, label_count, files)
