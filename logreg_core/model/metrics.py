"""How well a model predicts: the confusion matrix, ROC curves and cross-validation."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Indices, Mask, Matrix, Vector
from logreg_core.data.blocks import scores_in_parts
from logreg_core.data.problem import Problem, build_problem
from logreg_core.errors import InputError, ProgressCallback
from logreg_core.formatting import quoted
from logreg_core.model.prediction import Model
from logreg_core.settings import Settings
from logreg_core.training.solver import solve

_MAX_CURVE_POINTS = 600
_MAX_FOLDS = 20

METRIC_TITLES = ("Accuracy", "Baseline", "Precision", "Recall", "F1", "Log loss", "AUC")


@dataclass(frozen=True, eq=False)
class ConfusionMatrix:
    """The number of rows with each pairing of true class and predicted class."""

    counts: Indices  # (true class, predicted class)

    @property
    def n_rows(self) -> int:
        return int(self.counts.sum())

    @property
    def correct(self) -> int:
        return int(self.counts.trace())

    @property
    def accuracy(self) -> float | None:
        return self.correct / self.n_rows if self.n_rows else None

    def false_positive_rates(self) -> Vector:
        """For each class, the share of other classes' rows that are predicted as it."""
        with np.errstate(invalid="ignore"):
            false_positives = self.counts.sum(0) - self.counts.diagonal()
            return np.asarray(false_positives / (self.n_rows - self.counts.sum(1)))

    def precision_recall_f1(self) -> Matrix:
        """Return each class's precision, recall and F1 as (3, classes), with NaN for 0/0."""
        correct, predicted, true = self.counts.diagonal(), self.counts.sum(0), self.counts.sum(1)
        with np.errstate(invalid="ignore"):
            return np.array([correct / predicted, correct / true, 2 * correct / (predicted + true)])


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A model's predicted labels, with its confusion matrices on the training and test rows."""

    model: Model
    predicted: Indices  # a label for each row, in training order
    train: ConfusionMatrix
    test: ConfusionMatrix
    correct_by_model: tuple[int, ...]  # training rows on the right side of each model's boundary
    is_current: bool = True  # or else the counts are of a step shortly before the model's

    def predicted_in(self, rows: Indices) -> Indices:
        """Return the predicted labels of some rows, recomputed if `predicted` is out of date."""
        return self.predicted[rows] if self.is_current else self.model.predict_rows(rows)

    def baseline(self, confusion: ConfusionMatrix) -> ConfusionMatrix:
        """Return the confusion matrix of always predicting the majority training class."""
        counts = np.zeros_like(confusion.counts)
        counts[:, self.model.problem.training_counts.argmax()] = confusion.counts.sum(axis=1)
        return ConfusionMatrix(counts)


def evaluate(model: Model) -> Evaluation:
    """Predict every row of a model's problem, and count the outcomes."""
    problem = model.problem
    m, classes = problem.train.n_rows, len(problem.classes.names)
    positives = np.array(problem.classes.positives)[:, None]
    parts, correct, done = [], np.zeros(len(positives), int), 0
    for scores in model.all_scores():
        parts.append(model.predict(scores))
        if done < m and not problem.family.is_joint:
            is_positive = problem.labels[done : done + scores.shape[1]] == positives
            correct += ((scores >= 0) == is_positive).sum(axis=1)
        done += scores.shape[1]

    predicted = np.concatenate(parts)
    cells = problem.labels.astype(np.int16) * classes + predicted
    train, test = (
        ConfusionMatrix(np.bincount(part, minlength=classes**2).reshape(classes, classes))
        for part in (cells[:m], cells[m:])
    )
    by_model = (train.correct,) if problem.family.is_joint else tuple(correct.tolist())
    return Evaluation(model, predicted, train, test, by_model)


@dataclass(frozen=True, eq=False)
class RocCurves:
    """The ROC and precision-recall curves of one class against the rest.

    They are empty, with NaN areas, when the rows hold only one of the two.
    """

    auc: float
    average_precision: float
    roc: Matrix  # (points, 2): false positive rate, true positive rate
    precision_recall: Matrix  # (points, 2): recall, precision


@dataclass(frozen=True, eq=False)
class RocMetrics:
    """The metrics that do not depend on the threshold: log loss, and each class's curves."""

    log_loss: float  # with no penalty and no class weights
    curves: tuple[RocCurves, ...]  # for each of `classes.positives`

    @property
    def auc(self) -> float:
        return _nanmean(np.array([each.auc for each in self.curves]))


def roc_metrics(model: Model, test: bool) -> RocMetrics:
    """Compute the log loss and ROC curves on the test or training rows, which must not be empty."""
    problem = model.problem
    m = problem.train.n_rows
    labels = problem.labels[m:] if test else problem.labels[:m]
    parts = scores_in_parts(problem.test if test else problem.train, model.theta)
    # Logs tell apart probabilities that would all round to 0 or 1.
    logs = np.hstack([-problem.family.row_losses(part) for part in parts])
    odds = logs[1:] - logs[:1] if len(logs) == 2 else logs
    curves = tuple(
        _curves(values, labels == label)
        for values, label in zip(odds, problem.classes.positives, strict=True)
    )
    return RocMetrics(float(-logs[labels, np.arange(len(labels))].mean()), curves)


