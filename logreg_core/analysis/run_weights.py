"""A run's coefficients for a report, where they may stand beside the optimum's statistics."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from logreg_core.analysis.equation import TABLE_DIGITS, Equation
from logreg_core.analysis.model import Model
from logreg_core.analysis.statistics import Statistics
from logreg_core.analysis.wording import score_titles
from logreg_core.data.blocks import scores_in_parts
from logreg_core.training.optimum import Optimum

_SAME_SCORE = 1e-6


def comparable(model: Model, optimum: Optimum, statistics: Sequence[Statistics]) -> Model:
    """The same probabilities, from coefficients that mean what those of the statistics mean.

    Collinear terms pass their weight to the earlier terms that make them, and softmax classes are
    measured from the reference class.
    """
    with_contrasts = next((each for each in statistics if each.contrasts), None)
    if with_contrasts is None:
        return model
    problem, theta = model.problem, model.theta
    if with_contrasts.collinear_terms:
        from logreg_core.analysis.basis import basis_of  # loads Numba

        moved = basis_of(optimum).without_dropped(theta)
        # Terms can be collinear in the training rows alone.
        shifts = scores_in_parts(problem.test, moved - theta)
        if all(np.abs(part).max() < _SAME_SCORE for part in shifts):
            theta = moved
    if problem.softmax:
        theta = theta - theta[problem.classes.names.index(with_contrasts.contrasts[0].against)]
    return replace(model, theta=theta)


def give_every_weight(statistics: Sequence[Statistics]) -> bool:
    """Whether the tables of statistics alone are enough to compute the optimum's predictions."""
    return all(each.contrasts and not each.unbounded_terms for each in statistics)


def weights_table(model: Model, corner: str) -> list[list[str]]:
    """Headings, then a row for each term with a coefficient for each score."""
    equation = Equation(model)
    digits = equation.digits(TABLE_DIGITS)
    rows = (
        [name, *(f"{weight + 0.0:.{digits}g}" for weight in weights)]
        for name, weights in zip(model.centring.term_names, equation.weights.T, strict=True)
    )
    return [[corner, *score_titles(model.problem)], *rows]
