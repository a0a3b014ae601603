"""One dense fit as a peer is given it: a config, and sparse features that are already made.

A peer's module has `fit(task) -> predicted labels` for the scored rows. It validates after each
epoch and predicts with the weights of the lowest validation loss, as we do.
"""

import os
from importlib import import_module
from typing import Any, NamedTuple


class Task(NamedTuple):
    config: dict[str, Any]
    label_count: int
    x: Any
    y: Any
    scored_x: Any
    scored_y: Any
    validates: bool  # False for a test fit


def use_threads(count: int) -> None:
    """Runs first in a peer's process, before TensorFlow or PyTorch is imported."""
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    os.environ.pop("TF_ENABLE_ONEDNN_OPTS", None)
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = str(count)


def accuracy_of(peer: str, task: Task) -> float:
    predicted = import_module(f"benchmarks.peers.{peer}").fit(task)
    return float((predicted == task.scored_y).mean())
