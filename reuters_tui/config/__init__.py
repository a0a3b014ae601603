"""A config: everything that decides a fit's result. Loads no numerical library."""

from reuters_tui.config.config import MODELS, Config

__all__ = ["MODELS", "Config"]
