"""One training step of a network that reads words in order, traced once for each architecture."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from reuters_tui.models.interface import Floats
from reuters_tui.models.optimizers import OPTIMIZERS
from reuters_tui.models.runtime import tf
from reuters_tui.models.sequence_layers import Network, Tensor, make_batch, named_weights


class State(NamedTuple):
    """Each list holds the values, and then the optimizer's slots."""

    table: list[Tensor]
    weights: list[Tensor]


class Settings(NamedTuple):
    """What may change from fit to fit without a new trace."""

    learning_rate: Tensor
    vector_learning_rate: Tensor
    dropout: Tensor
    vector_dropout: Tensor
    class_weights: Tensor
    logit_offsets: Tensor
    seed: Tensor


def new_state(table: Floats, weights: Floats, optimizer: str) -> State:
    def with_slots(values: Floats) -> list[Tensor]:
        slots = [tf.zeros(values.shape) for _ in range(OPTIMIZERS[optimizer].slot_count)]
        # The length stays open, so that another vocabulary needs no new trace.
        shape = [None, values.shape[1]] if values.ndim == 2 else values.shape
        return [tf.Variable(start, shape=shape) for start in [values, *slots]]

    return State(with_slots(table), with_slots(weights))


@lru_cache(maxsize=4)
def training_step(network: Network, optimizer: str) -> Callable[..., Tensor]:
    """A function that learns from one batch, and gives its summed loss and right answers."""
    update = OPTIMIZERS[optimizer].update

    @tf.function(jit_compile=True, autograph=False)
    def update_weights(held: list[Tensor], gradient: Tensor, rate: Tensor, count: Tensor) -> None:
        values, slots = update(held[0], gradient, held[1:], rate, count)
        for variable, new in zip(held, [values, *slots], strict=True):
            variable.assign(new)

    def step(
        state: State,
        settings: Settings,
        number: Tensor,
        ids: Tensor,
        lengths: Tensor,
        labels: Tensor,
        offsets: Tensor,
    ) -> Tensor:
        def dropped(values: Tensor, rate: Tensor, stream: int) -> Tensor:
            seed = tf.stack([settings.seed, 2 * number + stream])
            kept = tf.random.stateless_uniform(tf.shape(values), seed) >= rate
            return values * (tf.cast(kept, tf.float32) / (1 - rate))

        distinct, batch = make_batch(state.table[0], ids, lengths)
        flat = state.weights[0].read_value()
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch([batch.vectors, flat])
            logits = network.outputs(
                named_weights(network.shapes(), flat),
                batch._replace(vectors=dropped(batch.vectors, settings.vector_dropout, 0)),
                lambda values: dropped(values, settings.dropout, 1),
            )["logits"]
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(
                labels, logits + settings.logit_offsets + offsets
            ) * tf.gather(settings.class_weights, labels)
            loss = tf.reduce_mean(losses)
        vector_gradient, gradient = tape.gradient(loss, [batch.vectors, flat])

        count = tf.cast(number, tf.float32)
        update_weights(state.weights, gradient, settings.learning_rate, count)
        # Only the batch's words move, and only their slots decay.
        slots = [tf.gather(slot, distinct) for slot in state.table[1:]]
        vectors, slots = update(
            batch.vectors, vector_gradient, slots, settings.vector_learning_rate, count
        )
        for variable, new in zip(state.table, [vectors, *slots], strict=True):
            variable.scatter_nd_update(distinct[:, None], new)

        right = tf.argmax(logits, axis=1, output_type=tf.int32) == labels
        return tf.stack([tf.reduce_sum(losses), tf.reduce_sum(tf.cast(right, tf.float32))])

    traced = tf.function(step, autograph=False)
    integers = tf.TensorSpec([None], tf.int32)

    def bind(state: State, settings: Settings) -> Callable[..., Tensor]:
        concrete = traced.get_concrete_function(
            state, settings, tf.TensorSpec([], tf.int64), integers, integers, integers, tf.TensorSpec([None,None])
        )
        return lambda *batch: concrete(state, settings, *map(tf.constant, batch))

    return bind
