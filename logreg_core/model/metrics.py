"""How well a model predicts: the confusion matrix, log loss and ROC curves."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from logreg_core.arrays import Cases, Indices, Mask, Matrix, Vector
from logreg_core.data.blocks import scores_in_parts
from logreg_core.data.problem import Problem
from logreg_core.data.task import Classes
from logreg_core.families import Family
from logreg_core.model.prediction import Model, predicted_labels

_MAX_CURVE_POINTS = 600

METRIC_TITLES = ("Accuracy", "Baseline", "Precision", "Recall", "F1", "Log loss", "AUC")


@dataclass(frozen=True, eq=False)
class ConfusionMatrix:
    """The number of rows with each pairing of true class and predicted class."""

    counts: Indices  # (true class, predicted class)

    @classmethod
    def of(cls, labels: Indices, predicted: Indices, cases: Cases | None, classes: int) -> Self:
        """Count the pairings, given each row's number of cases, or None if each is one."""
        counts = np.bincount(labels.astype(np.int16) * classes + predicted, cases, classes**2)
        return cls(counts.astype(np.int64).reshape(classes, classes))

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
            part = slice(done, done + scores.shape[1])
            is_positive = problem.labels[part] == positives
            is_correct, cases = (scores >= 0) == is_positive, problem.counts_of(part)
            correct += is_correct.sum(axis=1) if cases is None else is_correct @ cases
        done += scores.shape[1]

    predicted = np.concatenate(parts)
    train, test = (
        ConfusionMatrix.of(problem.labels[rows], predicted[rows], problem.counts_of(rows), classes)
        for rows in (slice(m), slice(m, None))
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
class ScoredRows:
    """Some rows' scores and true labels, from which each metric follows."""

    family: Family
    classes: Classes
    majority: int  # the commonest label in training, which the baseline always predicts
    scores: Matrix
    labels: Indices
    counts: Cases | None = None
    is_separated: bool = False  # some scores are from separable rows, and so of an arbitrary size

    @classmethod
    def of_problem(cls, problem: Problem, scores: Matrix, labels: Indices) -> Self:
        return cls(
            problem.family, problem.classes, int(problem.training_counts.argmax()), scores, labels
        )

    @classmethod
    def of(cls, model: Model, test: bool) -> Self:
        """A model's test or training rows, which must not be empty."""
        problem = model.problem
        rows = slice(problem.train.n_rows, None) if test else slice(problem.train.n_rows)
        parts = scores_in_parts(problem.test if test else problem.train, model.theta)
        scored = cls.of_problem(problem, np.hstack(list(parts)), problem.labels[rows])
        return replace(scored, counts=problem.counts_of(rows))

    @property
    def n_cases(self) -> int:
        return len(self.labels) if self.counts is None else int(self.counts.sum())

    @cached_property
    def probabilities(self) -> Matrix:
        return self.family.probabilities(self.scores)

    @cached_property
    def losses(self) -> Vector:
        """Each row's −log(the probability of its true class)."""
        if len(self.scores) == 1:
            against = np.where(self.labels == 1, -self.scores[0], self.scores[0])
            return np.asarray(np.logaddexp(0, against))
        return self.family.row_losses(self.scores)[self.labels, np.arange(len(self.labels))]

    @cached_property
    def log_loss(self) -> float:
        """The mean of the cases' losses, with no class weights."""
        return float(np.average(self.losses, weights=self.counts))

    @cached_property
    def curves(self) -> tuple[RocCurves, ...]:
        """The curves of each of `classes.positives`."""
        # Logs tell apart probabilities that would all round to 0 or 1.
        ranks = self.scores if len(self.scores) == 1 else -self.family.row_losses(self.scores)
        pairs = zip(ranks, self.classes.positives, strict=True)
        return tuple(_curves(values, self.labels == label, self.counts) for values, label in pairs)

    @property
    def auc(self) -> float:
        return _nanmean(np.array([each.auc for each in self.curves]))

    def confusion(self, threshold: float) -> ConfusionMatrix:
        predicted = predicted_labels(self.scores, threshold)
        return ConfusionMatrix.of(self.labels, predicted, self.counts, len(self.classes.names))

    def metrics(self, threshold: float) -> "Metrics":
        return classification_metrics(self.confusion(threshold), self)


def roc_metrics(model: Model, test: bool) -> ScoredRows:
    """Score the test or training rows, and compute their log loss and curves straight away."""
    scored = ScoredRows.of(model, test)
    _ = scored.log_loss, scored.curves
    return scored


def _curves(values: Vector, is_positive: Mask, counts: Cases | None) -> RocCurves:
    """Lower the threshold past each distinct value in turn, counting the true positives `tp`."""
    if is_positive.all() or not is_positive.any():
        return RocCurves(math.nan, math.nan, np.empty((0, 2)), np.empty((0, 2)))
    order = np.argsort(-values)
    cutoffs = np.append(np.flatnonzero(np.diff(values[order])), len(values) - 1)
    tp = np.cumsum((is_positive if counts is None else is_positive * counts)[order])[cutoffs]
    flagged = cutoffs + 1 if counts is None else np.cumsum(counts[order])[cutoffs]
    recall, precision = np.append(0, tp / tp[-1]), tp / flagged
    false_rate = np.append(0, (flagged - tp) / (flagged[-1] - tp[-1]))
    distance = (recall + false_rate) * _MAX_CURVE_POINTS / 2
    shown = np.flatnonzero(np.diff(np.floor(distance), prepend=-1, append=np.inf)[:-1])
    return RocCurves(
        auc=float(np.trapezoid(recall, false_rate)),
        average_precision=float(np.sum(np.diff(recall) * precision)),  # `@` would keep the GIL
        roc=np.column_stack((false_rate[shown], recall[shown])),
        precision_recall=np.column_stack((recall[shown], precision[np.maximum(shown - 1, 0)])),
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


def classification_metrics(confusion: ConfusionMatrix, scored: ScoredRows) -> Metrics:
    """Collect the metrics of some rows, given their confusion matrix."""
    measures = confusion.precision_recall_f1()[:, scored.classes.positives]
    if measures.shape[1] > 1:  # a class that occurs but is never predicted counts as 0
        measures = np.nan_to_num(measures[:, ~np.isnan(measures[2])])
    precision, recall, f1 = map(_nanmean, measures)
    baseline = int(confusion.counts[scored.majority].sum()) / confusion.n_rows
    accuracy = confusion.correct / confusion.n_rows
    return Metrics(accuracy, baseline, precision, recall, f1, scored.log_loss, scored.auc)


def _nanmean(values: Vector) -> float:
    """The mean of the values that are not NaN. Unlike NumPy's, it does not warn if none is."""
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else math.nan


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
