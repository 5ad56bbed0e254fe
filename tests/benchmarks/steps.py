"""One step with its cost, against a tidy NumPy loop."""

from functools import partial

import numpy as np

from logreg_core import Settings
from logreg_core.training.run import Run
from tests.benchmarks.inputs import matrix_of, problem_for, title_of
from tests.benchmarks.timing import side_by_side
from tests.examples import problem_of

# Steps to time, the target, and the input.
CASES = [
    (5000, "", (1000, 7)),
    (1000, "5×", (10_000, 10)),
    (20, "5×", (10**6, 20)),
    (20, "3×", (100_000, 50, "plain", 10)),
    (60, "", (100_000, 50)),
    (60, "", (5000, 1000)),
    (100, "", (30_000, 10, "categories")),
    (100, "", (30_000, 3, "degree 5")),
    (40, "", (10_000, 10, "plain", 60)),
    (200, "", (50_000, 5, "separable")),
]


def numpy_loop(x, labels, steps):
    theta, y, costs = np.zeros(x.shape[1]), labels * 1.0, []
    for _ in range(steps):
        z = x @ theta
        costs.append(np.mean(np.logaddexp(0, z) - y * z))
        theta -= 0.1 * (x.T @ (1 / (1 + np.exp(-z)) - y)) / len(y)
    return theta[None]


def numpy_softmax_loop(x, labels, steps):
    theta, own, costs = np.zeros((labels.max() + 1, x.shape[1])), (np.arange(len(x)), labels), []
    for _ in range(steps):
        z = x @ theta.T
        p = np.exp(z - z.max(axis=1, keepdims=True))
        p /= p.sum(axis=1, keepdims=True)
        costs.append(-np.log(p[own]).mean())
        p[own] -= 1
        theta -= 0.1 * (p.T @ x) / len(x)
    return theta


def engine_loop(problem, steps):
    run = Run(problem, Settings(alpha=0.1, epsilon=0, max_steps=steps))
    run.advance(steps)
    return run.theta


def compare(title, target, problem, steps):
    theirs = partial(
        numpy_softmax_loop if problem.family.is_joint else numpy_loop, *matrix_of(problem), steps
    )
    ours = partial(engine_loop, problem, steps)
    np.testing.assert_allclose(theirs(), ours(), atol=1e-10)
    slow, fast = (1e6 * each / steps for each in side_by_side(theirs, ours, rounds=3, rest=0.2))
    print(
        f"| {title} | {slow:,.1f} µs | {fast:,.2f} µs | {slow / fast:.1f}× | {target} |", flush=True
    )


def main():
    print("| Step with its cost | NumPy | LogReg Lab | Faster by | Target |\n|---|---|---|---|---|")
    compare("Iris, 120 × 4", "40×", problem_of("iris", {"positive": "virginica"}), 100_000)
    for steps, target, case in CASES:
        compare(title_of(*case), target, problem_for(*case), steps)


if __name__ == "__main__":
    main()
