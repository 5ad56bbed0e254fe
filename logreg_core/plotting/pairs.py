"""Ranking of the pairs of features by how well they show the classes in a scatter plot.

A pair is scored by linear discriminant analysis: one Gaussian per class, with a shared covariance.
That predicts much as logistic regression does, and has a closed form.
"""

from itertools import combinations

import numpy as np

from logreg_core.arrays import Indices, Matrix
from logreg_core.data.labels import UNUSED
from logreg_core.data.split import select_test_cases
from logreg_core.data.table import Column, Table
from logreg_core.data.task import Task, classes_and_labels
from logreg_core.errors import InputError
from logreg_core.families import SOFTMAX
from logreg_core.settings import Settings

Pair = tuple[int, int]
_SAMPLE_ROWS = 1500
_MAX_CANDIDATES = 10
_COMMON_LEVELS = 8


def informative_pairs(table: Table, task: Task, settings: Settings) -> list[Pair]:
    """Return pairs of the task's features, best first. Only the best single ones are paired."""
    _, all_labels = classes_and_labels(table, task)
    # Picking the best of many pairs with the test rows in view would flatter its test accuracy.
    tested = select_test_cases(table, task, all_labels, settings)
    is_test = tested if table.cases is None else tested >= table.cases
    rows = _balanced_sample(np.where(is_test, UNUSED, all_labels))
    labels = np.unique(all_labels[rows], return_inverse=True)[1]
    coded = {feature: _coded(table.columns[feature], rows) for feature in task.features}

    def usefulness(*features: int) -> float:
        # Features with missing values, or with few distinct values, make poorer plots.
        columns = [table.columns[feature] for feature in features]
        present = np.prod([1 - column.n_missing / table.n_rows for column in columns])
        discrete = sum(c.kind != "number" or (c.n_distinct or 99) < 5 for c in columns)
        x = np.hstack([coded[feature] for feature in features])
        return _information_gain(x, labels) * float(present) * 0.8**discrete

    candidates = list(task.features)
    if len(candidates) > _MAX_CANDIDATES:
        candidates = sorted(candidates, key=usefulness, reverse=True)[:_MAX_CANDIDATES]
    pairs = combinations(sorted(candidates), 2)
    return sorted(pairs, key=lambda pair: usefulness(*pair), reverse=True)


def _balanced_sample(labels: Indices) -> Indices:
    """Return rows spread through the table, with the same cap on the rows of each class."""
    present = np.flatnonzero(np.bincount(labels[labels != UNUSED]))
    if not len(present):
        raise InputError("No row is left to train on. Lower the test share.")
    members = (np.flatnonzero(labels == label) for label in present)
    return np.concatenate(
        [rows[:: 1 + len(rows) * len(present) // _SAMPLE_ROWS] for rows in members]
    )


def _coded(column: Column, rows: Indices) -> Matrix:
    """Standardised terms, (rows, terms), with a missing value at the mean."""
    values = column.values[rows]
    present = values[~np.isnan(values)]
    if not len(present):
        return np.zeros((len(rows), 1))
    if column.kind == "number":
        present = present / (np.abs(present).max() or 1)
        x = np.full((len(rows), 1), present.mean())
        x[~np.isnan(values), 0] = present
    else:
        levels, counts = np.unique(present, return_counts=True)
        x = (values[:, None] == levels[np.argsort(-counts)[:_COMMON_LEVELS]]).astype(float)
    return np.asarray((x - x.mean(axis=0)) / np.maximum(x.std(axis=0), 1e-12))


def _information_gain(x: Matrix, labels: Indices) -> float:
    """Return log K minus the discriminant's log loss, with the K classes counted equally."""
    counts = np.bincount(labels)
    weights = (labels == np.arange(len(counts))[:, None]) / counts[:, None]
    means = weights @ x
    within = x - means[labels]
    covariance = within.T @ within / len(x) + 1e-3 * np.eye(x.shape[1])
    slopes = np.linalg.solve(covariance, means.T).T
    scores = slopes @ x.T - (slopes * means).sum(axis=1, keepdims=True) / 2
    log_p = np.maximum(-SOFTMAX.row_losses(scores), -10)
    return max(float(np.log(len(counts)) + (weights * log_p).sum() / len(counts)), 0.0)
