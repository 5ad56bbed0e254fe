"""Tables in which a row stands for many cases: counts, or successes out of trials."""

import math
import re
from collections.abc import Sequence
from itertools import permutations

import numpy as np

from logreg_core.data.labels import negates, word_set, words_of
from logreg_core.data.repeats import count_distinct_rows
from logreg_core.data.table import Column

_COUNT_NAMES = word_set("freq frequency count counts n cases number num total weight wt")
_TRIAL_NAMES = word_set("trials attempts tested exposed")
_SIZE_NAMES = word_set("n m total size number count")
_OUTCOME_PAIRS = (
    ("success", "fail"),
    ("case", "control"),
    ("dead", "alive"),
    ("died", "surviv"),
    ("pos", "neg"),
    ("yes", "no"),
)
_MOST_COLUMNS = 12
_MOST_GROUPS = 1000  # rows, where the columns' names alone would be weak evidence
_MOST_LEVELS = 12
_FEWEST_CELLS = 8


def frequency_column(columns: Sequence[Column]) -> int | None:
    """The column that counts the cases in each cell of a contingency table, if this is one."""
    usable = [n for n, column in enumerate(columns) if not (column.left_out or column.formula)]
    if not 3 <= len(usable) <= _MOST_COLUMNS:
        return None
    for n in reversed(usable):
        column, others = columns[n], [columns[each] for each in usable if each != n]
        words = words_of(column.name)
        is_named = not _COUNT_NAMES.isdisjoint(words[:1] + words[-1:])
        is_small = _FEWEST_CELLS <= len(column.values) <= _MOST_GROUPS
        if not (is_named or is_small) or not _holds_counts(column):
            continue
        # A share beside the count is no part of what defines a cell.
        keys = [each for each in others if not _is_share_of(each, column)]
        if _is_cross_table(keys) if is_named else _is_full_cross_table(keys):
            return n
    return None


def successes_and_trials(columns: Sequence[Column]) -> tuple[int, int] | None:
    """A column of successes, and one of trials or of failures, if each row is a group."""
    if len(columns) > _MOST_COLUMNS:
        return None
    # Every group may have the same number of trials.
    counts = [
        n
        for n, column in enumerate(columns)
        if (not column.left_out or column.n_distinct == 1) and _holds_counts(column)
    ]
    words = {n: words_of(columns[n].name) for n in counts}
    pairs = sorted(permutations(counts, 2), key=lambda pair: (abs(pair[0] - pair[1]), -pair[0]))
    for first, second in pairs:
        successes, other = columns[first], columns[second]
        if successes.n_distinct == 1 or min(successes.bounds[1], other.bounds[1]) < 2:
            continue
        if _are_opposite_outcomes(words[first], words[second]):
            return first, second
        is_size = (
            _SIZE_NAMES.issuperset(words[second] or [""])
            and abs(first - second) == 1
            and len(other.values) <= _MOST_GROUPS
        )
        is_trials = is_size or not _TRIAL_NAMES.isdisjoint(words[second])
        if is_trials and not np.any(successes.values > other.values):
            return first, second
    return None


def _holds_counts(column: Column) -> bool:
    if column.is_confirmed:
        return False
    return column.kind == "number" and column.is_whole and column.bounds[0] >= 0


def _is_share_of(column: Column, counts: Column) -> bool:
    if column.kind != "number" or column.is_whole:
        return False
    is_named = re.search("perc|pct|prop|share|%", column.name.lower())
    return bool(is_named) and bool(np.all((column.values == 0) >= (counts.values == 0)))


def _is_cross_table(keys: list[Column]) -> bool:
    """Whether no two rows have the same keys, and many differ only in one with few values."""
    rows = len(keys[0].values) if keys else 0
    factors = [key for key in keys if 2 <= (key.n_distinct or 0) <= _MOST_LEVELS]
    if len(keys) < 2 or not factors or count_distinct_rows(keys) < rows:
        return False
    return any(
        count_distinct_rows([key for key in keys if key is not factor]) <= 0.75 * rows
        for factor in factors
    )


def _is_full_cross_table(keys: list[Column]) -> bool:
    """Whether each combination of the keys' few values has exactly one row."""
    levels = [key.n_distinct or math.inf for key in keys]
    if len(keys) < 2 or max(levels) > _MOST_LEVELS:
        return False
    return math.prod(levels) == len(keys[0].values) == count_distinct_rows(keys)


def _are_opposite_outcomes(first: list[str], second: list[str]) -> bool:
    def has(words: list[str], stem: str) -> bool:
        pattern = rf"(n|num)?{stem}(s|es|ed|ures?|itives?|atives?|ors)?"
        return any(re.fullmatch(pattern, word) for word in words)

    is_pair = any(has(first, a) and has(second, b) for a, b in _OUTCOME_PAIRS)
    return is_pair or bool(first and negates(" ".join(second), " ".join(first)))
