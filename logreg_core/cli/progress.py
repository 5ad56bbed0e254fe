"""A progress bar on a terminal, where Ctrl-C ends training and still reports the model."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_WIDTH = 30


@contextmanager
def progress_bar(limit: int) -> Iterator[Callable[[int], bool]]:
    """Yields a function that shows a step, and says whether to keep going."""
    interrupted = training = False
    draw_at = time.monotonic() + 0.2

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        if not training:
            raise KeyboardInterrupt
        interrupted = True

    def keep_going(step: int) -> bool:
        nonlocal draw_at, training
        training = True
        if sys.stderr.isatty() and time.monotonic() > draw_at:
            bar = "#" * (_WIDTH * step // limit)
            print(f"\r[{bar:<{_WIDTH}}] step {step:,} of {limit:,}", end="", file=sys.stderr)
            draw_at = time.monotonic() + 0.1
        return not interrupted

    earlier = signal.signal(signal.SIGINT, interrupt)
    try:
        yield keep_going
    finally:
        signal.signal(signal.SIGINT, earlier)
        if sys.stderr.isatty():
            print("\r" + " " * 72 + "\r", end="", file=sys.stderr, flush=True)
