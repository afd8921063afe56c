"""The errors that a user can cause. The command line turns each into one message and exit status 2."""


class InputError(ValueError):
    """The input cannot be used; the message names the cause."""


class TooLarge(InputError):
    """The input is past a stated limit."""
