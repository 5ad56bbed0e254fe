"""The error that users are meant to read, and the callbacks through which work is cancelled."""

from collections.abc import Callable

# Long computations call these often. Either may raise an exception to cancel the work.
CancelCheck = Callable[[], None]
ProgressCallback = Callable[[float], None]  # with the share done, from 0 to 1


class InputError(ValueError):
    """The user's input cannot be used. The message names the cause and how to fix it."""
