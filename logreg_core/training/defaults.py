"""Alpha, epsilon, the step limit and the starting weights, where the user has not set them."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from logreg_core.arrays import Matrix
from logreg_core.data.pixels import pixel_grid
from logreg_core.data.problem import Problem
from logreg_core.data.table import Table
from logreg_core.errors import InputError
from logreg_core.settings import Settings
from logreg_core.training.state import StepRule

MAX_HESSIAN_SIDE = 3000
_STEPS_ON_IMAGES = 1000


def settings_for(table: Table, **values: Any) -> Settings:
    """Settings with these values, and by default a lower step limit for a table of images.

    Images are usually separable, so that no model would stop before the limit.
    """
    defaults: dict[str, Any] = {"max_steps": _STEPS_ON_IMAGES} if pixel_grid(table) else {}
    return Settings(**defaults | values)


def safe_alpha(problem: Problem) -> float:
    """Return a learning rate just under 2/L, up to which every gradient step lowers the cost."""
    return _two_digits(0.999 * 2 / problem.max_curvature)


def default_alpha(problem: Problem, settings: Settings) -> float:
    """Return the optimizer's default learning rate for this problem, to two digits."""
    alpha = settings.optimizer_traits.default_alpha(safe_alpha(problem), settings.batch_size)
    return _two_digits(alpha)


def default_epsilon(rows: int) -> float:
    """Return the largest power of ten below 0.003/m, since more rows fix θ more precisely."""
    return float(f"1e-{len(str(1000 * rows // 3))}")


def check_hessian_fits(problem: Problem, method: str) -> None:
    """Raise `InputError` if a model has too many weights for a method that uses the Hessian."""
    if (weights := problem.weights_per_model) > MAX_HESSIAN_SIDE:
        raise InputError(
            f"{method} takes models of up to {MAX_HESSIAN_SIDE:,} weights, and this has "
            f"{weights:,}. Use gradient descent, or one-vs-rest."
        )


def step_rule(problem: Problem, settings: Settings) -> StepRule:
    """Return α, ε and the step limit from the settings, with defaults for those not set."""
    if settings.optimizer_traits.uses_hessian:
        check_hessian_fits(problem, f"The {settings.optimizer_traits.label} optimizer")
    alpha, epsilon = settings.alpha, settings.epsilon
    return StepRule(
        default_alpha(problem, settings) if alpha is None else alpha,
        default_epsilon(problem.train.n_cases) if epsilon is None else epsilon,
        settings.max_steps,
    )


def starting_weights(problem: Problem, settings: Settings) -> Matrix:
    """Return θ at step 0, as (scores, 1 + terms)."""
    shape = len(problem.classes.positives), 1 + len(problem.terms)
    random = np.random.default_rng(settings.seed)
    starts: dict[str, Callable[[tuple[int, int]], Matrix]] = {
        "zeros": np.zeros,
        "ones": np.ones,
        "uniform": random.random,
        "normal": random.standard_normal,
    }
    return starts[settings.init](shape)


def _two_digits(value: float) -> float:
    """Round down to two significant digits."""
    exponent = math.floor(math.log10(value)) - 1
    return float(f"{math.floor(value / 10.0**exponent + 1e-9)}e{exponent}")
