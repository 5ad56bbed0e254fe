"""A problem's weights, and what they predict.

Scores are (scores, ...) and probabilities (classes, ...). Two classes share one score.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from logreg_core.analysis.centring import Centring, centring_of
from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.blocks import rows_of, scores_in_parts
from logreg_core.data.coding import term_values
from logreg_core.data.problem import Problem
from logreg_core.data.terms import multiplied
from logreg_core.training.probability import probabilities_from

_CACHED_CELLS, _FEWEST_ROWS = 200_000, 4096
_UNSEEN_SHARE = 1e-3


@dataclass(frozen=True, eq=False)
class Model:
    problem: Problem
    theta: Matrix  # (scores, 1 + terms), as trained
    threshold: float = 0.5  # counts with two classes only
    slice_values: Mapping[int, float] = field(
        default_factory=dict
    )  # where a slice leaves the means

    @property
    def is_blank(self) -> bool:
        """Every class ties everywhere, as at a start from zero."""
        return not (self.theta if len(self.theta) == 1 else self.theta - self.theta[0]).any()

    @property
    def cutoff(self) -> float:
        """The score at which the probability equals the threshold."""
        return math.log(self.threshold / (1 - self.threshold)) if len(self.theta) == 1 else 0.0

    @cached_property
    def coefficients(self) -> Matrix:
        """The same scores, written for the data's own units."""
        return self.theta @ self.problem.terms.to_own_units.T

    @property
    def centring(self) -> Centring:
        return centring_of(self.problem)

    def looks_like(self, other: "Model") -> bool:
        """So nearly the same that a small plot of standardised terms could not tell them apart."""
        if (self.problem, self.threshold) != (other.problem, other.threshold):
            return False
        apart, size = np.abs(self.theta - other.theta), np.abs(self.theta).max(axis=1)
        return self.problem.scaled and bool((apart.max(axis=1) < _UNSEEN_SHARE * size).all())

    def binary_model(self, score: int) -> "Model":
        """One class's own model in one-vs-rest, whose boundary is where its σ(z) is 0.5."""
        return (
            self
            if len(self.theta) == 1
            else Model(self.problem, self.theta[[score]], 0.5, self.slice_values)
        )

    def with_weight(self, score: int, term: int, weight: float, own_units: bool) -> Matrix:
        """θ with one weight changed. The others stay as they are shown in the same units."""
        theta = self.theta.copy()
        if own_units:
            from_trained = self.centring.from_trained
            coefficients = from_trained @ theta[score]
            coefficients[term] = weight
            theta[score] = np.linalg.solve(from_trained, coefficients)
        else:
            theta[score, term] = weight
        return theta

    def probabilities(self, scores: Matrix) -> Matrix:
        return probabilities_from(scores, self.problem.softmax)

    def predict(self, scores: Matrix) -> Indices:
        """The class with the top score. With two classes, a tie with the threshold is positive."""
        labels = scores[0] >= self.cutoff if len(scores) == 1 else scores.argmax(axis=0)
        return np.asarray(labels, np.int8)

    def scores_at(self, values: Mapping[int, Vector]) -> Matrix:
        """z at feature values that broadcast together. Others are held, or at their means."""
        slice_values = {
            f: np.array(value) for f, value in self.slice_values.items() if f not in values
        }
        values, slice_values = (
            self.problem.with_added(values, slice_values),
            self.problem.with_added(slice_values),
        )
        at = frozenset((f, float(value)) for f, value in slice_values.items() if f not in values)
        shape = np.broadcast_shapes(*(each.shape for each in values.values()))
        mixing, products = self.problem.terms.sliced(frozenset(values), at)
        coded = {
            f: f.transform(values[f.feature]) for f in {f for each in products for f, _ in each}
        }
        weights = (self.theta @ mixing).T.reshape(len(products), -1, *(1,) * len(shape))
        # On a grid most products vary along one axis only, and are cheap to add up first.
        by_shape: dict[tuple[int, ...], Matrix] = {}
        for weight, powers in zip(weights, products, strict=True):
            part = weight * multiplied(powers, coded)
            by_shape[part.shape] = by_shape.get(part.shape, 0) + part
        return np.broadcast_to(sum(by_shape.values()), (len(self.theta), *shape))

    def scores_of_new_rows(self, values: Mapping[int, Vector]) -> Matrix:
        """z from a column of values for each feature. It is not finite where a value is not."""
        terms, rows = self.problem.terms, len(next(iter(values.values())))
        scores = np.empty((len(self.theta), rows))
        # Few enough rows at a time for their terms to stay in the processor's cache.
        x = np.empty((len(terms), min(rows, max(_CACHED_CELLS // (1 + len(terms)), _FEWEST_ROWS))))
        with np.errstate(all="ignore"):
            for first in range(0, rows, x.shape[1] or 1):
                part = slice(first, first + x.shape[1])
                filling = x[:, : len(range(rows)[part])]
                for n, column in enumerate(term_values(terms, values, part)):
                    filling[n] = column
                scores[:, part] = self.theta[:, 1:] @ filling + self.theta[:, :1]
        return scores

    def score_of_row(self, row: int) -> Matrix:
        return self._scores_of_rows(np.array([row]))

    def predict_rows(self, rows: Indices) -> Indices:
        return self.predict(self._scores_of_rows(rows))

    def _scores_of_rows(self, rows: Indices) -> Matrix:
        """z for rows in training order, from all their features, as (scores, rows)."""
        train, test = self.problem.train, self.problem.test
        is_test = rows >= train.n_rows
        x = np.empty((len(rows), self.theta.shape[1]))
        x[~is_test] = rows_of(train, rows[~is_test])
        x[is_test] = rows_of(test, rows[is_test] - train.n_rows)
        return self.theta @ x.T

    def all_scores(self) -> Iterator[Matrix]:
        """z for every row of the problem, in training order, a part at a time."""
        for blocks in (self.problem.train, self.problem.test):
            yield from scores_in_parts(blocks, self.theta)
