"""Which features are centred when coefficients are shown to people, and on what."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from logreg_core.arrays import Matrix
from logreg_core.data.factors import Factor, evenly_sampled, median_and_deviation
from logreg_core.data.problem import Problem
from logreg_core.data.terms import Terms, bracketed, product_name

_MOST_CANCELLATION = 1e4  # (median / deviation)ᵖ, which would cost four more digits


@dataclass(frozen=True, eq=False)
class Centring:
    """A problem's terms in the data's own units, with an origin taken off some features."""

    terms: Terms
    origins: Mapping[Factor, float]

    @cached_property
    def from_trained(self) -> Matrix:
        """The upper triangular matrix that turns θ into the coefficients of these terms."""
        return self.terms.to_centred(self.origins) if self.origins else self.terms.to_own_units

    @cached_property
    def term_names(self) -> tuple[str, ...]:
        """With the intercept first."""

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
        """ "(name − origin)" for a centred factor, and otherwise the name as it is."""
        if (origin := self.origins.get(factor)) is None:
            return name
        return f"({name} {'+' if origin < 0 else '−'} {repr(abs(origin)).removesuffix('.0')})"


_KNOWN: WeakKeyDictionary[Problem, Centring] = WeakKeyDictionary()


def centring_of(problem: Problem) -> Centring:
    """It depends on the training rows and not on θ, so terms keep their names through a run."""
    if (centring := _KNOWN.get(problem)) is None:
        centring = _KNOWN[problem] = Centring(problem.terms, _origins(problem))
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
        if deviation and abs(median) > deviation * _MOST_CANCELLATION ** (1 / degree):
            origins[factor] = round(median, -math.floor(math.log10(deviation)))
    return origins
