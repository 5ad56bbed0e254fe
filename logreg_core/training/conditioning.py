"""Linear changes of the terms that make X well conditioned: scaling, decorrelating and dropping.

Such a change alters no score, so the optimum in the new terms is the problem's own. Each result
holds the new rows and `to_trained`, the matrix that turns their θ back into θ as trained.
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

_MIN_IQR = 1e-2  # in standard deviations; a smaller interquartile range points to outliers
_OUTLIER, _MAX_SCALED = 1e3, 1e40  # sizes of a scaled value
_ALIASED = 1e-9  # the share of a term's norm that the earlier terms leave unexplained
_NEARLY_COLLINEAR, _COLLINEAR = 1e-7, 1e-12  # the same, as a share of its squared norm
_BLOCKS_PER_PART = 64


class Rescaled(NamedTuple):
    """Training rows in new terms, with the (terms, terms) matrix that maps their θ back."""

    blocks: Blocks
    to_trained: Matrix
    has_outliers: bool = False


def well_scaled(problem: Problem) -> Rescaled:
    """Standardise the terms or, if one has extreme outliers, scale them by robust statistics.

    A code such as 99999999 would otherwise squash all other rows into the last few digits.
    """
    blocks = problem.train
    if problem.scaled:
        count = min(blocks.n_rows, BLOCK)
        sample = np.sort(blocks.x[0, :, :count])
        iqr = sample[:, (3 * count - 1) // 4] - sample[:, count // 4]
        # High powers have long tails by nature, and come to no harm by them.
        limits = [0, *(_MIN_IQR if term.is_linear else _MIN_IQR**2.5 for term in problem.terms)]
        if np.all((iqr == 0) | (iqr > limits)):
            return standardised(problem)
    return _rescaled(blocks, median_and_deviation)


def standardised(problem: Problem) -> Rescaled:
    """Scale each term to mean 0 and standard deviation 1."""
    if problem.scaled:
        return Rescaled(problem.train, np.eye(problem.train.x.shape[1]))
    return _rescaled(problem.train, _mean_and_deviation)


def decorrelated(scaled: Rescaled) -> Rescaled:
    """Orthogonalise nearly collinear terms, such as the powers of a year, by a QR decomposition.

    QR keeps the digits that XᵀX would lose. A term that the earlier ones explain becomes 0.
    """
    x, sizes = scaled.blocks.x, np.sqrt(squared_row_norms(scaled.blocks))
    terms = x.shape[1]
    upper = np.zeros((terms, terms))
    for first in range(0, len(x), _BLOCKS_PER_PART):
        span = slice(first, first + _BLOCKS_PER_PART)
        part = (x[span] / sizes[span, None]).transpose(0, 2, 1).reshape(-1, terms)
        upper = np.asarray(np.linalg.qr(np.vstack((upper, part)), mode="r"))
    aliased = np.abs(upper.diagonal()) <= _ALIASED * np.linalg.norm(upper, axis=0)
    upper /= upper[0, 0]
    upper[aliased] = np.eye(terms)[aliased]
    transform = np.linalg.inv(upper)
    transform[1:, 0], transform[0, 0] = 0, 1  # exactly, since the kernel counts on a column of ones
    rows = scaled.blocks._replace(x=np.matmul(transform.T, x, out=aligned_zeros(*x.shape)))
    rows.x[:, aliased] = 0
    return Rescaled(rows, scaled.to_trained @ transform, scaled.has_outliers)


def clip_outliers(blocks: Blocks) -> Blocks:
    """Clip scaled values to the size beyond which they count as outliers."""
    return blocks._replace(x=np.clip(blocks.x, -_OUTLIER, _OUTLIER))


def outlier_rows(blocks: Blocks) -> Mask:
    """Return a (blocks, BLOCK) mask of the scaled rows that hold an outlier."""
    return np.asarray(np.maximum(blocks.x.max(axis=1), -blocks.x.min(axis=1)) > _OUTLIER)


def squared_row_norms(blocks: Blocks) -> Matrix:
    """Return ‖x‖² for each row as (blocks, BLOCK), with 1 in the padding."""
    return np.asarray(np.maximum(np.einsum("btr,btr->br", blocks.x, blocks.x), 1.0))


def _rescaled(
    blocks: Blocks, centre_and_scale: Callable[[Vector], tuple[float, float]]
) -> Rescaled:
    """Replace each term x with (x − centre)/scale."""
    terms, ones = blocks.x.shape[1], blocks.x[:, 0]
    copy = blocks._replace(x=aligned_zeros(*blocks.x.shape))
    copy.x[:, 0], to_trained, largest = ones, np.eye(terms), 0.0
    for term in range(1, terms):
        values = blocks.x[:, term].ravel()[: blocks.n_rows]
        centre, scale = centre_and_scale(values)
        extent = max(values.max() - centre, centre - values.min())
        scale = max(scale, extent / _MAX_SCALED) or 1.0  # a column of p-values may be mostly 1e-300
        copy.x[:, term] = (blocks.x[:, term] - centre) * ones / scale
        to_trained[0, term], to_trained[term, term] = -centre / scale, 1 / scale
        largest = max(largest, extent / scale)
    return Rescaled(copy, to_trained, largest > _OUTLIER)


def _mean_and_deviation(values: Vector) -> tuple[float, float]:
    """Return the mean and standard deviation, which is exactly 0 for a constant term."""
    offsets = values - values[0]
    return float(values[0] + offsets.mean()), float(offsets.std())


@dataclass(frozen=True, eq=False)
class Basis:
    """Scaled terms, of which those in `kept` are linearly independent."""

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
        """Return θ as trained with the same scores, and no weight on the dropped terms."""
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
    """Find the linearly independent terms, decorrelating them first if the rank is in doubt."""
    rows, terms = rescaled.blocks, len(rescaled.to_trained)
    # A sample often proves full rank: more rows only add to a term's residual, and no term's
    # squared norm exceeds the number of rows.
    if (stride := min(rows.n_rows // (2 * terms + 500), 16)) > 1:
        moments = _normalised_gram(objective, every_nth_block(rows, stride))
        kept = _independent_terms(moments, np.full(terms, _NEARLY_COLLINEAR * rows.n_rows))
        if len(kept) == terms:
            return Basis(rows, rescaled.to_trained, moments, kept)

    moments = _normalised_gram(objective, rows)
    if len(kept := _independent_terms(moments, _NEARLY_COLLINEAR * moments.diagonal())) == terms:
        return Basis(rows, rescaled.to_trained, moments, kept)
    rescaled = decorrelated(rescaled)
    moments = _normalised_gram(objective, rescaled.blocks)
    kept = _independent_terms(moments, _COLLINEAR * moments.diagonal())
    return Basis(rescaled.blocks, rescaled.to_trained, moments, kept)


def row_space_projection(objective: Objective, rows: Blocks) -> Matrix | None:
    """Return P such that θP is the minimum-norm θ with the same scores, or None if θ is unique.

    Each weight is measured against the size of its term, so that units do not matter.
    """
    if objective.l2.any():  # the penalty already makes the weights unique
        return None
    moments = _normalised_gram(objective, rows)
    if len(_independent_terms(moments, _NEARLY_COLLINEAR * moments.diagonal())) == len(moments):
        return None
    null_space = basis_in(objective, _rescaled(rows, median_and_deviation)).null_space
    if not null_space.size:
        return None
    sizes = np.sqrt(np.einsum("btr,btr->t", rows.x, rows.x))
    sizes[sizes == 0] = 1
    axes = np.linalg.qr(sizes[:, None] * null_space).Q
    return np.asarray(np.eye(len(sizes)) - (sizes[:, None] * axes) @ (axes.T / sizes))


def _normalised_gram(objective: Objective, rows: Blocks) -> Matrix:
    """Return XᵀX of the rows scaled to unit length, so that no outlier dominates it."""
    with LossEvaluator(objective.only(0), rows) as evaluator:
        return gram(evaluator, 1 / squared_row_norms(rows))


def _independent_terms(moments: Matrix, tolerance: Vector) -> Indices:
    """Return the terms that are not linear combinations of earlier ones, by Cholesky."""
    factor, kept = np.zeros_like(moments), []
    for n in range(len(moments)):
        residual = moments[n:, n] - factor[n:, :n] @ factor[n, :n]
        if residual[0] > tolerance[n]:
            factor[n:, n] = residual / np.sqrt(residual[0])
            kept.append(n)
    return np.array(kept)
