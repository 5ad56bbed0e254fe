"""One step with its cost, against a tidy NumPy loop."""

from functools import partial

import numpy as np

from logreg_core import Settings
from logreg_core.training.run import Run
from tests.benchmarks.timing import side_by_side
from tests.examples import columns_of, noisy_classes, problem_of


def numpy_loop(x, y, steps):
    theta, costs = np.zeros(x.shape[1]), []
    for _ in range(steps):
        z = x @ theta
        costs.append(np.mean(np.logaddexp(0, z) - y * z))
        theta -= 0.1 * (x.T @ (1 / (1 + np.exp(-z)) - y)) / len(y)
    return theta


def engine_loop(problem, steps):
    run = Run(problem, Settings(alpha=0.1, epsilon=0, max_steps=steps))
    run.advance(steps)
    return run.snapshot().theta[0]


def main():
    print("| Step with its cost | NumPy | LogReg Lab | Faster by |\n|---|---|---|---|")
    problems = [("Iris, 120 × 4", problem_of("iris", {"positive": "virginica"}), 100_000)]
    for rows, width, steps in [
        (1000, 7, 5000),
        (10_000, 10, 1000),
        (100_000, 50, 60),
        (10**6, 20, 20),
    ]:
        problem = problem_of(columns_of(*noisy_classes(rows, width)), test_share=0)
        problems.append((f"{rows:,} × {width}", problem, steps))
    for name, problem, steps in problems:
        rows = problem.train.rows
        x = problem.train.x.transpose(0, 2, 1).reshape(-1, 1 + len(problem.terms))[:rows].copy()
        loops = (
            partial(numpy_loop, x, problem.labels[:rows] * 1.0, steps),
            partial(engine_loop, problem, steps),
        )
        np.testing.assert_allclose(loops[0](), loops[1](), atol=1e-10)
        theirs, ours = (1e6 * each / steps for each in side_by_side(*loops, rounds=3, rest=0.2))
        print(f"| {name} | {theirs:,.1f} µs | {ours:,.2f} µs | {theirs / ours:.1f}× |")


if __name__ == "__main__":
    main()
