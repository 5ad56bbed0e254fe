"""Tables of results as text, shared by the window, the terminal and the report."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.problem import Problem
from logreg_core.model.equation import TABLE_DIGITS, Equation
from logreg_core.model.fit import Fit
from logreg_core.model.inference import Contrast, Statistics
from logreg_core.model.metrics import METRIC_TITLES, Evaluation, Metrics, mean_and_deviation
from logreg_core.model.prediction import Model, centring_of

STATISTICS_HEADINGS = ("Term", "Coefficient", "Std. error", "z", "p", "Odds ratio", "95% interval")

ROW, PART, CLASS, PREDICTED, PROBABILITY = range(5)
_PARTS = ("training", "test", "left out")
Cells = list[list[str]]


def statistics_table(contrast: Contrast, statistics: Statistics, problem: Problem) -> Cells:
    """A row under `STATISTICS_HEADINGS` for each term of one of the centred contrasts."""
    columns = contrast.coefficients, contrast.standard_errors, contrast.z, contrast.p
    rows = []
    names = problem.term_names, centring_of(problem).term_names
    for term, name, b, error, z, p, odds, low, high in zip(
        *names, *columns, *contrast.odds_ratios, strict=True
    ):
        if math.isnan(error):
            why = "collinear" if term in statistics.collinear_terms else "unbounded"
            rows.append([name, why, "–", "–", "–", why, "–"])
        else:
            digits = min(
                10, max(4, 2 - math.floor(math.log10(error)))
            )  # an income's odds are near 1
            probability = f"{p:.3g}" if p >= 1e-300 else "< 1e-300"
            interval = f"{low:.{digits}g} to {high:.{digits}g}"
            rows.append(
                [
                    name,
                    f"{b:.{statistics.digits}g}",
                    f"{error:.6g}",
                    f"{z:.2f}",
                    probability,
                    f"{odds:.{digits}g}",
                    interval,
                ]
            )
    return rows


def metric_text(value: float) -> str:
    """One measure to three decimals, or a dash where it is 0/0."""
    return "–" if math.isnan(value) else f"{value:.3f}" if value < 100 else f"{value:.3g}"


def metrics_table(
    metrics: Mapping[str, Metrics | None], folds: list[Metrics] | None = None
) -> Cells:
    """Headings, then a row for each measure, with a column for each named set of rows."""
    columns = [["", *METRIC_TITLES]]
    columns += [[name, *map(metric_text, each)] for name, each in metrics.items() if each]
    if folds:
        columns.append([f"{len(folds)} folds", *mean_and_deviation(folds)])
    return [list(row) for row in zip(*columns, strict=True)]


def fit_metrics_table(fit: Fit, folds: list[Metrics] | None = None) -> Cells:
    """The `metrics_table` of a fit's training and test rows."""
    return metrics_table({"Training": fit.metrics(test=False), "Test": fit.metrics()}, folds)


def confusion_table(evaluation: Evaluation) -> Cells:
    """The confusion matrix of the test rows, or of the training rows if there are none."""
    is_test, names = evaluation.test.n_rows > 0, evaluation.model.problem.classes.names
    counts = (evaluation.test if is_test else evaluation.train).counts
    corner = f"{'Test' if is_test else 'Training'} rows: true ↓ predicted →"
    rows = ([name, *(f"{n:,}" for n in row)] for name, row in zip(names, counts, strict=True))
    return [[corner, *names], *rows]


def give_every_weight(statistics: Sequence[Statistics]) -> bool:
    """Whether the tables of statistics alone are enough to compute the optimum's predictions."""
    return all(each.contrasts and not each.unbounded_terms for each in statistics)


def weights_table(model: Model, corner: str) -> Cells:
    """Headings, then a row for each term with a coefficient for each score."""
    equation = Equation(model)
    digits = equation.digits(TABLE_DIGITS)
    rows = (
        [name, *(f"{weight + 0.0:.{digits}g}" for weight in weights)]
        for name, weights in zip(model.centring.term_names, equation.weights.T, strict=True)
    )
    return [[corner, *model.problem.score_titles], *rows]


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
