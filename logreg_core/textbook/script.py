"""The main part of an exported script, which repeats a run and prints its weights."""

import io
import sys
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from logreg_core.gradient_descent import Array, cost


def repeat_run(
    data: Mapping[str, Array],
    optimizer: Callable[..., Array],
    schedules: Sequence[Sequence[tuple[float, int]]],
    l2: float,
    l1: float,
) -> list[Array]:
    """Train and print each model. Returns each one's weights, with a row for each class's θ."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot otherwise take "≥"
        sys.stdout.reconfigure(encoding="utf-8")
    X, weights = data["X"], []
    for model, schedule in enumerate(schedules):
        y, w = data["y"][model], data["sample_weight"][model]
        alphas = (alpha for alpha, steps in schedule for _ in range(steps))
        theta = optimizer(data["start"][model], X, y, w, l2, l1, alphas)
        weights.append(np.atleast_2d(theta.T))
        print(f"{data['models'][model]}: cost {cost(theta, X, y, l2, l1, w):.10g}")
        for term, row in zip(data["terms"], weights[-1].T, strict=True):
            print(f"  {term}:", *row)
        if "--scikit-learn" in sys.argv and data["has_optimum"][model]:
            print("  scikit-learn:", with_scikit_learn(X, y, w, l2, l1))
    return weights


def with_scikit_learn(X: Array, y: Array, w: Array, l2: float, l1: float) -> Array:
    """The optimum of the same cost, which is where a run that converges ends up."""
    from sklearn.linear_model import LogisticRegression

    defaults = LogisticRegression().get_params()
    options: dict[str, float | str] = {"C": 1 / (l1 + l2) if l1 + l2 else np.inf}
    if "alpha" in defaults:  # 1.10 renamed 1/C to alpha
        options = {"alpha": l1 + l2}
    if l1:
        options.update(l1_ratio=l1 / (l1 + l2), solver="saga")
        if defaults.get("penalty") == "l2":  # before 1.8, l1_ratio is ignored without this
            options.update(penalty="elasticnet")
    solver = LogisticRegression(**options, tol=1e-10, max_iter=100_000)
    solver.fit(X[:, 1:], y if y.ndim == 1 else y.argmax(axis=1), sample_weight=w)
    return np.column_stack((solver.intercept_, solver.coef_))
