"""A problem's weights, and what they predict for its own rows and for new ones.

Scores are (scores, ...) and probabilities (classes, ...). Two classes share one score.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from logreg_core.arrays import Indices, Mask, Matrix, Vector
from logreg_core.data.blocks import rows_of, scores_in_parts
from logreg_core.data.in_memory import column_like, column_names, named_columns
from logreg_core.data.labels import label_key
from logreg_core.data.missing_codes import without_codes
from logreg_core.data.preprocessing import (
    Factor,
    Terms,
    bracketed,
    evenly_sampled,
    fill_value,
    filled,
    median_and_deviation,
    multiplied,
    product_name,
    term_values,
)
from logreg_core.data.problem import Problem
from logreg_core.data.table import Column, find_column
from logreg_core.errors import InputError
from logreg_core.formatting import counted, listed, quoted

_MAX_CANCELLATION = 1e4  # (median / deviation)ᵖ, which would cost four more digits
_CACHED_CELLS, _MIN_ROWS = 200_000, 4096
_INVISIBLE_CHANGE = 1e-3  # as a share of the largest weight


@dataclass(frozen=True, eq=False)
class Model:
    """A problem's weights θ and decision threshold, which together make predictions."""

    problem: Problem
    theta: Matrix  # (scores, 1 + terms), as trained
    threshold: float = 0.5  # counts with two classes only
    slice_values: Mapping[int, float] = field(default_factory=dict)  # for features not plotted

    @property
    def is_blank(self) -> bool:
        """Whether all classes have equal scores everywhere, as they do at θ = 0."""
        return not (self.theta if len(self.theta) == 1 else self.theta - self.theta[0]).any()

    @property
    def cutoff(self) -> float:
        """The score at which the probability equals the threshold."""
        return math.log(self.threshold / (1 - self.threshold)) if len(self.theta) == 1 else 0.0

    @cached_property
    def coefficients(self) -> Matrix:
        """θ converted to the data's original units, as (scores, 1 + terms)."""
        return self.theta @ self.problem.terms.to_own_units.T

    @property
    def by_class(self) -> Matrix:
        """θ with a row for each class. Of two classes, the first has weights of 0."""
        return np.vstack((0 * self.theta, self.theta)) if len(self.theta) == 1 else self.theta

    @property
    def centring(self) -> "Centring":
        return centring_of(self.problem)

    def looks_like(self, other: "Model") -> bool:
        """Whether two models are too alike for a small plot to show the difference."""
        if (self.problem, self.threshold) != (other.problem, other.threshold):
            return False
        change, size = np.abs(self.theta - other.theta), np.abs(self.theta).max(axis=1)
        return self.problem.scaled and bool((change.max(axis=1) < _INVISIBLE_CHANGE * size).all())

    def binary_model(self, score: int) -> "Model":
        """Return one class's own model in one-vs-rest, whose boundary is where σ(z) is 0.5."""
        if len(self.theta) == 1:
            return self
        return Model(self.problem, self.theta[[score]], 0.5, self.slice_values)

    def with_weight(self, score: int, term: int, weight: float, own_units: bool) -> Matrix:
        """Return θ with one weight set, in original units or as trained, and the rest kept."""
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
        return self.problem.family.probabilities(scores)

    def predict(self, scores: Matrix) -> Indices:
        return predicted_labels(scores, self.threshold)

    def scores_at(self, values: Mapping[int, Vector]) -> Matrix:
        """Return z at feature values that broadcast together.

        The other features are at their `slice_values`, or else at their means.
        """
        fixed = {f: np.array(value) for f, value in self.slice_values.items() if f not in values}
        values = self.problem.with_added(values, fixed)
        fixed = self.problem.with_added(fixed)
        at = frozenset((f, float(value)) for f, value in fixed.items() if f not in values)
        shape = np.broadcast_shapes(*(each.shape for each in values.values()))
        mixing, products = self.problem.terms.sliced(frozenset(values), at)
        factors = {factor for powers in products for factor, _ in powers}
        coded = {factor: factor.transform(values[factor.feature]) for factor in factors}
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
        x = np.empty((len(terms), min(rows, max(_CACHED_CELLS // (1 + len(terms)), _MIN_ROWS))))
        with np.errstate(all="ignore"):
            for first in range(0, rows, x.shape[1] or 1):
                part = slice(first, first + x.shape[1])
                x_part = x[:, : len(range(rows)[part])]
                for n, column in enumerate(term_values(terms, values, part)):
                    x_part[n] = column
                scores[:, part] = self.theta[:, 1:] @ x_part + self.theta[:, :1]
        return scores

    def score_of_row(self, row: int) -> Matrix:
        """Return z for one of the problem's rows, as (scores, 1)."""
        return self._scores_of_rows(np.array([row]))

    def predict_rows(self, rows: Indices) -> Indices:
        return self.predict(self._scores_of_rows(rows))

    def _scores_of_rows(self, rows: Indices) -> Matrix:
        """z for rows in training order, from all their features, as (scores, rows)."""
        return self.theta @ terms_of_rows(self.problem, rows).T

    def all_scores(self) -> Iterator[Matrix]:
        """z for every row of the problem, in training order, a part at a time."""
        for blocks in (self.problem.train, self.problem.test):
            yield from scores_in_parts(blocks, self.theta)


def terms_of_rows(problem: Problem, rows: Indices) -> Matrix:
    """The rows of X at these positions in training order, as (rows, 1 + terms)."""
    is_test, m = rows >= problem.train.n_rows, problem.train.n_rows
    x = np.empty((len(rows), 1 + len(problem.terms)))
    x[~is_test] = rows_of(problem.train, rows[~is_test])
    x[is_test] = rows_of(problem.test, rows[is_test] - m)
    return x


def predicted_labels(scores: Matrix, threshold: float) -> Indices:
    """The class with the top score. With two classes, a tie with the threshold is positive."""
    cutoff = math.log(threshold / (1 - threshold))
    return np.asarray(scores[0] >= cutoff if len(scores) == 1 else scores.argmax(axis=0), np.int8)


def scores_for(model: Model, rows: Any) -> Matrix:
    """Return z, (scores, rows), for new data: named columns, or rows in feature order."""
    problem = model.problem
    names = problem.input_names
    if hasattr(rows, "keys") and all(n in rows and np.isscalar(rows[n]) for n in names):
        rows = [dict(rows)]  # one row, as a dict or a pandas series
    if (named := named_columns(rows)) is not None:
        texts = column_names(named)
        exact = {text: n for n, text in enumerate(texts)}
        given = [named[exact[n] if n in exact else find_column(texts, n)][1] for n in names]
    else:
        grid = np.asarray(rows, dtype=rows.dtype if isinstance(rows, np.ndarray) else object)
        if grid.ndim != 2 or grid.shape[1] != len(names):
            wanted = f"{counted(len(names), 'value')}: {listed(map(quoted, names))}"
            raise InputError(f"Give a list of rows, each with {wanted}.")
        given = list(grid.T)

    columns = zip(problem.inputs, given, strict=True)
    values = {feature: _feature_values(problem, feature, cells) for feature, cells in columns}
    if len({len(each) for each in values.values()}) > 1:
        raise InputError("The columns must all have the same number of rows.")
    values = problem.with_added(values)
    for feature in problem.task.features:
        values[feature] = filled(values[feature], problem.fills.get(feature))
    scores = model.scores_of_new_rows(values)
    is_finite = np.isfinite(scores).all()
    for feature in problem.task.features:
        column = problem.table.columns[feature]
        if is_finite and column.kind == "number":  # a missing number would have spoilt a score
            continue
        if len(gaps := np.flatnonzero(~np.isfinite(values[feature]))):
            raise InputError(
                f"Row {gaps[0] + 1} has no value for {quoted(column.name)}. Leave out such rows, "
                'or fit with missing="fill".'
            )
    return scores


def _feature_values(problem: Problem, feature: int, cells: Any) -> Vector:
    """Encode the user's cells for one feature, or raise `InputError` if they do not suit it."""
    known = problem.table.columns[feature]
    new = column_like(known, cells)
    values, is_unseen = encode_like_training(
        problem, feature, without_codes(new, known.missing_codes)
    )
    if is_unseen.any():
        unseen = quoted(new.text_of(new.values[is_unseen.argmax()]))
        raise InputError(f"{quoted(known.name)} has no level {unseen} in the data that was fitted.")
    return values


def encode_like_training(problem: Problem, feature: int, new: Column) -> tuple[Vector, Mask]:
    """Encode a new column as in training, and return that with a mask of its unseen levels."""
    known = problem.table.columns[feature]
    if known.kind == "number":
        return new.values, np.zeros(len(new.values), bool)
    new = new.as_category
    # A category that is only compared with a label has no terms, so any of its levels will do.
    seen = problem.training_levels.get(feature, range(len(known.levels)))
    levels = {names[n]: n for names in (known.original_levels, known.levels) if names for n in seen}
    # Where the model tells AA from Aa, a third spelling is neither.
    keys = Counter(map(label_key, {*known.levels, *known.original_levels}))
    alike = {key: n for name, n in levels.items() if keys[key := label_key(name)] == 1}
    positions = [levels.get(name, alike.get(label_key(name), -1)) for name in new.levels]
    values = np.array([*positions, np.nan])[np.fmin(new.values, len(positions)).astype(np.intp)]
    return values, values < 0


@dataclass(frozen=True, eq=False)
class FeatureInput:
    """A column that a prediction needs, with the range and centre of its training values."""

    feature: int
    column: Column
    low: float
    typical: float  # the median of a number, or the commonest level
    high: float
    central: float  # the mean of a number, which is where a slice lies, or the commonest level
    levels: list[int]  # of a category: those that the model can predict from

    def chosen(self, given: Mapping[int, float]) -> float:
        """The value given for this feature if the model can use it, or else the typical one."""
        value = given.get(self.feature, self.typical)
        return value if self.column.kind == "number" or value in self.levels else self.typical

    def slider_values(self, count: int) -> Vector:
        """Return `count` + 1 rounded values from the lowest to the highest, for a slider."""
        step = (self.high - self.low) / count or 1.0
        decimals = 0 if self.column.is_whole else 1 - math.floor(math.log10(step * 10) - 0.5)
        return np.linspace(self.low, self.high, count + 1).round(decimals)


def inputs_of(problem: Problem, features: Iterable[int]) -> list[FeatureInput]:
    """Summarise each of these features from a sample of the training rows."""
    sample = slice(0, problem.train.n_rows, 1 + problem.train.n_rows // 5000)
    means = {f.feature: f.mean for term in problem.terms for f, _ in term.powers if f.level is None}
    inputs = []
    for feature in features:
        column, values = problem.table.columns[feature], problem.values(feature, sample)
        values = np.zeros(1) if np.isnan(values).all() else values
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        typical = fill_value(column, values, problem.counts_of(sample) if len(values) > 1 else None)
        if column.kind == "number" and high > low:  # a median of two values can have many digits
            typical = round(typical, max(0, 3 - math.floor(math.log10(high - low))))
        usual = float(np.nanmean(values)) if column.kind == "number" else typical
        levels = problem.training_levels.get(feature, list(range(len(column.levels))))
        inputs.append(
            FeatureInput(feature, column, low, typical, high, means.get(feature, usual), levels)
        )
    return inputs


def completed(problem: Problem, row: Mapping[int, float]) -> dict[int, Vector]:
    """Return one row of inputs as arrays, with the features that are derived from them."""
    return problem.with_added({feature: np.array([value], float) for feature, value in row.items()})


def prediction_at(model: Model, row: Mapping[int, float]) -> tuple[int, Vector] | None:
    """Return one row's label and probabilities, or None if a score is undefined, as at log(0)."""
    with np.errstate(all="ignore"):
        scores = model.scores_at(completed(model.problem, row))
    if not np.isfinite(scores).all():
        return None
    return int(model.predict(scores)[0]), model.probabilities(scores)[:, 0]


@dataclass(frozen=True, eq=False)
class Centring:
    """A problem's terms in original units, with an origin taken off some features."""

    terms: Terms
    origins: Mapping[Factor, float]

    @cached_property
    def from_trained(self) -> Matrix:
        """The upper triangular matrix that turns θ into the coefficients of these terms."""
        return self.terms.to_centred(self.origins) if self.origins else self.terms.to_own_units

    @cached_property
    def term_names(self) -> tuple[str, ...]:
        """The names of the centred terms, with the intercept first."""

        def factor_name(factor: Factor) -> str:
            return self.centred_name(factor, bracketed(factor.name))

        names = (
            product_name(term.powers, factor_name)
            if any(factor in self.origins for factor, _ in term.powers)
            else term.name
            for term in self.terms
        )
        return ("intercept", *names)

    def centred_name(self, factor: Factor, name: str) -> str:
        """Return "(name − origin)" for a centred factor, and otherwise the name as it is."""
        if (origin := self.origins.get(factor)) is None:
            return name
        return f"({name} {'+' if origin < 0 else '−'} {repr(abs(origin)).removesuffix('.0')})"


_CENTRINGS: WeakKeyDictionary[Problem, Centring] = WeakKeyDictionary()


def centring_of(problem: Problem) -> Centring:
    """Return a problem's centring. It ignores θ, so terms keep their names through a run."""
    if (centring := _CENTRINGS.get(problem)) is None:
        centring = _CENTRINGS[problem] = Centring(problem.terms, _origins(problem))
    return centring


def _origins(problem: Problem) -> dict[Factor, float]:
    """For each number far from 0, its median, rounded to the first digit of its deviation."""
    degrees: dict[Factor, int] = {}
    for term in problem.terms:
        for factor, _ in term.powers:
            if factor.level is None:
                degrees[factor] = max(degrees.get(factor, 1), term.degree)
    rows, origins = evenly_sampled(np.arange(problem.train.n_rows)), {}
    for factor, degree in degrees.items() if len(rows) else ():
        median, deviation = median_and_deviation(problem.values(factor.feature, rows))
        if deviation and abs(median) > deviation * _MAX_CANCELLATION ** (1 / degree):
            origins[factor] = round(median, -math.floor(math.log10(deviation)))
    return origins
