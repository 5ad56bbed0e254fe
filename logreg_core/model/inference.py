"""Standard errors and tests at the optimum, in original units."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from logreg_core.arrays import Mask, Matrix, Vector
from logreg_core.data.blocks import scores_in_parts
from logreg_core.data.problem import Problem
from logreg_core.errors import CancelCheck
from logreg_core.model.equation import TABLE_DIGITS, digits_needed
from logreg_core.model.metrics import null_cost
from logreg_core.model.prediction import Model, centring_of
from logreg_core.model.separation import unbounded_directions
from logreg_core.training.conditioning import (
    Basis,
    basis_in,
    outlier_rows,
    standardised,
    well_scaled,
)
from logreg_core.training.evaluator import LossEvaluator, hessian, row_probabilities
from logreg_core.training.objective import objective_of
from logreg_core.training.solver import BUDGET_SECONDS, Optimum, newton_minimise

Z_95 = 1.959963984540054  # the normal quantile for a 95% interval
_CERTAIN_SCORE = 7  # a probability of 0.999
_SCORE_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False)
class Contrast:
    """The coefficients of one class against another or the rest, with their standard errors.

    Each array is (1 + terms,), and NaN for a collinear or unbounded term.
    """

    positive: str
    against: str
    coefficients: Vector
    standard_errors: Vector

    @property
    def z(self) -> Vector:
        """The Wald statistics: coefficient / standard error."""
        return self.coefficients / self.standard_errors

    @property
    def p(self) -> Vector:
        """The two-sided p-values of the Wald tests."""
        return np.array([math.erfc(abs(z) / math.sqrt(2)) for z in self.z])

    @property
    def odds_ratios(self) -> Matrix:
        """(3, 1 + terms): the ratio, then the ends of its 95% Wald interval."""
        offsets = np.outer([0, -Z_95, Z_95], self.standard_errors)
        with np.errstate(over="ignore"):
            return np.asarray(np.exp(self.coefficients + offsets))


@dataclass(frozen=True, eq=False)
class Covariance:
    """The estimate of one model's free weights, and its covariance.

    Methods take the gradients of some quantities by θ as trained, as (quantities, classes, terms).
    """

    n_classes: int
    labels: list[int]  # the classes with free weights, which are all but the reference class
    is_independent: Mask  # (terms,) false for a collinear term
    to_trained: Matrix  # (terms, independent terms)
    theta: Vector  # (free,)
    sizes: Vector  # (free,) by which `scaled` is divided, since curvatures can differ hugely
    scaled: Matrix  # (free, free)
    unbounded_directions: Matrix  # (free, directions)

    def between(self, positive: int, against: int, rows: Matrix) -> Matrix:
        """The gradients of rows·(θ of one class − θ of another), with `rows` as (any, terms)."""
        signs = np.eye(self.n_classes)[positive] - np.eye(self.n_classes)[against]
        return np.asarray(signs[:, None] * rows[:, None, :])

    def standard_errors(self, gradients: Matrix) -> Vector:
        free = self._by_free(gradients) / self.sizes
        return np.asarray(np.sqrt(np.abs(((free @ self.scaled) * free).sum(axis=1))))

    def is_unbounded(self, gradients: Matrix, tolerance: float = 1e-7) -> Mask:
        """For each quantity, whether it changes in a direction in which θ grows without bound."""
        free = self._by_free(gradients)
        change = np.linalg.norm(free @ self.unbounded_directions, axis=1)
        return np.asarray(change > tolerance * np.linalg.norm(free, axis=1))

    def contrast(self, positive: int, against: int, to_units: Matrix, problem: Problem) -> Contrast:
        """The coefficients `to_units`·θ of one class against another."""
        gradients = self.between(positive, against, to_units)
        is_shown = self.is_independent & ~self.is_unbounded(gradients)
        figures = self._by_free(gradients) @ self.theta, self.standard_errors(gradients)
        names = problem.classes.names[positive], problem.classes.names[against]
        return Contrast(*names, *(np.where(is_shown, each, np.nan) for each in figures))

    def root(self) -> Matrix:
        """For a two-class model, a matrix A such that ‖Ax‖² is the variance of a row's score."""
        values, vectors = np.linalg.eigh(self.scaled)
        return np.asarray((vectors * np.sqrt(values.clip(0))).T @ (self.to_trained / self.sizes).T)

    def _by_free(self, gradients: Matrix) -> Matrix:
        by_class = [gradients[:, label] @ self.to_trained for label in self.labels]
        return np.hstack(by_class)