def _curves(values: Vector, is_positive: Mask) -> RocCurves:
    """Lower the threshold past each distinct value in turn, counting the true positives `tp`."""
    if is_positive.all() or not is_positive.any():
        return RocCurves(math.nan, math.nan, np.empty((0, 2)), np.empty((0, 2)))
    order = np.argsort(-values)
    cutoffs = np.append(np.flatnonzero(np.diff(values[order])), len(values) - 1)
    tp = np.cumsum(is_positive[order])[cutoffs]
    recall, precision = np.append(0, tp / tp[-1]), tp / (cutoffs + 1)
    false_rate = np.append(0, (cutoffs + 1 - tp) / (len(values) - tp[-1]))

    distance = (recall + false_rate) * _MAX_CURVE_POINTS / 2
    shown = np.flatnonzero(np.diff(np.floor(distance), prepend=-1, append=np.inf)[:-1])
    return RocCurves(
        auc=float(np.trapezoid(recall, false_rate)),
        average_precision=float(np.diff(recall) @ precision),
        roc=np.column_stack((false_rate, recall))[shown],
        precision_recall=np.column_stack((recall, np.append(precision[0], precision)))[shown],
    )


class Metrics(NamedTuple):
    """Classification metrics of the positive class, or their macro average. NaN stands for 0/0."""

    accuracy: float
    baseline: float
    precision: float
    recall: float
    f1: float
    log_loss: float
    auc: float


def classification_metrics(evaluation: Evaluation, roc: RocMetrics, test: bool) -> Metrics:
    """Collect the metrics on the test or training rows."""
    confusion = evaluation.test if test else evaluation.train
    measures = confusion.precision_recall_f1()[:, evaluation.model.problem.classes.positives]
    if measures.shape[1] > 1:  # a class that occurs but is never predicted counts as 0
        measures = np.nan_to_num(measures[:, ~np.isnan(measures[2])])
    precision, recall, f1 = map(_nanmean, measures)
    baseline = evaluation.baseline(confusion).correct / confusion.n_rows
    accuracy = confusion.correct / confusion.n_rows
    return Metrics(accuracy, baseline, precision, recall, f1, roc.log_loss, roc.auc)


def _nanmean(values: Vector) -> float:
    """The mean of the values that are not NaN. Unlike NumPy's, it does not warn if none is."""
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else math.nan


def check_folds(problem: Problem, folds: float) -> None:
    """Raise `InputError` unless the problem can be cross-validated with this many folds."""
    most = min(_MAX_FOLDS, len(problem.table_rows))
    if not (2 <= folds <= most and float(folds).is_integer()):
        raise InputError(f"The number of folds must be a whole number from 2 to {most}.")
    counts = np.bincount(problem.labels)
    if np.count_nonzero(counts > 1) < 2:
        lone = quoted(problem.classes.titles[int(np.argmax(counts == 1))])
        raise InputError(
            f"Class {lone} has only one row, so it cannot be both trained and tested on."
        )


def cross_validate(
    problem: Problem,
    settings: Settings,
    folds: float,
    on_progress: ProgressCallback = lambda _: None,
) -> list[Metrics]:
    """Return the metrics of each stratified fold, predicted by the optimum of the other folds."""
    check_folds(problem, folds)
    by_fold = []
    for fold in range(int(folds)):
        part = build_problem(problem.table, problem.task, settings, (fold, int(folds)))
        if not part.test.n_rows:  # each had a level that the other folds lack
            continue
        optimum = solve(part, math.inf, partial(on_progress, fold / folds))
        if None in optimum.costs:
            raise InputError(f"The optimum of fold {fold + 1} was not found. Try a penalty.")
        model = Model(part, optimum.theta, settings.threshold)
        roc = roc_metrics(model, test=True)
        by_fold.append(classification_metrics(evaluate(model), roc, test=True))
    if not by_fold:
        raise InputError("No fold has a row that the others can predict. Use fewer categories.")
    return by_fold


def mean_and_deviation(by_fold: list[Metrics]) -> list[str]:
    """Format each metric as its mean ± its standard deviation over the folds."""
    known = [column[~np.isnan(column)] for column in np.array(by_fold).T]
    return [
        f"{each.mean():.3f} ± {each.std(ddof=1):.3f}" if len(each) > 1 else "–" for each in known
    ]


def null_cost(problem: Problem, model: int) -> float:
    """Return the cost of the intercept-only model, −Σ pₖ·log pₖ over the class shares pₖ."""
    counts = problem.outcome_counts(model)
    shares = np.sign(counts[counts > 0]) if problem.balanced else counts[counts > 0]
    shares = shares / shares.sum()
    return float(-shares @ np.log(shares))


def likelihood_ratio_p(problem: Problem, model: int, cost: float) -> float:
    """The p-value of 2m·(J₀ − J) against χ², where J₀ is the intercept-only model's cost."""
    counts = problem.outcome_counts(model)
    counts = counts[counts > 0]
    # Unequal weights make the rows count as fewer: Kish's effective sample size, (Σw)²/Σw².
    rows = len(counts) ** 2 / np.sum(1 / counts) if problem.balanced else counts.sum()
    statistic = 2 * float(rows) * (null_cost(problem, model) - cost)
    return chi_squared_tail(statistic, len(problem.terms) * (len(counts) - 1))


def chi_squared_tail(statistic: float, degrees: int) -> float:
    """P(χ² > statistic), by its finite series, since SciPy is slow to import."""
    if statistic <= 0 or not degrees:
        return 1.0
    half, is_odd = statistic / 2, degrees % 2
    powers = (n + is_odd / 2 for n in range(degrees // 2))
    series = sum(math.exp(k * math.log(half) - half - math.lgamma(k + 1)) for k in powers)
    return series + (math.erfc(math.sqrt(half)) if is_odd else 0.0)
