"""A dense network's weights, and their values before training."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from reuters_tui.models.interface import Floats


class Layer(NamedTuple):
    kernel: Floats  # inputs by units
    bias: Floats


def initial_layers(widths: Sequence[int], random: np.random.Generator) -> list[Layer]:
    """Glorot-uniform kernels and zero biases, as in Keras. `widths` runs from input to output."""
    layers = []
    for inputs, units in pairwise(widths):
        kernel = random.random((inputs, units), np.float32)
        kernel -= 0.5
        kernel *= 2 * (6 / (inputs + units)) ** 0.5
        layers.append(Layer(kernel, np.zeros(units, np.float32)))
    return layers
