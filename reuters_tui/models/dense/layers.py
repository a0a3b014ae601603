"""A dense network's weights: their values before training, and a change of their sizes."""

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


def resized(layers: Sequence[Layer], widths: Sequence[int]) -> list[Layer]:
    """The layers cut down, or filled up with zeros, to these widths."""

    def fitted(array: Floats, shape: tuple[int, ...]) -> Floats:
        array = array[tuple(map(slice, shape))]
        if array.shape == shape:
            return np.ascontiguousarray(array)
        return np.pad(
            array, [(0, want - has) for want, has in zip(shape, array.shape, strict=True)]
        )

    return [
        Layer(fitted(kernel, shape), fitted(bias, shape[1:]))
        for (kernel, bias), shape in zip(layers, pairwise(widths), strict=True)
    ]
