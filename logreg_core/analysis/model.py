"""A problem's weights, and what they predict.

Scores are (models, ...) and probabilities (classes, ...). Two classes share one model.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.blocks import row_of, scores_in_parts
from logreg_core.data.problem import Problem


def sigmoid(z: Matrix) -> Matrix:
    """σ(z) = 1 / (1 + e⁻ᶻ). Where e⁻ᶻ overflows to infinity the result is 0, as it should be."""
    with np.errstate(over="ignore"):
        h: Matrix = 1 / (1 + np.exp(-z))
    return h


def probabilities_from(scores: Matrix) -> Matrix:
    """One-vs-rest divides each class's σ(z) by their sum."""
    if len(scores) == 1:
        return sigmoid(np.concatenate((-scores, scores)))
    # Far below zero σ(z) is eᶻ, so a common shift keeps the ratios and avoids 0/0.
    top = scores.max(axis=0)
    raw = sigmoid(np.where(top < -40, scores - top - 40, scores))
    normalised: Matrix = raw / raw.sum(axis=0)
    return normalised


def labels_from(scores: Matrix) -> Indices:
    """The class with the top score. With two classes, a tie is positive."""
    labels = scores[0] >= 0 if len(scores) == 1 else scores.argmax(axis=0)
    return np.asarray(labels, np.int8)


@dataclass(frozen=True, eq=False)
class Model:
    problem: Problem
    theta: Matrix  # (models, 1 + terms), as trained

    @property
    def is_blank(self) -> bool:
        """Every class ties everywhere, as at a start from zero."""
        return not (self.theta if len(self.theta) == 1 else self.theta - self.theta[0]).any()

    @cached_property
    def coefficients(self) -> Matrix:
        """Rewrite z = θ₀ + Σ θⱼ·(xⱼ − centreⱼ)/spreadⱼ as z = b₀ + Σ bⱼ·xⱼ, in the data's units."""
        terms = self.problem.terms
        slopes = self.theta[:, 1:] / np.array([term.spread for term in terms])
        intercepts = self.theta[:, 0] - slopes @ np.array([term.centre for term in terms])
        return np.column_stack((intercepts, slopes))

    def scores_at(self, values: Mapping[int, Vector]) -> Matrix:
        """z at feature values that broadcast together. Other features are at their means."""
        terms = self.problem.terms
        held = [1.0, *(0.0 if term.feature in values else term.at_mean for term in terms)]
        shape = np.broadcast_shapes(*(each.shape for each in values.values()))
        by_model = (slice(None), *(None,) * len(shape))
        scores = (self.theta @ held)[by_model]
        for feature, given in values.items():
            scores = scores + sum(
                weights[by_model] * term.of(given)
                for weights, term in zip(self.theta.T[1:], terms, strict=True)
                if term.feature == feature
            )
        return np.broadcast_to(scores, (len(self.theta), *shape))

    def score_of_row(self, row: int) -> Matrix:
        """z for one row in training order, from all its features, as (models, 1)."""
        train, test = self.problem.train, self.problem.test
        x = row_of(train, row) if row < train.rows else row_of(test, row - train.rows)
        return self.theta @ x[:, None]

    def all_scores(self) -> Iterator[Matrix]:
        """z for every row of the problem, in training order, a part at a time."""
        for blocks in (self.problem.train, self.problem.test):
            yield from scores_in_parts(blocks, self.theta)
