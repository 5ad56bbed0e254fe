"""Diagnostics of a fit: influential rows, and features that are nearly collinear."""

from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Indices, Vector
from logreg_core.data.blocks import scores_in_parts, second_moments, squared_lengths
from logreg_core.data.problem import Problem
from logreg_core.errors import InputError
from logreg_core.gradient_descent import sigmoid
from logreg_core.model.inference import Statistics
from logreg_core.model.prediction import Model

STRONG_INFLATION = 10.0


class Influence(NamedTuple):
    """Measures for each training row of a two-class model. With counts, each is for one case."""

    probability: Vector  # of the positive class
    residual: Vector  # the deviance residual
    leverage: Vector
    cooks_distance: Vector

    def most_influential(self, count: int) -> Indices:
        """The rows with the largest Cook's distances, largest first."""
        distance = self.cooks_distance
        rows = np.argpartition(-distance, min(count, len(distance) - 1))[:count]
        return rows[np.lexsort((rows, -distance[rows]))]


def influence_of(model: Model, statistics: Statistics) -> Influence:
    """Compute leverage ℓ = h(1 − h)·xᵀCx and Cook's distance r²ℓ / k(1 − ℓ)².

    C is the covariance of the k weights, and r the Pearson residual.
    """
    problem, rows = model.problem, model.problem.train
    if statistics.covariance is None:
        raise InputError(
            f"Leverage and Cook's distance need standard errors. {statistics.withheld}"
        )
    z = np.concatenate([part[0] for part in scores_in_parts(rows, model.theta)])
    sign = np.where(problem.labels[: rows.n_rows] == 1, 1.0, -1.0)
    h, other = sigmoid(z), sigmoid(-z)
    variances = squared_lengths(rows, statistics.covariance.root()).ravel()[: rows.n_rows]
    leverage = np.minimum(h * other * variances, 1 - 1e-12)
    squared_pearson = np.exp(np.minimum(-sign * z, 600))
    return Influence(
        probability=h,
        residual=sign * np.sqrt(2 * np.logaddexp(0, -sign * z)),
        leverage=leverage,
        cooks_distance=squared_pearson * leverage / (statistics.parameters * (1 - leverage) ** 2),
    )


class Inflation(NamedTuple):
    """A feature's variance inflation factor, and the feature that it is most correlated with."""

    feature: int
    factor: float
    partner: int


def variance_inflation(problem: Problem, statistics: Statistics) -> list[Inflation]:
    """Return the factor of each feature, largest first, from the correlations of their terms.

    A category gets Fox and Monette's generalised factor, to the power 1/terms. Products are left
    out, as are formulas of a column that is already in, since those are correlated by design.
    """
    table, counted = problem.table, set()
    seen: set[int] = set()
    for feature in sorted(problem.task.features):
        if seen.isdisjoint(sources := table.sources_of(feature)):
            seen |= {*sources}
            counted.add(feature)
    chosen = {
        n: term.powers[0][0].feature
        for n, term in enumerate(problem.terms, start=1)
        if term.is_linear
        and term.features <= counted
        and term.name not in statistics.collinear_terms
    }
    moments = second_moments(problem.train)
    covariance = (moments - np.outer(moments[0], moments[0]))[np.ix_(list(chosen), list(chosen))]
    varies = covariance.diagonal() > 1e-12 * moments.diagonal()[list(chosen)]
    owners, covariance = np.array(list(chosen.values()))[varies], covariance[np.ix_(varies, varies)]
    if len({*owners.tolist()}) < 2:
        return []
    sizes = np.sqrt(covariance.diagonal())
    correlation = covariance / np.outer(sizes, sizes)
    inverse = np.linalg.inv(correlation + 1e-10 * np.eye(len(sizes)))
    found = []
    for feature in dict.fromkeys(owners.tolist()):
        is_own = owners == feature
        own = np.ix_(is_own, is_own)
        log_factor = np.linalg.slogdet(correlation[own] @ inverse[own])[1] / is_own.sum()
        partner = owners[np.argmax(np.abs(correlation[is_own]).max(axis=0) - is_own)]
        found.append(Inflation(feature, float(np.exp(log_factor)), int(partner)))
    return sorted(found, key=lambda each: -each.factor)
