"""How features become the columns of X: imputation, dummy coding, scaling and polynomial terms.

All of it is fitted on the training rows alone. Polynomial terms are products of standardised
factors, and are then standardised again: raw x and x² can be so correlated that gradient descent
all but stops.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce
from itertools import combinations_with_replacement, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from logreg_core.arrays import Cases, Indices, Matrix, Vector
from logreg_core.data.source import MAX_MAGNITUDE
from logreg_core.data.table import Column, Table
from logreg_core.data.task import Task
from logreg_core.errors import InputError
from logreg_core.formatting import quoted
from logreg_core.settings import Settings

_SAMPLE_SIZE = 5000
_LARGEST_MOMENT = 1e10  # past this, centring on the mean leaves most rows under six digits
_SUPERSCRIPTS = ("", "", "²", "³", "⁴", "⁵", "⁶")


@dataclass(frozen=True)
class Factor:
    """(x − centre)/spread, where x is a number, or 1 for one level of a category and else 0."""

    name: str
    feature: int
    level: int | None
    mean: float  # of x over the training rows
    centre: float
    spread: float

    def transform(self, values: Vector) -> Vector:
        x = values if self.level is None else (values == self.level).astype(float)
        return (x - self.centre) / self.spread

    @property
    def at_mean(self) -> float:
        return (self.mean - self.centre) / self.spread

    @property
    def is_median_centred(self) -> bool:
        """For a scaled factor, whether far outliers made its median the centre."""
        return self.centre != self.mean


def evenly_sampled(values: NDArray[Any]) -> NDArray[Any]:
    """Up to 5,000 of the values, at equal intervals."""
    return values[:: 1 + len(values) // _SAMPLE_SIZE]


def sample_median(values: Vector) -> float:
    """The lower median of an even sample of the values."""
    sample = evenly_sampled(values)
    middle = (len(sample) - 1) // 2
    return float(np.partition(sample, middle)[middle])


def median_and_deviation(values: Vector) -> tuple[float, float]:
    """The median, and the median of the distances from it that are not 0."""
    distances = np.abs(values - (median := sample_median(values)))
    return median, sample_median(distances[distances > 0]) if distances.any() else 0.0


def _centre_of(values: Vector, mean: float, span: float, power: int) -> float:
    """The mean, or the median where outliers would round away the other rows' differences."""
    few = np.sort(values[:: 1 + len(values) // 60])  # enough to rule it out for most columns
    if span < (few[len(few) * 3 // 5] - few[len(few) * 2 // 5]) * _LARGEST_MOMENT ** (0.5 / power):
        return mean
    median, deviation = median_and_deviation(evenly_sampled(values))
    if not deviation or span < deviation * _LARGEST_MOMENT ** (1 / power):
        return mean
    with np.errstate(over="ignore"):
        moment = np.mean((np.abs(values - median) / deviation) ** power)
    return median if moment > _LARGEST_MOMENT else mean


def fill_value(column: Column, training: Vector, counts: Cases | None = None) -> float:
    """The median of a number column, or the commonest level of a category."""
    is_present = ~np.isnan(training)
    present, counts = training[is_present], None if counts is None else counts[is_present]
    if not len(present):
        raise InputError(f"Column {quoted(column.name)} has no value in any training row.")
    if column.kind != "number":
        return float(np.bincount(present.astype(np.intp), counts).argmax())
    if counts is None:
        return float(np.median(present))
    order, total = np.argsort(present), counts.sum()
    middles = np.searchsorted(counts[order].cumsum(), [(total - 1) // 2, total // 2], "right")
    return float(present[order[middles]].mean())


def mean_and_deviation(values: Vector, counts: Cases | None) -> tuple[float, float]:
    """The mean and standard deviation of the cases, given each value's number of them."""
    if counts is None:
        return float(values.mean()), float(values.std())
    mean = float(np.average(values, weights=counts))
    return mean, math.sqrt(np.average((values - mean) ** 2, weights=counts))


def factors_of(
    column: Column,
    feature: int,
    training: Vector,
    counts: Cases | None,
    scale: bool,
    power: int,
    reference: int | None,
) -> list[Factor]:
    """One factor for a number. For a category, one for each level but the reference.

    Without a `reference` that training rows have, it is their first level.
    """

    def factor(name: str, level: int | None, mean: float, deviation: float) -> Factor:
        centre, spread = (mean, deviation or 1.0) if scale else (0.0, 1.0)
        return Factor(name, feature, level, mean, centre, spread)

    if column.kind == "number":
        low, high = float(training.min()), float(training.max())
        if max(-low, high) > MAX_MAGNITUDE:
            raise InputError(
                f"Column {quoted(column.name)} has values beyond {MAX_MAGNITUDE:g}, which is too "
                "large to compute with. Give it in larger units."
            )
        if low == high:  # rounding in the mean would otherwise be blown up to look like data
            return [factor(column.name, None, low, 0.0)]
        if high - low < (least := MAX_MAGNITUDE ** (-1 / max(power, 1))):
            raise InputError(
                f"The values of column {quoted(column.name)} differ by less than {least:.0e}, "
                "which is too little to compute with. Give it in smaller units."
            )
        number = factor(column.name, None, *mean_and_deviation(training, counts))
        if scale:
            centre = _centre_of(training, number.mean, high - low, max(power, 1))
            number = replace(number, centre=centre)
        return [number]

    by_level = np.bincount(training.astype(np.intp), counts)
    shares = by_level / by_level.sum()
    present = shares.nonzero()[0].tolist()
    reference = reference if reference in present else present[0]
    return [
        factor(
            f"{column.name} = {column.levels[level]}", level, share, (share * (1 - share)) ** 0.5
        )
        for level, share in enumerate(shares.tolist())
        if share and level != reference
    ]


Powers = tuple[tuple[Factor, int], ...]


@dataclass(frozen=True)
class Term:
    """(Π factorᵖ − centre)/spread."""

    powers: Powers
    centre: float = 0.0
    spread: float = 1.0

    @cached_property
    def name(self) -> str:
        if self.is_linear:
            return self.powers[0][0].name
        return product_name(self.powers, lambda factor: bracketed(factor.name))

    @property
    def features(self) -> frozenset[int]:
        return frozenset(factor.feature for factor, _ in self.powers)

    @property
    def degree(self) -> int:
        return sum(power for _, power in self.powers)

    @property
    def is_linear(self) -> bool:
        return len(self.powers) == self.powers[0][1] == 1


def product_name(powers: Powers, name_of: Callable[[Factor], str]) -> str:
    """A product written as in a²·b, or with a category in it as in a × b = c."""
    sign = "·" if all(factor.level is None for factor, _ in powers) else " × "
    return sign.join(name_of(factor) + _SUPERSCRIPTS[power] for factor, power in powers)


def bracketed(name: str) -> str:
    """A name in brackets if it is a formula."""
    return (
        f"({name})"
        if any(
            f" {sign} " in name for sign in ("+", "-", "*", "/", "<", "<=", ">", ">=", "==", "!=")
        )
        else name
    )


class Terms:
    """A model's terms, apart from the intercept, which comes first in the matrices here."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self._terms = tuple(terms)
        self.sliced = lru_cache(16)(self._sliced)

    def __reduce__(self) -> tuple[type["Terms"], tuple[tuple[Term, ...]]]:
        return Terms, (self._terms,)  # the cache cannot be pickled

    def __iter__(self) -> Iterator[Term]:
        return iter(self._terms)

    def __len__(self) -> int:
        return len(self._terms)

    @cached_property
    def to_own_units(self) -> Matrix:
        """The matrix that turns θ into coefficients of the raw values."""
        return self.to_centred({})

    def to_centred(self, origins: Mapping[Factor, float]) -> Matrix:
        """The matrix that turns θ into coefficients of the raw values less their origins."""
        place = {powers: n for n, powers in enumerate([(), *(term.powers for term in self)])}
        matrix = np.zeros((len(place), len(place)))
        matrix[0] = 1, *(-term.centre / term.spread for term in self)
        for n, term in enumerate(self, start=1):
            for kept in product(*(range(power + 1) for _, power in term.powers)):
                raw = tuple((f, k) for (f, _), k in zip(term.powers, kept, strict=True) if k)
                parts = (
                    math.comb(power, k)
                    * ((origins.get(f, 0.0) - f.centre) / f.spread) ** (power - k)
                    * np.float64(f.spread) ** -k
                    for (f, power), k in zip(term.powers, kept, strict=True)
                )
                matrix[place[raw], n] += math.prod(parts) / term.spread
        return matrix

    def _sliced(
        self, free: frozenset[int], slice_values: frozenset[tuple[int, float]]
    ) -> tuple[Matrix, list[Powers]]:
        """With only the `free` features varying, Xθ = Σ (θᵀM)ₖ·productₖ. Gives M and the products.

        The other features are at their `slice_values`, or else at their means.
        """
        at = dict(slice_values)

        def value(factor: Factor) -> float:
            if factor.feature not in at:
                return factor.at_mean
            return float(factor.transform(np.array(at[factor.feature])))

        kept = [tuple(each for each in term.powers if each[0].feature in free) for term in self]
        place = {powers: n for n, powers in enumerate(dict.fromkeys([(), *kept]))}
        matrix = np.zeros((1 + len(self), len(place)))
        matrix[:, 0] = 1, *(-term.centre / term.spread for term in self)
        for n, (term, powers) in enumerate(zip(self, kept, strict=True), start=1):
            fixed = (
                value(f) for f, power in term.powers if f.feature not in free for _ in range(power)
            )
            matrix[n, place[powers]] += math.prod(fixed) / term.spread
        return matrix, list(place)


def highest_power(column: Column, degree: int) -> int:
    """A feature's highest power in any term: 0 for a category, at most k − 1 for k values."""
    if column.kind != "number" or degree == 1:
        return 0
    return min(degree, (column.n_distinct or degree + 1) - 1)


def count_products(highest: list[int], degree: int) -> int:
    """The number of products that `products_of` would make, without making them."""
    ways = [1] + [0] * degree
    for power in filter(None, highest):
        ways = [sum(ways[max(0, total - power) : total + 1]) for total in range(degree + 1)]
    return sum(ways[2:])


def products_of(highest: Mapping[Factor, int], degree: int) -> list[Powers]:
    """Every product of degree 2 and up, lowest degree first."""
    factors = [factor for factor, power in highest.items() if power]
    counted = (
        tuple(Counter(chosen).items())
        for total in range(2, degree + 1)
        for chosen in combinations_with_replacement(factors, total)
    )
    return [each for each in counted if all(power <= highest[f] for f, power in each)]


def multiplied(powers: Powers, coded: Mapping[Factor, Vector]) -> Vector:
    """Π factorᵖ for each row, given the values of each factor."""
    parts = [coded[factor] for factor, power in powers for _ in range(power)]
    return reduce(np.multiply, parts) if parts else np.ones(())


def check_size(term: Term, x: Vector) -> None:
    """Refuse a term whose values would overflow."""
    if not np.abs(x).max(initial=0) <= MAX_MAGNITUDE:
        name = quoted(term.name)
        raise InputError(f"{name} is too large to compute with. Standardise, or lower the degree.")


def scaled_term(powers: Powers, training: Mapping[Factor, Vector], counts: Cases | None) -> Term:
    """A product of factors, standardised on the training rows."""
    x = multiplied(powers, training)  # of standardised factors, so it cannot overflow
    mean, deviation = mean_and_deviation(x, counts)
    has_outliers = any(factor.is_median_centred for factor, _ in powers)
    centre = sample_median(x) if has_outliers else mean
    return Term(powers, centre, deviation if deviation > 1e-12 else 1.0)


class Preprocessing(NamedTuple):
    """The fitted transformation from features to X: its terms, and the values to impute."""

    terms: Terms
    fills: Mapping[int, float]  # feature → what stands in for its missing values


def fit_preprocessing(
    table: Table, task: Task, training: Indices, counts: Cases | None, settings: Settings
) -> Preprocessing:
    """Fit the imputation, dummy coding, scaling and products of factors on the training rows."""
    fills: dict[int, float] = {}
    highest: dict[Factor, int] = {}
    coded: dict[Factor, Vector] = {}
    references, interacting = dict(task.references), set().union(*task.interactions)
    for feature in task.features:
        column = table.columns[feature]
        values = column.values[training]
        if settings.missing == "fill":
            fills[feature] = fill_value(column, values, counts)
            values = filled(values, fills[feature])
        power, reference = highest_power(column, settings.degree), references.get(feature)
        for factor in factors_of(column, feature, values, counts, settings.scale, power, reference):
            highest[factor] = power
            if power or feature in interacting:
                coded[factor] = factor.transform(values)
    products = products_of(highest, settings.degree)
    for members in task.interactions:
        by_feature = (
            [(f, 1) for f in highest if f.feature == n] for n in task.features if n in members
        )
        products += product(*by_feature)
    nonlinear = (
        scaled_term(each, coded, counts) if settings.scale else Term(each)
        for each in dict.fromkeys(products)
    )
    return Preprocessing(Terms([*(Term(((factor, 1),)) for factor in highest), *nonlinear]), fills)


def term_values(
    terms: Terms, values: Mapping[int, Vector], rows: Indices | slice
) -> Iterator[Vector]:
    """Each column of X after the ones, from these rows of each feature's values."""
    in_products = {f for term in terms if not term.is_linear for f, _ in term.powers}
    coded: dict[Factor, Vector] = {}
    taken, loaded = np.empty(0), None
    for term in terms:
        if not term.is_linear:
            yield (multiplied(term.powers, coded) - term.centre) / term.spread
            continue
        factor = term.powers[0][0]
        if factor.feature != loaded:
            loaded, taken = factor.feature, values[factor.feature][rows]
        x = factor.transform(taken)
        if in_products and factor in in_products:
            coded[factor] = x
        yield x


def filled(values: Vector, fill: float | None) -> Vector:
    """The values with each NaN replaced by `fill`, unless that is None."""
    return values if fill is None else np.where(np.isnan(values), fill, values)
