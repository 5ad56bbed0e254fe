"""Small ways to make the data that tests need."""

import numpy as np

from logreg_core import Settings, load
from logreg_core.data.in_memory import table_from
from logreg_core.data.problem import build_problem
from logreg_core.data.task import task_from_names


def columns_of(features, labels):
    return {**{f"x{n + 1}": column for n, column in enumerate(np.asarray(features).T)}, "y": labels}


def noisy_classes(rows, features=3, classes=2, seed=0):
    random = np.random.default_rng(seed)
    labels = np.arange(rows) % classes
    centres = random.normal(size=(classes, features))
    return centres[labels] + random.normal(size=(rows, features)), labels


def problem_of(data, task=None, **settings):
    table = load(data) if isinstance(data, str) else table_from(data)
    return build_problem(table, task_from_names(table, **task or {}), Settings(**settings))


def write_csv(path, columns):
    rows = [columns.keys(), *zip(*columns.values(), strict=True)]
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return path
