"""The optimum of the problem on show, its statistics and any better degree, found off-thread."""

from PySide6.QtCore import QObject, Signal

from logreg_core.data import Problem
from logreg_core.errors import InputError
from logreg_core.model import (
    BetterDegree,
    Statistics,
    better_degree,
    compute_statistics,
    without_collinear,
)
from logreg_core.training import Optimum, solve

from .jobs import BackgroundJobs, ProgressCallback

_CHANNEL = "answers"


class OptimumTask(QObject):
    changed = Signal()

    def __init__(self, jobs: BackgroundJobs) -> None:
        super().__init__(jobs)
        self._jobs = jobs
        self._problem: Problem | None = None
        self.optimum: Optimum | None = None
        self.statistics: tuple[Statistics, ...] | None = None
        self.better_degrees: dict[int, BetterDegree | None] = {}  # by model
        self._without_collinear: Optimum | None = None
        self.is_drawn = True
        self.is_waiting = False

    @property
    def drawn_optimum(self) -> Optimum | None:
        return self.optimum if self.is_drawn else None

    def to_jump_to(self) -> Optimum:
        if self.optimum is None:
            raise InputError("The optimum is not known yet.")
        if all(self.optimum.separable):
            raise InputError("Separable classes have no optimum to jump to. A penalty makes one.")
        if not self.optimum.attained.any():
            raise InputError("The optimum could not be found.")
        return self._without_collinear or self.optimum  # which matches the statistics

    def forget(self) -> None:
        self._jobs.cancel(_CHANNEL)
        self._problem = self.optimum = self.statistics = self._without_collinear = None
        self.better_degrees = {}

    def start_for(self, problem: Problem) -> None:
        if problem is not self._problem and not self.is_waiting:
            self.forget()
            self._problem = problem
            self._jobs.submit(
                _CHANNEL,
                lambda on_progress: solve(problem, check=lambda: on_progress(0)),
                self._solved,
            )

    def set_drawn(self, drawn: bool) -> None:
        self.is_drawn = drawn
        self.changed.emit()

    def _solved(self, optimum: Optimum) -> None:
        def work(on_progress: ProgressCallback) -> tuple[Optimum, tuple[Statistics, ...]]:

            statistics = compute_statistics(optimum, check=lambda: on_progress(0))
            is_collinear = statistics[0].collinear_terms
            return without_collinear(optimum) if is_collinear else optimum, statistics

        self.optimum = optimum
        self._jobs.submit(_CHANNEL, work, lambda found: self._inferred(*found))
        self.changed.emit()

    def _inferred(self, optimum: Optimum, statistics: tuple[Statistics, ...]) -> None:
        def work(on_progress: ProgressCallback) -> dict[int, BetterDegree | None]:
            models = (n for n, is_attained in enumerate(optimum.attained) if is_attained)
            return {n: better_degree(optimum.problem, n, lambda: on_progress(0)) for n in models}

        self._without_collinear, self.statistics = optimum, statistics
        self._jobs.submit(_CHANNEL, work, self._tried_degrees)
        self.changed.emit()

    def _tried_degrees(self, better_degrees: dict[int, BetterDegree | None]) -> None:
        self.better_degrees = better_degrees
        self.changed.emit()