@dataclass(frozen=True, eq=False)
class Statistics:
    """One model's coefficient table and goodness of fit at the optimum.

    With a reason in `withheld`, only the lists of terms are filled in.
    """

    withheld: str = ""
    collinear_terms: tuple[str, ...] = ()  # left out, as linear combinations of earlier terms
    unbounded_terms: tuple[str, ...] | None = ()  # None when that could not be decided in time
    separated_classes: tuple[str, ...] = ()  # for softmax, those with unbounded terms
    contrasts: tuple[Contrast, ...] = ()
    centred_contrasts: tuple[Contrast, ...] = ()  # the same, for the terms as they are shown
    digits: int = TABLE_DIGITS  # that their coefficients need to give the optimum's predictions
    deviance: float = math.nan
    null_deviance: float = math.nan
    parameters: int = 0
    covariance: Covariance | None = field(default=None, repr=False)

    @property
    def aic(self) -> float:
        """Akaike's information criterion: deviance + 2·parameters."""
        return self.deviance + 2 * self.parameters

    @property
    def mcfadden_r2(self) -> float:
        """McFadden's pseudo-R²: 1 − deviance / null deviance."""
        return max(0.0, 1 - self.deviance / self.null_deviance)


def compute_statistics(
    optimum: Optimum, budget: float = BUDGET_SECONDS, check: CancelCheck = lambda: None
) -> tuple[Statistics, ...]:
    """Return the statistics of each model."""
    problem, deadline = optimum.problem, time.monotonic() + budget
    if problem.penalised:
        reason = "A penalty pulls the weights towards 0, so their standard errors would mislead."
        return (Statistics(withheld=reason),) * problem.n_models

    basis = basis_of(optimum)
    collinear = tuple(np.array(problem.term_names, object)[basis.dropped])

    found = []
    for model in range(problem.n_models):
        check()
        if optimum.costs[model] is None:
            statistics = Statistics("The optimum could not be found.", unbounded_terms=None)
        elif optimum.separable[model]:
            reason = "The classes are completely separated, so no weight has a finite estimate."
            statistics = Statistics(reason, unbounded_terms=problem.term_names)
        else:
            with LossEvaluator(objective_of(problem).only(model), basis.blocks) as evaluator:
                seconds = deadline - time.monotonic()
                statistics = _statistics(optimum, model, evaluator, basis, seconds, check)
        found.append(replace(statistics, collinear_terms=collinear))
    digits = _digits(optimum, found, check)
    return tuple(replace(each, digits=digits) for each in found)


def _digits(optimum: Optimum, found: list[Statistics], check: CancelCheck) -> int:
    """The digits that the coefficients of all the models' tables need together."""
    problem, weights = optimum.problem, np.zeros_like(optimum.theta)
    for statistics in found:
        for contrast in statistics.centred_contrasts:
            score = problem.classes.positives.index(problem.classes.names.index(contrast.positive))
            weights[score] = np.nan_to_num(contrast.coefficients)
    if not weights.any():
        return TABLE_DIGITS
    model = Model(problem, optimum.theta)
    return digits_needed(model, weights, model.centring.from_trained, TABLE_DIGITS, check)


