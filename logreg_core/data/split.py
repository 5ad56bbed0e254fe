"""The train/test split and the folds of cross-validation."""

import math

import numpy as np

from logreg_core.arrays import Indices, Mask
from logreg_core.data.labels import UNUSED
from logreg_core.data.table import SplitKey, Table
from logreg_core.data.task import Task
from logreg_core.settings import Settings


def split_key(task: Task, settings: Settings) -> SplitKey:
    """The parts of a task and its settings that decide the test rows."""
    drawn_by = settings.seed, settings.test_share, settings.split
    return SplitKey(task.target, task.classes, task.positive, task.cut, *drawn_by)


def select_test_rows(table: Table, task: Task, labels: Indices, settings: Settings) -> Mask:
    """True for each test row. It ignores the features, so that feature sets can be compared."""
    if (stored := table.fixed_splits.get(split_key(task, settings))) is not None:
        return stored
    is_test, is_labelled = np.zeros(len(labels), bool), labels != UNUSED
    is_test[is_labelled] = _draw_test_rows(labels[is_labelled], settings)
    return is_test


def _draw_test_rows(labels: Indices, settings: Settings) -> Mask:
    is_test = np.zeros(len(labels), bool)
    if settings.test_share == 0:
        return is_test
    if settings.split == "shuffled":
        # The same rows as scikit-learn's train_test_split, so published results can be repeated.
        order = np.random.RandomState(settings.seed).permutation(len(labels))
        is_test[order[: math.ceil(settings.test_share * len(labels))]] = True
        return is_test

    random = np.random.default_rng(settings.seed)
    for rows in _members(labels):
        due = settings.test_share * len(rows)
        wanted = min(round(due), len(rows) - 1) if due >= 1 else 0  # a tiny class can spare none
        is_test[rows[random.choice(len(rows), wanted, replace=False, shuffle=False)]] = True
    return is_test


def in_fold(labels: Indices, fold: int, folds: int, seed: int) -> Mask:
    """True for the rows of one fold. Each class is shuffled, and dealt out like cards."""
    random = np.random.default_rng(seed)
    dealt = np.concatenate([random.permutation(rows) for rows in _members(labels)])
    is_test = np.zeros(len(labels), bool)
    is_test[dealt[fold::folds]] = True
    return is_test


def _members(labels: Indices) -> list[Indices]:
    """Each class's rows. Ordered by first row, so renaming or swapping classes changes nothing."""
    members = [np.flatnonzero(labels == label) for label in np.flatnonzero(np.bincount(labels))]
    return sorted(members, key=lambda rows: int(rows[0]))
