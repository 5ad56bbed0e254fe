"""The exact solver against the fastest peer, at equal final cost. Needs `pip install glum`.

Everyone gets the same standardised matrix, in its own layout. Each peer gets the loosest tolerance
at which its cost is within 1e-9 of the lowest. Arguments such as 1000x10 pick the sizes.
"""

import sys
import time
import warnings
from functools import partial

import numpy as np
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor
from sklearn.linear_model import LogisticRegression

from logreg_core.training.optimum import solve
from tests import oracle
from tests.benchmarks.timing import side_by_side
from tests.examples import columns_of, problem_of


def example(rows, width, kind):
    random = np.random.default_rng(1)
    x = random.normal(size=(rows, width))
    if kind == "correlated":
        x = x[:, :1] + x * np.logspace(0, -2, width)
    z = x @ random.normal(size=width)
    z = 1.5 * z / z.std() - 5 * (kind == "rare class")
    return (x - x.mean(axis=0)) / x.std(axis=0), (random.random(rows) < 1 / (1 + np.exp(-z))) * 1


def scikit_learn(solver, x, with_ones, y, tolerance):
    fitted = LogisticRegression(C=np.inf, solver=solver, tol=tolerance, max_iter=200).fit(x, y)
    return np.r_[fitted.intercept_, fitted.coef_[0]]


def glum(x, with_ones, y, tolerance):
    fitted = GeneralizedLinearRegressor(family="binomial", gradient_tol=tolerance).fit(x, y)
    return np.r_[fitted.intercept_, fitted.coef_]


def statsmodels(x, with_ones, y, tolerance):
    return sm.Logit(y, with_ones, check_rank=False).fit(disp=False, tol=1e3 * tolerance).params


PEERS = {
    "newton-cholesky": partial(scikit_learn, "newton-cholesky"),
    "lbfgs": partial(scikit_learn, "lbfgs"),
    "glum": glum,
    "statsmodels": statsmodels,
}


def compare(rows, width, kind):
    x, y = example(rows, width, kind)
    with_ones, problem = oracle.with_ones(x), problem_of(columns_of(x, y), test_share=0)
    lowest = oracle.cost(with_ones, y, solve(problem).theta[0])
    assert (
        oracle.cost(with_ones, y, PEERS["newton-cholesky"](x, with_ones, y, 1e-12)) > lowest - 1e-9
    )
    fair, quickest = {}, float("inf")
    for name, peer in PEERS.items():
        for tolerance in 10.0 ** -np.arange(4, 10):
            started = time.perf_counter()
            weights = peer(x, with_ones, y, tolerance)
            took, excess = (
                time.perf_counter() - started,
                oracle.cost(with_ones, y, weights) - lowest,
            )
            assert excess > -1e-9, f"{name} found a lower cost"
            if took > 0.05 + 3 * quickest:  # out of the race
                break
            if excess < 1e-9:
                fair[name], quickest = (
                    partial(peer, x, with_ones, y, tolerance),
                    min(quickest, took),
                )
                break
    rounds = 3 if rows > 1000 else 50
    ours, *theirs = side_by_side(
        partial(solve, problem), *fair.values(), rounds=rounds, rest=0.2 * (rows > 1000)
    )
    best, name = min(zip(theirs, fair, strict=True))
    times = f"{name}, {1000 * best:,.1f} ms | {1000 * ours:,.1f} ms | {best / ours:.1f}×"
    print(f"| {rows:,} × {width}, {kind} | {times} |", flush=True)


def main():
    warnings.simplefilter("ignore")
    print("| Problem | Fastest peer | LogReg Lab | Faster by |\n|---|---|---|---|")
    sizes = [tuple(map(int, size.split("x"))) for size in sys.argv[1:]]
    for rows, width in sizes or [(1000, 10), (100_000, 20), (10**6, 20), (100_000, 200)]:
        for kind in ("plain", "correlated", "rare class"):
            compare(rows, width, kind)


if __name__ == "__main__":
    main()