def _statistics(
    optimum: Optimum,
    model: int,
    evaluator: LossEvaluator,
    basis: Basis,
    seconds: float,
    check: CancelCheck,
) -> Statistics:
    """Return one model's statistics, with (m·H)⁻¹ as the covariance of its weights."""
    problem, kept = optimum.problem, basis.kept
    names, terms = problem.classes.names, len(problem.term_names)
    theta = optimum.theta.reshape(problem.n_models, -1, terms)[model] @ basis.from_trained.T
    cost = optimum.costs[model] or 0.0
    if not optimum.is_firth:
        solution = newton_minimise(evaluator, theta.ravel(), check)
        theta = solution.theta.reshape(theta.shape) @ basis.to_trained.T @ basis.from_trained.T
        cost = solution.cost
    if problem.family.is_joint:
        reference = _reference_class(problem, evaluator, theta)
        theta = theta - theta[reference]
        scores = labels = [k for k in range(len(names)) if k != reference]
    else:  # the rest, in one-vs-rest, takes the place of the class before the positive one
        scores, labels = [0], [problem.classes.positives[model]]
        reference = labels[0] - 1

    free = (terms * np.array(scores)[:, None] + kept).ravel()
    directions: Matrix | None = np.empty((len(free), 0))
    if not optimum.is_firth:
        directions = unbounded_directions(evaluator, theta.ravel(), free, seconds)
    if directions is None:
        return Statistics("There was no time to check for separation.", unbounded_terms=None)

    m = problem.train.n_cases
    information = hessian(evaluator, theta.ravel())[np.ix_(free, free)] + directions @ directions.T
    sizes = np.sqrt(information.diagonal())
    covariance = Covariance(
        n_classes=len(names),
        labels=labels,
        is_independent=np.isin(np.arange(terms), kept),
        to_trained=basis.to_trained[:, kept],
        theta=theta.ravel()[free],
        sizes=sizes,
        scaled=np.linalg.pinv(
            m * information / np.outer(sizes, sizes), rcond=1e-15, hermitian=True
        ),
        unbounded_directions=directions,
    )

    def contrasts_in(to_units: Matrix) -> tuple[Contrast, ...]:
        found = (covariance.contrast(label, reference, to_units, problem) for label in labels)
        return tuple(
            replace(each, against="the rest") if problem.n_models > 1 else each for each in found
        )

    contrasts, centring = contrasts_in(problem.terms.to_own_units), centring_of(problem)
    is_unbounded = np.isnan([each.coefficients for each in contrasts]) & covariance.is_independent
    separated = [
        each.positive for each, row in zip(contrasts, is_unbounded, strict=True) if row.any()
    ]
    separation = Statistics(
        unbounded_terms=tuple(np.array(problem.term_names, object)[is_unbounded.any(axis=0)]),
        separated_classes=tuple(separated) if problem.family.is_joint else (),
    )
    if problem.balanced:
        reason = "Class weights count rows unequally, so the standard errors would be wrong."
        return replace(separation, withheld=reason)
    return replace(
        separation,
        contrasts=contrasts,
        centred_contrasts=contrasts_in(centring.from_trained) if centring.origins else contrasts,
        deviance=2 * m * cost,
        null_deviance=2 * m * null_cost(problem, model),
        parameters=len(free),
        covariance=covariance,
    )


def _reference_class(problem: Problem, evaluator: LossEvaluator, theta: Matrix) -> int:
    """Return the first class that is not separated, since contrasts with one are unbounded."""
    p = row_probabilities(evaluator, theta.ravel())
    is_mixed = ((p > 1e-4) & (p < 1 - 1e-4) & (evaluator.blocks.labels >= 0)).any(axis=(1, 2))
    return int(np.argmax(is_mixed & (problem.training_counts > 0)))


def basis_of(optimum: Optimum) -> Basis:
    """Return the independent terms, scaled to suit the uncertain rows, which determine θ."""
    problem = optimum.problem
    objective, rescaled = objective_of(problem), well_scaled(problem)
    basis = basis_in(objective, rescaled)
    if rescaled.has_outliers:
        is_uncertain = np.abs(optimum.theta @ problem.train.x).min(axis=1) < _CERTAIN_SCORE
        if np.count_nonzero(is_uncertain & outlier_rows(rescaled.blocks)) > len(
            rescaled.to_trained
        ):
            wide = basis_in(objective, standardised(problem))
            return min(wide, basis, key=lambda each: len(each.dropped))
    return basis


def without_collinear(optimum: Optimum) -> Optimum:
    """Move the weight of collinear terms onto earlier ones, keeping the same scores."""
    if optimum.problem.penalised or not len((basis := basis_of(optimum)).dropped):
        return optimum
    return replace(optimum, theta=basis.without_dropped(optimum.theta))


def comparable(model: Model, optimum: Optimum, statistics: Sequence[Statistics]) -> Model:
    """Return a model with the same probabilities, in the parametrisation of the statistics.

    Collinear terms pass their weight to the earlier terms that make them, and softmax classes are
    measured from the reference class.
    """
    with_contrasts = next((each for each in statistics if each.contrasts), None)
    if with_contrasts is None:
        return model
    problem, theta = model.problem, model.theta
    if with_contrasts.collinear_terms:
        moved = basis_of(optimum).without_dropped(theta)
        # Terms can be collinear in the training rows alone.
        shifts = scores_in_parts(problem.test, moved - theta)
        if all(np.abs(part).max() < _SCORE_TOLERANCE for part in shifts):
            theta = moved
    if problem.family.is_joint:
        theta = theta - theta[problem.classes.names.index(with_contrasts.contrasts[0].against)]
    return replace(model, theta=theta)
