"""The worker thread. It takes commands between batches of steps, and publishes frames."""

import math
import queue
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from logreg_core.live.frame import Activity, Features, Frame
from logreg_core.live.opening import Opening
from logreg_core.live.pace import AUTO, Speed
from logreg_core.settings import Settings
from logreg_core.training.optimum import Optimum

if TYPE_CHECKING:
    from logreg_core.live.lockstep import RunGroup

_FRAME_SECONDS = 1 / 120
_RECOUNT_SECONDS = 0.05
_TRAINING_PER_PUBLISHING = 6


class Trainer:
    """Public methods queue a command and return at once. Everything else runs in the worker."""

    def __init__(self) -> None:
        self.frame: Frame | None = None  # the newest; older ones are simply dropped
        self.failures: queue.SimpleQueue[Exception] = queue.SimpleQueue()
        self.commands_sent = 0
        self._commands: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._commands_taken = 0
        self._open = True
        self._runs: RunGroup | None = None
        self._followers: tuple[Features, ...] = ()
        self._playing = self._looking_ahead = False
        self._head_start = 0
        self._newest_opening: Opening | None = None
        self._speed = AUTO
        self._allowed = 0.0  # steps that the pace has granted and the clock has not yet taken
        self._allowed_at = 0.0
        self._unpublished = False
        self._publish_at = self._recount_at = 0.0
        self._thread = threading.Thread(target=self._work, name="trainer", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._open = False
        self._send(lambda: None)
        if self._thread.is_alive():
            self._thread.join()

    def begin(self, opening: Opening) -> None:
        """Drop the current run, and wait at the opening of another."""
        self._newest_opening = opening

        def command() -> None:
            self._runs, self._playing, self.frame = None, False, None
            if opening is self._newest_opening:  # a drag asks for many, and needs only the last
                self._runs, self._head_start = opening.runs(), opening.head_start
                self._runs.follow(self._followers)

        self._send(command)

    def drop_run(self) -> None:
        def command() -> None:
            self._runs = self.frame = None

        self._send(command)

    def play(self, playing: bool) -> None:
        def command() -> None:
            self._playing = playing
            self._allowed, self._allowed_at = 1.0, time.monotonic()

        self._send(command)

    def set_speed(self, speed: Speed) -> None:
        def command() -> None:
            self._speed, self._allowed = speed, min(self._allowed, 1.0)

        self._send(command)

    def step(self) -> None:
        def command(runs: "RunGroup") -> None:
            self._playing = False
            runs.clock += 1

        self._send_to_runs(command)

    def step_back(self) -> None:
        def command(runs: "RunGroup") -> None:
            self._playing = False
            runs.step_back()

        self._send_to_runs(command)

    def seek(self, tick: int) -> None:
        def command(runs: "RunGroup") -> None:
            self._playing = False
            runs.seek(tick)

        self._send_to_runs(command)

    def set_threshold(self, threshold: float) -> None:
        def command(runs: "RunGroup") -> None:
            runs.threshold = threshold

        self._send_to_runs(command)

    def look_ahead(self, looking: bool) -> None:
        """Whether frames also say where the next step leads, which costs a step each."""

        def command() -> None:
            self._looking_ahead = looking

        self._send(command)

    def update_settings(self, settings: Settings) -> None:
        def command(runs: "RunGroup") -> None:
            self._playing &= not runs.finished  # a run that has ended waits to be told to go on
            runs.update_settings(settings)

        self._send_to_runs(command)

    def follow(self, followers: tuple[Features, ...]) -> None:
        """Train the same task on these features too, in this and later runs."""

        def command() -> None:
            self._followers = followers
            if self._runs:
                self._runs.follow(followers)

        self._send(command)

    def keep_rivals(self, names: tuple[str, ...]) -> None:
        self._send_to_runs(lambda runs: runs.keep_rivals(names))

    def promote(self, follower: Features) -> None:
        def command(runs: "RunGroup") -> None:
            runs.promote(follower)

        self._send_to_runs(command)

    def jump(self, optimum: Optimum) -> None:
        def command(runs: "RunGroup") -> None:
            runs.jump(optimum)

        self._send_to_runs(command)

    def _send(self, command: Callable[[], None]) -> None:
        self.commands_sent += 1
        self._commands.put(command)

    def _send_to_runs(self, command: Callable[["RunGroup"], None]) -> None:
        self._send(lambda: command(self._runs) if self._runs else None)

    def _work(self) -> None:
        wait: float | None = None
        while self._open:
            try:
                self._obey(wait)
                wait = self._turn(self._runs) if self._runs and self._open else None
            except Exception as error:  # the window reports it, and can begin a new run
                self._runs, wait = None, None
                self.failures.put(error)

    def _obey(self, wait: float | None) -> None:
        """Take every queued command, waiting up to `wait` seconds for the first."""
        while self._open:
            try:
                command = self._commands.get(block=wait != 0, timeout=wait)
            except queue.Empty:
                return
            self._commands_taken += 1
            command()
            self._unpublished, self._publish_at, wait = True, 0.0, 0

    def _turn(self, runs: "RunGroup") -> float | None:
        """A few milliseconds of training. Returns how long to rest, or None to await a command."""
        if self._playing and not runs.behind and not runs.finished:
            runs.clock += self._steps_due(runs)
        if runs.behind:
            runs.catch_up()
            self._unpublished = True

        behind = runs.behind
        activity: Activity = "training" if self._playing else "paused"
        if runs.finished:
            activity = "finished"
        resting = activity != "training" and not behind
        if self._unpublished and (resting or time.monotonic() >= self._publish_at):
            self._publish(runs, activity)
        if resting:
            return None
        if runs.holds_gil:  # the window needs its turn
            return _FRAME_SECONDS
        return 0 if behind or self._allowed >= runs.batch else _FRAME_SECONDS

    def _steps_due(self, runs: "RunGroup") -> int:
        now, rate = time.monotonic(), self._speed.rate(self._head_start + runs.clock)
        granted = self._allowed + rate * (now - self._allowed_at) if rate < math.inf else math.inf
        # Time lost to slow steps is not made up in a rush afterwards.
        granted = min(granted, 1 + rate / 10)
        steps = int(min(granted, runs.batch))
        self._allowed, self._allowed_at = granted - steps, now
        return steps

    def _publish(self, runs: "RunGroup", activity: Activity) -> None:
        started = time.monotonic()
        # Counting the rows that are right takes as long as a few steps, so in flight it is rarer.
        recount = activity != "training" or started >= self._recount_at
        self.frame = runs.frame(self._commands_taken, activity, self._looking_ahead, recount)
        ended = time.monotonic()
        rest = _TRAINING_PER_PUBLISHING * (ended - started)
        if recount:
            self._recount_at = ended + max(_RECOUNT_SECONDS, rest)
        is_slow = not recount and ended - started > _FRAME_SECONDS
        self._publish_at = ended + rest if is_slow else started + _FRAME_SECONDS
        self._unpublished = False
