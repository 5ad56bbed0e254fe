"""Which two features show the classes best.

A pair is scored by how well it predicts the class under a discriminant analysis: one bell per
class, all of one shape. That is a close cousin of logistic regression, and has a closed form.
"""

from itertools import combinations

import numpy as np

from logreg_core.arrays import Indices, Matrix
from logreg_core.data.labels import UNUSED
from logreg_core.data.split import select_test_rows
from logreg_core.data.table import Column, Table
from logreg_core.data.task import Task, classes_and_labels
from logreg_core.errors import InputError
from logreg_core.settings import Settings

Pair = tuple[int, int]
_SAMPLE = 1500
_FINALISTS = 10
_COMMON_LEVELS = 8


def informative_pairs(table: Table, task: Task, settings: Settings) -> list[Pair]:
    """Pairs of the task's features, best first. Only the best single features are paired."""
    _, all_labels = classes_and_labels(table, task)
    # Picking the best of many pairs with the test rows in view would flatter its test accuracy.
    rows = _even_sample(
        np.where(select_test_rows(table, task, all_labels, settings), UNUSED, all_labels)
    )
    labels = np.unique(all_labels[rows], return_inverse=True)[1]
    coded = {feature: _coded(table.columns[feature], rows) for feature in task.features}

    def merit(*features: int) -> float:
        # A feature that costs rows, or that plots as stripes, has to earn its place.
        columns = [table.columns[feature] for feature in features]
        present = np.prod([1 - column.n_missing / table.n_rows for column in columns])
        stripes = sum(c.kind != "number" or (c.n_distinct or 99) < 5 for c in columns)
        x = np.hstack([coded[feature] for feature in features])
        return _information(x, labels) * float(present) * 0.8**stripes

    finalists = list(task.features)
    if len(finalists) > _FINALISTS:
        finalists = sorted(finalists, key=merit, reverse=True)[:_FINALISTS]
    pairs = combinations(sorted(finalists), 2)
    return sorted(pairs, key=lambda pair: merit(*pair), reverse=True)


def _even_sample(labels: Indices) -> Indices:
    """Rows of every class, however rare, spread through the table."""
    present = np.flatnonzero(np.bincount(labels[labels != UNUSED]))
    if not len(present):
        raise InputError("No row is left to train on. Lower the test share.")
    members = (np.flatnonzero(labels == label) for label in present)
    return np.concatenate([rows[:: 1 + len(rows) * len(present) // _SAMPLE] for rows in members])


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
    standardised: Matrix = (x - x.mean(axis=0)) / np.maximum(x.std(axis=0), 1e-12)
    return standardised


def _information(x: Matrix, labels: Indices) -> float:
    """How much lower the log loss is than a blind guess's, with the classes counted equally."""
    counts = np.bincount(labels)
    weights = (labels == np.arange(len(counts))[:, None]) / counts[:, None]
    means = weights @ x
    within = x - means[labels]
    shape = within.T @ within / len(x) + 1e-3 * np.eye(x.shape[1])
    slopes = np.linalg.solve(shape, means.T).T
    scores = slopes @ x.T - (slopes * means).sum(axis=1, keepdims=True) / 2
    scores -= scores.max(axis=0)
    log_p = np.maximum(scores - np.log(np.exp(scores).sum(axis=0)), -10)
    return max(float(np.log(len(counts)) + (weights * log_p).sum() / len(counts)), 0.0)
