"""Recognising grouped data, in which a row stands for many cases."""

import math
import re
from collections.abc import Sequence
from itertools import combinations, permutations
from typing import Literal, NamedTuple

import numpy as np

from logreg_core.arrays import Vector
from logreg_core.data.labels import negates, word_set, words_of
from logreg_core.data.leakage import count_distinct_rows
from logreg_core.data.table import Column, Counts, usable_columns

_FREQUENCY_NAMES = word_set("freq frequency")
_PLAIN_COUNT_NAMES = _FREQUENCY_NAMES | word_set("count counts n cases")
_COUNT_NAMES = _PLAIN_COUNT_NAMES | word_set("number num total weight wt")
_TRIAL_NAMES = word_set("trials attempts tested exposed")
_SUCCESS_NAMES = word_set("success successes events positive positives yes dead killed")
_SIZE_NAMES = word_set("n m total size number count")
_TOTAL_LABELS = word_set("total totals subtotal sum all overall population")
_SHARE_NAME = re.compile("perc|pct|prop|share|%", re.IGNORECASE)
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
    is_unmistakable: bool = False  # their names and values can mean nothing else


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
            return FoundCounts("cases", chosen, True, _is_frequency(words, factors))
        for successes, trials in permutations(chosen):
            if not np.any(columns[successes].values > columns[trials].values):
                return FoundCounts("trials", (successes, trials), is_crossed=True)
        return FoundCounts("failures", chosen[::-1], is_crossed=True)
    return None


def _is_frequency(words: list[str], factors: list[Column]) -> bool:
    """Whether a column with these words in its name can only count the cases of a cross table."""
    if not _PLAIN_COUNT_NAMES.issuperset(words or [""]):
        return False
    labels = (level.casefold() for each in factors if each.n_distinct for level in each.levels)
    if not _TOTAL_LABELS.isdisjoint(labels):  # those rows may count the others' cases again
        return False
    # A count at each point of a grid of numbers is as likely to be a measurement.
    has_classes = any(each.kind != "number" or each.n_distinct == 2 for each in factors)
    return has_classes or not _FREQUENCY_NAMES.isdisjoint(words)


def _named_pair(columns: Sequence[Column], whole: list[int], n_usable: int) -> FoundCounts | None:
    """Two columns whose names say that they are successes, and failures or trials."""
    words = {n: words_of(columns[n].name) for n in whole}
    pairs = [
        (a, b)
        for a, b in sorted(permutations(whole, 2), key=lambda ab: (abs(ab[0] - ab[1]), -ab[0]))
        if columns[a].n_distinct != 1 and min(columns[a].bounds[1], columns[b].bounds[1]) >= 2
    ]
    if opposites := [(a, b) for a, b in pairs if _are_opposite_outcomes(words[a], words[b])]:
        a, b = opposites[0]
        # Where a group's size is not their sum, it has other outcomes too.
        sizes = (columns[n].values for n in whole if n not in (a, b) and _is_size(words[n]))
        is_whole_group = all(_are_equal(n, columns[a].values + columns[b].values) for n in sizes)
        is_share = any(_SHARE_NAME.search(columns[n].name) for n in (a, b))
        is_clear = len(opposites) == 1 and is_whole_group and not is_share
        return FoundCounts("failures", (a, b), is_unmistakable=is_clear)
    is_small = len(columns[0].values) <= _MAX_GROUPS and n_usable <= _MAX_GROUP_COLUMNS
    for a, b in pairs:
        is_size = is_small and abs(a - b) == 1 and _SIZE_NAMES.issuperset(words[b] or [""])
        is_trials = not _TRIAL_NAMES.isdisjoint(words[b])
        if (is_size or is_trials) and not np.any(columns[a].values > columns[b].values):
            # Another column that never exceeds the trials could be the successes too.
            other_columns = (
                n for n in whole if n not in (a, b) and (columns[n].n_distinct or 3) > 2
            )
            is_alone = all(np.any(columns[n].values > columns[b].values) for n in other_columns)
            is_named = any(_has_word(words[a], name) for name in _SUCCESS_NAMES)
            is_clear = is_named or (is_alone and _is_ceiling(columns[b], columns[a]))
            is_share = bool(_SHARE_NAME.search(columns[a].name))
            return FoundCounts("trials", (a, b), is_unmistakable=is_clear and not is_share)
    return None


def _is_size(words: list[str]) -> bool:
    return _SIZE_NAMES.issuperset(words or [""]) or bool({*words} & (_TRIAL_NAMES | _TOTAL_LABELS))


def _is_ceiling(trials: Column, successes: Column) -> bool:
    """Whether some group is all successes, as a column that is merely smaller seldom would be."""
    is_full = successes.values == trials.values
    is_reached = np.any(is_full & (trials.values > 2)) and not is_full.all()
    numbers_the_rows = np.all(np.diff(successes.values) == 1)
    return bool(is_reached and not numbers_the_rows) and trials.bounds[0] >= 1


def _are_equal(one: Vector, other: Vector, tolerance: float = 0) -> bool:
    """Whether two columns agree in every row in which both have a value, and there is one."""
    differences = np.abs(one - other)
    return not (np.any(differences > tolerance) or np.isnan(differences).all())


def is_made_from_counts(column: Column, columns: Sequence[Column], counts: Counts) -> bool:
    """Whether a column restates the counts, as a percentage does, and so gives away the class."""
    first, last = (columns[counts.columns[n]] for n in (0, -1))
    if column.kind != "number" or column.formula:
        return False
    if counts.kind == "cases":
        # A share of the cases differs between the classes of a group, and a feature does not.
        others = [each for each in columns if not (each in (column, first) or each.left_out)]
        return _is_share_of(column, first) and _is_cross_table(others)
    trials = last.values if counts.kind == "trials" else first.values + last.values
    outcomes = np.array([first.values, trials - first.values])
    if any(_are_equal(column.values, each) for each in (trials, *outcomes)):
        return True
    shares = outcomes / np.where(trials > 0, trials, np.nan)
    rounding = 0.501 if column.is_whole else 0.0501
    return (column.n_distinct or 3) > 2 and any(
        _are_equal(column.values, each, 0.00501) or _are_equal(column.values, 100 * each, rounding)
        for each in shares
    )


def _holds_counts(column: Column) -> bool:
    is_number = column.kind == "number" and not column.is_confirmed
    return is_number and column.is_whole and column.bounds[0] >= 0


def _is_share_of(column: Column, counts: Column) -> bool:
    if column.kind != "number" or column.is_whole:
        return False
    is_named = _SHARE_NAME.search(column.name)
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


def _has_word(words: list[str], stem: str) -> bool:
    pattern = rf"(n|num)?{stem}(s|es|ed|ures?|itives?|atives?|ors)?"
    return any(re.fullmatch(pattern, word) for word in words)


def _are_opposite_outcomes(first: list[str], second: list[str]) -> bool:
    is_pair = any(_has_word(first, a) and _has_word(second, b) for a, b in _OUTCOME_PAIRS)
    return is_pair or bool(first and negates(" ".join(second), " ".join(first)))
