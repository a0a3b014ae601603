"""The one error that users are meant to see."""


class InputError(ValueError):
    """Bad input. The message says what was wrong, where, and what to do next."""
