"""Tables made from Python values."""

from collections import Counter
from typing import Any

import numpy as np

from logreg_core.data.labels import merge_spellings, tidy
from logreg_core.data.table import Column, Table
from logreg_core.messages import InputError, quoted


def column_from(name: str, cells: Any) -> Column:
    """Numbers make a number column, and anything else a category. None and NaN are missing."""
    values = np.asarray(cells, dtype=None if hasattr(cells, "dtype") else object)
    if values.ndim != 1:
        raise InputError(f"Column {quoted(name)} must be a flat list of values, one for each row.")
    if values.dtype.kind in "fiu":
        return _numbers(name, values)
    present = [None if _is_missing(cell) else cell for cell in values.tolist()]
    if not any(isinstance(cell, str | bool | np.bool_) for cell in present):
        try:
            return _numbers(name, np.array(present, dtype=float))
        except (TypeError, ValueError):
            pass  # dates and other objects are labels
    texts = [None if cell is None else str(cell) for cell in present]
    counts = Counter(text for text in texts if text is not None)
    levels, positions = merge_spellings(list(counts), list(counts.values()))
    position: dict[str | None, float] = {None: np.nan, **dict(zip(counts, positions, strict=True))}
    return Column(name, "category", np.array([position[text] for text in texts]), levels)


def _is_missing(cell: object) -> bool:
    return cell is None or str(cell).strip() in ("", "nan", "<NA>", "NaT")


def _numbers(name: str, values: Any) -> Column:
    numbers = values.astype(float)
    numbers[np.isinf(numbers)] = np.nan
    return Column(name, "number", numbers)


def table_from(data: Any, name: str = "Table") -> Table:
    """From a dict of columns, a data frame or rows of values. The last column is the class."""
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
