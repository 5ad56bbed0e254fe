"""Which terms are a mix of earlier ones. As in R, those get no weight of their own."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.blocks import Blocks, every_nth_block
from logreg_core.data.conditioning import (
    Rebased,
    decorrelated,
    far_rows,
    row_sizes,
    standardised,
    well_scaled,
)
from logreg_core.data.problem import Problem
from logreg_core.training.curvature import gram
from logreg_core.training.meter import Meter
from logreg_core.training.objective import objective_of
from logreg_core.training.optimum import Optimum

_NEARLY_COLLINEAR, _COLLINEAR = 1e-7, 1e-12  # of a term's square, left over by the earlier terms
_SURE_SCORE = 7  # a probability of 0.999


@dataclass(frozen=True, eq=False)
class Basis:
    """Standardised terms, of which `kept` are no mix of others."""

    rows: Blocks
    to_trained: Matrix
    moments: Matrix
    kept: Indices

    @cached_property
    def dropped(self) -> Indices:
        return np.delete(np.arange(len(self.moments)), self.kept)

    @cached_property
    def from_trained(self) -> Matrix:
        """(terms, terms): θ as trained → θ here, with 0 for the dropped terms."""
        kept, dropped, onto_kept = self.kept, self.dropped, np.eye(len(self.moments))
        onto_kept[:, dropped] = 0
        if len(dropped):
            onto_kept[np.ix_(kept, dropped)] = np.linalg.solve(
                self.moments[np.ix_(kept, kept)], self.moments[np.ix_(kept, dropped)]
            )
        return onto_kept @ np.linalg.inv(self.to_trained)


def basis_of(optimum: Optimum) -> Basis:
    """In units that suit the rows whose class is still in doubt, since those settle the weights."""
    problem = optimum.problem
    rebased = well_scaled(problem)
    basis = _basis_in(problem, rebased)
    if rebased.has_outliers:
        in_doubt = np.abs(optimum.theta @ problem.train.x).min(axis=1) < _SURE_SCORE
        if np.count_nonzero(in_doubt & far_rows(rebased.rows)) > len(rebased.back):
            wide = _basis_in(problem, standardised(problem))
            return min(wide, basis, key=lambda each: len(each.dropped))
    return basis


def _basis_in(problem: Problem, rebased: Rebased) -> Basis:
    rows, terms = rebased.rows, len(rebased.back)
    # A sample often settles it. More rows only add to what is left of a term, and no term's square
    # is more than the number of rows.
    if (stride := min(rows.rows // (2 * terms + 500), 16)) > 1:
        moments = _moments(problem, every_nth_block(rows, stride))
        kept = _independent(moments, np.full(terms, _NEARLY_COLLINEAR * rows.rows))
        if len(kept) == terms:
            return Basis(rows, rebased.back, moments, kept)

    moments = _moments(problem, rows)
    if len(kept := _independent(moments, _NEARLY_COLLINEAR * moments.diagonal())) == terms:
        return Basis(rows, rebased.back, moments, kept)
    rebased = decorrelated(rebased)
    moments = _moments(problem, rebased.rows)
    kept = _independent(moments, _COLLINEAR * moments.diagonal())
    return Basis(rebased.rows, rebased.back, moments, kept)


def without_collinear(optimum: Optimum) -> Optimum:
    """The same scores, with no weight on terms that earlier ones make, to match the statistics."""
    if optimum.problem.penalised or not len((basis := basis_of(optimum)).dropped):
        return optimum
    return replace(optimum, theta=optimum.theta @ basis.from_trained.T @ basis.to_trained.T)


def _moments(problem: Problem, rows: Blocks) -> Matrix:
    """XᵀX of rows cut to one length, so that a far row cannot hide how the others differ."""
    with Meter(objective_of(problem).only(0), rows) as meter:
        return gram(meter, 1 / row_sizes(rows))


def _independent(moments: Matrix, least_left: Vector) -> Indices:
    """The terms that the ones before them do not already make."""
    factor, kept = np.zeros_like(moments), []
    for n in range(len(moments)):
        left = moments[n:, n] - factor[n:, :n] @ factor[n, :n]
        if left[0] > least_left[n]:
            factor[n:, n] = left / np.sqrt(left[0])
            kept.append(n)
    return np.array(kept)
