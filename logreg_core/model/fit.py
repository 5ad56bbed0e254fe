"""A run with its results. The optimum and its statistics are computed when first asked for."""

import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from logreg_core.arrays import Matrix, Vector
from logreg_core.data.checks import Check, run_checks
from logreg_core.data.in_memory import labels_as_given
from logreg_core.data.problem import Problem
from logreg_core.data.summary import table_notes
from logreg_core.errors import CancelCheck, InputError
from logreg_core.formatting import counted, quoted
from logreg_core.model.diagnosis import Remedy, Verdict, remedies, verdict_of
from logreg_core.model.inference import (
    Statistics,
    comparable,
    compute_statistics,
    without_collinear,
)
from logreg_core.model.likelihood_ratio import LikelihoodRatio, feature_tests
from logreg_core.model.metrics import Evaluation, Metrics, ScoredRows, evaluate
from logreg_core.model.polynomial_trial import better_degree
from logreg_core.model.prediction import Model, scores_for
from logreg_core.model.validation import cross_validate, default_folds, out_of_fold
from logreg_core.settings import Settings
from logreg_core.training import kernels
from logreg_core.training.defaults import check_hessian_fits
from logreg_core.training.firth import solve_firth
from logreg_core.training.run import snapshot_at
from logreg_core.training.snapshot import Recording, Snapshot
from logreg_core.training.solver import Optimum, solve
from logreg_core.training.state import CostCurve
from logreg_core.training.timeline import Timeline


@dataclass(frozen=True, eq=False)
class FittedModel:
    """The results for one class's score. Under softmax, all share their steps, cost and verdict."""

    positive: str
    steps: int
    stopped: str | None  # None when it was solved, not stepped
    cost: float
    theta: Vector  # as trained
    coefficients: Vector  # in original units
    history: CostCurve = field(repr=False)
    _fit: "Fit" = field(repr=False)
    _model: int = field(repr=False)

    @property
    def verdict(self) -> str:
        return self._fit.verdicts[self._model].name

    @property
    def statistics(self) -> Statistics:
        """The statistics at the optimum, even if this model's weights are elsewhere."""
        return self._fit.statistics[self._model]


