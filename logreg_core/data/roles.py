"""Which columns should not be features, and the user's own choices of kinds and roles."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import get_args

import numpy as np

from logreg_core.arrays import Vector
from logreg_core.data.cases import counts_from_roles, with_counts, without_counts
from logreg_core.data.labels import word_set, words_of
from logreg_core.data.pixels import pixel_columns
from logreg_core.data.source import MAX_CLASSES, MAX_TERMS, Kind, ReadOptions, Role
from logreg_core.data.table import Column, Table
from logreg_core.data.target import HINTING_NAMES, TELLING_NAMES, guess_target
from logreg_core.errors import InputError
from logreg_core.formatting import listed, quoted

DATES = "holds dates or times"
ROW_NUMBER = "numbers the rows"
IDENTIFIER = "is an identifier"
_LIKE_AN_ID = "looks like an identifier"

_IDENTIFIERS = word_set("id uuid guid identifier phone telephone zip zipcode postcode ssn")
_DATE_NAMES = word_set("date datetime timestamp datum fecha")
_TIME_NAMES = word_set("time period year month week day")
_SUBJECTS = word_set("sample specimen subject patient participant respondent person individual")
_COUNTERS = _SUBJECTS | word_set(
    "index idx row rowid no nr num number key serial unnamed obs observation case record"
)
_CODE_NAME = re.compile(r"(num|nbr|number|code)$", re.IGNORECASE)
_ROW_NAMES = re.compile(r"row[ ._]?(names?|labels?)|unnamed: 0", re.IGNORECASE)


def with_default_roles(table: Table, named: Sequence[bool]) -> Table:
    """Leave out identifiers, dates and free text. `named` says which columns the header names."""
    has_row_names = bool(_ROW_NAMES.fullmatch(table.columns[0].name))
    pixels = pixel_columns(table)  # even a constant one stays, so that the image is whole
    reasons = (
        ""
        if n in pixels
        else column.left_out
        or _why_left_out(column, n, named[n], any(named))
        or (IDENTIFIER if n == 1 and has_row_names and _is_serial_number(column) else "")
        for n, column in enumerate(table.columns)
    )
    # A copy would forget what has been worked out about the column.
    columns = [
        replace(column, left_out=why) if why else column
        for column, why in zip(table.columns, reasons, strict=True)
    ]
    columns = [
        replace(c, kind="text") if c.kind == "category" and _is_text(c) else c for c in columns
    ]
    if sum(not column.left_out for column in columns) < 2:
        # With nothing else to learn from, 1, 2, 3… is a feature, such as hours of study.
        columns = [
            replace(column, left_out="")
            if column.left_out == ROW_NUMBER and named[n] and not _sounds_like_a_counter(column)
            else column
            for n, column in enumerate(columns)
        ]
    return replace(table, columns=tuple(columns))


def _sounds_like_a_counter(column: Column) -> bool:
    return not (_COUNTERS | _IDENTIFIERS).isdisjoint(words_of(column.name)[-1:] or ["row"])


def _why_left_out(column: Column, position: int, named: bool, has_header: bool) -> str:
    rows = len(column.values)
    present, words = rows - column.n_missing, words_of(column.name)
    if not present:
        return "is empty"
    if column.n_distinct == 1:
        return "has only one value"
    if present < rows / 2:
        return f"is mostly empty ({column.n_missing:,} of {rows:,} rows)"
    if _ROW_NAMES.fullmatch(column.name) and column.n_distinct != 2:
        return ROW_NUMBER if column.kind == "number" else IDENTIFIER
    # Subjects that were measured more than once repeat their numbers.
    is_subject = (_COUNTERS | {"code"}).issuperset(words) and not _SUBJECTS.isdisjoint(words)
    if is_subject and column.kind == "number" and _holds_codes(column):
        return IDENTIFIER
    if named and not _IDENTIFIERS.isdisjoint(words[:1] + words[-1:]):
        is_class_code = not (TELLING_NAMES - {"case"} | HINTING_NAMES).isdisjoint(words)
        if not is_class_code and _holds_codes(column):
            return IDENTIFIER
    if column.kind == "number" and _are_date_codes(column):
        return DATES
    if column.kind == "number":
        # pandas and R write their row labels first, with no name, in any order.
        is_index = has_header and not named and position == 0 and column.is_whole
        if is_index and len(np.unique(column.values)) == rows > 2:
            return ROW_NUMBER
        return _why_numbers_identify(column, position, named)

    if not _is_text(column):
        return ""
    if len(column.levels) == present:
        return "is different in every row, like a name or an identifier"
    return f"is free text, or too fine a category ({len(column.levels):,} different values)"


def _holds_codes(column: Column) -> bool:
    """Whether a column's values could be codes. A yes-or-no column identifies nobody."""
    return column.n_distinct != 2 and (column.kind != "number" or column.is_whole)


def _is_text(column: Column) -> bool:
    levels, present = len(column.levels), len(column.values) - column.n_missing
    return levels == present >= 5 or levels > min(MAX_CLASSES, max(present / 2, 12))


def _are_date_codes(column: Column) -> bool:
    """Whether numbers are dates: a spreadsheet's day numbers, 20240131, or Unix times."""
    sample = (column.values[~np.isnan(column.values)] if column.n_missing else column.values)[:1000]
    if not _DATE_NAMES.isdisjoint(words_of(column.name)):
        return bool(sample.min() > 10_000)
    if not (sample.min() > 19_000_000 and column.is_whole):
        return False
    year, month, day = sample // 10_000, sample // 100 % 100, sample % 100
    is_day = (year > 1900) & (year < 2100) & (month > 0) & (month <= 12) & (day > 0) & (day <= 31)
    return bool(is_day.all())


