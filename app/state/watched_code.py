"""The Python file that the user has picked to check, with its latest findings and race."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from logreg_core.checker import CodeReport, GradientRace, RaceRequest, check_code, run_race
from logreg_core.errors import InputError, ProgressCallback

from .jobs import BackgroundJobs

# The file is polled, since QFileSystemWatcher loses one that an editor saves by replacing it.
_POLL_MILLISECONDS = 300


class WatchedCode(QObject):
    """Checks a file whenever it is saved, and races its gradient whenever the problem changes.

    It is no part of the session, so no experiment can hold the file's path or its code.
    """

    changed = Signal()

    def __init__(self, parent: QObject, jobs: BackgroundJobs) -> None:
        super().__init__(parent)
        self.path: Path | None = None
        self.report: CodeReport | InputError | None = None
        self.race: GradientRace | InputError | None = None
        self._jobs, self._channels = jobs, ((self, "check"), (self, "race"))
        self._stamp: object = None
        self._wanted: RaceRequest | None = None
        self._raced: RaceRequest | None = None
        self._is_settling = False
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)

    @property
    def is_checking(self) -> bool:
        return self._jobs.progress(self._channels[0]) is not None

    @property
    def can_race(self) -> bool:
        return isinstance(self.report, CodeReport) and self.report.has_gradient

    @property
    def is_race_current(self) -> bool:
        """Whether `race` is that of the file as saved, and of the problem that was asked for."""
        is_racing = self._jobs.progress(self._channels[1]) is not None
        return not (self.is_checking or is_racing) and self._raced == self._wanted

    def watch(self, path: Path | None) -> None:
        """Check a file now and after each change, or with None stop and end its process."""
        for channel in self._channels:
            self._jobs.cancel(channel)
        self.path, self.report, self.race = path, None, None
        if path:
            self._check(path)
        self.changed.emit()

    def set_active(self, is_active: bool) -> None:
        """Set whether changes are acted on. Any that were missed are found on return."""
        self._timer.start() if is_active else self._timer.stop()

    def race_on(self, request: RaceRequest | None) -> None:
        """Ask for a race. It starts once the request has stopped changing, as it does in a drag."""
        if request != self._wanted:
            self._wanted, self._is_settling = request, True

    def _poll(self) -> None:
        was_settling, self._is_settling = self._is_settling, False
        if self.path and _stamp_of(self.path) != self._stamp:
            self._check(self.path)
            self.changed.emit()
        elif not was_settling:
            self._start_race()

    def _check(self, path: Path) -> None:
        def work(on_progress: ProgressCallback) -> CodeReport:
            return check_code(path, check=partial(on_progress, 0))

        def done(report: CodeReport | InputError) -> None:
            self.report = report
            self.race = self.race if self.can_race else None
            self._start_race()
            self.changed.emit()

        self._stamp, self._raced = _stamp_of(path), None
        self._jobs.cancel(self._channels[1])
        self._jobs.submit(self._channels[0], work, done, done)

    def _start_race(self) -> None:
        path, request = self.path, self._wanted
        if not (path and request and self.can_race) or self.is_checking or request == self._raced:
            return

        def work(on_progress: ProgressCallback) -> GradientRace:
            return run_race(path, request, partial(on_progress, 0))

        def done(race: GradientRace | InputError) -> None:
            self.race = race
            self.changed.emit()

        self._raced = request
        self._jobs.submit(self._channels[1], work, done, done)


def _stamp_of(path: Path) -> object:
    """What changes when a file is saved."""
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_mtime_ns, found.st_size, found.st_ino
