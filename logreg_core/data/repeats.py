"""Rows that are copies of earlier rows."""

from collections.abc import Sequence

import numpy as np

from logreg_core.arrays import Indices, Mask
from logreg_core.data.table import Column

_HEAVY_SHARE = 0.15
_FEWEST_REPEATS = 5
_UNLIKELY = 0.01  # expected copies of a row, below which a copy is no coincidence
_SAMPLE = 2000
_MIXER = np.uint64(0x9E3779B97F4A7C15)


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
    fewest = max(_HEAVY_SHARE * rows, _FEWEST_REPEATS)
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
