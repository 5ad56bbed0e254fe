"""The one owner of threads: the trainer, and short jobs such as loading a file.

Workers never signal. A timer on the GUI thread collects their newest results, so a fast run
cannot flood the event loop and a result that is no longer wanted is simply not collected.
"""

import gc
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from logreg_core.errors import InputError, ProgressCallback

from .worker import Worker

Request = TypeVar("Request")
Result = TypeVar("Result")


class _Cancelled(Exception):
    pass


@dataclass
class _Job:
    """A submitted job, with its callbacks, its progress and its cancellation flag."""

    done: Callable[[Any], None]
    refused: Callable[[InputError], None] | None
    title: str
    stopped: Callable[[], None] | None
    future: Future[Any] = field(default_factory=Future)
    cancelled: threading.Event = field(default_factory=threading.Event)
    progress: float = 0.0

    def on_progress(self, progress: float) -> None:
        if self.cancelled.is_set():
            raise _Cancelled
        self.progress = progress

    def deliver(self, result: Callable[[], Any]) -> None:
        """Pass `result()` to `done`, or the `InputError` that it raises to `refused`."""
        try:
            value = result()
        except InputError as error:
            if self.refused is None:
                raise
            self.refused(error)
        else:
            self.done(value)


class BackgroundJobs(QObject):
    """Owns the training thread and a pool for jobs, and delivers results on the GUI thread."""

    ticked = Signal()  # after each poll for results, about 60 times a second

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker()
        self._pool = ThreadPoolExecutor(6, "job")
        self._pending: dict[Hashable, _Job] = {}
        # Left to itself, Python's collector may run in a worker and free a QObject there.
        self._collector = GarbageCollector()
        self._starting_up = True
        self._timer = QTimer(self, interval=15, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._collect)
        self._timer.start()

    def submit(
        self,
        channel: Hashable,
        work: Callable[[ProgressCallback], Result],
        done: Callable[[Result], None],
        refused: Callable[[InputError], None] | None = None,
        quick: bool = False,
        title: str = "",
        stopped: Callable[[], None] | None = None,
    ) -> None:
        """Replace the channel's job. `quick` work is done on the spot, so nothing flickers.

        `work` may report its progress from 0 to 1, which is also where a cancelled job ends.
        A job with a `title` is shown to the user, who can stop it. Then `stopped` is called.
        """
        if not self._timer.isActive():  # a finished save can close the window in mid-tick
            return
        self.cancel(channel)
        job = _Job(done, refused, title, stopped)
        if quick:
            job.deliver(lambda: work(job.on_progress))
        else:
            job.future = self._pool.submit(work, job.on_progress)
            self._pending[channel] = job

    def cancel(self, channel: Hashable) -> None:
        if job := self._pending.pop(channel, None):
            job.cancelled.set()
            job.future.cancel()

    def stop(self, channel: Hashable) -> None:
        """Cancel a job for the user. Jobs with a `stopped` share their work, and stop together."""
        is_shared = self._pending[channel].stopped is not None
        for each, job in list(self._pending.items()):
            if each == channel or (is_shared and job.stopped):
                self.cancel(each)
                if job.stopped:
                    job.stopped()

    def progress(self, channel: Hashable) -> float | None:
        """How far the channel's job has got, or None when it has none."""
        return self._pending[channel].progress if channel in self._pending else None

    @property
    def titled(self) -> dict[Hashable, str]:
        """The title of each pending job that is shown to the user, by channel."""
        return {channel: job.title for channel, job in self._pending.items() if job.title}

    @property
    def is_computing(self) -> bool:
        """Whether a view is waiting for its contents."""
        return any(job.stopped for job in self._pending.values())

    @property
    def is_idle(self) -> bool:
        return not self._pending

    def close(self) -> None:
        """Cancel every job, and wait for the threads to end."""
        self._timer.stop()
        for channel in list(self._pending):
            self.cancel(channel)
        self.worker.close()
        self._pool.shutdown()
        self._collector.timer.stop()
        gc.unfreeze()
        gc.enable()

    def _collect(self) -> None:
        if self._starting_up:
            gc.freeze()  # looking through all of Numba's objects would stall a frame for 100 ms
            self._starting_up = self.worker.frame is None
        for channel, job in list(self._pending.items()):
            if job.future.done() and self._pending.get(channel) is job:
                del self._pending[channel]
                job.deliver(job.future.result)
        self.ticked.emit()


class LatestResult(Generic[Request, Result]):
    """Caches the newest result of a computation that may be too slow for every frame.

    A new request does not cancel the one in progress, so results keep coming during training.
    """

    def __init__(
        self,
        jobs: BackgroundJobs,
        work: Callable[[Request, ProgressCallback], Result],
        ready: Callable[[], None],
    ) -> None:
        self._jobs, self._work, self._ready = jobs, work, ready
        self._key: object = None
        self._newest: tuple[Request, Result] | None = None

    def result(self, key: object, request: Request, quick: bool = False) -> Result | None:
        """The newest result for `key`, which may be for an earlier request.

        If so, `request` is computed: at once if `quick`, or else in the background. A new `key`
        discards the earlier results.
        """
        if key != self._key:
            self._jobs.cancel(self)
            self._key, self._newest = key, None

        def work(on_progress: ProgressCallback) -> tuple[Request, Result]:
            return request, self._work(request, on_progress)

        if self._newest is None or self._newest[0] != request:
            if quick:
                self._newest = work(lambda _: None)
            elif self._jobs.progress(self) is None:
                self._jobs.submit(self, work, self._store)
        return self._newest[1] if self._newest else None

    def _store(self, newest: tuple[Request, Result]) -> None:
        self._newest = newest
        self._ready()
