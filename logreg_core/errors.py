"""The error that users are meant to read."""


class InputError(ValueError):
    """Something the user gave cannot be used. The text names the cause and the way out."""
