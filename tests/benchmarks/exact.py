"""The exact solver against the fastest peer, at equal final cost. glum joins if it is installed.

Everyone gets the same standardised matrix, in its own layout. Each peer gets the loosest tolerance
at which its cost is within 1e-9 of the lowest. On separable rows, each must get every row right.
"""

import time
import warnings
from functools import partial
from importlib.util import find_spec

import numpy as np
import statsmodels.api as sm
from scipy.special import logsumexp

from logreg_core.training.solver import solve
from tests.benchmarks.inputs import matrix_of, problem_for, title_of
from tests.benchmarks.timing import side_by_side
from tests.peers import scikit_learn

CASES = [
    (1000, 10),
    *(
        (rows, 20, kind)
        for rows in (100_000, 10**6)
        for kind in ("plain", "correlated", "rare class")
    ),
    (100_000, 200),
    (100_000, 200, "correlated"),
    (20_000, 600),
    (100_000, 10, "categories"),
    (100_000, 3, "degree 5"),
    (100_000, 20, "plain", 10),
    (100_000, 20, "separable"),
]


def with_scikit_learn(solver, x, with_ones, y, tolerance):
    fitted = scikit_learn(solver=solver, tol=tolerance, max_iter=200).fit(x, y)
    return np.column_stack((fitted.intercept_, fitted.coef_))


def glum(x, with_ones, y, tolerance):
    from glum import GeneralizedLinearRegressor

    fitted = GeneralizedLinearRegressor(family="binomial", gradient_tol=tolerance).fit(x, y)
    return np.r_[fitted.intercept_, fitted.coef_][None]


def statsmodels(x, with_ones, y, tolerance):
    return (
        sm.Logit(y, with_ones, check_rank=False).fit(disp=False, tol=1e3 * tolerance).params[None]
    )


def peers_for(problem):
    peers = {name: partial(with_scikit_learn, name) for name in ("newton-cholesky", "lbfgs")}
    two_class = {"statsmodels": statsmodels} | ({"glum": glum} if find_spec("glum") else {})
    return peers if problem.family.is_joint else peers | two_class


def score_distribution(x, theta):
    z = x @ theta.T
    return np.column_stack((np.zeros(len(z)), z)) if len(theta) == 1 else z


def cost_of(x, y, theta):
    z = score_distribution(x, theta)
    return np.mean(logsumexp(z, axis=1) - z[np.arange(len(y)), y])


def compare(case):
    problem = problem_for(*case)
    (with_ones, y), best = matrix_of(problem), solve(problem)
    x, lowest = with_ones[:, 1:].copy(), cost_of(with_ones, y, best.theta)

    def is_as_good(theta):
        if best.separable[0]:
            return np.array_equal(score_distribution(with_ones, theta).argmax(axis=1), y)
        excess = cost_of(with_ones, y, theta) - lowest
        assert excess > -1e-9, "a peer found a lower cost"
        return excess < 1e-9

    fair, quickest = {}, float("inf")
    for name, peer in peers_for(problem).items():
        for tolerance in 10.0 ** -np.arange(4, 10):
            started = time.perf_counter()
            theta = peer(x, with_ones, y, tolerance)
            if (took := time.perf_counter() - started) > 0.05 + 2 * quickest:  # out of the race
                break
            if is_as_good(theta):
                fair[name], quickest = (
                    partial(peer, x, with_ones, y, tolerance),
                    min(quickest, took),
                )
                break
    is_big = len(y) > 1000
    ours, *theirs = side_by_side(
        partial(solve, problem), *fair.values(), rounds=3 if is_big else 50, rest=0.2 * is_big
    )
    fastest, name = min(zip(theirs, fair, strict=True))
    times = f"{name}, {1000 * fastest:,.1f} ms | {1000 * ours:,.1f} ms | {fastest / ours:.1f}×"
    print(f"| {title_of(*case)} | {times} |", flush=True)


def main():
    warnings.simplefilter("ignore")
    print("| Problem | Fastest peer | LogReg Lab | Faster by |\n|---|---|---|---|")
    for case in CASES:
        compare(case)


if __name__ == "__main__":
    main()
