"""The columns of X: single factors, and their powers and products.

Products are made of factors that are already standardised, and are then standardised again. Raw
x and x² can be so alike that descent all but stops.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from itertools import combinations_with_replacement, product

import numpy as np

from logreg_core.arrays import Matrix, Vector
from logreg_core.data.factors import Factor, sample_median
from logreg_core.data.limits import MAX_MAGNITUDE
from logreg_core.data.table import Column
from logreg_core.messages import InputError, quoted

Powers = tuple[tuple[Factor, int], ...]
_RAISED = ("", "", "²", "³", "⁴", "⁵", "⁶")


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
    def degree(self) -> int:
        return sum(power for _, power in self.powers)

    @property
    def is_linear(self) -> bool:
        return len(self.powers) == self.powers[0][1] == 1


def product_name(powers: Powers, name_of: Callable[[Factor], str]) -> str:
    """A product written as in a²·b."""
    return "·".join(name_of(factor) + _RAISED[power] for factor, power in powers)


def bracketed(name: str) -> str:
    """A name in brackets if it is a formula."""
    return f"({name})" if any(f" {sign} " in name for sign in "+-*/") else name


class Terms:
    """Without the intercept, which the matrices here have as their first row and column."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self._terms = tuple(terms)
        self.sliced = lru_cache(16)(self._sliced)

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

        The other features are at their `slice_values` values, or else at their means.
        """
        at = dict(slice_values)

        def value(factor: Factor) -> float:
            has_fixed_preprocessing = factor.feature in at
            return (
                float(factor.transform(np.array(at[factor.feature])))
                if has_fixed_preprocessing
                else factor.at_mean
            )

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
    """Categories stay out of products, and a number with k values has no new power past k − 1."""
    if column.kind != "number" or degree == 1:
        return 0
    return min(degree, (column.n_distinct or degree + 1) - 1)


def count_products(highest: list[int], degree: int) -> int:
    """How many `products_of` would make, without making them."""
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
    parts = [coded[factor] for factor, power in powers for _ in range(power)]
    return reduce(np.multiply, parts) if parts else np.ones(())


def check_size(term: Term, x: Vector) -> None:
    if not np.abs(x).max(initial=0) <= MAX_MAGNITUDE:
        name = quoted(term.name)
        raise InputError(f"{name} is too large to compute with. Standardise, or lower the degree.")


def scaled_term(powers: Powers, training: Mapping[Factor, Vector]) -> Term:
    x = multiplied(powers, training)  # of standardised factors, so it cannot overflow
    deviation = float(x.std())
    has_outliers = any(factor.is_median_centred for factor, _ in powers)
    centre = sample_median(x) if has_outliers else float(x.mean())
    return Term(powers, centre, deviation if deviation > 1e-12 else 1.0)
