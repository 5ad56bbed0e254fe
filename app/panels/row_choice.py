"""Test rows or training rows."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from logreg_core.data.problem import Problem

from ..layouts import row
from ..widgets import combo


class RowChoice(QWidget):
    def __init__(self, name: str, chosen: Callable[[], None]) -> None:
        super().__init__()
        self._box = combo(name, "Which rows to count", lambda _: chosen())
        self._box.addItems(["Test rows", "Training rows"])
        self._box.setMinimumContentsLength(9)
        self.setLayout(row(self._box))

    @property
    def is_test(self) -> bool:
        return self._box.currentIndex() == 0

    def show_problem(self, problem: Problem) -> None:
        if not problem.test.n_rows or not self._box.isEnabled():
            self._box.setCurrentIndex(0 if problem.test.n_rows else 1)
        self._box.setEnabled(problem.test.n_rows > 0)
