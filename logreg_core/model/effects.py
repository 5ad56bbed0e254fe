"""Predicted probabilities against one feature, averaged over the rows (predictive margins).

Every row is given the same value of the feature and keeps its other values. The standard error of
the mean probability comes from the delta method.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.blocks import rows_of
from logreg_core.data.preprocessing import Term, multiplied
from logreg_core.data.problem import Problem
from logreg_core.data.table import Column
from logreg_core.families import SOFTMAX
from logreg_core.gradient_descent import sigmoid
from logreg_core.model.inference import Z_95, Covariance, Statistics
from logreg_core.model.prediction import Model, predicted_labels

MAX_ROWS, MAX_LEVELS, _MAX_LINES = 10_000, 100, 7
_GRID_POINTS, _RUG_ROWS = 41, 400
_TAIL = 0.005  # of a large table's values at each end, which would leave most of the plot empty


class Comparison(NamedTuple):
    """Two classes, by label. Odds and probabilities are of `positive` rather than `against`."""

    positive: int
    against: int


class EffectCurve(NamedTuple):
    """The mean probability of one class at each value of a feature. NaN errors are withheld."""

    name: str  # of the class or of the moderator's value, where there are several curves
    label: int
    probabilities: Vector
    standard_errors: Vector

    @property
    def interval(self) -> Matrix:
        """(2, values): the 95% Wald interval, cut off at 0 and 1."""
        reach = Z_95 * self.standard_errors
        return np.asarray(np.clip(self.probabilities + np.array([-reach, reach]), 0, 1))


class Effect(NamedTuple):
    """The curves of one feature, and some rows' values of it for a rug."""

    column: Column
    values: Vector
    is_discrete: bool
    curves: tuple[EffectCurve, ...]
    rug: Vector
    rug_labels: Indices
    moderator: Column | None  # the interacting feature, with a curve for each of its values

    def text_of(self, n: int) -> str:
        """The feature's value at one point of the curves, as text."""
        step = float(np.ptp(self.values)) / _GRID_POINTS
        decimals = 99 if self.is_discrete or not step else max(0, -math.floor(math.log10(step)))
        return self.column.text_of(round(float(self.values[n]), decimals))


