"""Tables of many kinds, whose classes are drawn from a logistic model."""

import numpy as np
import polars as pl

from tests.examples import columns_of, problem_of


def example(rows, width, kind="plain", classes=2):
    """Named columns, with the class last."""
    random = np.random.default_rng(1)
    x = random.normal(size=(rows, width))
    if kind == "correlated":
        x = x[:, :1] + x * np.logspace(0, -2, width)
    z = x @ random.normal(size=(width, classes))
    z = z / z.std()
    z[:, 1] -= 5 * (kind == "rare class")
    noise = 0 if kind == "separable" else random.gumbel(size=z.shape)
    columns = columns_of(x.round(6), (z + noise).argmax(axis=1))
    if kind == "categories":
        for name in list(columns)[:width]:
            columns[name] = np.array(list("abcdefgh"))[
                np.clip(2 * columns[name] + 4, 0, 7).astype(int)
            ]
    return columns


def problem_for(rows, width, kind="plain", classes=2):
    more = {"multiclass": "softmax", "degree": 5 if kind == "degree 5" else 1}
    return problem_of(example(rows, width, kind, classes), test_share=0, **more)


def title_of(rows, width, kind="plain", classes=2):
    return f"{rows:,} × {width:,}, " + (kind if classes == 2 else f"softmax of {classes}")


def matrix_of(problem):
    """X, row by row, with its column of ones, and the labels."""
    m = problem.train.n_rows
    x = problem.train.x.transpose(0, 2, 1).reshape(-1, 1 + len(problem.terms))[:m].copy()
    return x, problem.labels[:m]


def frame_of(rows, width=20, kind="plain"):
    columns = example(rows, width, kind)
    return pl.DataFrame(columns | {"y": np.where(columns["y"], "yes", "no")})
