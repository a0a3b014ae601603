"""Trains a dense network."""

import numpy as np

from reuters_tui.features.encoding import fit_encoding
from reuters_tui.models.dense.classifier import DenseClassifier
from reuters_tui.models.dense.layers import Layer, initial_layers
from reuters_tui.models.epochs import run_epochs
from reuters_tui.models.interface import Lesson, Monitor, Trained
from reuters_tui.models.optimizers import OPTIMIZERS
from reuters_tui.models.runtime import tf


def warm_up():
    pass


def train(lesson: Lesson, monitor: Monitor) -> Trained:
    config = lesson.config
    encoding = fit_encoding(config, lesson.training, lesson.word_ranks, monitor.step)
    matrix, labels = encoding.matrix(lesson.training), lesson.training.labels
    random = np.random.default_rng(config.seed)
    layers = initial_layers((encoding.width, *config.hidden, lesson.label_count), random)
    weights = [tf.constant(array) for layer in layers for array in layer]
    optimizer = OPTIMIZERS[config.optimizer]
    slots = [[tf.zeros_like(array)] * optimizer.slot_count for array in weights]
    steps = 0

    def logits(values, dropout):
        for kernel, bias in zip(weights[2::2], weights[3::2], strict=True):
            values = tf.nn.relu(values)
            if dropout:
                values *= (random.random(values.shape) >= dropout) / np.float32(1 - dropout)
            values = values @ kernel + bias
        return values

    def first(rows):
        return rows @ np.asarray(weights[0]) + weights[1]

    def train_epoch(number):
        nonlocal steps
        order = random.permutation(len(labels))
        total = hits = 0.0
        for batch in np.split(order, range(config.batch_size, len(order), config.batch_size)):
            rows, steps = matrix[batch], steps + 1
            values = first(rows)
            with tf.GradientTape() as tape:
                tape.watch([values, *weights[2:]])
                scores = logits(values, config.dropout)
                if lesson.logit_offsets is not None:
                    scores += lesson.logit_offsets
                losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels[batch], scores)
                if lesson.class_weights is not None:
                    losses *= lesson.class_weights[labels[batch]]
                loss = tf.reduce_mean(losses)
            delta, *gradients = tape.gradient(loss, [values, *weights[2:]])
            gradients = [tf.constant(rows.T @ delta.numpy()), tf.reduce_sum(delta, 0), *gradients]
            for at, gradient in enumerate(gradients):
                weights[at], slots[at] = optimizer.update(
                    weights[at], gradient, slots[at], config.learning_rate, float(steps)
                )
            total += float(loss) * len(batch)
            hits += float((scores.numpy().argmax(1) == labels[batch]).sum())
        return total / len(labels), hits / len(labels)

    epoch, best = run_epochs(
        lesson,
        monitor,
        train_epoch,
        lambda: logits(first(encoding.matrix(lesson.validation)), 0).numpy(),
        lambda: [array.numpy() for array in weights],
    )
    layers = [Layer(*pair) for pair in zip(best[::2], best[1::2], strict=True)]
    return Trained(DenseClassifier(encoding, layers, config.dropout), (epoch,))