@dataclass(frozen=True, eq=False)
class Margins:
    """Computes effects on the probabilities of some classes, over the rows of those classes."""

    model: Model
    statistics: Statistics
    labels: tuple[int, ...]  # with two, only the last has a curve

    @property
    def problem(self) -> Problem:
        return self.model.problem

    @cached_property
    def _all_rows(self) -> Indices:
        labels = self.problem.labels[: self.problem.train.n_rows]
        if len(self.labels) == len(self.problem.classes.names):
            return np.arange(len(labels))
        return np.flatnonzero(np.isin(labels, self.labels))

    @cached_property
    def rows(self) -> Indices:
        """The training rows to average over: all of them, or in a large table a random sample."""
        if not self.is_sampled:
            return self._all_rows
        return np.sort(np.random.default_rng(0).choice(self._all_rows, MAX_ROWS, replace=False))

    @property
    def is_sampled(self) -> bool:
        return len(self._all_rows) > MAX_ROWS

    @cached_property
    def weights(self) -> Vector:
        counts = self.problem.counts_of(self.rows)
        return np.ones(len(self.rows)) if counts is None else counts.astype(float)

    @cached_property
    def x(self) -> Matrix:
        return rows_of(self.problem.train, self.rows)

    @cached_property
    def _values(self) -> dict[int, Vector]:
        columns = {*self.problem.inputs, *self.problem.task.features}
        return {each: self.problem.values(each, self.rows) for each in columns}

    def within_class_deviation(self, feature: int) -> float:
        """A feature's standard deviation about the mean of each row's class."""
        values, labels = self._values[feature], self.problem.labels[self.rows]
        sizes = np.maximum(np.bincount(labels, self.weights), 1)
        offsets = values - (np.bincount(labels, self.weights * values) / sizes)[labels]
        return float(np.sqrt(np.average(offsets**2, weights=self.weights)))

    def moderators_of(self, feature: int) -> list[int]:
        """The inputs that share an interaction, a formula or a polynomial term with an input."""
        table = self.problem.table
        shared = (
            {source for each in features for source in table.sources_of(each)}
            for features in dict.fromkeys(term.features for term in self.problem.terms)
        )
        others = dict.fromkeys(n for each in shared if feature in each for n in sorted(each))
        return sorted((n for n in others if n != feature), key=lambda n: not self._is_discrete(n))

    def effect(self, feature: int, moderator: int | None = None) -> Effect:
        """The effect of an input, with a curve for each of some values of `moderator`."""
        columns, grid = self.problem.table.columns, self._grid(feature)
        settings: dict[str, dict[int, Vector]] = {"": {feature: grid[:, None]}}
        if moderator is not None:
            name, text_of = columns[moderator].name, columns[moderator].text_of
            settings = {
                f"{name} = {text_of(value) if self._is_discrete(moderator) else f'{value:.6g}'}": {
                    feature: grid[:, None],
                    moderator: np.array([[value]]),
                }
                for value in self._moderator_values(moderator)
            }
        curves = (each for name, at in settings.items() for each in self._curves(name, at))
        some = np.random.default_rng(0).permutation(len(self.rows))[:_RUG_ROWS]
        return Effect(
            column=columns[feature],
            values=grid,
            is_discrete=self._is_discrete(feature),
            curves=tuple(curves),
            rug=self._values[feature][some],
            rug_labels=self.problem.labels[self.rows[some]],
            moderator=None if moderator is None else columns[moderator],
        )

    def _is_discrete(self, feature: int) -> bool:
        column = self.problem.table.columns[feature]
        return column.kind != "number" or (column.n_distinct or 3) <= 2

    def _present(self, feature: int) -> tuple[Vector, Vector]:
        is_present = ~np.isnan(self._values[feature])
        if not is_present.any():
            return np.zeros(1), np.ones(1)
        return self._values[feature][is_present], self.weights[is_present]

    def _commonest(self, feature: int, most: int) -> Vector:
        values, weights = self._present(feature)
        distinct, which = np.unique(values, return_inverse=True)
        return np.sort(distinct[np.argsort(-np.bincount(which, weights), kind="stable")[:most]])

    def quantiles(self, feature: int, shares: list[float]) -> Vector:
        values, weights = self._present(feature)
        return np.quantile(values, shares, weights=weights, method="inverted_cdf")

    def _grid(self, feature: int) -> Vector:
        if self._is_discrete(feature):
            factors = (term.powers[0][0] for term in self.problem.terms if term.is_linear)
            collinear = self.statistics.collinear_terms
            unknown = [
                each.level for each in factors if each.feature == feature and each.name in collinear
            ]
            return np.array(
                [each for each in self._commonest(feature, MAX_LEVELS) if each not in unknown]
            )
        values = self._present(feature)[0]
        low, high = self.quantiles(feature, [_TAIL, 1 - _TAIL])
        if high - low > 0.7 * np.ptp(values) or low == high:
            low, high = values.min(), values.max()
        return np.linspace(low, high, _GRID_POINTS)

    def _moderator_values(self, feature: int) -> list[float]:
        if self._is_discrete(feature) or (self.problem.table.columns[feature].n_distinct or 9) <= 4:
            return list(self._commonest(feature, _MAX_LINES))
        typical = self.quantiles(feature, [0.1, 0.5, 0.9])
        return sorted({float(each) for each in typical})

    def _curves(self, name: str, setting: Mapping[int, Vector]) -> list[EffectCurve]:
        problem, x = self.problem, self.x
        values = self._values | (changed := problem.with_added(setting, self._values))
        new = {
            n: _term_at(term, values)
            for n, term in enumerate(problem.terms, start=1)
            if not term.features.isdisjoint(changed)
        }
        theta = self.model.by_class[list(self.labels)]
        others = np.delete(np.arange(x.shape[1]), list(new))
        # Most changed terms are the same in every row, and are cheap to add up first.
        shift = np.zeros((len(theta), max(map(len, setting.values())), 1))
        with np.errstate(all="ignore"):
            for n in sorted(new, key=lambda n: new[n].size):
                shift = shift + theta[:, n, None, None] * new[n]
            p = SOFTMAX.probabilities((theta[:, others] @ x[:, others].T)[:, None] + shift)
            weights = np.isfinite(p[0]) * self.weights  # a formula may have no value in some rows
            weights, p = weights / weights.sum(axis=1, keepdims=True), np.nan_to_num(p)

        covariance, curves = self._covariance_for(new), []
        for k in range(len(theta)) if len(theta) > 2 else [1]:
            errors = np.full(len(weights), np.nan)
            if covariance:
                gradients = np.zeros((len(weights), len(problem.classes.names), x.shape[1]))
                for j, label in enumerate(self.labels):
                    slopes = weights * p[k] * ((j == k) - p[j])
                    # `@` keeps the GIL if its result is small, even while it waits for BLAS.
                    gradients[:, label], totals = np.dot(slopes, x), slopes.sum(axis=1)
                    for n, term in new.items():
                        is_constant = term.shape[1] == 1
                        gradients[:, label, n] = (
                            totals * term[:, 0] if is_constant else np.nansum(slopes * term, axis=1)
                        )
                errors = covariance.standard_errors(gradients)
            title = problem.classes.titles[self.labels[k]] if len(theta) > 2 else name
            curves.append(EffectCurve(title, self.labels[k], (weights * p[k]).sum(axis=1), errors))
        return curves

    def _covariance_for(self, terms: Mapping[int, Vector]) -> Covariance | None:
        """The covariance, unless one of these terms has no finite estimate."""
        covariance = self.statistics.covariance
        if covariance is None or not self.statistics.unbounded_terms:
            return covariance
        to_own = self.problem.terms.to_own_units[list(terms)]
        pairs = (Comparison(label, self.labels[0]) for label in self.labels[1:])
        is_bounded = not any(
            covariance.is_unbounded(covariance.between(*each, to_own)).any() for each in pairs
        )
        return covariance if is_bounded else None


