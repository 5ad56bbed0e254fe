"""Recognising grouped data, in which a row stands for many cases."""

import math
import re
from collections.abc import Sequence
from itertools import combinations, permutations
from typing import Literal, NamedTuple

import numpy as np

from logreg_core.data.labels import negates, word_set, words_of
from logreg_core.data.leakage import count_distinct_rows
from logreg_core.data.table import Column, usable_columns

_PLAIN_COUNT_NAMES = word_set("freq frequency count counts n cases")
_COUNT_NAMES = _PLAIN_COUNT_NAMES | word_set("number num total weight wt")
_TRIAL_NAMES = word_set("trials attempts tested exposed")
_SUCCESS_NAMES = word_set("success successes events positive positives yes dead killed")
_SIZE_NAMES = word_set("n m total size number count")
_OUTCOME_PAIRS = (
    ("success", "fail"),
    ("case", "control"),
    ("dead", "alive"),
    ("died", "surviv"),
    ("pos", "neg"),
    ("yes", "no"),
)
_MAX_COLUMNS = 12
# Without a telling name, only a small table is taken for groups.
_MAX_GROUPS, _MAX_GROUP_COLUMNS = 1000, 7
_MAX_LEVELS = 12
_MIN_CELLS = 8


class FoundCounts(NamedTuple):
    """Columns that look like counts: of cases, or of successes and then of trials or failures."""

    kind: Literal["cases", "trials", "failures"]
    columns: tuple[int, ...]
    is_crossed: bool = False  # the other columns are the factors of a contingency table
    is_named: bool = False  # their names can mean nothing else


def find_counts(columns: Sequence[Column]) -> FoundCounts | None:
    """The columns of counts in a grouped table, or None where each row is one case."""
    usable = usable_columns(columns)
    if not 2 <= len(usable) <= _MAX_COLUMNS:
        return None
    # Every group may have the same number of trials, which leaves that column out.
    whole = [
        n
        for n, column in enumerate(columns)
        if (n in usable or column.n_distinct == 1) and _holds_counts(column)
    ]
    pair = _named_pair(columns, whole, len(usable)) if len(columns) <= _MAX_COLUMNS else None
    crossed = _crossed(columns, usable, [n for n in reversed(whole) if n in usable])
    if pair and crossed and set(crossed.columns) <= set(pair.columns):
        factors = [columns[n] for n in usable if n not in pair.columns]
        if count_distinct_rows(factors) == len(columns[0].values):
            return pair._replace(is_crossed=True)
    return crossed or pair


def _crossed(columns: Sequence[Column], usable: list[int], whole: list[int]) -> FoundCounts | None:
    """One or two columns of counts beside factors that give each row its own combination."""
    rows = len(columns[0].values)
    is_small = _MIN_CELLS <= rows <= _MAX_GROUPS
    fewest = min(max(4, rows / 4), _MAX_LEVELS + 1)  # a class or a factor has fewer values
    for chosen in (*combinations(whole, 1), *combinations(whole, 2)):
        last = columns[chosen[0]]
        words = words_of(last.name)
        is_named = len(chosen) == 1 and not _COUNT_NAMES.isdisjoint(words[:1] + words[-1:])
        has_many_values = all((columns[n].n_distinct or fewest) >= fewest for n in chosen)
        if not (is_named or (is_small and has_many_values)):
            continue
        others = (columns[n] for n in usable if n not in chosen)
        factors = [each for each in others if not _is_share_of(each, last)]
        if not (_is_cross_table(factors) if is_named else _is_full_cross_table(factors)):
            continue
        if len(chosen) == 1:
            return FoundCounts("cases", chosen, True, _PLAIN_COUNT_NAMES.issuperset(words or [""]))
        for successes, trials in permutations(chosen):
            if not np.any(columns[successes].values > columns[trials].values):
                return FoundCounts("trials", (successes, trials), is_crossed=True)
        return FoundCounts("failures", chosen[::-1], is_crossed=True)
    return None


def _named_pair(columns: Sequence[Column], whole: list[int], n_usable: int) -> FoundCounts | None:
    """Two columns whose names say that they are successes, and failures or trials."""
    words = {n: words_of(columns[n].name) for n in whole}
    pairs = [
        (a, b)
        for a, b in sorted(permutations(whole, 2), key=lambda ab: (abs(ab[0] - ab[1]), -ab[0]))
        if columns[a].n_distinct != 1 and min(columns[a].bounds[1], columns[b].bounds[1]) >= 2
    ]
    for a, b in pairs:
        if _are_opposite_outcomes(words[a], words[b]):
            return FoundCounts("failures", (a, b), is_named=True)
    is_small = len(columns[0].values) <= _MAX_GROUPS and n_usable <= _MAX_GROUP_COLUMNS
    for a, b in pairs:
        is_size = is_small and abs(a - b) == 1 and _SIZE_NAMES.issuperset(words[b] or [""])
        is_trials = not _TRIAL_NAMES.isdisjoint(words[b])
        if (is_size or is_trials) and not np.any(columns[a].values > columns[b].values):
            # Another column that never exceeds the trials could be the successes too.
            rivals = (n for n in whole if n not in (a, b) and (columns[n].n_distinct or 3) > 2)
            is_alone = all(np.any(columns[n].values > columns[b].values) for n in rivals)
            is_named = is_alone or not _SUCCESS_NAMES.isdisjoint(words[a])
            return FoundCounts("trials", (a, b), is_named=is_named)
    return None


def _holds_counts(column: Column) -> bool:
    is_number = column.kind == "number" and not column.is_confirmed
    return is_number and column.is_whole and column.bounds[0] >= 0


def _is_share_of(column: Column, counts: Column) -> bool:
    if column.kind != "number" or column.is_whole:
        return False
    is_named = re.search("perc|pct|prop|share|%", column.name.lower())
    return bool(is_named) and bool(np.all((column.values == 0) >= (counts.values == 0)))


def _is_cross_table(keys: list[Column]) -> bool:
    """Whether no two rows have the same keys, and many differ only in one with few values."""
    rows = len(keys[0].values) if keys else 0
    factors = [key for key in keys if 2 <= (key.n_distinct or 0) <= _MAX_LEVELS]
    if len(keys) < 2 or not factors or count_distinct_rows(keys) < rows:
        return False
    return any(
        count_distinct_rows([key for key in keys if key is not factor]) <= 0.75 * rows
        for factor in factors
    )


def _is_full_cross_table(keys: list[Column]) -> bool:
    """Whether each combination of the keys' few values has exactly one row."""
    levels = [key.n_distinct or math.inf for key in keys]
    if len(keys) < 2 or max(levels) > _MAX_LEVELS:
        return False
    return math.prod(levels) == len(keys[0].values) == count_distinct_rows(keys)


def _are_opposite_outcomes(first: list[str], second: list[str]) -> bool:
    def has(words: list[str], stem: str) -> bool:
        pattern = rf"(n|num)?{stem}(s|es|ed|ures?|itives?|atives?|ors)?"
        return any(re.fullmatch(pattern, word) for word in words)

    is_pair = any(has(first, a) and has(second, b) for a, b in _OUTCOME_PAIRS)
    return is_pair or bool(first and negates(" ".join(second), " ".join(first)))
