"""Numbers such as 99 and -999 that stand for a missing value."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from logreg_core.arrays import Mask, Vector
from logreg_core.data.labels import is_number
from logreg_core.data.pixels import pixel_columns
from logreg_core.data.source import MissingCodes
from logreg_core.data.table import Column, Table
from logreg_core.errors import InputError
from logreg_core.formatting import short_number
from logreg_core.settings import parse_number

_NINES = re.compile(r"-?9{2,}(\.9+)?")
_MIN_OTHER_ROWS = 10
# The gap between a code and the other values, as a multiple of their range.
_SURE_GAP, _SUSPECT_GAP = 1.5, 0.75  # for a run of nines
_OUTLIER_GAP = 5.0  # for any other number


def parse_missing_codes(given: str | float | Iterable[float] | None) -> MissingCodes:
    """Codes from "99,-999", "none" or numbers. None asks for them to be detected."""
    if given is None:
        return None
    texts = given.split(",") if isinstance(given, str) else map(str, np.ravel(given).tolist())  # type: ignore[arg-type]
    codes = [text.strip() for text in texts]
    if codes in ([""], ["none"]):
        return ()
    try:
        return tuple(parse_number(code, "A code") for code in codes)
    except InputError:
        raise InputError("Missing-value codes must be numbers, such as 99,-999, or none.") from None


def with_missing_codes(table: Table, codes: MissingCodes) -> Table:
    """The table with these codes, or else those that are detected, made missing."""
    pixels = pixel_columns(table) if codes is None else ()
    columns = tuple(
        column
        if n in pixels
        else without_codes(column, _detected(column) if codes is None else codes)
        for n, column in enumerate(table.columns)
    )
    return table if columns == table.columns else replace(table, columns=columns)


def without_codes(column: Column, codes: Iterable[float]) -> Column:
    """The column with its cells that hold one of the codes made missing."""
    codes = tuple(codes)
    if not codes or column.left_out or len(column.levels) > (column.n_distinct or 0):
        return column
    found, values = dict.fromkeys(codes, 0) | dict(column.missing_codes), column.values.copy()
    levels = list(column.levels)
    for code in codes:
        label = column.coding.get(short_number(code)) or short_number(code)
        cell = code if column.kind == "number" else column.level_named(label)
        if cell is not None:
            found[code] += int(np.count_nonzero(is_code := column.values == cell))
            values[is_code] = np.nan
            if column.kind != "number":
                levels.remove(column.levels[int(cell)])
                values[column.values > cell] -= 1
    written = column.as_written and without_codes(column.as_written, codes)
    return replace(
        column, values=values, levels=tuple(levels), missing_codes=found, as_written=written
    )


def suspected_code(column: Column) -> float | None:
    """A repeated lowest or highest value that stands apart from the others, and may be a code."""
    if column.kind != "number":
        return None
    values = column.values
    for code in column.bounds:
        is_nines = abs(code) == 9 or _NINES.fullmatch(short_number(code))
        # Any other code has three digits or more. The first rows rule out most columns.
        top = values[:2000]
        if (
            (is_nines or (abs(code) >= 100 and _gap(top, code, top != code) > _OUTLIER_GAP))
            and np.count_nonzero(values == code) > 1
            and _gap(values, code, values != code) > (_SUSPECT_GAP if is_nines else _OUTLIER_GAP)
        ):
            return code
    return None


def _detected(column: Column) -> list[float]:
    if column.left_out:
        return []
    if column.kind != "number":
        numbers = [level for level in column.levels[:100] if is_number(level)]
        is_lone = len(numbers) == 1 and len(column.levels) > 2 and _NINES.fullmatch(numbers[0])
        return [float(numbers[0])] if is_lone else []
    if not any(_NINES.fullmatch(short_number(end)) for end in column.bounds):
        return []
    values = column.values
    likely = np.unique(values[np.isin(np.abs(np.trunc(values)) + 1, 10.0 ** np.arange(2, 13))])
    nines = [each for each in likely.tolist() if _NINES.fullmatch(short_number(each))]
    # Surveys add 97 and 98 for other kinds of non-response.
    groups = {code: [code - step * np.sign(code) for step in range(3)] for code in nines}
    while groups:
        is_other = ~np.isin(values, list(groups.values()))
        near = [code for code in groups if _gap(values, code, is_other) <= _SURE_GAP]
        if not near:
            break
        del groups[min(near, key=abs)]
    return [float(each) for group in groups.values() for each in group if each in values]


def _gap(values: Vector, code: float, is_other: Mask) -> float:
    """How far a code is from the other values, in ranges of them. 0 where it cannot be a code."""
    present = ~np.isnan(values)
    others = values[is_other & present]
    if len(others) < max(_MIN_OTHER_ROWS, (np.count_nonzero(present) + 1) / 2):
        return 0.0
    low, high = float(others.min()), float(others.max())
    some = np.unique(others[:1000])[:50]
    are_prices = 2 * sum(short_number(each).endswith("9") for each in some) > len(some)
    if low == high or are_prices:
        return 0.0
    if code < 0 <= low:
        return np.inf
    return max(low - code, code - high) / (high - low)
