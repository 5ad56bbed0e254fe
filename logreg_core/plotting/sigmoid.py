"""Where each row lies on one model's sigmoid curve."""

import math
from dataclasses import dataclass

import numpy as np

from logreg_core.arrays import Indices, Mask, Vector
from logreg_core.model.prediction import Model

MAX_SINGLE_ROWS = 1000
_BINS = 120
_LIMITS = (6, 10, 15, 20, 30, 50, 70)


@dataclass(frozen=True, eq=False)
class ScoreDistribution:
    """Each row's log-odds z under one of a model's scores, with a histogram of them."""

    model: Model
    score: int
    z: Vector  # of every row, in training order
    limit: float  # every z is within this of 0
    counts: Indices  # (2, bins) of other and of positive rows, from −limit to limit
    drawn_rows: Indices  # all rows or, where they are many, one of each class in each bin

    @property
    def worst_loss(self) -> float:
        labels = self.model.problem.labels[self.drawn_rows]
        return float(row_loss(self.z[self.drawn_rows], labels == self.positive).max())

    @property
    def positive(self) -> int:
        return self.model.problem.classes.positives[self.score]


def row_loss(z: Vector, y: Vector | Mask | float) -> Vector:
    """Return the log loss: −log σ(z) where y is 1, and −log(1 − σ(z)) where it is 0."""
    return np.logaddexp(0, np.where(y, -z, z))


def score_distribution(model: Model, score: int) -> ScoreDistribution:
    """Compute every row's z for one score, and bin them over a round range about 0."""
    problem = model.problem
    with np.errstate(all="ignore"):
        z = np.concatenate([problem.family.log_odds(part, score) for part in model.all_scores()])
    z = np.clip(np.nan_to_num(z, copy=False), -1e300, 1e300, out=z)
    largest = max(float(z.max()), -float(z.min()), abs(model.cutoff), 1)
    decade = 10.0 ** max(0, math.ceil(math.log10(largest / _LIMITS[-1])))
    limit = next(each * decade for each in _LIMITS if each * decade >= largest * (1 - 1e-9))
    bins = np.minimum(((z + limit) * (_BINS / 2 / limit)).astype(np.intp), _BINS - 1)
    classes, positive = len(problem.classes.names), problem.classes.positives[score]
    cells = bins * classes + problem.labels
    by_class = (
        np.bincount(cells, problem.counts, _BINS * classes).astype(int).reshape(_BINS, classes)
    )
    counts = np.array([by_class.sum(axis=1) - by_class[:, positive], by_class[:, positive]])
    drawn = np.arange(len(z))
    if len(z) > MAX_SINGLE_ROWS:
        one_of_each = np.full(_BINS * classes, -1)
        one_of_each[cells] = drawn
        drawn = one_of_each[one_of_each >= 0]
    return ScoreDistribution(model, score, z, limit, counts, drawn)
