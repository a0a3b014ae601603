"""Stock Keras `fit` on dense arrays."""

import logging

import keras
import numpy as np

from benchmarks.peers.dense_task import Task

logging.getLogger("tensorflow").setLevel(logging.ERROR)  # it warns that each fit is traced anew


def fit(task: Task) -> np.ndarray:
    config = task.config
    keras.backend.clear_session(free_memory=False)
    keras.utils.set_random_seed(config["seed"])
    x, scored_x = task.x.toarray(), task.scored_x.toarray()
    model = keras.Sequential([keras.Input(x.shape[1:])])
    for units in config["hidden"]:
        model.add(keras.layers.Dense(units, activation="relu"))
        if config["dropout"]:
            model.add(keras.layers.Dropout(config["dropout"]))
    model.add(keras.layers.Dense(task.label_count, activation="softmax"))
    optimizer = keras.optimizers.get(config["optimizer"])
    optimizer.learning_rate = config["learning_rate"]
    model.compile(optimizer, "sparse_categorical_crossentropy", metrics=["accuracy"])
    keep_best = keras.callbacks.EarlyStopping(patience=config["epochs"], restore_best_weights=True)
    model.fit(
        x,
        task.y,
        batch_size=config["batch_size"],
        epochs=config["epochs"],
        validation_data=(scored_x, task.scored_y) if task.validates else None,
        callbacks=[keep_best] if task.validates else [],
        verbose=0,
    )
    return np.asarray(model(scored_x)).argmax(axis=1)
