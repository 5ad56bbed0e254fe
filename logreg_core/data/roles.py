"""Which column is the class, and which columns should not be features."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from logreg_core.data.limits import MAX_CLASSES, MAX_TERMS
from logreg_core.data.source import Kind, Reading
from logreg_core.data.table import Column, Table
from logreg_core.messages import InputError, listed, quoted

DATES = "holds dates or times"
ROW_NUMBER = "numbers the rows"
_MOST_NUMBERED_CLASSES = 20


def _any_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


_IDENTIFIERS = _any_of("id uuid guid identifier phone telephone zip zipcode postcode ssn")
_DATE_NAMES = _any_of("date datetime timestamp datum fecha")
_COUNTERS = _any_of(
    "index idx row rowid rownames no nr num number key serial unnamed obs case"
    " subject patient participant respondent sample record"
)
_CLASS_NAMES = _any_of(
    "class classe clase klasse label target outcome response y species diagnosis"
)
_OUTCOME_NAMES = _any_of(
    "result status survived survival died death churn churned exited attrition default fraud spam "
    "passed admit admitted approved purchased bought clicked converted disease quality variety"
)
_BACKGROUND_NAMES = _any_of(
    "sex gender age year month day weekday fold split batch block city country region"
)


def _words(name: str) -> list[str]:
    """PassengerId and passenger_id are both ["passenger", "id"]."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def with_default_roles(table: Table, named: Sequence[bool]) -> Table:
    """`named` says which columns got their name from the file."""
    reasons = (
        column.left_out or _why_left_out(column, n, named[n], any(named))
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
    return replace(table, columns=tuple(columns), target=_likeliest_target(columns))


def _sounds_like_a_counter(column: Column) -> bool:
    return not (_COUNTERS | _IDENTIFIERS).isdisjoint(_words(column.name)[-1:] or ["row"])


def _why_left_out(column: Column, position: int, named: bool, has_header: bool) -> str:
    rows = len(column.values)
    present, words = rows - column.missing, _words(column.name)
    if not present:
        return "is empty"
    if column.few_values == 1:
        return "has only one value"
    if present < rows / 2:
        return f"is mostly empty ({column.missing:,} of {rows:,} rows)"
    if named and not _IDENTIFIERS.isdisjoint(words[:1] + words[-1:]):
        is_class_code = not (_CLASS_NAMES | _OUTCOME_NAMES).isdisjoint(words)
        if not is_class_code and _holds_codes(column):
            return "is an identifier"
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
    """A yes-or-no column, such as "has phone", identifies nobody."""
    return column.few_values != 2 and (column.kind != "number" or column.is_whole)


def _is_text(column: Column) -> bool:
    levels, present = len(column.levels), len(column.values) - column.missing
    return levels == present >= 5 or levels > min(MAX_CLASSES, max(present / 2, 12))


def _are_date_codes(column: Column) -> bool:
    """A spreadsheet's day numbers, 20240131, or seconds since 1970."""
    glance = (column.values[~np.isnan(column.values)] if column.missing else column.values)[:1000]
    if not _DATE_NAMES.isdisjoint(_words(column.name)):
        return bool(glance.min() > 10_000)
    if not (glance.min() > 19_000_000 and column.is_whole):
        return False
    year, month, day = glance // 10_000, glance // 100 % 100, glance % 100
    is_day = (year > 1900) & (year < 2100) & (month > 0) & (month <= 12) & (day > 0) & (day <= 31)
    return bool(is_day.all())


def _why_numbers_identify(column: Column, position: int, named: bool) -> str:
    values, rows = column.values, len(column.values)
    glance = values[:2000]
    if column.missing or not column.is_whole or len(np.unique(glance)) < 0.9 * len(glance):
        return ""
    is_counter = _sounds_like_a_counter(column) if named else position == 0
    unbroken = np.ptp(values) == rows - 1 and len(np.unique(values)) == rows
    if unbroken and (is_counter or (rows >= 50 and (position == 0 or values.min() in (0, 1)))):
        return ROW_NUMBER
    if is_counter and rows >= 10:
        # A filtered table keeps its row numbers in order, with gaps; codes are long.
        if np.all(np.diff(values) > 0):
            return ROW_NUMBER
        if values.min() >= 1000 and (named or np.median(values) >= 100_000):
            return "looks like an identifier"
    return ""


def _likeliest_target(columns: Sequence[Column]) -> int | None:
    usable = [n for n, column in enumerate(columns) if not column.left_out]

    def likelihood(n: int) -> tuple[float, int]:
        column, words = columns[n], _words(columns[n].name)
        score = 4.0 if n == usable[-1] else 2.0 if n == usable[0] else 0.5 * (n == usable[1])
        if column.few_values == 2:
            score += 1.25
        elif column.kind == "number":  # more often a count or a rating than a class
            score -= 2.25
        if len(words) == 1 and words[0] in _CLASS_NAMES:
            score += 8
        elif not (_CLASS_NAMES | _OUTCOME_NAMES).isdisjoint(words):
            score += 2
        elif not _BACKGROUND_NAMES.isdisjoint(words):
            score -= 3.5
        return score, n

    return max((n for n in usable if could_be_classes(columns[n])), key=likelihood, default=None)


def could_be_classes(column: Column) -> bool:
    count = column.few_values or 0
    if column.kind != "number" or count <= 2:
        return count >= 2
    is_named_class = not _CLASS_NAMES.isdisjoint(_words(column.name))
    most = MAX_CLASSES if is_named_class else _MOST_NUMBERED_CLASSES
    return count <= min(most, len(column.values) / 2) and column.is_whole


def with_overrides(table: Table, reading: Reading) -> Table:
    """The table with the kinds and roles that the user has chosen."""
    columns, target = list(table.columns), table.target
    for name, kind in reading.kinds.items():
        columns[table.find(name)] = _as_kind(columns[table.find(name)], kind)
    roles = {table.find(name): role for name, role in reading.roles.items()}
    for n, role in roles.items():
        if role not in ("feature", "target", "ignored"):
            raise InputError(f"A role is feature, target or ignored, not {quoted(str(role))}.")
        columns[n] = replace(columns[n], left_out="is ignored on request" * (role == "ignored"))

    targets = [n for n, role in roles.items() if role == "target"]
    if len(targets) > 1:
        names = listed(quoted(columns[n].name) for n in targets)
        raise InputError(f"Only one column can be the class, not {names}.")
    if targets:
        target = targets[0]
    elif target is None or target in roles or columns[target].left_out:
        spoken_for = [
            replace(c, left_out="taken") if n in roles else c for n, c in enumerate(columns)
        ]
        target = _likeliest_target(spoken_for)
    unchanged = tuple(columns) == table.columns and target == table.target
    return (
        table
        if unchanged
        else replace(table, columns=tuple(columns), target=target, first_pair=None)
    )


def _as_kind(column: Column, kind: Kind) -> Column:
    if kind not in ("number", "category", "text"):
        raise InputError(f"A kind is number, category or text, not {quoted(str(kind))}.")
    if kind == "number":
        if column.kind != "number":
            raise InputError(f"Column {quoted(column.name)} holds no numbers.")
        return column
    count = len(np.unique(column.values))
    if count > MAX_TERMS and (kind == "category" or column.kind == "number"):
        raise InputError(
            f"Column {quoted(column.name)} has {count:,} different values, so it cannot be a "
            f"category: the limit is {MAX_TERMS:,}. Ignore it, or leave its kind as it is."
        )
    reason = "" if kind == "category" else column.left_out or "is text"
    return replace(column.as_category, kind=kind, left_out=reason)
