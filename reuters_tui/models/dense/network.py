"""A dense network in training: NumPy arrays on this side, a TensorFlow session on the other."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from reuters_tui.config import Config
from reuters_tui.corpus.corpus import Labels
from reuters_tui.models.dense.batches import Stretch
from reuters_tui.models.dense.graph import Structure
from reuters_tui.models.dense.layers import Layer
from reuters_tui.models.dense.session import session_for
from reuters_tui.models.interface import Floats


class Loss(NamedTuple):
    """Cross-entropy, with a weight and a logit offset for each class."""

    class_weights: Floats
    logit_offsets: Floats


class Network:
    """Use it in a `with` block, which frees its weights. A thread trains one at a time."""

    def __init__(
        self, config: Config, layers: Sequence[Layer], loss: Loss, batch_size: int, weighted: bool
    ) -> None:
        self._widths = [len(layer.bias) for layer in layers]
        self._structure = Structure(len(layers) - 1, config.optimizer, config.dropout > 0, weighted)
        thinned = tuple(self._widths) if config.dropout else ()
        shape = self._structure, layers[0].kernel.shape, thinned, self._widths[-1], batch_size
        self._session = session_for(shape)
        self._passes = self._session.passes(self._structure)
        self._steps_taken = 0
        self._settings = loss._asdict() | {
            "widths": self._widths,
            "batch_size": batch_size,
            "learning_rate": config.learning_rate,
            "dropout": config.dropout,
            "seed": config.seed,
        }
        kernel, *others = (array for layer in layers for array in layer)
        self._assign(np.pad(kernel, [(0, 1), (0, 0)]), np.concatenate(others, axis=None))

    def __enter__(self) -> "Network":
        return self

    def __exit__(self, *_: object) -> None:
        self._assign(np.empty((0, 0)), np.empty(0))

    def train(self, stretch: Stretch, labels: Labels) -> Floats:
        """Take a step on each batch. Returns the summed loss and the number of rows right."""
        labels = np.where(stretch.rows < 0, -1, labels[stretch.rows])
        inputs = _buffers(stretch) | {"labels": labels, "steps_taken": self._steps_taken}
        self._steps_taken += len(labels)
        return np.asarray(self._session.run(self._passes.training, inputs))

    def logits(self, stretches: Iterable[Stretch]) -> Floats:
        logits = self._passes.logits
        return np.concatenate(
            [
                self._session.run(logits, _buffers(stretch))[stretch.rows.ravel() >= 0]
                for stretch in stretches
            ]
        )

    def layers(self) -> list[Layer]:
        """A copy of the weights as they are now."""
        graph = self._session.graph
        table, head = self._session.run([graph.table[0], graph.head[0]], {})
        bias, head = np.split(head, [self._widths[0]])
        layers = [Layer(table[:-1], bias)]
        for inputs, units in pairwise(self._widths):
            kernel, bias, head = np.split(head, [inputs * units, (inputs + 1) * units])
            layers.append(Layer(kernel.reshape(inputs, units), bias))
        return layers

    def _assign(self, table: Any, head: Any) -> None:
        """Set the weights and the settings, and set the optimizer's slots to zero."""
        graph, count = self._session.graph, self._structure.variable_count
        variables = [*graph.table[:count], *graph.head[:count], *graph.settings.values()]
        initializers = [variable.initializer for variable in variables]
        self._session.run(initializers, self._settings | {"table": table, "head": head})


def _buffers(stretch: Stretch) -> dict[str, Any]:
    buffers = {name: getattr(stretch, name) for name in ("columns", "values", "owners", "bounds")}
    return {name: buffer for name, buffer in buffers.items() if buffer is not None}
