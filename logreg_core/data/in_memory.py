"""Tables made from Python values."""

from collections import Counter
from contextlib import suppress
from itertools import repeat
from typing import Any

import numpy as np

from logreg_core.arrays import Vector
from logreg_core.data.labels import merge_spellings, tidy
from logreg_core.data.table import Column, Table
from logreg_core.errors import InputError
from logreg_core.formatting import quoted


def column_from(name: str, cells: Any, to_keep: bool = True) -> Column:
    """Numbers make a number column, and anything else a category. None and NaN are missing.

    A column that is not `to_keep` may share its numbers with `cells`, infinities and all.
    """
    values = np.asarray(cells, dtype=None if hasattr(cells, "dtype") else object)
    if values.ndim != 1:
        raise InputError(f"Column {quoted(name)} must be a flat list of values, one for each row.")
    if values.dtype.kind in "fiu":
        return (
            _numbers(name, values)
            if to_keep
            else Column(name, "number", values.astype(float, copy=False))
        )
    given = values.tolist()
    try:
        counts = {cell: n for cell, n in Counter(given).items() if not _is_missing(cell)}
    except TypeError:
        raise InputError(
            f"Column {quoted(name)} holds a list or the like, and not a value."
        ) from None
    if not any(isinstance(cell, str | bool | np.bool_) for cell in counts):
        with suppress(TypeError, ValueError):  # dates and other objects are labels
            return _numbers(name, _looked_up(given, {cell: float(cell) for cell in counts}))
    levels, positions = merge_spellings(list(map(str, counts)), list(counts.values()), name)
    return Column(
        name,
        "category",
        _looked_up(given, dict(zip(counts, positions.tolist(), strict=True))),
        levels,
    )


def _is_missing(cell: object) -> bool:
    return cell is None or str(cell).strip() in ("", "nan", "<NA>", "NaT")


def _looked_up(cells: list[Any], values: dict[Any, float]) -> Vector:
    return np.fromiter(map(values.get, cells, repeat(np.nan)), float, len(cells))


def _numbers(name: str, values: Any) -> Column:
    numbers = values.astype(float)
    numbers[np.isinf(numbers)] = np.nan
    return Column(name, "number", numbers)


def table_from(data: Any, name: str = "Table") -> Table:
    """A table from a dict of columns, a data frame or rows. The last column is the class."""
    if not (hasattr(data, "keys") or hasattr(data, "columns")):
        grid = np.asarray(data, dtype=getattr(data, "dtype", object))
        if grid.ndim != 2:
            raise InputError(
                "Give a path, a dict of columns, a data frame or a list of equal rows."
            )
        data = {f"column {n}": cells for n, cells in enumerate(grid.T, start=1)}
    names = list(getattr(data, "columns", data))
    columns = tuple(column_from(tidy(str(each)), data[each]) for each in names)
    if len({len(column.values) for column in columns}) != 1 or not len(columns[0].values):
        raise InputError("A table needs columns that all have the same number of rows, at least 1.")
    return Table(name, columns, len(columns) - 1)
