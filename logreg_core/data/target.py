"""Which column is the class to predict."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePath

import numpy as np

from logreg_core.data.counts import find_counts
from logreg_core.data.labels import EVENTS, is_number, word_set, words_of
from logreg_core.data.pixels import pixel_columns
from logreg_core.data.source import MAX_CLASSES
from logreg_core.data.table import Column, Table, usable_columns
from logreg_core.formatting import counted, shortened

_MAX_NUMBERED_CLASSES = 20
_MAX_LIKELY_VALUES = 10
_MIN_IN_CLASS = 5

_TARGET_NAMES = word_set("target label outcome response y")
_CLASS_NAMES = word_set("class classe clase klasse species diagnosis variety")
TELLING_NAMES = _TARGET_NAMES | _CLASS_NAMES | EVENTS
# These name a feature as often as a class, so they only order the candidates.
HINTING_NAMES = word_set("result status disease quality type")
_BACKGROUND_NAMES = word_set(
    "sex gender male female age year month day weekday fold split batch block city country region"
)
_SPLIT_LABELS = word_set("train training test testing valid validation val dev")


def could_be_classes(column: Column) -> bool:
    """Whether a column's values are few enough to be classes without a cut."""
    count = column.n_distinct or 0
    if column.kind != "number" or count <= 2:
        return count >= 2
    is_named_class = not (_TARGET_NAMES | _CLASS_NAMES).isdisjoint(words_of(column.name))
    most = MAX_CLASSES if is_named_class else _MAX_NUMBERED_CLASSES
    return count <= min(most, len(column.values) / 2) and column.is_whole


def class_candidates(table: Table) -> list[int]:
    """The columns that could be the class, likeliest first."""
    usable = usable_columns(table.columns)
    in_file_name = set(words_of(PurePath(table.file_name).stem))
    # R's data sets start with their row names, and then with the response.
    at_start = 4.5 if table.columns[0].name.startswith("row") else 3.0

    def likelihood(n: int) -> tuple[float, int]:
        column, words = table.columns[n], words_of(table.columns[n].name)
        score = 4.0 if n == usable[-1] else at_start if n == usable[0] else 0.5 * (n == usable[1])
        if not _is_plausible(column):
            score -= 6
        elif column.n_distinct == 2:
            score += 2.5
        elif column.kind == "number":  # more often a count or a rating than a class
            score -= 2
        if _is_background(column) and in_file_name.isdisjoint(words):
            score -= 4.5
        elif _whole_name(column) in TELLING_NAMES:
            score += 6
        elif not (TELLING_NAMES | HINTING_NAMES | in_file_name).isdisjoint(words):
            score += 2
        return score, n

    return sorted(_candidates(table, usable), key=likelihood, reverse=True)


def _candidates(table: Table, among: Iterable[int]) -> list[int]:
    """Those of some columns that could be the class, which a pixel never is."""
    pixels = pixel_columns(table)
    return [n for n in among if n not in pixels and could_be_classes(table.columns[n])]


def level_counts(column: Column) -> tuple[int, ...]:
    """The number of rows at each level of a category."""
    codes = np.fmin(column.values, len(column.levels)).astype(np.intp)  # missing goes last
    return tuple(np.bincount(codes, minlength=len(column.levels) + 1)[:-1].tolist())


def describe_class_counts(column: Column, most: int) -> str:
    """The classes that a column would give, with their sizes: "no in 549 rows, yes in 342"."""
    category = column.as_category
    pairs = list(zip(category.levels, level_counts(category), strict=True))
    counts = [
        f"{shortened(level, 24)} in {f'{count:,}' if n else counted(count, 'row')}"
        for n, (level, count) in enumerate(pairs[:most])
    ]
    more = [counted(len(pairs) - most, "more class", "more classes")] if pairs[most:] else []
    return ", ".join(counts + more)


def stray_classes(column: Column, counts: Sequence[int]) -> list[int]:
    """The levels that are slips beside two real classes, such as one remark among 0s and 1s."""
    if len(counts) < 3:
        return []
    *small, second, largest = sorted(range(len(counts)), key=counts.__getitem__)
    is_binary = all(map(is_number, (column.levels[second], column.levels[largest])))
    # Among 0s and 1s a word is a slip even where it comes back; any other label only if alone.
    are_slips = all(
        counts[level] <= 1 or (is_binary and not is_number(column.levels[level])) for level in small
    )
    few = sum(counts[level] for level in small) <= max(2, 0.02 * sum(counts))
    return sorted(small) if are_slips and few and counts[second] >= _MIN_IN_CLASS else []


