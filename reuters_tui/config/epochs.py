"""The fields of the models that train in epochs."""

from typing import Annotated, Literal

from pydantic import Field

from reuters_tui.config.fields import Fields, field


class EpochFields(Fields):
    dropout: float = field(0.0, "a dropout rate", ge=0, lt=1)
    optimizer: Literal["rmsprop", "adam", "adadelta"] = field("rmsprop", "an optimizer")
    learning_rate: float = field(0.001, "a learning rate", gt=0)
    batch_size: int = field(512, "how many rows make a batch", ge=1, le=1_000_000)
    epochs: int = field(20, "how many epochs to train, at most", ge=1, le=10_000)
    select_epoch: Literal["val_loss", "macro_f1", "accuracy", "last"] = field(
        "val_loss", "the rule that picks the epoch whose weights are scored"
    )
    patience: int = field(
        0, "stop after this many epochs with no gain on validation; 0 never stops early", ge=0
    )


class DenseFields(Fields):
    hidden: tuple[Annotated[int, Field(ge=1, le=100_000)], ...] = field(
        (64, 64), "the width of each hidden layer", max_length=16
    )
