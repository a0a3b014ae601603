"""Trains or loads whichever model a config names, with its remedies for imbalance."""

from importlib import import_module
from typing import cast

from reuters_tui.config import MODELS, Config
from reuters_tui.models.imbalance import rebalanced
from reuters_tui.models.interface import Classifier, Files, Lesson, Monitor, Trained

HIERARCHY = "reuters_tui.models.hierarchy"


def train(lesson: Lesson, monitor: Monitor) -> Trained:
    module = _module(lesson.config)
    # An ensemble and a hierarchy come back here for each of their models, rebalanced then.
    if lesson.config.uses("resampling") and module != HIERARCHY:
        lesson = rebalanced(lesson)
    return cast(Trained, import_module(module).train(lesson, monitor))


def load(config: Config, label_count: int, files: Files) -> Classifier:
    return cast(Classifier, import_module(_module(config)).load(config, label_count, files))


def _module(config: Config) -> str:
    if config.uses("hierarchy") and config.hierarchy != "none":
        return HIERARCHY
    return MODELS[config.model].module
