"""The TensorFlow graph that trains dense networks of any width, a stretch of batches at a time.

The first layer's kernel is the *table*. All other weights lie end to end in one vector, the
*head*, so that one update serves them all. Sizes are inputs: only a `Structure` needs its own ops.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from reuters_tui.models.dense import kernels
from reuters_tui.models.dense.batches import BLOCK, CHUNK
from reuters_tui.models.optimizers import OPTIMIZERS, Tensor
from reuters_tui.models.runtime import tf

MOST_SLOTS = max(optimizer.slot_count for optimizer in OPTIMIZERS.values())
DRAWS = 2**16  # dropout draws 16 bits for each unit


class Structure(NamedTuple):
    depth: int  # hidden layers
    optimizer: str
    has_dropout: bool
    weighted: bool  # whether an input can be other than 0 or 1

    @property
    def variable_count(self) -> int:
        """The weights, and the optimizer's slots."""
        return 1 + OPTIMIZERS[self.optimizer].slot_count


class Graph:
    """Variables, inputs and compiled kernels, which every structure shares."""

    def __init__(self) -> None:
        def placeholder(dtype: Any, *shape: int | None) -> Tensor:
            return tf.compat.v1.placeholder(dtype, shape)

        def with_slots(first: Tensor) -> list[Tensor]:
            values = [first, *[tf.zeros_like(first)] * MOST_SLOTS]
            return [tf.Variable(value, shape=first.shape) for value in values]

        self.inputs = {
            "table": placeholder(tf.float32, None, None),
            "head": placeholder(tf.float32, None),
            "columns": placeholder(tf.int32, None, BLOCK, CHUNK),
            "values": placeholder(tf.float32, None, BLOCK, CHUNK),
            "owners": placeholder(tf.int32, None, BLOCK),
            "bounds": placeholder(tf.int32, None),
            "labels": placeholder(tf.int32, None, None),
            "batch_size": placeholder(tf.int32),
            "widths": placeholder(tf.int32, None),
            "class_weights": placeholder(tf.float32, None),
            "logit_offsets": placeholder(tf.float32, None),
            "learning_rate": placeholder(tf.float32),
            "dropout": placeholder(tf.float32),
            "seed": placeholder(tf.int32),
            "steps_taken": placeholder(tf.int32),
        }
        self.table, self.head = with_slots(self.inputs["table"]), with_slots(self.inputs["head"])
        compiled = partial(tf.function, jit_compile=True, autograph=False)
        self._first_layer = compiled(kernels.first_layer)
        self._update_first_layer = compiled(kernels.update_first_layer)
        self._cross_entropy = compiled(kernels.cross_entropy)

    def logits(self, structure: Structure) -> Tensor:
        """The logits of every batch of the stretch, with dropout off."""
        head = self._head_reader(structure.depth)()

        def add_batch(index: Tensor, found: Tensor) -> Tensor:
            return found.write(index, self._forward(self._batch(index, structure), head)[-1])

        count = tf.size(self.inputs["bounds"]) - 1
        found = tf.TensorArray(tf.float32, count, infer_shape=False)
        return kernels.loop(0, count, add_batch, found).concat()

    def training(self, structure: Structure) -> Tensor:
        """Takes a step on each batch of the stretch. Its value is the summed loss and hits."""
        inputs, read_head = self.inputs, self._head_reader(structure.depth)
        count = structure.variable_count

        def take_step(index: Tensor, totals: Tensor) -> Tensor:
            step = inputs["steps_taken"] + index + 1
            batch, head = self._batch(index, structure), read_head()
            masks = self._dropout_masks(structure.depth, step) if structure.has_dropout else None
            *hidden, logits = self._forward(batch, head, masks)
            delta, sums = self._cross_entropy(
                logits, inputs["labels"][index], inputs["class_weights"], inputs["logit_offsets"]
            )
            delta, gradient = _backward(delta, head, hidden, masks)
            pace = inputs["learning_rate"], tf.cast(step, tf.float32)
            kernels.update(structure.optimizer, self.head[:count], gradient, *pace)
            self._update_first_layer(structure.optimizer, self.table[:count], batch, delta, *pace)
            return totals + sums

        def take_steps() -> Tensor:
            return kernels.loop(0, tf.size(inputs["bounds"]) - 1, take_step, tf.zeros(2))

        # Only inside a tf.function are updates sure to run when no output depends on them.
        return tf.function(take_steps, autograph=False)()

    def _batch(self, index: Tensor, structure: Structure) -> kernels.Batch:
        inputs = self.inputs
        values = inputs["values"] if structure.weighted else None
        bounds = inputs["bounds"]
        return kernels.Batch(
            inputs["columns"], values, inputs["owners"], bounds[index], bounds[index + 1]
        )

    def _head_reader(self, depth: int) -> Callable[[], list[Tensor]]:
        """Reads the head as the first bias, and then each later layer's kernel and bias."""
        widths = tf.unstack(self.inputs["widths"], num=depth + 1)
        shapes = [tf.stack(pair) for pair in pairwise(widths)]
        sizes = widths[:1]
        for inputs, units in pairwise(widths):
            sizes += [inputs * units, units]
        all_sizes = tf.stack(sizes)

        def read() -> list[Tensor]:
            head: list[Tensor] = tf.split(self.head[0], all_sizes, num=len(sizes))
            head[1::2] = map(tf.reshape, head[1::2], shapes)
            return head

        return read

    def _forward(
        self, batch: kernels.Batch, head: list[Tensor], masks: list[Tensor] | None = None
    ) -> list[Tensor]:
        """Each hidden layer's output, and then the logits."""
        outputs = []
        values = self._first_layer(self.table[0], head[0], batch, self.inputs["batch_size"])
        for layer, (kernel, bias) in enumerate(zip(head[1::2], head[2::2], strict=True)):
            values = tf.nn.relu(values)
            outputs.append(values * masks[layer] if masks else values)
            values = tf.nn.bias_add(tf.matmul(outputs[-1], kernel), bias)
        return [*outputs, values]

    def _dropout_masks(self, depth: int, step: Tensor) -> list[Tensor]:
        """For each hidden layer: 0 for a dropped unit, and 1 / (1 - rate) for a kept one."""
        inputs = self.inputs
        masks = []
        for layer in range(depth):
            shape = inputs["batch_size"], inputs["widths"][layer]
            count = shape[0] * shape[1]
            bits = tf.random.stateless_uniform(
                [(count + 1) // 2],
                [inputs["seed"], step * depth + layer],
                None,
                None,
                tf.int32,
                alg="philox",
            )
            draws = tf.reshape(tf.reshape(tf.bitcast(bits, tf.uint16), [-1])[:count], shape)
            kept = tf.cast(draws, tf.float32) >= inputs["dropout"] * DRAWS
            masks.append(tf.cast(kept, tf.float32) * (1 / (1 - inputs["dropout"])))
        return masks


def _backward(
    delta: Tensor, head: list[Tensor], hidden: list[Tensor], masks: list[Tensor] | None
) -> tuple[Tensor, Tensor]:
    """From the loss's gradient by the logits, that by the first layer's sums and by the head."""
    gradients = [tf.raw_ops.BiasAddGrad(out_backprop=delta)]
    for layer in reversed(range(len(hidden))):
        gradients.append(tf.reshape(tf.matmul(hidden[layer], delta, transpose_a=True), [-1]))
        delta = tf.matmul(delta, head[1 + 2 * layer], transpose_b=True)
        delta = tf.raw_ops.ReluGrad(gradients=delta, features=hidden[layer])
        if masks:
            delta *= masks[layer]
        gradients.append(tf.raw_ops.BiasAddGrad(out_backprop=delta))
    return delta, tf.concat(gradients[::-1], axis=0)
