"""The run on show: its newest frame, and the commands that move it."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from logreg_core.arrays import Matrix
from logreg_core.live.frame import Activity, Features, Frame
from logreg_core.live.opening import Opening
from logreg_core.live.pace import AUTO, Speed
from logreg_core.settings import Settings
from logreg_core.training.optimum import Optimum

from ..background import BackgroundJobs

_QUICK_CELLS = 2_000_000


class Playback(QObject):
    changed = Signal()  # `frame` or `activity`
    arrived = Signal()  # the worker has sent a frame
    failed = Signal(object)

    def __init__(self, jobs: BackgroundJobs) -> None:
        super().__init__(jobs)
        self.frame: Frame | None = None  # always of the current problem
        self.activity: Activity = "paused"
        self.speed = AUTO
        self._trainer = jobs.trainer
        self._first_fresh_command = 0
        self._has_run = False
        jobs.ticked.connect(self._take_frame)

    @property
    def is_settled(self) -> bool:
        """Whether the frame shows the outcome of every command."""
        frame, sent = self.frame, self._trainer.commands_sent
        return not self._has_run or bool(frame and frame.command == sent and frame.is_caught_up)

    @property
    def newest_theta(self) -> Matrix | None:
        """Which may be a few steps on from the frame on show."""
        frame = self._fresh_frame() or self.frame
        return frame.main.snapshot.theta if frame else None

    def begin(self, opening: Opening, smoothly: bool = False) -> None:
        """`smoothly` leaves no gap before the first frame, for an engine that is already loaded."""
        problem, earlier = opening.problem, self.frame
        self.frame, self._has_run = None, problem.can_train
        self.activity = "training" if opening.plays else "paused"
        if problem.can_train:
            self._trainer.begin(opening)
            self._trainer.play(opening.plays)
        else:
            self._trainer.drop_run()
        self._first_fresh_command = self._trainer.commands_sent
        if smoothly and earlier and problem.can_train:
            if problem.train.x.size < _QUICK_CELLS:
                self.frame = opening.runs().frame(0, "paused", earlier.next_theta is not None)
            elif earlier.main.snapshot.problem is problem:
                self.frame = earlier

    def play(self, playing: bool) -> None:
        self._trainer.play(playing)
        self._expect("training" if playing else "paused")

    def step(self) -> None:
        if self.activity != "finished":
            self._trainer.step()
            self._expect("paused")

    def step_back(self) -> None:
        self._trainer.step_back()
        self._expect("paused")

    def seek(self, tick: int) -> None:
        self._trainer.seek(tick)
        if self.activity == "training":
            self._expect("paused")

    def seek_step(self, step: int) -> None:
        if frame := self.frame:
            is_last = step >= frame.main.furthest.step
            self.seek(frame.end if is_last else frame.main.recording.tick_of(step))

    def jump(self, optimum: Optimum) -> None:
        self._trainer.jump(optimum)

    def update_settings(self, settings: Settings, earlier: Settings) -> None:
        changed = set(settings.differences(earlier))
        if "threshold" in changed:  # which is no part of training, and so not on the timeline
            self._trainer.set_threshold(settings.threshold)
        if changed - {"threshold"}:
            self._trainer.update_settings(settings)
            if self.activity == "finished":
                self.activity = "paused"

    def set_speed(self, speed: Speed) -> None:
        self.speed = speed
        self._trainer.set_speed(speed)
        self.changed.emit()

    def look_ahead(self, looking: bool) -> None:
        self._trainer.look_ahead(looking)

    def follow(self, followers: tuple[Features, ...]) -> None:
        self._trainer.follow(followers)

    def keep_rivals(self, names: tuple[str, ...]) -> None:
        self._trainer.keep_rivals(names)

    def promote(self, follower: Features) -> None:
        assert self.frame is not None
        main = self.frame.runs[follower]
        self.frame = replace(self.frame, main=main, next_theta=None)
        self._trainer.promote(follower)
        self._first_fresh_command = self._trainer.commands_sent

    def _take_frame(self) -> None:
        if not self._trainer.failures.empty():
            self._expect("finished")
            self.failed.emit(self._trainer.failures.get())
        frame = self._fresh_frame()
        if frame and frame is not self.frame:
            self.frame = frame
            if frame.command == self._trainer.commands_sent:
                self.activity = frame.activity
            self.arrived.emit()
            self.changed.emit()

    def _fresh_frame(self) -> Frame | None:
        frame = self._trainer.frame
        return frame if frame and frame.command >= self._first_fresh_command else None

    def _expect(self, activity: Activity) -> None:
        """Show a command's effect at once. The worker's next frame has the last word."""
        self.activity = activity
        self.changed.emit()