def _term_at(term: Term, values: Mapping[int, Vector]) -> Vector:
    coded = {factor: factor.transform(values[factor.feature]) for factor, _ in term.powers}
    return np.atleast_2d((multiplied(term.powers, coded) - term.centre) / term.spread)


class RowPrediction(NamedTuple):
    """One row's probabilities, and what each feature adds to its log-odds for a comparison."""

    label: int
    probabilities: Vector
    intervals: Matrix  # (2, classes), NaN where they are withheld
    baseline: float  # the log-odds with every term at its mean
    contributions: dict[tuple[int, ...], float]  # by a feature, or the features of a product


def predict_row(
    margins: Margins, threshold: float, row: Mapping[int, float]
) -> RowPrediction | None:
    """Predict from a value for each input. None where a term has no value, as at log(0).

    The log-odds are of the last of the two classes of `margins` against the first.
    """
    model, statistics, (against, positive) = margins.model, margins.statistics, margins.labels
    problem, theta = model.problem, model.by_class
    values = problem.with_added({n: np.array([value], float) for n, value in row.items()})
    with np.errstate(all="ignore"):
        x = np.array([1.0, *(_term_at(term, values).item() for term in problem.terms)])
        if not np.isfinite(theta @ x).all():
            return None
    p, errors = SOFTMAX.probabilities((theta @ x)[:, None])[:, 0], np.full(len(theta), np.nan)
    if covariance := statistics.covariance:
        # The gradient of each class's log-odds, which stays informative where p is nearly 0 or 1.
        other_scores = np.where(np.eye(len(p)), -np.inf, theta @ x)
        slopes = np.eye(len(p)) - SOFTMAX.probabilities(other_scores.T).T
        gradients = slopes[:, :, None] * x
        errors = np.where(
            covariance.is_unbounded(gradients, 1e-4), np.nan, covariance.standard_errors(gradients)
        )
    weights, means = theta[positive] - theta[against], np.average(margins.x, 0, margins.weights)
    contributions: dict[tuple[int, ...], float] = {}
    for term, amount in zip(problem.terms, (weights * (x - means))[1:].tolist(), strict=True):
        members = tuple(sorted(term.features))
        contributions[members] = contributions.get(members, 0.0) + amount
    label = int(predicted_labels((model.theta @ x)[:, None], threshold)[0])
    log_odds = np.array([SOFTMAX.log_odds(theta @ x, k) for k in range(len(p))])
    intervals = sigmoid(log_odds + Z_95 * np.outer([-1, 1], errors))
    return RowPrediction(label, p, intervals, float(weights @ means), contributions)
