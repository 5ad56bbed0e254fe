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

ROW, PART, CLASS, PREDICTED, PROBABILITY = range(5)  # the fixed columns of a RowTable
Cells = list[list[str]]


def statistics_table(contrast: Contrast, statistics: Statistics, problem: Problem) -> Cells:
    """The coefficient table of a centred contrast: a row of `STATISTICS_HEADINGS` for each term."""
    columns = contrast.coefficients, contrast.standard_errors, contrast.z, contrast.p
    rows = []
    names = problem.term_names, centring_of(problem).term_names
    for term, name, b, error, z, p, odds, low, high in zip(
        *names, *columns, *contrast.odds_ratios, strict=True
    ):
        if math.isnan(error):
            why = "collinear" if term in statistics.collinear_terms else "unbounded"
            rows.append([name, why, "–", "–", "–", why, "–"])
            continue
        # A small standard error needs more digits, as for an income, whose odds ratio is near 1.
        digits = min(10, max(4, 2 - math.floor(math.log10(error))))
        estimate = f"{b:.{statistics.digits}g}", f"{error:.6g}", f"{z:.2f}"
        p_value = f"{p:.3g}" if p >= 1e-300 else "< 1e-300"
        interval = f"{low:.{digits}g} to {high:.{digits}g}"
        rows.append([name, *estimate, p_value, f"{odds:.{digits}g}", interval])
    return rows


def metric_text(value: float) -> str:
    """A metric to three decimals, or a dash where it is undefined."""
    return "–" if math.isnan(value) else f"{value:.3f}" if value < 100 else f"{value:.3g}"


def metrics_table(
    metrics: Mapping[str, Metrics | None], folds: list[Metrics] | None = None
) -> Cells:
    """Headings, then a row for each metric, with a column for each named set of rows."""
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
    corner = (
        f"{'Test' if is_test else 'Training'} {evaluation.model.problem.noun}s: true ↓ predicted →"
    )
    return counts_table(counts, names, corner)


def counts_table(counts: Indices, names: Sequence[str], corner: str) -> Cells:
    """A confusion matrix with the names of its classes."""
    rows = ([name, *(f"{n:,}" for n in row)] for name, row in zip(names, counts, strict=True))
    return [[corner, *names], *rows]


def has_every_coefficient(statistics: Sequence[Statistics]) -> bool:
    """Whether the tables of statistics give every coefficient of every model."""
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
    """The cells of the data table: five fixed columns, the features in use, then the rest."""

    def __init__(
        self, problem: Problem, evaluation: Evaluation | None = None, features_first: bool = True
    ) -> None:
        self.problem, self.evaluation = problem, evaluation
        table, task = problem.table, problem.task
        # A column that was cut in two is shown again, with its numbers.
        others = (n for n in range(len(table.columns)) if n != task.target or task.cut is not None)
        columns = [
            table.columns[n]
            for n in dict.fromkeys([*(task.features if features_first else ()), *others])
        ]
        self._columns = {CLASS: problem.classes.column, **dict(enumerate(columns, PROBABILITY + 1))}
        names = problem.classes.titles
        probability = f"P({names[1]})" if len(names) == 2 else "P(predicted)"
        fixed = ["Row", "Used for", problem.classes.column.name, "Predicted", probability]
        self.titles = fixed + [column.title for column in columns]

    def is_number(self, column: int) -> bool:
        if column <= PROBABILITY:
            return column in (ROW, PROBABILITY)
        return self._columns[column].kind == "number"

    def is_wrong(self, row: int) -> bool:
        """Whether a row is misclassified."""
        position = self.problem.positions[row]
        if position < 0 or self.evaluation is None:
            return False
        predicted = self.evaluation.predicted_in(np.array([position]))[0]
        return bool(predicted != self.problem.labels[position])

    def text(self, row: int, column: int) -> str:
        """The text of one cell."""
        problem = self.problem
        position = int(problem.positions[row])
        if column == ROW:
            return problem.table.row_name(row)
        if column in self._columns:
            source = self._columns[column].as_written or self._columns[column]
            return source.text_of(source.values[row])
        if position < 0:
            return "left out" if column == PART else ""
        if column == PART:
            return "training" if position < problem.train.n_rows else "test"
        if self.evaluation is None:
            return ""
        if column == PREDICTED:
            return problem.classes.names[int(self.evaluation.predicted_in(np.array([position]))[0])]
        model = self.evaluation.model
        return f"{_shown_probability(model, model.score_of_row(position))[0]:.4f}"

    def order(self, column: int, descending: bool) -> Indices:
        """The row indices sorted by a column, with empty cells last in either direction."""
        keys = self._sort_keys(column)
        return np.argsort(-keys if descending else keys, kind="stable")

    def _sort_keys(self, column: int) -> Vector:
        problem, evaluation = self.problem, self.evaluation
        if column == ROW:
            return np.arange(problem.table.n_rows, dtype=float)
        if column in self._columns:
            return self._columns[column].values
        keys = np.full(problem.table.n_rows, 2.0 if column == PART else np.nan)
        if column == PART:
            keys[problem.table_rows] = np.arange(len(problem.table_rows)) >= problem.train.n_rows
        elif evaluation and column == PREDICTED:
            keys[problem.table_rows] = evaluation.predicted
        elif evaluation:
            model = evaluation.model
            blocks = [_shown_probability(model, scores) for scores in model.all_scores()]
            keys[problem.table_rows] = np.concatenate(blocks)
        return keys


def _shown_probability(model: Model, scores: Matrix) -> Vector:
    """The probability of the positive class, or with more than two classes the largest one."""
    probabilities = model.probabilities(scores)
    shown: Vector = probabilities[1] if len(probabilities) == 2 else probabilities.max(axis=0)
    return shown
