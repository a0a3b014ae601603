"""A PyTorch loop whose first layer is an EmbeddingBag, with no data loader in the way."""

from itertools import pairwise

import numpy as np
import torch
from torch import nn

from benchmarks.peers.dense_task import Task

torch.set_flush_denormal(True)


class Network(nn.Module):
    def __init__(self, words: int, widths: list[int], dropout: float) -> None:
        super().__init__()
        self.bag = nn.EmbeddingBag(words, widths[0], mode="sum", include_last_offset=True)
        self.bias = nn.Parameter(torch.zeros(widths[0]))
        self.rest = nn.Sequential()
        for inputs, units in pairwise(widths):
            self.rest.extend([nn.ReLU(inplace=True), nn.Dropout(dropout), nn.Linear(inputs, units)])
        for weights in self.parameters():
            (nn.init.xavier_uniform_ if weights.dim() == 2 else nn.init.zeros_)(weights)

    def forward(self, words, bounds, values):
        return self.rest(self.bag(words, bounds, values) + self.bias)


def fit(task: Task) -> np.ndarray:
    config, size = task.config, task.config["batch_size"]
    torch.manual_seed(config["seed"])
    random = np.random.default_rng(config["seed"])
    network = Network(task.x.shape[1], [*config["hidden"], task.label_count], config["dropout"])
    settings = {"params": network.parameters(), "lr": config["learning_rate"], "eps": 1e-7}
    if config["optimizer"] == "adam":
        optimizer = torch.optim.Adam(**settings, fused=True)
    else:
        optimizer = torch.optim.RMSprop(**settings, alpha=0.9, foreach=True)
    weighted = (task.x.data != 1).any()

    def bags(matrix, start, end):
        bounds = matrix.indptr[start : end + 1]
        entries = slice(bounds[0], bounds[-1])
        values = torch.from_numpy(matrix.data[entries]) if weighted else None
        return (
            torch.from_numpy(matrix.indices[entries]),
            torch.from_numpy(bounds - bounds[0]),
            values,
        )

    scored, scored_y = (
        bags(task.scored_x, 0, len(task.scored_y)),
        torch.tensor(task.scored_y).long(),
    )
    best_loss, best = np.inf, None
    for _ in range(config["epochs"]):
        order = random.permutation(len(task.y))
        x, y = task.x[order], torch.from_numpy(task.y[order]).long()
        network.train()
        for start in range(0, len(y), size):
            optimizer.zero_grad()
            logits = network(*bags(x, start, start + size))
            nn.functional.cross_entropy(logits, y[start : start + size]).backward()
            optimizer.step()
        network.eval()
        with torch.inference_mode():
            logits = network(*scored)
            loss = nn.functional.cross_entropy(logits, scored_y).item()
        if loss < best_loss:
            best_loss, best = loss, logits.argmax(dim=1).numpy()
    return best
