"""How well a model does on its training and test rows."""

import math
from dataclasses import dataclass

import numpy as np

from logreg_core.analysis.model import Model
from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.problem import Problem


@dataclass(frozen=True, eq=False)
class ConfusionMatrix:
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
            wrongly = self.counts.sum(0) - self.counts.diagonal()
            return np.asarray(wrongly / (self.n_rows - self.counts.sum(1)))

    def precision_recall_f1(self) -> Matrix:
        """(3, classes), and NaN where one is 0/0."""
        hits, predicted, true = self.counts.diagonal(), self.counts.sum(0), self.counts.sum(1)
        with np.errstate(invalid="ignore"):
            return np.array([hits / predicted, hits / true, 2 * hits / (predicted + true)])


@dataclass(frozen=True, eq=False)
class Evaluation:
    model: Model
    predicted: Indices  # a label for each row, in training order
    train: ConfusionMatrix
    test: ConfusionMatrix
    correct_by_model: tuple[
        int, ...
    ]  # training rows on the right side of each model's own boundary
    is_current: bool = True  # or else the counts are of a step shortly before the model's

    def predicted_in(self, rows: Indices) -> Indices:
        return self.predicted[rows] if self.is_current else self.model.predict_rows(rows)

    def baseline(self, confusion: ConfusionMatrix) -> ConfusionMatrix:
        """What always giving the commonest training class would score on the same rows."""
        counts = np.zeros_like(confusion.counts)
        counts[:, self.model.problem.training_counts.argmax()] = confusion.counts.sum(axis=1)
        return ConfusionMatrix(counts)


def evaluate(model: Model) -> Evaluation:
    problem = model.problem
    m, classes = problem.train.n_rows, len(problem.classes.names)
    positives = np.array(problem.classes.positives)[:, None]
    parts, right, done = [], np.zeros(len(positives), int), 0
    for scores in model.all_scores():
        parts.append(model.predict(scores))
        if done < m and not problem.softmax:
            is_positive = problem.labels[done : done + scores.shape[1]] == positives
            right += ((scores >= 0) == is_positive).sum(axis=1)
        done += scores.shape[1]

    predicted = np.concatenate(parts)
    cells = problem.labels.astype(np.int16) * classes + predicted
    train, test = (
        ConfusionMatrix(np.bincount(part, minlength=classes**2).reshape(classes, classes))
        for part in (cells[:m], cells[m:])
    )
    by_model = (train.correct,) if problem.softmax else tuple(right.tolist())
    return Evaluation(model, predicted, train, test, by_model)


def outcome_counts(problem: Problem, model: int) -> Indices:
    """Training rows of each outcome that one model tells apart."""
    counts = problem.training_counts
    own = counts[problem.classes.positives[model]]
    return counts if problem.softmax else np.array([counts.sum() - own, own])


def null_cost(problem: Problem, model: int) -> float:
    """The lowest cost with an intercept alone."""
    counts = outcome_counts(problem, model)
    shares = np.sign(counts[counts > 0]) if problem.balanced else counts[counts > 0]
    shares = shares / shares.sum()
    return float(-shares @ np.log(shares))


def likelihood_ratio_p(problem: Problem, model: int, cost: float) -> float:
    """The p-value of 2m·(J₀ − J) against χ², where J₀ is the intercept-only model's cost."""
    counts = outcome_counts(problem, model)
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
