"""How well a model's probabilities order and fit a set of rows, whatever the threshold."""

import math
from dataclasses import dataclass

import numpy as np

from logreg_core.analysis.model import Model
from logreg_core.arrays import Mask, Matrix, Vector
from logreg_core.data.blocks import scores_in_parts

_MOST_POINTS = 600


@dataclass(frozen=True, eq=False)
class RocCurves:
    """One class against the rest. NaN and empty when the rows hold only one of the two."""

    auc: float
    average_precision: float
    roc: Matrix  # (points, 2): false positive rate, true positive rate
    precision_recall: Matrix  # (points, 2): recall, precision


@dataclass(frozen=True, eq=False)
class RocMetrics:
    log_loss: float  # with no penalty and no class weights
    curves: tuple[RocCurves, ...]  # for each of `classes.positives`

    @property
    def auc(self) -> float:
        return mean_of_known(np.array([each.auc for each in self.curves]))


def mean_of_known(values: Vector) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else math.nan


def roc_metrics(model: Model, test: bool) -> RocMetrics:
    """On the test rows or the training rows, of which there must be some."""
    problem = model.problem
    labels = (
        problem.labels[problem.train.n_rows :] if test else problem.labels[: problem.train.n_rows]
    )
    parts = scores_in_parts(problem.test if test else problem.train, model.theta)
    # Logs tell apart probabilities that would all round to 0 or 1.
    logs = np.hstack([_log_probabilities(part, problem.softmax) for part in parts])
    odds = logs[1:] - logs[:1] if len(logs) == 2 else logs
    curves = tuple(
        _curves(values, labels == label)
        for values, label in zip(odds, problem.classes.positives, strict=True)
    )
    return RocMetrics(float(-logs[labels, np.arange(len(labels))].mean()), curves)


def _log_probabilities(scores: Matrix, softmax: bool) -> Matrix:
    if len(scores) == 1:
        scores = np.concatenate((-scores, scores))
    logs = scores if softmax else -np.logaddexp(0, -scores)
    logs = logs - logs.max(axis=0)
    normalised: Matrix = logs - np.log(np.exp(logs).sum(axis=0))
    return normalised


def _curves(values: Vector, is_positive: Mask) -> RocCurves:
    """Lower the threshold past each distinct value in turn, and count what it lets through."""
    if is_positive.all() or not is_positive.any():
        return RocCurves(math.nan, math.nan, np.empty((0, 2)), np.empty((0, 2)))
    order = np.argsort(-values)
    passed = np.append(np.flatnonzero(np.diff(values[order])), len(values) - 1)
    hits = np.cumsum(is_positive[order])[passed]
    recall, precision = np.append(0, hits / hits[-1]), hits / (passed + 1)
    false_rate = np.append(0, (passed + 1 - hits) / (len(values) - hits[-1]))

    along = (recall + false_rate) * _MOST_POINTS / 2
    shown = np.flatnonzero(np.diff(np.floor(along), prepend=-1, append=np.inf)[:-1])
    return RocCurves(
        auc=float(np.trapezoid(recall, false_rate)),
        average_precision=float(np.diff(recall) @ precision),
        roc=np.column_stack((false_rate, recall))[shown],
        precision_recall=np.column_stack((recall, np.append(precision[0], precision)))[shown],
    )
