"""scikit-learn's MLP on sparse input. It has neither RMSprop nor dropout, so it is plain Adam."""

import numpy as np
from sklearn.neural_network import MLPClassifier

from benchmarks.peers.dense_task import Task


def fit(task: Task) -> np.ndarray:
    config = task.config
    model = MLPClassifier(
        config["hidden"],
        alpha=0,
        batch_size=config["batch_size"],
        learning_rate_init=config["learning_rate"],
        random_state=np.random.RandomState(config["seed"]),
    )
    best_loss, best = np.inf, None
    for _ in range(config["epochs"]):
        model.partial_fit(task.x, task.y, classes=np.arange(task.label_count))
        probabilities = model.predict_proba(task.scored_x)
        loss = -np.log(probabilities[np.arange(len(task.scored_y)), task.scored_y] + 1e-30).mean()
        if loss < best_loss:
            best_loss, best = loss, probabilities.argmax(axis=1)
    return best
