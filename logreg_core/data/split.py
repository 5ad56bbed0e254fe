"""The train/test split and the folds of cross-validation."""

import math
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Cases, Indices, Mask
from logreg_core.data.labels import UNUSED
from logreg_core.data.table import SplitKey, Table
from logreg_core.data.task import Task, rows_where
from logreg_core.settings import Settings

_MAX_LISTED_CASES = 2_000_000  # with more, each row's cases are divided without listing them


class Fold(NamedTuple):
    """One fold of a cross-validation. Rows that a condition sets aside for testing are in none."""

    number: int
    of: int
    takes_test_rows: bool = True  # those of a random split


def split_key(task: Task, settings: Settings) -> SplitKey:
    """The parts of a task and its settings that decide the test rows."""
    drawn_by = settings.seed, settings.test_share, settings.split
    return SplitKey(task.target, task.classes, task.positive, task.cut, *drawn_by, task.where)


def select_test_cases(table: Table, task: Task, labels: Indices, settings: Settings) -> Cases:
    """Each row's number of test cases, whatever the features, so that models can be compared."""
    is_labelled = labels != UNUSED
    if task.test_where:
        is_test = is_labelled & rows_where(table, task.test_where)
        return np.asarray(is_test if table.cases is None else is_test * table.cases)
    if (stored := table.fixed_splits.get(split_key(task, settings))) is not None:
        return stored
    if table.cases is None:
        is_test = np.zeros(len(labels), bool)
        is_test[is_labelled] = _draw_test_rows(labels[is_labelled], settings)
        return is_test
    counts = table.cases * is_labelled
    if counts.sum() > _MAX_LISTED_CASES:
        return np.asarray(
            np.random.default_rng(settings.seed).binomial(counts, settings.test_share)
        )
    rows = np.repeat(np.arange(len(labels)), counts)
    return np.bincount(rows[_draw_test_rows(labels[rows], settings)], minlength=len(labels))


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


def fold_cases(labels: Indices, counts: Cases | None, folds: int, seed: int) -> Cases:
    """(folds, rows): each row's cases in each fold. Each class is shuffled, and dealt in turn."""
    random = np.random.default_rng(seed)
    if counts is not None and counts.sum() > _MAX_LISTED_CASES:
        return np.asarray(random.multinomial(counts, [1 / folds] * folds).T)
    of_cases = labels if counts is None else labels.repeat(counts)
    dealt = np.concatenate([random.permutation(each) for each in _members(of_cases)])
    is_in_fold = np.zeros((folds, len(dealt)), bool)
    for n in range(folds):
        is_in_fold[n, dealt[n::folds]] = True
    if counts is None:
        return is_in_fold
    rows = np.arange(len(labels)).repeat(counts)
    return np.array([np.bincount(rows[each], minlength=len(labels)) for each in is_in_fold])


def _members(labels: Indices) -> list[Indices]:
    """Each class's rows. Ordered by first row, so renaming or swapping classes changes nothing."""
    members = [np.flatnonzero(labels == label) for label in np.flatnonzero(np.bincount(labels))]
    return sorted(members, key=lambda rows: int(rows[0]))


def sample_for_plot(labels: Indices, most: int) -> Indices:
    """Up to about `most` positions in `labels`, evenly spaced in each class and in its share.

    A rare class keeps more than its share, so that it stays visible in a plot.
    """
    if len(labels) <= most:
        return np.arange(len(labels))
    classes = [np.flatnonzero(labels == label) for label in np.flatnonzero(np.bincount(labels))]
    least = most // (5 * len(classes))
    sizes = (min(len(each), max(most * len(each) // len(labels), least)) for each in classes)
    picked = (each[np.arange(n) * len(each) // n] for each, n in zip(classes, sizes, strict=True))
    return np.sort(np.concatenate(list(picked)))
