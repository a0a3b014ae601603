"""TensorFlow, loaded quietly and on one thread. Every module takes `tf` from here."""

import os
from contextlib import suppress

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

import tensorflow as tf

# One thread for each fit makes results independent of the core count. TensorFlow refuses the
# setting in a host program that has already used it; fits never run in such a process.
with suppress(RuntimeError):
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)

__all__ = ["tf"]
