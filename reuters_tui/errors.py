"""The two errors that users are meant to see."""


class InputError(ValueError):
    """Bad input. The message says what was wrong, where, and what to do next."""


class WorkFailed(Exception):
    """The work cannot go on, though the input was sound. The message says why."""
