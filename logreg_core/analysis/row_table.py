"""Every row of a table beside what the model makes of it, as cells of text and as a sort order."""

import numpy as np

from logreg_core.analysis.metrics import Evaluation
from logreg_core.analysis.model import Model
from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.problem import Problem

ROW, PART, CLASS, PREDICTED, PROBABILITY = range(5)
_PARTS = ("training", "test", "left out")


class RowTable:
    """Rows are the table's. After the five fixed columns come the features in use."""

    def __init__(self, problem: Problem, evaluation: Evaluation | None = None) -> None:
        self.problem, self.evaluation = problem, evaluation
        table, task = problem.table, problem.task
        # A column that was cut in two is shown again, with its numbers.
        others = (n for n in range(len(table.columns)) if n != task.target or task.cut is not None)
        self._columns = [table.columns[n] for n in dict.fromkeys([*task.features, *others])]
        names = problem.classes.titles
        probability = f"P({names[1]})" if len(names) == 2 else "P(predicted)"
        fixed = ["Row", "Used for", problem.classes.column.name, "Predicted", probability]
        self.titles = fixed + [column.title for column in self._columns]

    def is_number(self, column: int) -> bool:
        if column <= PROBABILITY:
            return column in (ROW, PROBABILITY)
        return self._columns[column - PROBABILITY - 1].kind == "number"

    def is_wrong(self, row: int) -> bool:
        place = self.problem.positions[row]
        if place < 0 or self.evaluation is None:
            return False
        return bool(
            self.evaluation.predicted_in(np.array([place]))[0] != self.problem.labels[place]
        )

    def text(self, row: int, column: int) -> str:
        problem = self.problem
        place = int(problem.positions[row])
        if column == ROW:
            return f"{row + 1:,}"
        if column == PART:
            return _PARTS[2 if place < 0 else place >= problem.train.n_rows]
        if column not in (PREDICTED, PROBABILITY):
            source = (
                problem.classes.column
                if column == CLASS
                else self._columns[column - PROBABILITY - 1]
            )
            source = source.as_written or source
            return source.text_of(source.values[row])
        if place < 0 or self.evaluation is None:
            return ""
        if column == PREDICTED:
            return problem.classes.names[int(self.evaluation.predicted_in(np.array([place]))[0])]
        model = self.evaluation.model
        return f"{_shown_probability(model, model.score_of_row(place))[0]:.4f}"

    def order(self, column: int, descending: bool) -> Indices:
        """The rows sorted by a column. Empty cells come last either way."""
        keys = self._keys(column)
        return np.argsort(-keys if descending else keys, kind="stable")

    def _keys(self, column: int) -> Vector:
        problem, evaluation = self.problem, self.evaluation
        if column == ROW:
            return np.arange(problem.table.n_rows, dtype=float)
        if column == CLASS:
            return problem.classes.column.values
        if column > PROBABILITY:
            return self._columns[column - PROBABILITY - 1].values
        keys = np.full(problem.table.n_rows, 2.0 if column == PART else np.nan)
        if column == PART:
            keys[problem.table_rows] = np.arange(len(problem.table_rows)) >= problem.train.n_rows
        elif evaluation and column == PREDICTED:
            keys[problem.table_rows] = evaluation.predicted
        elif evaluation:
            parts = evaluation.model.all_scores()
            keys[problem.table_rows] = np.concatenate(
                [_shown_probability(evaluation.model, part) for part in parts]
            )
        return keys


def _shown_probability(model: Model, scores: Matrix) -> Vector:
    probabilities = model.probabilities(scores)
    shown: Vector = probabilities[1] if len(probabilities) == 2 else probabilities.max(axis=0)
    return shown
