"""Finding the current problem's optimum, statistics and better polynomial degree."""

from PySide6.QtCore import QObject, Signal

from logreg_core.data import Problem
from logreg_core.errors import InputError, ProgressCallback
from logreg_core.model import (
    BetterDegree,
    Statistics,
    better_degree,
    compute_statistics,
    without_collinear,
)
from logreg_core.training import Optimum, solve

from .jobs import BackgroundJobs

_CHANNEL = "optimum"


class OptimumTask(QObject):
    """Computes the optimum, then its statistics, then any better degree, in the background."""

    changed = Signal()

    def __init__(self, jobs: BackgroundJobs) -> None:
        super().__init__(jobs)
        self._jobs = jobs
        self._problem: Problem | None = None
        self.optimum: Optimum | None = None
        self.statistics: tuple[Statistics, ...] | None = None
        self.better_degrees: dict[int, BetterDegree | None] = {}  # by model
        self._without_collinear: Optimum | None = None
        self.is_drawn = True  # whether plots mark the optimum
        self.is_suspended = False  # while set, `start_for` does nothing

    @property
    def drawn_optimum(self) -> Optimum | None:
        return self.optimum if self.is_drawn else None

    def jump_target(self) -> Optimum:
        """The optimum to jump to. Raises `InputError` if there is none, or none yet."""
        if self.optimum is None:
            raise InputError("The optimum is not known yet.")
        if all(self.optimum.separable):
            raise InputError("Separable classes have no optimum to jump to. A penalty makes one.")
        if not self.optimum.attained.any():
            raise InputError("The optimum could not be found.")
        return self._without_collinear or self.optimum  # which matches the statistics

    def clear(self) -> None:
        """Cancel the work and discard its results."""
        self._jobs.cancel(_CHANNEL)
        self._problem = self.optimum = self.statistics = self._without_collinear = None
        self.better_degrees = {}

    def start_for(self, problem: Problem) -> None:
        """Start solving this problem, unless that has already begun."""

        def work(on_progress: ProgressCallback) -> Optimum:
            return solve(problem, check=lambda: on_progress(0))

        if problem is not self._problem and not self.is_suspended:
            self.clear()
            self._problem = problem
            self._jobs.submit(_CHANNEL, work, self._on_optimum)

    def set_drawn(self, drawn: bool) -> None:
        self.is_drawn = drawn
        self.changed.emit()

    def _on_optimum(self, optimum: Optimum) -> None:
        def work(on_progress: ProgressCallback) -> tuple[Optimum, tuple[Statistics, ...]]:
            statistics = compute_statistics(optimum, check=lambda: on_progress(0))
            is_collinear = statistics[0].collinear_terms
            return without_collinear(optimum) if is_collinear else optimum, statistics

        self.optimum = optimum
        self._jobs.submit(_CHANNEL, work, lambda found: self._on_statistics(*found))
        self.changed.emit()

    def _on_statistics(self, optimum: Optimum, statistics: tuple[Statistics, ...]) -> None:
        def work(on_progress: ProgressCallback) -> dict[int, BetterDegree | None]:
            models = (n for n, is_attained in enumerate(optimum.attained) if is_attained)
            return {n: better_degree(optimum.problem, n, lambda: on_progress(0)) for n in models}

        self._without_collinear, self.statistics = optimum, statistics
        self._jobs.submit(_CHANNEL, work, self._on_degrees)
        self.changed.emit()

    def _on_degrees(self, better_degrees: dict[int, BetterDegree | None]) -> None:
        self.better_degrees = better_degrees
        self.changed.emit()
