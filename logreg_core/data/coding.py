"""How features become the columns of X. It is learnt from the training rows alone."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Indices, Vector
from logreg_core.data.factors import Factor, factors_of, fill_value
from logreg_core.data.table import Column
from logreg_core.data.terms import Term, Terms, highest_power, multiplied, products_of, scaled_term
from logreg_core.settings import Settings


class Preprocessing(NamedTuple):
    terms: Terms
    fills: Mapping[int, float]  # feature → what stands in for its missing values


def fit_preprocessing(
    features: Mapping[int, Column],
    training: Indices,
    settings: Settings,
    references: Mapping[int, int],
) -> Preprocessing:
    fills: dict[int, float] = {}
    highest: dict[Factor, int] = {}
    coded: dict[Factor, Vector] = {}
    for feature, column in features.items():
        values = column.values[training]
        if settings.missing == "fill":
            fills[feature] = fill_value(column, values)
            values = filled(values, fills[feature])
        power = highest_power(column, settings.degree)
        reference = references.get(feature)
        for factor in factors_of(column, feature, values, settings.scale, power, reference):
            highest[factor] = power
            if power:
                coded[factor] = factor.transform(values)
    products = products_of(highest, settings.degree)
    curved = (scaled_term(each, coded) if settings.scale else Term(each) for each in products)
    return Preprocessing(Terms([*(Term(((factor, 1),)) for factor in highest), *curved]), fills)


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
    return values if fill is None else np.where(np.isnan(values), fill, values)
