"""Data leakage: columns that all but determine the class, and rows that are repeated."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from logreg_core.arrays import Indices, Mask, Matrix, Vector
from logreg_core.data.labels import UNUSED
from logreg_core.data.table import Column, Table

_ERROR_SHARE = 0.1  # of the errors that predicting the majority makes
_MIN_IN_CLASS, _MIN_ROWS = 5, 20
_SAMPLE_PER_CLASS = 100
_SCREENING_ERROR = 0.25  # the sum of both error rates, on the sample
_MAX_CONFIRMED = 12

_HEAVY_SHARE = 0.15
_MIN_REPEATS = 5
_UNLIKELY = 0.01  # expected copies of a row, below which a copy is no coincidence
_SAMPLE = 2000
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Leak(NamedTuple):
    """A feature that separates one class from the rest by a single threshold, or by its levels."""

    feature: int
    label: int
    errors: int
    rows: int


def find_leaks(table: Table, features: Sequence[int], labels: Indices) -> list[Leak]:
    """The features that all but determine a class, with the fewest errors first."""
    used = np.flatnonzero(labels != UNUSED)
    counts = np.bincount(labels[used])
    testable = [
        label
        for label in ([1] if len(counts) == 2 else range(len(counts)))
        if _MIN_IN_CLASS <= counts[label] <= len(used) - _MIN_IN_CLASS
    ]
    if len(used) < _MIN_ROWS or not testable or not features:
        return []
    leaks: dict[int, Leak] = {}
    for feature, label in _screened(table, features, labels, testable)[:_MAX_CONFIRMED]:
        y = labels[used] == label
        errors = _errors(table.columns[feature], used, y)
        if errors <= _ERROR_SHARE * min(counts[label], len(used) - counts[label]):
            leaks.setdefault(feature, Leak(feature, label, errors, len(used)))
    return sorted(leaks.values(), key=lambda leak: leak.errors)


def _screened(
    table: Table, features: Sequence[int], labels: Indices, testable: list[int]
) -> list[tuple[int, int]]:
    """Each (feature, label) that does well on a sample of every class, best first."""
    members = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    samples = [rows[:: 1 + len(rows) // _SAMPLE_PER_CLASS] for rows in members]
    rows = np.concatenate(samples)
    # Each sampled row stands for its share of its class.
    sizes = np.concatenate(
        [np.full(len(s), len(m) / max(len(s), 1)) for s, m in zip(samples, members, strict=True)]
    )
    x = np.array([table.columns[feature].values[rows] for feature in features])
    order = np.argsort(x, axis=1)
    ordered = np.take_along_axis(x, order, axis=1)
    categories = [n for n, each in enumerate(features) if table.columns[each].kind != "number"]
    found = []
    for label in testable:
        y = labels[rows] == label
        weights = np.where(y, sizes / sizes[y].sum(), -sizes / sizes[~y].sum())
        errors = _threshold_errors(ordered, weights[order])
        for n in categories:
            errors[n] = _level_errors(x[n], weights)
        promising = np.flatnonzero(errors < _SCREENING_ERROR).tolist()
        found += [(errors[n], features[n], label) for n in promising]
    return [(feature, label) for _, feature, label in sorted(found)]


def _errors(column: Column, rows: Indices, y: Mask) -> int:
    values, weights = column.values[rows], np.where(y, 1.0, -1.0)
    if column.kind == "number":
        order = np.argsort(values)
        return round(_threshold_errors(values[order][None], weights[order][None]).item())
    # A level with one row predicts nothing about any other row.
    lone = np.count_nonzero(np.bincount(_codes(values)) == 1)
    return round(_level_errors(values, weights)) + int(lone)


def _threshold_errors(ordered: Matrix, weights: Matrix) -> Vector:
    """For each sorted feature, the least weight that a threshold gets wrong.

    Weights are positive for the class and negative for the rest. Missing values, which sort last,
    get a prediction of their own.
    """
    is_missing = np.isnan(ordered)
    below = np.cumsum(np.where(is_missing, 0, weights), axis=1)
    gains = np.abs(below) + np.abs(below[:, -1:] - below)
    gains[:, :-1][ordered[:, :-1] == ordered[:, 1:]] = 0
    gain = gains.max(axis=1) + np.abs(np.where(is_missing, weights, 0).sum(axis=1))
    errors: Vector = (np.abs(weights).sum(axis=1) - gain) / 2
    return errors


def _level_errors(values: Vector, weights: Vector) -> float:
    """The weight that is wrong when each level predicts its own majority."""
    return float(np.abs(weights).sum() - np.abs(np.bincount(_codes(values), weights)).sum()) / 2


def _codes(values: Vector) -> Indices:
    return np.nan_to_num(values + 1).astype(np.intp)


def count_distinct_rows(columns: Sequence[Column]) -> int:
    """How many different rows these columns have."""
    return _count_distinct(_row_hashes(columns))


def is_repeat(columns: Sequence[Column]) -> Mask:
    """True for each row that equals an earlier row in these columns."""
    hashes = _row_hashes(columns)
    repeats = np.ones(len(hashes), bool)
    repeats[np.unique(hashes, return_index=True)[1]] = False
    return repeats


def count_heavy_repeats(columns: Sequence[Column], labels: Indices) -> int:
    """The number of repeated rows, or 0 unless there are many more than coincidence gives.

    Rows of a few categories repeat by nature. So a repeat counts as evidence only where the row
    would be rare in its class, were the columns independent.
    """
    rows = len(labels)
    fewest = max(_HEAVY_SHARE * rows, _MIN_REPEATS)
    # One or two columns of measurements usually rule it out.
    for some in (columns[:2], columns[:8], columns):
        if rows - count_distinct_rows(some) < fewest:
            return 0
    repeats = np.flatnonzero(is_repeat(columns))
    sample = repeats[:: 1 + len(repeats) // _SAMPLE]
    expected = np.zeros(len(sample))
    for label in np.unique(labels[sample]):
        members, among = np.flatnonzero(labels == label), labels[sample] == label
        expected[among] = len(members)
        for column in columns:
            ordered = np.sort(column.values[members[:: 1 + len(members) // (10 * _SAMPLE)]])
            values = column.values[sample[among]]
            alike = np.searchsorted(ordered, values, "right") - np.searchsorted(ordered, values)
            expected[among] *= np.maximum(alike, 1) / len(ordered)
    return len(repeats) if np.mean(expected < _UNLIKELY) * len(repeats) >= fewest else 0


def _row_hashes(columns: Sequence[Column]) -> Indices:
    hashes = np.zeros(len(columns[0].values), np.uint64)
    for column in columns:
        values = column.values + 0.0  # −0 becomes 0
        if column.n_missing:
            values[np.isnan(values)] = np.inf
        hashes ^= values.view(np.uint64)
        hashes ^= hashes >> np.uint64(32)
        hashes *= _MIXER
        hashes ^= hashes >> np.uint64(29)
    return hashes


def _count_distinct(hashes: Indices) -> int:
    ordered = np.sort(hashes)
    return min(len(ordered), 1) + int(np.count_nonzero(ordered[1:] != ordered[:-1]))
