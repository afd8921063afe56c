"""The errors that a user can meet. The command line turns each into one message."""


class InputError(ValueError):
    """The input cannot be used; the message names the cause. The command line exits with status 2."""


class TooLarge(InputError):
    """The input is past a stated limit."""


class Disagreement(Exception):
    """A cross-check found that a formula and its reference disagree. The command line exits with status 1."""
