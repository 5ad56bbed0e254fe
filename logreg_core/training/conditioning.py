"""Changes of terms that move no score: rescaling, decorrelating, and dropping collinear terms.

The same training rows in terms that the exact solver can compute with.

A change of terms moves no score, so the optimum found there is the problem's own. Each function
gives the new rows, and the matrix that takes their θ back to the old.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Indices, Mask, Matrix, Vector
from logreg_core.data.blocks import BLOCK, Blocks, aligned_zeros, every_nth_block
from logreg_core.data.preprocessing import median_and_deviation
from logreg_core.data.problem import Problem
from logreg_core.training.evaluator import LossEvaluator, gram
from logreg_core.training.objective import Objective

_SQUASHED = 1e-2  # the middle half of a term spans less than this many deviations
_FAR, _FARTHEST = 1e3, 1e40
_ALIASED = 1e-9
_BLOCKS_PER_PART = 64

_NEARLY_COLLINEAR, _COLLINEAR = 1e-7, 1e-12  # of a term's square, left over by the earlier terms


class Rescaled(NamedTuple):
    blocks: Blocks
    to_trained: Matrix
    has_outliers: bool = False


def well_scaled(problem: Problem) -> Rescaled:
    """The terms standardised or, where one has far outliers, robustly scaled.

    A code such as 99999999 would otherwise squash all other rows into the last few digits.
    """
    blocks = problem.train
    if problem.scaled:
        count = min(blocks.n_rows, BLOCK)
        glance = np.sort(blocks.x[0, :, :count])
        middle = glance[:, (3 * count - 1) // 4] - glance[:, count // 4]
        # High powers have long tails by nature, and come to no harm by them.
        limits = [0, *(_SQUASHED if term.is_linear else _SQUASHED**2.5 for term in problem.terms)]
        if np.all((middle == 0) | (middle > limits)):
            return standardised(problem)
    return robustly_scaled(blocks)


def robustly_scaled(blocks: Blocks) -> Rescaled:
    """Each term centred on its median, with its median deviation as the unit."""
    return _recentred(blocks, median_and_deviation)


def standardised(problem: Problem) -> Rescaled:
    """Each term centred on its mean, with its deviation as the unit."""
    if problem.scaled:
        return Rescaled(problem.train, np.eye(problem.train.x.shape[1]))
    return _recentred(problem.train, _mean_and_deviation)


def _recentred(
    blocks: Blocks, centre_and_unit: Callable[[Vector], tuple[float, float]]
) -> Rescaled:
    terms, ones = blocks.x.shape[1], blocks.x[:, 0]
    copy = blocks._replace(x=aligned_zeros(*blocks.x.shape))
    copy.x[:, 0], to_trained, farthest = ones, np.eye(terms), 0.0
    for term in range(1, terms):
        values = blocks.x[:, term].ravel()[: blocks.n_rows]
        centre, unit = centre_and_unit(values)
        reach = max(values.max() - centre, centre - values.min())
        unit = max(unit, reach / _FARTHEST) or 1.0  # most of a column of p-values can be 1e-300
        copy.x[:, term] = (blocks.x[:, term] - centre) * ones / unit
        to_trained[0, term], to_trained[term, term] = -centre / unit, 1 / unit
        farthest = max(farthest, reach / unit)
    return Rescaled(copy, to_trained, farthest > _FAR)


def _mean_and_deviation(values: Vector) -> tuple[float, float]:
    """Measured from the first value, so that rounding cannot make a constant term vary."""
    offsets = values - values[0]
    return float(values[0] + offsets.mean()), float(offsets.std())


def without_outliers(blocks: Blocks) -> Blocks:
    return blocks._replace(x=np.clip(blocks.x, -_FAR, _FAR))


def far_rows(blocks: Blocks) -> Mask:
    """(blocks, BLOCK)."""
    return np.asarray(np.maximum(blocks.x.max(axis=1), -blocks.x.min(axis=1)) > _FAR)


def row_sizes(blocks: Blocks) -> Matrix:
    """(blocks, BLOCK) squared lengths, and 1 in the padding."""
    sizes: Matrix = np.maximum(np.einsum("btr,btr->br", blocks.x, blocks.x), 1.0)
    return sizes


def decorrelated(scaled: Rescaled) -> Rescaled:
    """Each term less what the earlier ones explain, for terms as alike as a year's powers.

    QR keeps the digits that XᵀX would lose. A term with nothing left becomes 0.
    """
    x, sizes = scaled.blocks.x, np.sqrt(row_sizes(scaled.blocks))
    terms = x.shape[1]
    upper = np.zeros((terms, terms))
    for first in range(0, len(x), _BLOCKS_PER_PART):
        among = slice(first, first + _BLOCKS_PER_PART)
        part = (x[among] / sizes[among, None]).transpose(0, 2, 1).reshape(-1, terms)
        upper = np.asarray(np.linalg.qr(np.vstack((upper, part)), mode="r"))
    aliased = np.abs(upper.diagonal()) <= _ALIASED * np.linalg.norm(upper, axis=0)
    upper /= upper[0, 0]
    upper[aliased] = np.eye(terms)[aliased]
    mixing = np.linalg.inv(upper)
    mixing[1:, 0], mixing[0, 0] = 0, 1  # exactly, since the kernel counts on a column of ones
    rows = scaled.blocks._replace(x=np.matmul(mixing.T, x, out=aligned_zeros(*x.shape)))
    rows.x[:, aliased] = 0
    return Rescaled(rows, scaled.to_trained @ mixing, scaled.has_outliers)


@dataclass(frozen=True, eq=False)
class Basis:
    """Standardised terms, of which `kept` are no mix of others."""

    blocks: Blocks
    to_trained: Matrix
    moments: Matrix
    kept: Indices

    @cached_property
    def dropped(self) -> Indices:
        return np.delete(np.arange(len(self.moments)), self.kept)

    @cached_property
    def from_trained(self) -> Matrix:
        """(terms, terms): θ as trained → θ here, with 0 for the dropped terms."""
        return self._onto_kept @ np.linalg.inv(self.to_trained)

    def without_dropped(self, theta: Matrix) -> Matrix:
        """θ as trained with the same scores, and no weight on the dropped terms."""
        return theta @ self.from_trained.T @ self.to_trained.T

    @property
    def null_space(self) -> Matrix:
        """(terms, dropped): the changes of θ as trained that move no score."""
        return self.to_trained @ (np.eye(len(self.moments)) - self._onto_kept)[:, self.dropped]

    @cached_property
    def _onto_kept(self) -> Matrix:
        kept, dropped, onto_kept = self.kept, self.dropped, np.eye(len(self.moments))
        onto_kept[:, dropped] = 0
        if len(dropped):
            onto_kept[np.ix_(kept, dropped)] = np.linalg.solve(
                self.moments[np.ix_(kept, kept)], self.moments[np.ix_(kept, dropped)]
            )
        return onto_kept


def basis_in(objective: Objective, rescaled: Rescaled) -> Basis:
    rows, terms = rescaled.blocks, len(rescaled.to_trained)
    # A sample often settles it. More rows only add to what is left of a term, and no term's square
    # is more than the number of rows.
    if (stride := min(rows.n_rows // (2 * terms + 500), 16)) > 1:
        moments = _moments(objective, every_nth_block(rows, stride))
        kept = _independent(moments, np.full(terms, _NEARLY_COLLINEAR * rows.n_rows))
        if len(kept) == terms:
            return Basis(rows, rescaled.to_trained, moments, kept)

    moments = _moments(objective, rows)
    if len(kept := _independent(moments, _NEARLY_COLLINEAR * moments.diagonal())) == terms:
        return Basis(rows, rescaled.to_trained, moments, kept)
    rescaled = decorrelated(rescaled)
    moments = _moments(objective, rescaled.blocks)
    kept = _independent(moments, _COLLINEAR * moments.diagonal())
    return Basis(rescaled.blocks, rescaled.to_trained, moments, kept)


def row_space_projection(objective: Objective, rows: Blocks) -> Matrix | None:
    """P such that θP is the shortest θ with the same scores, or None if θ is unique.

    Each weight is measured against the size of its term, so that units do not matter.
    """
    if objective.l2.any():  # the penalty already makes the weights unique
        return None
    moments = _moments(objective, rows)
    if len(_independent(moments, _NEARLY_COLLINEAR * moments.diagonal())) == len(moments):
        return None
    null_space = basis_in(objective, robustly_scaled(rows)).null_space
    if not null_space.size:
        return None
    sizes = np.sqrt(np.einsum("btr,btr->t", rows.x, rows.x))
    sizes[sizes == 0] = 1
    axes = np.linalg.qr(sizes[:, None] * null_space).Q
    return np.asarray(np.eye(len(sizes)) - (sizes[:, None] * axes) @ (axes.T / sizes))


def _moments(objective: Objective, rows: Blocks) -> Matrix:
    """XᵀX of rows cut to one length, so that a far row cannot hide how the others differ."""
    with LossEvaluator(objective.only(0), rows) as evaluator:
        return gram(evaluator, 1 / row_sizes(rows))


def _independent(moments: Matrix, least_left: Vector) -> Indices:
    """The terms that the ones before them do not already make."""
    factor, kept = np.zeros_like(moments), []
    for n in range(len(moments)):
        left = moments[n:, n] - factor[n:, :n] @ factor[n, :n]
        if left[0] > least_left[n]:
            factor[n:, n] = left / np.sqrt(left[0])
            kept.append(n)
    return np.array(kept)
