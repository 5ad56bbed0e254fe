"""From columns in memory to results, in Python, against a scikit-learn pipeline."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler

import logreg_core
from tests.benchmarks.inputs import example, title_of
from tests.benchmarks.timing import side_by_side
from tests.peers import scikit_learn

CASES = [
    (150, 4),
    (10**6, 20),
    (5000, 500),
    (100_000, 10, "categories"),
    (100_000, 3, "degree 5"),
    (100_000, 20, "plain", 10),
]


def pipeline_for(kind):
    preprocessing = {
        "categories": [OneHotEncoder(drop="first", sparse_output=False)],
        "degree 5": [StandardScaler(), PolynomialFeatures(5, include_bias=False)],
    }
    solver = scikit_learn(tol=1e-6, max_iter=1000)
    return make_pipeline(*preprocessing.get(kind, []), StandardScaler(), solver)


def compare(case):
    kind, frame = (*case, "plain")[2], pd.DataFrame(example(*case))
    x, y = frame.drop(columns="y"), frame["y"]
    options = {
        "exact": True,
        "test_share": 0,
        "multiclass": "softmax",
        "degree": 5 if kind == "degree 5" else 1,
    }
    theirs, ours = pipeline_for(kind).fit(x, y), logreg_core.fit(frame, **options)
    np.testing.assert_allclose(
        theirs.predict_proba(x[:100]), ours.probabilities(x[:100]), atol=0.02
    )
    jobs = [
        (partial(theirs.fit, x, y), partial(logreg_core.fit, frame, **options)),
        (partial(theirs.predict_proba, x), partial(ours.probabilities, x)),
        (
            partial(
                cross_validate, theirs, x, y, scoring=["accuracy", "neg_log_loss", "roc_auc_ovr"]
            ),
            ours.cross_validate,
        ),
    ]
    times = (
        side_by_side(*pair, rounds=rounds, rest=0.1)
        for pair, rounds in zip(jobs, (3, 3, 1), strict=True)
    )
    cells = (f"{1000 * fast:,.1f} ms, {slow / fast:.1f}×" for slow, fast in times)
    print(f"| {title_of(*case)} | {' | '.join(cells)} |", flush=True)


def main():
    print("| Time, and faster by | `fit(exact=True)` | `probabilities` | `cross_validate` |")
    print("|---|---|---|---|")
    for case in CASES:
        compare(case)


if __name__ == "__main__":
    main()
