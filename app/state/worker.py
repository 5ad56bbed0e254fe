"""The training thread. It takes commands between time slices, and publishes frames."""

import math
import queue
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from .run_group import Activity, Frame, RunGroup

_FRAME_SECONDS = 1 / 120
_RECOUNT_SECONDS = 0.05
_TRAINING_PER_PUBLISHING = 6  # after a costly frame, train for this many times as long


@dataclass(frozen=True)
class Speed:
    """A limit on the steps per second, which may grow as the run goes on."""

    key: str  # in saved files and lessons
    label: str
    steps_per_second: float
    growth: float = 0.0  # more steps a second for each step already taken

    def rate(self, step: float) -> float:
        """The steps per second at this step."""
        return self.steps_per_second + self.growth * step


def _fixed(rate: float) -> Speed:
    return Speed(str(rate), f"{rate:,}/s", rate)


# The first steps, where the boundary moves most, take a few seconds. Each tenfold after that
# takes 2.3 more, so 100,000 steps take about ten.
AUTO = Speed("auto", "Auto", 4, growth=1.0)
UNLIMITED = Speed("unlimited", "Unlimited", math.inf)
SPEEDS = (
    *map(_fixed, (0.1, 1, 3, 10, 100)),
    AUTO,
    *map(_fixed, (1000, 10_000, 100_000)),
    UNLIMITED,
)


class Worker:
    """The thread that owns the `RunGroup`. Its public methods only queue a command."""

    def __init__(self) -> None:
        self.frame: Frame | None = None  # the newest; older ones are simply dropped
        self.failures: queue.SimpleQueue[Exception] = queue.SimpleQueue()
        self.commands_sent = 0
        self.speed, self.looks_ahead = AUTO, False  # the GUI thread sets these
        self._commands: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._commands_taken = 0
        self._is_open = True
        self._runs: RunGroup | None = None
        self._newest_request: object = None
        self._head_start = 0.0
        self._was_playing = self._unpublished = False
        self._allowed = 0.0  # steps that the speed has granted and the clock has not yet taken
        self._allowed_at = self._publish_at = self._recount_at = 0.0
        self._thread = threading.Thread(target=self._work, name="trainer", daemon=True)

    def start(self) -> None:
        """Start the thread."""
        self._thread.start()

    def close(self) -> None:
        """Stop the thread, and wait for it."""
        self._is_open = False
        self._queue(lambda: None)
        if self._thread.is_alive():
            self._thread.join()

    def replace_runs(self, make: Callable[[], RunGroup] | None, head_start: float) -> None:
        """Drop the runs, and make others. The speed counts `head_start` steps as taken.

        With an infinite head start, they train at full speed until they first pause or finish.
        """
        self._newest_request = make

        def command() -> None:
            self._runs, self.frame, self._was_playing = None, None, False
            if make and make is self._newest_request:  # a drag asks for many, and needs the last
                self._runs, self._head_start = make(), head_start

        self._queue(command)

    def send(self, command: Callable[[RunGroup], object]) -> None:
        """Have the thread apply a command to the runs, if there are any by then."""
        self._queue(lambda: self._runs and command(self._runs))

    def _queue(self, command: Callable[[], object]) -> None:
        self.commands_sent += 1
        self._commands.put(command)

    def _work(self) -> None:
        wait: float | None = None
        while self._is_open:
            try:
                self._run_commands(wait)
                wait = self._train_briefly(self._runs) if self._runs and self._is_open else None
            except Exception as error:  # the window reports it, and can begin a new run
                self._runs, wait = None, None
                self.failures.put(error)

    def _run_commands(self, wait: float | None) -> None:
        """Take every queued command, waiting up to `wait` seconds for the first."""
        while self._is_open:
            try:
                command = self._commands.get(block=wait != 0, timeout=wait)
            except queue.Empty:
                return
            self._commands_taken += 1
            command()
            self._unpublished, self._publish_at, wait = True, 0.0, 0

    def _train_briefly(self, runs: RunGroup) -> float | None:
        """Train for a few milliseconds. Return the seconds to wait, or None to await a command."""
        if runs.is_playing and not self._was_playing:
            # The first step is taken at once, unless the speed is for watching within a step.
            self._allowed = float(self.speed.steps_per_second >= 1)
            self._allowed_at = time.monotonic()
        self._was_playing = runs.is_playing
        if runs.is_playing and not runs.behind and not runs.finished:
            runs.clock += self._steps_due(runs)
        if runs.behind:
            runs.catch_up()
            self._unpublished = True

        behind, activity = runs.behind, runs.activity
        is_idle = activity != "training" and not behind
        if self._unpublished and (is_idle or time.monotonic() >= self._publish_at):
            self._publish(runs, activity)
        if is_idle:
            self._head_start = 0 if self._head_start == math.inf else self._head_start
            return None
        if runs.holds_gil:  # sleep, so that the GUI thread can run
            return _FRAME_SECONDS
        return 0 if behind or self._allowed >= runs.steps_per_slice else _FRAME_SECONDS

    def _steps_due(self, runs: RunGroup) -> int:
        """How many steps the speed allows now, up to one time slice."""
        now, taken = time.monotonic(), self._head_start + runs.clock
        rate = self.speed.rate(taken) if taken < math.inf else math.inf
        granted = self._allowed + rate * (now - self._allowed_at) if rate < math.inf else math.inf
        # Time lost to slow steps is not made up in a rush afterwards.
        granted = min(granted, 1 + rate / 10)
        steps = int(min(granted, runs.steps_per_slice))
        self._allowed, self._allowed_at = granted - steps, now
        return steps

    def _publish(self, runs: RunGroup, activity: Activity) -> None:
        started = time.monotonic()
        # Computing the metrics takes as long as a few steps, so it is done less often in training.
        recount = activity != "training" or started >= self._recount_at
        self.frame = runs.frame(self._commands_taken, self.looks_ahead, recount)
        ended = time.monotonic()
        rest = _TRAINING_PER_PUBLISHING * (ended - started)
        if recount:
            self._recount_at = ended + max(_RECOUNT_SECONDS, rest)
        is_slow = not recount and ended - started > _FRAME_SECONDS
        self._publish_at = ended + rest if is_slow else started + _FRAME_SECONDS
        self._unpublished = False
