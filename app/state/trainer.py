"""The GUI thread's side of training: the newest frame, and the commands that move the run."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import cache, partial

from PySide6.QtCore import QObject, Signal

from logreg_core.arrays import Matrix
from logreg_core.data import Problem
from logreg_core.project import Race
from logreg_core.settings import Settings
from logreg_core.training import Optimum, Recording

from .jobs import BackgroundJobs
from .prepared import PreparedSetup
from .run_group import Activity, Features, Frame, RunGroup
from .worker import AUTO, Speed

_QUICK_CELLS = 2_000_000  # a smaller problem's first frame is made on the GUI thread
_REFIT_SECONDS = 0.015  # of training on the GUI thread, which is enough for most small fits


class Trainer(QObject):
    """Queues commands for the worker's `RunGroup`, and collects its frames. No method waits."""

    changed = Signal()  # `frame`, `activity` or `speed`
    frame_arrived = Signal()  # just before `changed`
    failed = Signal(object)  # an exception from the worker

    def __init__(self, jobs: BackgroundJobs) -> None:
        super().__init__(jobs)
        self.frame: Frame | None = None  # always of the current problem
        self.activity: Activity = "paused"
        self.speed = AUTO
        self._worker = jobs.worker
        self._feature_sets: tuple[Features, ...] = ()
        self._first_fresh_command = 0
        self._has_run = self._is_refitting = False
        jobs.ticked.connect(self._collect_frame)

    @property
    def is_settled(self) -> bool:
        """Whether the frame shows the outcome of every command."""
        frame, sent = self.frame, self._worker.commands_sent
        return not self._has_run or bool(frame and frame.command == sent and frame.is_caught_up)

    @property
    def has_result(self) -> bool:
        """Whether the run has finished after some steps, or is a refit that soon will have."""
        if self.activity == "finished":
            return bool(self.frame and self.frame.tick)
        return self._is_refitting

    @property
    def newest_theta(self) -> Matrix | None:
        """The worker's latest weights, which may be a few steps past the frame on show."""
        frame = self._fresh_frame() or self.frame
        return frame.main.snapshot.theta if frame else None

    def start(
        self,
        prepared: PreparedSetup,
        recording: Recording | None = None,
        race: Race | None = None,
        rivals: Mapping[str, Recording] | None = None,
        playing: bool = False,
    ) -> None:
        """Replace the run with a new one, or with the `recording` of it and of its `rivals`."""
        problem, setup = prepared.problem, prepared.setup
        runs = partial(RunGroup, problem, setup.settings, setup.start, recording, race, rivals)
        self._replace_runs(problem, runs, playing)

    def start_at(
        self, prepared: PreparedSetup, theta: Matrix | None, playing: bool, head_start: int = 0
    ) -> None:
        """Replace the run with one from these weights, and show its first frame at once."""
        problem, earlier = prepared.problem, self.frame
        runs = partial(RunGroup, problem, prepared.setup.settings, theta)
        self._replace_runs(problem, runs, playing, head_start)
        if earlier and problem.can_train:  # so Numba has loaded
            if problem.train.x.size < _QUICK_CELLS:
                self.frame = runs().frame(0, look_ahead=earlier.next_theta is not None)
            elif earlier.main.snapshot.problem is problem:
                self.frame = earlier

    def refit(self, prepared: PreparedSetup, race: Race | None = None) -> None:
        """Replace the run with one that trains at full speed, and show its result soonest."""
        problem, setup, earlier = prepared.problem, prepared.setup, self.frame

        @cache
        def runs() -> RunGroup:
            group = RunGroup(problem, setup.settings, setup.start, race=race)
            group.play(True)
            return group

        frame = None
        if earlier and problem.train.x.size < _QUICK_CELLS:  # so that the plots never go blank
            runs().train_for(_REFIT_SECONDS)
            frame = runs().frame(0, look_ahead=earlier.next_theta is not None)
        self._replace_runs(problem, runs, playing=True, head_start=math.inf)
        self.frame, self._is_refitting = frame, True

    def play(self, playing: bool) -> None:
        """Train, or pause."""
        self._worker.send(lambda runs: runs.play(playing))
        self._expect("training" if playing else "paused")

    def step(self) -> None:
        """Take one step, and pause."""
        if self.activity != "finished":
            self._worker.send(RunGroup.step)
            self._expect("paused")

    def step_back(self) -> None:
        """Go back one step, and pause."""
        self._worker.send(RunGroup.step_back)
        self._expect("paused")

    def seek(self, tick: int) -> None:
        """Go to a tick of the timeline, and pause."""
        self._worker.send(lambda runs: runs.seek(tick))
        if self.activity == "training":
            self._expect("paused")

    def seek_step(self, step: int) -> None:
        """Go to where the model that is furthest on had taken this many steps."""
        if frame := self.frame:
            is_last = step >= frame.main.furthest.step
            self.seek(frame.end if is_last else frame.main.recording.tick_of(step))

    def jump(self, optimum: Optimum) -> None:
        """Move to the optimum in one step."""
        self._worker.send(lambda runs: runs.jump(optimum))

    def update_settings(self, settings: Settings, earlier: Settings) -> None:
        """Apply changed settings to the run in progress."""
        changed = set(settings.differences(earlier))
        if "threshold" in changed:  # which is no part of training, and so not on the timeline
            self._worker.send(lambda runs: runs.set_threshold(settings.threshold))
        if changed - {"threshold"}:
            self._worker.send(lambda runs: runs.update_settings(settings))
            if self.activity == "finished":
                self.activity = "paused"

    def set_speed(self, speed: Speed) -> None:
        """Limit the steps per second."""
        self.speed = self._worker.speed = speed
        self.changed.emit()

    def look_ahead(self, looking: bool) -> None:
        """Set whether frames also give the next step's weights, which costs a step each."""
        self._worker.looks_ahead = looking
        self._worker.send(lambda runs: None)  # for a new frame

    def set_feature_sets(self, feature_sets: tuple[Features, ...]) -> None:
        """Train the same task on these features too, in this run and later ones."""
        self._feature_sets = feature_sets
        self._worker.send(lambda runs: runs.set_feature_sets(feature_sets))

    def keep_rivals(self, names: Collection[str]) -> None:
        """Stop all runs of the race but these."""
        self._worker.send(lambda runs: runs.keep_rivals(names))

    def promote(self, features: Features) -> None:
        """Make the run on these features the main one."""
        assert self.frame is not None
        self.frame = replace(self.frame, main=self.frame.runs[features], next_theta=None)
        self._worker.send(lambda runs: runs.promote(features))
        self._first_fresh_command = self._worker.commands_sent

    def _replace_runs(
        self, problem: Problem, make: Callable[[], RunGroup], playing: bool, head_start: float = 0
    ) -> None:
        self.frame, self._has_run, self._is_refitting = None, problem.can_train, False
        self.activity = "training" if playing else "paused"
        self._worker.replace_runs(make if problem.can_train else None, head_start)
        self.set_feature_sets(self._feature_sets)
        self._worker.send(lambda runs: runs.play(playing))
        self._first_fresh_command = self._worker.commands_sent

    def _collect_frame(self) -> None:
        if not self._worker.failures.empty():
            self._expect("finished")
            self.failed.emit(self._worker.failures.get())
        frame = self._fresh_frame()
        if frame and frame is not self.frame:
            self.frame = frame
            if frame.command == self._worker.commands_sent:
                self.activity = frame.activity
                self._is_refitting &= frame.activity == "training"
            self.frame_arrived.emit()
            self.changed.emit()

    def _fresh_frame(self) -> Frame | None:
        frame = self._worker.frame
        return frame if frame and frame.command >= self._first_fresh_command else None

    def _expect(self, activity: Activity) -> None:
        """Show a command's effect at once. The worker's next frame corrects it if need be."""
        self.activity, self._is_refitting = activity, False
        self.changed.emit()
