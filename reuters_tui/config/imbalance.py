"""The fields that make up for unevenly filled classes."""

from typing import Literal

from reuters_tui.config.fields import Fields, field


class ImbalanceFields(Fields):
    class_weights: Literal["none", "inverse", "sqrt", "effective"] = field(
        "none", "how much more a rare class's rows weigh in the loss"
    )
    resampling: Literal["none", "over", "under"] = field(
        "none", "repeat the rows of rare classes, or drop rows of common ones"
    )
    resampling_limit: float = field(
        2.0, "the most that resampling may multiply or divide the number of rows by", gt=1, le=50
    )
    logit_adjustment: float = field(
        0.0, "how much of the classes' log priors is taken out; 0 for none", ge=0, le=5
    )
    hierarchy: Literal["none", "learned", "taxonomy"] = field(
        "none", "pick a group first and then a class, and where the groups come from"
    )
    groups: int = field(8, "the most groups that are learned from confusions", ge=2, le=1000)
    taxonomy: dict[str, tuple[str, ...]] = field({}, "each group's name and its labels")
