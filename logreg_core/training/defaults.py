"""Alpha, epsilon and the starting weights, where the user has not set them."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Matrix
from logreg_core.data.problem import Problem
from logreg_core.messages import InputError
from logreg_core.settings import Settings

MAX_HESSIAN_SIDE = 3000


class StepRule(NamedTuple):
    """How to step and when to stop."""

    alpha: float
    epsilon: float
    max_steps: int


def safe_alpha(problem: Problem) -> float:
    """Just under 2/L, to two digits. Up to this rate, every step lowers the cost."""
    return _two_digits(0.999 * 2 / problem.max_curvature)


def _two_digits(value: float) -> float:
    exponent = math.floor(math.log10(value)) - 1
    return float(f"{math.floor(value / 10.0**exponent + 1e-9)}e{exponent}")


def default_alpha(problem: Problem, settings: Settings) -> float:
    safe = safe_alpha(problem)
    alphas = {
        "gd": min(1.0, safe),
        # A smaller batch is noisier, and needs shorter steps.
        "minibatch": min(0.1, safe / 4) * min(1.0, settings.batch_size / 32),
        "momentum": min(0.3, safe / 2),
        # Adam moves each weight by about α, however large its term is.
        "adam": min(0.05, math.sqrt(safe) / 10),
        "newton": 1.0,
    }
    return _two_digits(alphas[settings.optimizer])


def default_epsilon(rows: int) -> float:
    """The largest power of ten under 0.003/m: more rows pin the weights down more finely."""
    return float(f"1e-{len(str(1000 * rows // 3))}")


def check_hessian_fits(problem: Problem, method: str) -> None:
    if (weights := problem.weights_per_model) > MAX_HESSIAN_SIDE:
        raise InputError(
            f"{method} takes models of up to {MAX_HESSIAN_SIDE:,} weights, and this has "
            f"{weights:,}. Use gradient descent, or one-vs-rest."
        )


def step_rule(problem: Problem, settings: Settings) -> StepRule:
    if settings.optimizer == "newton":
        check_hessian_fits(problem, "Newton's method")
    alpha, epsilon = settings.alpha, settings.epsilon
    return StepRule(
        default_alpha(problem, settings) if alpha is None else alpha,
        default_epsilon(problem.train.n_rows) if epsilon is None else epsilon,
        settings.max_steps,
    )


def starting_weights(problem: Problem, settings: Settings) -> Matrix:
    """θ at step 0, (scores, 1 + terms)."""
    shape = len(problem.classes.positives), 1 + len(problem.terms)
    random = np.random.default_rng(settings.seed)
    starts: dict[str, Callable[[tuple[int, int]], Matrix]] = {
        "zeros": np.zeros,
        "ones": np.ones,
        "uniform": random.random,
        "normal": random.standard_normal,
    }
    return starts[settings.init](shape)