@dataclass(frozen=True, eq=False)
class Fit:
    """A trained or solved model, with its metrics, verdicts, statistics and predictions."""

    snapshot: Snapshot
    seconds: float
    solved: Optimum | None = None  # for an exact fit
    recording: Recording | None = None  # for a stepped one

    def __repr__(self) -> str:
        problem, is_tested = self.problem, self.test_accuracy is not None
        accuracy = (self.test_accuracy if is_tested else self.train_accuracy) or 0
        parts = (
            counted(len(self.classes), "class", "classes"),
            counted(len(self.terms), "term"),
            counted(problem.n_table_rows, "row"),
            "solved exactly" if self.is_at_optimum else counted(self.snapshot.step, "step"),
            f"{'test' if is_tested else 'training'} accuracy {accuracy:.1%}",
        )
        return f"<Fit of {quoted(problem.classes.column.name, 40)}: {', '.join(parts)}>"

    @property
    def settings(self) -> Settings:
        return self.snapshot.settings

    @property
    def problem(self) -> Problem:
        return self.snapshot.problem

    @property
    def classes(self) -> tuple[str, ...]:
        return self.problem.classes.names

    @cached_property
    def labels(self) -> NDArray[Any]:
        """The classes as `predict` gives them: for data in memory, in the labels' own type."""
        return labels_as_given(self.problem.table.columns[self.problem.task.target], self.classes)

    @property
    def terms(self) -> tuple[str, ...]:
        return self.problem.term_names

    @property
    def notes(self) -> tuple[str, ...]:
        task = self.problem.task
        return table_notes(self.problem.table, (task.target, *task.features)) + self.problem.notes

    @cached_property
    def checks(self) -> tuple[Check, ...]:
        """The findings of the data checks, the most serious first."""
        return run_checks(self.problem.table, self.problem.task)

    @cached_property
    def evaluation(self) -> Evaluation:
        return evaluate(self._predictor)

    @property
    def train_accuracy(self) -> float | None:
        return self.evaluation.train.accuracy

    @property
    def test_accuracy(self) -> float | None:
        return self.evaluation.test.accuracy

    @cached_property
    def optimum(self) -> Optimum:
        return self.solved or solve(self.problem)

    @cached_property
    def verdicts(self) -> list[Verdict]:
        models = range(self.problem.n_models)
        return [verdict_of(self.snapshot, self.evaluation, self.optimum, model) for model in models]

    @cached_property
    def statistics(self) -> tuple[Statistics, ...]:
        return compute_statistics(self.optimum)

    @cached_property
    def models(self) -> list[FittedModel]:
        run, found = self.snapshot, []
        for score, name in enumerate(self.problem.score_names):
            n = self.problem.model_of(score)
            steps = self.solved.iterations[n] if self.solved else run.steps[n]
            stopped = None if self.solved else run.stopped[n] or "user"
            weights = run.theta[score], self._predictor.coefficients[score]
            each = FittedModel(name, steps, stopped, run.costs[n], *weights, run.curves[n], self, n)
            found.append(each)
        return found

    @property
    def is_firth(self) -> bool:
        return self.solved is not None and self.solved.is_firth

    @property
    def is_at_optimum(self) -> bool:
        """Whether every model was solved or jumped, and did not merely step near its optimum."""
        return bool(self.solved) or all(each == "optimum" for each in self.snapshot.stopped)

    @cached_property
    def comparable_model(self) -> Model:
        """The run's model, in the same parametrisation as the statistics."""
        return comparable(self._predictor, self.optimum, self.statistics)

    def remedies(self, model: int) -> list[Remedy]:
        """Return the changes that could fix one model's verdict, the likeliest first."""
        verdict, statistics = self.verdicts[model], self.statistics[model]
        better = (
            better_degree(self.problem, model)
            if verdict.name == "converged" and not self.is_firth
            else None
        )
        run = self.snapshot
        found = remedies(verdict, run, run.settings, model, statistics, better, self.checks)
        # An exact fit is made for its intervals, which a penalty would withhold.
        return (
            sorted(found, key=lambda each: not (each.data or each.is_firth))
            if self.solved
            else found
        )

    def metrics(self, test: bool = True) -> Metrics | None:
        """Return the metrics on the test or training rows, or None when there are no such rows."""
        if test and not self.problem.test.n_rows:
            return None
        return ScoredRows.of(self._predictor, test).metrics(self.settings.threshold)

    def cross_validate(self, folds: float = 5) -> list[Metrics]:
        """Return the metrics of each stratified fold, predicted by the optimum of the others."""
        return cross_validate(self.problem, self.settings, folds, firth=self.is_firth)

    @cached_property
    def cross_validated(self) -> Metrics:
        """The metrics of all rows together, each predicted by the optimum of the other folds."""
        scored = out_of_fold(
            self.optimum, self.statistics[0], self.settings, default_folds(self.problem)
        )
        return scored.metrics(self.settings.threshold)

    @cached_property
    def tests(self) -> list[LikelihoodRatio]:
        """The likelihood-ratio test of each whole feature, at the optimum."""
        return feature_tests(self.optimum, self.statistics[0])

    def probabilities(self, rows: Any) -> Matrix:
        """Return (rows, classes) probabilities, for named columns or rows in feature order."""
        return self._predictor.probabilities(scores_for(self._predictor, rows)).T

    def predict(self, rows: Any) -> NDArray[Any]:
        """Return each row's predicted label, for named columns or rows in feature order."""
        return self.labels[self._predictor.predict(scores_for(self._predictor, rows))]

    @cached_property
    def _predictor(self) -> Model:
        return Model(self.problem, self.snapshot.theta, self.settings.threshold)


def train(timeline: Timeline, keep_going: Callable[[int], bool] = lambda step: True) -> Fit:
    """Step a run until every model stops, or until `keep_going(step)` is false."""
    started = time.perf_counter()
    while not timeline.finished and keep_going(timeline.run.step):
        timeline.move_towards(sys.maxsize, slices=10)
    seconds = time.perf_counter() - started
    return Fit(timeline.run.snapshot(), seconds, recording=timeline.recording())


def solve_exactly(
    problem: Problem, settings: Settings, firth: bool = False, check: CancelCheck = lambda: None
) -> Fit:
    """Find a problem's optimum with the exact solver, without taking steps."""
    check_hessian_fits(problem, "The exact solver")
    kernels.load()  # so that it is not timed
    started = time.perf_counter()
    optimum = solve_firth(problem, check) if firth else solve(problem, math.inf, check)
    seconds = time.perf_counter() - started
    if None in optimum.costs:
        raise InputError(
            "The exact solver cannot take this model: its terms are too nearly alike. "
            "Standardise, or use fewer terms or an L2 penalty."
        )
    optimum = without_collinear(optimum)
    return Fit(snapshot_at(optimum, settings), seconds, solved=optimum)


@dataclass(frozen=True, eq=False)
class RunState:
    """A run's current snapshot, with its predictions and its recording."""

    snapshot: Snapshot
    evaluation: Evaluation
    recording: Recording
    furthest: Snapshot  # as far as it has got, which is further when it has been rewound


def run_state_of(
    timeline: Timeline, threshold: float, counts: Evaluation | None = None
) -> RunState:
    """Return a timeline's current state. Passing earlier `counts` saves a pass over the rows."""
    snapshot = timeline.run.snapshot()
    model = Model(snapshot.problem, snapshot.theta, threshold)
    evaluation = replace(counts, model=model, is_current=False) if counts else evaluate(model)
    return RunState(snapshot, evaluation, timeline.recording(), timeline.furthest or snapshot)