def _why_numbers_identify(column: Column, position: int, named: bool) -> str:
    values = column.values[~np.isnan(column.values)] if column.n_missing else column.values
    rows, sample = len(values), values[:2000]
    if not column.is_whole:
        return ""
    is_code = bool(_CODE_NAME.search(column.name))
    is_counter = _sounds_like_a_counter(column) if named else position == 0
    is_counter |= is_code and position <= 1  # further on, "num" is as often a count
    is_only_a_counter = named and _COUNTERS.issuperset(words_of(column.name))
    if len(np.unique(sample)) < 0.9 * len(sample):
        if is_only_a_counter and rows >= 20 and np.mean(np.diff(sample) == 1) >= 0.75:
            return ROW_NUMBER  # it starts again in each group
        digits = {len(f"{end:.0f}") for end in column.bounds}
        is_long_code = len(digits) == 1 and column.bounds[0] >= 10_000
        return _LIKE_AN_ID if is_long_code and is_code else ""
    if not (is_counter or position == 0 or (column.bounds[0] in (0, 1) and rows >= 50)):
        return ""
    gaps = np.diff(np.sort(values))
    if np.all(gaps == 1) and (is_counter or rows >= 50):
        return ROW_NUMBER
    if (is_counter or position == 0) and _lacks_ties(gaps, 3 if is_counter else 20):
        return ROW_NUMBER
    if is_counter and rows >= 10:
        # A filtered table keeps its row numbers in order, with gaps; codes are long.
        if np.all(np.diff(values) > 0) or (is_only_a_counter and gaps.all()):
            return ROW_NUMBER
        if values.min() >= 1000 and (named or np.median(values) >= 100_000):
            return _LIKE_AN_ID
    return ""


def _is_serial_number(column: Column) -> bool:
    if column.kind != "number" or not column.is_whole:
        return False
    gaps = np.diff(np.sort(column.values[~np.isnan(column.values)]))
    return _TIME_NAMES.isdisjoint(words_of(column.name)) and _lacks_ties(gaps, 20)


def _lacks_ties(gaps: Vector, ties: int) -> bool:
    """Whether sorted whole numbers with these gaps all differ, though chance would give `ties`."""
    expected_ties = (len(gaps) + 1) ** 2 / (2 * gaps.sum() + 1)  # the birthday problem
    return bool(gaps.all() and len(np.unique(gaps)) > 1 and expected_ties > ties)


def with_overrides(table: Table, read_options: ReadOptions) -> Table:
    """The table with the kinds and roles that the user has chosen."""
    kinds = {table.find(name): kind for name, kind in read_options.kinds.items()}
    roles = {table.find(name): role for name, role in read_options.roles.items()}
    for role in roles.values():
        if role not in get_args(Role):
            raise InputError(
                f"A role is {listed(get_args(Role), last='or')}, not {quoted(str(role))}."
            )
    counts, changed = (
        counts_from_roles(roles),
        {*kinds, *(n for n in roles if roles[n] != table.role(n))},
    )
    if table.counts and (counts or not changed.isdisjoint(table.counts.columns)):
        table = without_counts(table)
    if counts and counts.kind != "cases" and "target" in roles.values():
        raise InputError(
            "With successes, the class is success or failure, so give no class column."
        )
    table = _with_kinds_and_roles(table, kinds, roles)
    return with_counts(table, counts) if counts else table


def _with_kinds_and_roles(
    table: Table, kinds: Mapping[int, Kind], roles: Mapping[int, Role]
) -> Table:
    columns, target = list(table.columns), table.target
    for n, kind in kinds.items():
        columns[n] = replace(_as_kind(columns[n], kind), is_confirmed=True)
    for n, role in roles.items():
        why = "is ignored on request" if role == "ignored" else ""
        is_confirmed = columns[n].is_confirmed or role != "target"
        columns[n] = replace(columns[n], left_out=why, is_confirmed=is_confirmed)
    if tuple(columns) != table.columns:
        table = replace(table, columns=tuple(columns), first_pair=None)
    targets = [n for n, role in roles.items() if role == "target"]
    if len(targets) > 1:
        names = listed(quoted(columns[n].name) for n in targets)
        raise InputError(f"Only one column can be the class, not {names}.")
    if targets:
        return replace(table, target=targets[0])
    if roles and (target is None or target in roles or columns[target].left_out):
        return replace(table, target=guess_target(table, roles))
    return table


def _as_kind(column: Column, kind: Kind) -> Column:
    if kind not in ("number", "category", "text"):
        raise InputError(f"A kind is number, category or text, not {quoted(str(kind))}.")
    if kind == "number":
        if column.kind == "number":
            return column
        codes = {label: code for code, label in column.coding.items()}
        levels = (codes and column.original_levels) or column.levels
        try:
            numbers = np.array([*(float(codes.get(each, each)) for each in levels), np.nan])
        except ValueError:
            raise InputError(f"Column {quoted(column.name)} holds no numbers.") from None
        numbers[np.isinf(numbers)] = np.nan
        values = numbers[np.fmin(column.values, len(column.levels)).astype(np.intp)]
        return replace(column, kind=kind, values=values, levels=(), original_levels=())
    count = len(np.unique(column.values))
    if count > MAX_TERMS and (kind == "category" or column.kind == "number"):
        raise InputError(
            f"Column {quoted(column.name)} has {count:,} different values, so it cannot be a "
            f"category: the limit is {MAX_TERMS:,}. Ignore it, or leave its kind as it is."
        )
    reason = "" if kind == "category" else column.left_out or "is text"
    return replace(column.as_category, kind=kind, left_out=reason)
