"""The fields of the linear model."""

from reuters_tui.config.fields import Fields, field


class LinearFields(Fields):
    cost: float = field(
        1.0, "the cost of a training error (C); less regularises more", gt=0, le=10_000
    )
