"""The optimum of the problem on show and its statistics, worked out in the background."""

from PySide6.QtCore import QObject, Signal

from app.background import Background, Report
from logreg_core.analysis.statistics import Statistics
from logreg_core.data.problem import Problem
from logreg_core.messages import InputError
from logreg_core.training.optimum import Optimum, solve

_CHANNEL = "answers"


class Answers(QObject):
    changed = Signal()

    def __init__(self, background: Background) -> None:
        super().__init__(background)
        self._background = background
        self._problem: Problem | None = None
        self.optimum: Optimum | None = None
        self.statistics: tuple[Statistics, ...] | None = None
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
        return self.optimum

    def forget(self) -> None:
        self._background.cancel(_CHANNEL)
        self._problem = self.optimum = self.statistics = None

    def work_out(self, problem: Problem) -> None:
        if problem is not self._problem and not self.is_waiting:
            self.forget()
            self._problem = problem
            self._background.submit(
                _CHANNEL, lambda report: solve(problem, check=lambda: report(0)), self._solved
            )

    def set_drawn(self, drawn: bool) -> None:
        self.is_drawn = drawn
        self.changed.emit()

    def _solved(self, optimum: Optimum) -> None:
        def work(report: Report) -> tuple[Statistics, ...]:
            from logreg_core.analysis.inference import infer  # loads Numba

            return infer(optimum, check=lambda: report(0))

        self.optimum = optimum
        self._background.submit(_CHANNEL, work, self._inferred)
        self.changed.emit()

    def _inferred(self, statistics: tuple[Statistics, ...]) -> None:
        self.statistics = statistics
        self.changed.emit()
