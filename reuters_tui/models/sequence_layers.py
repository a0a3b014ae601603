"""What the networks that read words in order are made of.

A batch is not padded. Whatever depends on a word alone is computed once for each distinct word
of the batch, and sparse sums then carry it to the places where the word stands.
"""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from reuters_tui.models.interface import Floats
from reuters_tui.models.runtime import tf

Tensor = Any
Shapes = dict[str, tuple[int, ...]]
Weights = Mapping[str, Tensor]
Dropout = Callable[[Tensor], Tensor]


class Batch(NamedTuple):
    vectors: Tensor  # of the batch's distinct words
    words: Tensor  # for each place in the batch, its word's row in `vectors`
    texts: Tensor  # for each place, its text
    size: Tensor  # the number of texts


class Network(Hashable, Protocol):
    """An architecture without weights. Equal networks share their traced functions."""

    @property
    def width(self) -> int: ...

    def shapes(self) -> Shapes:
        """Every weight but the word vectors. Those with one axis are biases."""

    def outputs(self, weights: Weights, batch: Batch, dropout: Dropout) -> dict[str, Tensor]:
        """The "logits", and whatever else the network can show of its work."""


def make_batch(table: Tensor, ids: Tensor, lengths: Tensor) -> tuple[Tensor, Batch]:
    """The distinct ids of packed texts, and the batch that they make."""
    distinct, words = tf.unique(ids)
    texts = tf.searchsorted(tf.cumsum(lengths), tf.range(tf.size(ids)), side="right")
    return distinct, Batch(tf.gather(table, distinct), words, texts, tf.size(lengths))


def initial_weights(shapes: Shapes, rng: np.random.Generator) -> Floats:
    """All weights in one vector, which one pass can update: Glorot's matrices, zero biases."""
    parts = [
        rng.uniform(-1, 1, math.prod(shape)) * math.sqrt(6 / sum(shape)) * (len(shape) > 1)
        for shape in shapes.values()
    ]
    return np.concatenate(parts, dtype=np.float32)


def named_weights(shapes: Shapes, flat: Tensor) -> Weights:
    parts = tf.split(flat, [math.prod(shape) for shape in shapes.values()])
    return {
        name: tf.reshape(part, shape)
        for (name, shape), part in zip(shapes.items(), parts, strict=True)
    }


def affine_shapes(name: str, inputs: int, outputs: int) -> Shapes:
    return {name: (inputs, outputs), f"{name}_bias": (outputs,)}


def affine(weights: Weights, name: str, inputs: Tensor) -> Tensor:
    return tf.nn.bias_add(inputs @ weights[name], weights[f"{name}_bias"])


def convolution_shapes(spans: Sequence[int], inputs: int, filters: int) -> Shapes:
    """A block of `filters` columns for each word of each span, in order."""
    return {"taps": (inputs, sum(spans) * filters), "taps_bias": (len(spans) * filters,)}


def pooled_convolutions(
    weights: Weights, rows: Tensor, batch: Batch, spans: Sequence[int]
) -> Tensor:
    """Each text's largest response to each filter, span after span, before any activation.

    `rows` stand for the distinct words. A window starts at every word of a text, and sees zeros
    past its end.
    """
    tap_count = sum(spans)
    filters = weights["taps"].shape[1] // tap_count
    blank = tf.shape(rows)[0]
    products = tf.reshape(tf.pad(rows, [[0, 1], [0, 0]]) @ weights["taps"], [-1, filters])

    places = tf.size(batch.words)
    words = tf.pad(batch.words, [[0, max(spans)]])
    texts = tf.pad(batch.texts, [[0, max(spans)]], constant_values=-1)
    ahead = [
        tf.where(texts[step : step + places] == batch.texts, words[step : step + places], blank)
        for step in range(max(spans))
    ]
    steps = [step for span in spans for step in range(span)]
    sources = tf.stack([ahead[step] * tap_count + tap for tap, step in enumerate(steps)], axis=1)
    first_windows = tf.range(places) * len(spans)
    windows = tf.stack(
        [first_windows + number for number, span in enumerate(spans) for _ in range(span)], axis=1
    )
    responses = tf.sparse.segment_sum(products, tf.reshape(sources, [-1]), tf.reshape(windows, [-1]))
    peaks = tf.math.segment_max(tf.reshape(responses, [-1, len(spans) * filters]), batch.texts)
    return tf.nn.bias_add(peaks, weights["taps_bias"])
