"""Train in one call, from Python or the command line."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logreg_core.analysis.metrics import Evaluation, evaluate
from logreg_core.analysis.model import Model, labels_from, probabilities_from
from logreg_core.analysis.new_rows import feature_values
from logreg_core.analysis.wording import model_names
from logreg_core.arrays import Matrix, Vector
from logreg_core.data.in_memory import table_from
from logreg_core.data.loading import load
from logreg_core.data.problem import Problem, build_problem
from logreg_core.data.source import ColumnName
from logreg_core.data.summary import table_notes
from logreg_core.data.table import Table
from logreg_core.data.task import task_from_names
from logreg_core.settings import Settings
from logreg_core.training.history import CostCurve
from logreg_core.training.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class FittedModel:
    """One class against the others."""

    positive: str
    steps: int
    stopped: str
    cost: float
    theta: Vector  # as trained
    coefficients: Vector  # in the data's own units
    history: CostCurve


@dataclass(frozen=True, eq=False)
class Fit:
    snapshot: Snapshot
    evaluation: Evaluation
    seconds: float

    @property
    def problem(self) -> Problem:
        return self.snapshot.problem

    @property
    def classes(self) -> tuple[str, ...]:
        return self.problem.classes.names

    @property
    def terms(self) -> tuple[str, ...]:
        return self.problem.term_names

    @property
    def notes(self) -> tuple[str, ...]:
        task = self.problem.task
        return table_notes(self.problem.table, (task.target, *task.features)) + self.problem.notes

    @property
    def train_accuracy(self) -> float | None:
        return self.evaluation.train.accuracy

    @property
    def test_accuracy(self) -> float | None:
        return self.evaluation.test.accuracy

    @property
    def models(self) -> list[FittedModel]:
        run = self.snapshot
        return [
            FittedModel(
                positive=name,
                steps=run.steps[n],
                stopped=run.stopped[n] or "user",
                cost=run.costs[n],
                theta=run.theta[n],
                coefficients=self.evaluation.model.coefficients[n],
                history=run.curves[n],
            )
            for n, name in enumerate(model_names(self.problem))
        ]

    def probabilities(self, rows: Any) -> Matrix:
        """(rows, classes), for named columns or for rows of values in the order of the features."""
        return probabilities_from(self._scores(rows)).T

    def predict(self, rows: Any) -> NDArray[np.str_]:
        return np.array(self.classes)[labels_from(self._scores(rows))]

    def _scores(self, rows: Any) -> Matrix:
        return self.evaluation.model.scores_at(feature_values(self.problem, rows))


def fit(
    data: str | PathLike[str] | Table | Mapping[str, Any],
    *,
    target: ColumnName | None = None,
    features: Sequence[ColumnName] | None = None,
    classes: Sequence[object] | None = None,
    positive: object = None,
    cut: float | None = None,
    keep_going: Callable[[int], bool] = lambda step: True,
    **settings: Any,
) -> Fit:
    """Train by gradient descent until every model stops, or `keep_going(step)` is false.

    `data` is a path, a built-in name, a Table, a dict of columns or a data frame. `settings` are
    the fields of `Settings`. Anything that cannot be used raises `InputError`.
    """
    chosen = Settings(**settings)
    if isinstance(data, str | PathLike):
        data = load(data)
    table = data if isinstance(data, Table) else table_from(data)
    task = task_from_names(table, target, features, classes, positive, cut)
    problem = build_problem(table, task, chosen)

    from logreg_core.training.run import Run  # loads Numba, which bad input need not wait for

    run = Run(problem, chosen)
    started = time.perf_counter()
    while not run.finished and keep_going(run.step):
        run.advance(10 * run.batch)
    seconds = time.perf_counter() - started
    snapshot = run.snapshot()
    return Fit(snapshot, evaluate(Model(problem, snapshot.theta)), seconds)
