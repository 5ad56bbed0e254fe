"""Which terms are linear combinations of earlier ones."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.blocks import Blocks, every_nth_block
from logreg_core.data.conditioning import Rescaled, decorrelated, robustly_scaled, row_sizes
from logreg_core.training.curvature import gram
from logreg_core.training.meter import LossEvaluator
from logreg_core.training.objective import Objective

_NEARLY_COLLINEAR, _COLLINEAR = 1e-7, 1e-12  # of a term's square, left over by the earlier terms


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
