"""The terms that statistics are given for. As in R, a collinear one gets no weight of its own."""

from dataclasses import replace

import numpy as np

from logreg_core.data.conditioning import far_rows, standardised, well_scaled
from logreg_core.training.collinearity import Basis, basis_in
from logreg_core.training.objective import objective_of
from logreg_core.training.optimum import Optimum

_SURE_SCORE = 7  # a probability of 0.999


def basis_of(optimum: Optimum) -> Basis:
    """In units that suit the rows whose class is still in doubt, since those settle the weights."""
    problem = optimum.problem
    objective, rescaled = objective_of(problem), well_scaled(problem)
    basis = basis_in(objective, rescaled)
    if rescaled.has_outliers:
        in_doubt = np.abs(optimum.theta @ problem.train.x).min(axis=1) < _SURE_SCORE
        if np.count_nonzero(in_doubt & far_rows(rescaled.blocks)) > len(rescaled.to_trained):
            wide = basis_in(objective, standardised(problem))
            return min(wide, basis, key=lambda each: len(each.dropped))
    return basis


def without_collinear(optimum: Optimum) -> Optimum:
    """The same scores, with no weight on terms that earlier ones make, to match the statistics."""
    if optimum.problem.penalised or not len((basis := basis_of(optimum)).dropped):
        return optimum
    return replace(optimum, theta=basis.without_dropped(optimum.theta))
