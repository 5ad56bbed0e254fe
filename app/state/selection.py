"""What the user is looking at: some rows, one of the models, a slice, a row to predict."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QObject, Signal

from logreg_core.arrays import Indices
from logreg_core.data import Problem


class Selection(QObject):
    """The selected rows, class score, slice and new row, which all views share."""

    rows_changed = Signal()
    new_row_changed = Signal()
    changed = Signal()  # `score` or `slice`

    def __init__(self, parent: QObject, problem: Problem) -> None:
        super().__init__(parent)
        self.rows: Indices = np.empty(0, int)  # rows of the table
        self.new_row: Mapping[int, float] = {}  # feature values to predict for
        self.slice: Mapping[int, float] = {}  # the values chosen for features off the axes
        self.slice_row: int | None = None  # the row that the slice passes through
        self.score = len(problem.classes.positives) - 1  # the position in `classes.positives`
        self._problem = problem

    @property
    def model(self) -> int:
        """The model that the selected score belongs to."""
        return self._problem.model_of(self.score)

    def set_problem(self, problem: Problem, is_new_table: bool) -> None:
        """Switch to a new problem, keeping the parts of the selection that still apply."""
        earlier, self._problem = self._problem, problem
        if is_new_table or problem.table.n_rows < earlier.table.n_rows:
            self.rows, self.slice_row = np.empty(0, int), None
        if is_new_table or problem.inputs != earlier.inputs:
            self.slice, self.slice_row = {}, None
        if is_new_table:
            self.new_row = {}
        if problem.classes.names != earlier.classes.names:
            self.score = len(problem.classes.positives) - 1

    def select(self, rows: Indices) -> None:
        """Select table rows, and move the slice to pass through the first of them."""
        self.rows, problem = rows, self._problem
        positions = problem.positions[rows[:1]]
        if len(rows) and positions[0] >= 0:
            values = {each: float(problem.values(each, positions)[0]) for each in problem.inputs}
            self.set_slice(values, int(rows[0]))
        elif self.slice_row is not None:
            self.set_slice({})
        self.rows_changed.emit()

    def set_slice(self, values: Mapping[int, float], row: int | None = None) -> None:
        self.slice, self.slice_row = dict(values), row
        self.changed.emit()

    def set_new_row(self, values: Mapping[int, float]) -> None:
        self.new_row = dict(values)
        self.new_row_changed.emit()

    def set_score(self, score: int) -> None:
        self.score = score
        self.changed.emit()
