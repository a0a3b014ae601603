"""Trains or loads whichever model a config names."""

from importlib import import_module
from typing import cast

from reuters_tui.config import MODELS, Config
from reuters_tui.models.interface import Classifier, Files, Lesson, Monitor, Trained


def train(lesson: Lesson, monitor: Monitor) -> Trained:
    return cast(Trained, import_module(MODELS[lesson.config.model].module).train(lesson, monitor))


def load(config: Config, label_count: int, files: Files) -> Classifier:
    module = import_module(MODELS[config.model].module)
    return cast(Classifier, module.load(config, label_count, files))
