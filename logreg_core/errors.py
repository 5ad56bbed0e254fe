"""The error that users are meant to read."""


class InputError(ValueError):
    """The user's input cannot be used. The message names the cause and how to fix it."""
