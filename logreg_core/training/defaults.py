"""Alpha, epsilon and the starting weights, where the user has not set them."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Matrix
from logreg_core.data.problem import Problem
from logreg_core.settings import Settings


class Rule(NamedTuple):
    """How to step and when to stop."""

    alpha: float
    epsilon: float
    max_steps: int


def safe_alpha(problem: Problem) -> float:
    """Just under 2/L, to two digits. Up to this rate, every step lowers the cost."""
    bound = 2 / problem.curvature
    exponent = math.floor(math.log10(bound)) - 1
    return float(f"{math.floor(0.999 * bound / 10.0**exponent)}e{exponent}")


def default_epsilon(rows: int) -> float:
    """The largest power of ten under 0.003/m: more rows pin the weights down more finely."""
    return float(f"1e-{len(str(1000 * rows // 3))}")


def rule_for(problem: Problem, settings: Settings) -> Rule:
    alpha, epsilon = settings.alpha, settings.epsilon
    return Rule(
        min(1.0, safe_alpha(problem)) if alpha is None else alpha,
        default_epsilon(problem.train.rows) if epsilon is None else epsilon,
        settings.max_steps,
    )


def starting_weights(problem: Problem, settings: Settings) -> Matrix:
    """θ at step 0, (models, 1 + terms)."""
    shape = len(problem.classes.positives), 1 + len(problem.terms)
    random = np.random.default_rng(settings.seed)
    starts: dict[str, Callable[[tuple[int, int]], Matrix]] = {
        "zeros": np.zeros,
        "ones": np.ones,
        "uniform": random.random,
        "normal": random.standard_normal,
    }
    return starts[settings.init](shape)