def guess_target(table: Table, features: Collection[int] = ()) -> int | None:
    """The class column, or None without clear evidence. `features` are known not to be it."""
    columns, counts = table.columns, find_counts(table.columns)
    is_grouped = counts is not None and counts.kind != "cases"
    usable = [
        n for n in usable_columns(columns) if is_grouped or not counts or n not in counts.columns
    ]
    candidates = _candidates(table, (n for n in usable if n not in features))
    if not candidates:
        return None
    if len(candidates) == 1 and pixel_columns(table):
        return candidates[0]
    plausible = [n for n in candidates if _is_plausible(columns[n])]
    first, last = usable[0], usable[-1]
    if not table.has_names:
        return _by_position(columns, plausible, first, last)

    likely = [
        n
        for n in plausible
        if not _is_background(columns[n])
        and (_is_likely(columns[n], n in (first, last)) or _whole_name(columns[n]) in HINTING_NAMES)
    ]
    if named := _with_telling_names(columns, candidates, last):
        # "class" or "default" can be a feature, where another column has the class's usual place.
        is_clear = (
            _whole_name(columns[named[0]]) in _TARGET_NAMES
            or named[0] in (first, last)
            or last not in likely
        )
        is_a_factor = is_grouped and _whole_name(columns[named[0]]) in _CLASS_NAMES
        return named[0] if len(named) == 1 and is_clear and not is_a_factor else None
    if is_grouped:
        return None
    if len(plausible) == 1 and not _is_background(columns[plausible[0]]):
        return plausible[0] if _is_clear_alone(columns, plausible[0], first, last) else None
    return _among_several(columns, plausible, likely, first, last)


def _among_several(
    columns: Sequence[Column], plausible: list[int], likely: list[int], first: int, last: int
) -> int | None:
    """The class column by its position, where several are plausible and no name decides."""
    if len(likely) == 1:
        # Among several columns of small whole numbers, a place at one end is too little evidence.
        others = [n for n in plausible if n not in likely and not _is_background(columns[n])]
        is_clear = _is_label(columns[likely[0]]) or not others
        return likely[0] if likely[0] in (first, last) and is_clear else None
    # A table that ends in its only two-valued column has the usual layout of a binary outcome.
    binary = [n for n in likely if columns[n].n_distinct == 2]
    is_hinted = any(_whole_name(columns[n]) in HINTING_NAMES for n in likely if n != last)
    return last if binary == [last] and first not in likely and not is_hinted else None


def _is_clear_alone(columns: Sequence[Column], n: int, first: int, last: int) -> bool:
    """Whether a lone candidate is the class, and not a dummy or a count in a regression table."""
    column = columns[n]
    is_named = not (TELLING_NAMES | HINTING_NAMES).isdisjoint(words_of(column.name))
    is_coded = column.n_distinct == 2 or column.bounds[0] in (0, 1)
    return column.kind != "number" or is_named or n == last or (n == first and is_coded)


def _by_position(
    columns: Sequence[Column], plausible: list[int], first: int, last: int
) -> int | None:
    """With no header, the class comes last or first. Where both ends could be it, neither is."""
    if any(_is_background(columns[n]) for n in {first, last} & {*plausible}):
        return None
    if last in plausible:
        is_first_likely = first in plausible and _is_likely(columns[first], True)
        # Several yes-or-no columns in a row may all be outcomes, or all be features.
        has_twin = columns[last].levels and columns[last].levels == columns[last - 1].levels
        return None if first != last and (is_first_likely or has_twin) else last
    is_last_a_score = columns[last].n_distinct is not None and columns[last].is_whole
    is_clear = first in plausible and _is_clear_alone(columns, first, first, last)
    return first if is_clear and not is_last_a_score else None


def _with_telling_names(columns: Sequence[Column], candidates: list[int], last: int) -> list[int]:
    """The candidates with the most telling kind of name that any has."""
    names = {n: _whole_name(columns[n]) for n in candidates if not _is_background(columns[n])}
    if any(_whole_name(column) == "x" for column in columns):  # then y may be a coordinate
        names = {n: name for n, name in names.items() if name != "y" or _is_label(columns[n])}
    for telling in (_TARGET_NAMES, TELLING_NAMES):
        if named := [n for n, name in names.items() if name in telling]:
            return named
    is_telling = not (TELLING_NAMES - {"y"}).isdisjoint(words_of(columns[last].name))
    return [last] if last in candidates and is_telling and columns[last].n_distinct == 2 else []


def _whole_name(column: Column) -> str:
    return column.name.casefold()


def _is_label(column: Column) -> bool:
    return column.kind != "number" or column.n_distinct == 2


def _is_background(column: Column) -> bool:
    """Whether a column is seldom the class: sex, year and the like, or a train/test split."""
    is_split = _SPLIT_LABELS.issuperset(map(str.lower, column.levels[:5] or [""]))
    return is_split or _BACKGROUND_NAMES.issuperset(words_of(column.name) or [""])


def _is_likely(column: Column, is_at_an_end: bool) -> bool:
    """Whether a column is a likely class. Whole numbers must be few, and come first or last."""
    return _is_label(column) or (is_at_an_end and (column.n_distinct or 0) <= _MAX_LIKELY_VALUES)


def _is_plausible(column: Column) -> bool:
    """False for numbers that are few only because the column is nearly constant, as a pixel is."""
    if column.kind != "number":
        return True
    values = column.values[~np.isnan(column.values)] if column.n_missing else column.values
    low, high = column.bounds
    others = len(values) - max(int(np.count_nonzero(values == end)) for end in (low, high))
    if high - low <= 2 * (column.n_distinct or 0):  # class numbers run on, or nearly
        return others >= min(2, len(values) // 10)
    return column.n_distinct == 2 and others >= 0.05 * len(values)
