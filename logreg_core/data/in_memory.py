"""Tables made from Python values: data frames, dicts of columns, arrays and lists of rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from itertools import count, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logreg_core.arrays import Vector
from logreg_core.data.counts import find_counts
from logreg_core.data.labels import event_last, label_key, merge_spellings, tidy
from logreg_core.data.missing_codes import with_missing_codes
from logreg_core.data.readers import import_polars
from logreg_core.data.readers.spellings import is_blank
from logreg_core.data.roles import with_default_roles, with_overrides
from logreg_core.data.source import MAX_TERMS, ReadOptions
from logreg_core.data.table import Column, Table
from logreg_core.data.target import could_be_classes, guess_target
from logreg_core.errors import InputError
from logreg_core.formatting import counted, quoted

_FILE_OPTIONS = "encoding", "separator", "header_row", "sheet"

_Untyped = tuple[list[Any], dict[Any, int]]  # a column's cells, and the count of each value


def column_from(name: str, cells: Any) -> Column:
    """Numbers make a number column, and anything else a category. None and NaN are missing."""
    column = _typed_column(name, cells)
    return column if isinstance(column, Column) else _category(name, *column)


def _typed_column(name: str, cells: Any, to_keep: bool = True) -> Column | _Untyped:
    """A column of numbers or of declared categories. For any other, its cells and their counts.

    A column that is not `to_keep` may share its numbers with `cells`, infinities and all.
    """
    values = np.asarray(cells, dtype=None if hasattr(cells, "dtype") else object)
    if values.ndim != 1:
        raise InputError(f"Column {quoted(name)} must be a flat list of values, one for each row.")
    if values.dtype.kind == "m":
        return Column(name, "number", values / np.timedelta64(1, "D"), unit="days")
    dtype = getattr(cells, "dtype", None)
    # pandas' Categorical and Polars' Enum list their categories. Polars' Categorical has no order.
    declared = getattr(getattr(dtype, "categories", None), "to_list", None)
    if values.dtype.kind in "fiu" and not declared:
        if not to_keep:
            return Column(name, "number", values.astype(float, copy=False))
        has_gaps = values.dtype.kind == "f" and "int" in str(dtype).lower()
        return _numbers(name, values, np.dtype(int) if has_gaps else values.dtype)
    given = (values.astype(str) if values.dtype.kind == "M" else values).tolist()
    try:
        counts = {cell: n for cell, n in Counter(given).items() if not _is_missing(cell)}
    except TypeError:
        raise InputError(
            f"Column {quoted(name)} holds a list or the like, and not a value."
        ) from None
    if declared:
        used = [each for each in declared() if each in counts]
        levels = tuple(tidy(_text(each)) for each in used)
        if len({*levels}) == len(counts):
            positions = _looked_up(given, dict(zip(used, count())))
            return Column(name, "category", positions, levels, given=_as_array(used))
    if counts and all(isinstance(cell, timedelta) for cell in counts):
        days = _looked_up(given, {cell: cell / timedelta(days=1) for cell in counts})
        return Column(name, "number", days, unit="days")
    if not any(isinstance(cell, str | bytes | bool | np.bool_) for cell in counts):
        with suppress(TypeError, ValueError):  # dates and other objects are labels
            numbers = _looked_up(given, {cell: float(cell) for cell in counts})
            is_whole = all(isinstance(cell, int | np.integer) for cell in counts)
            return _numbers(name, numbers, np.dtype(int if is_whole else float))
    return given, counts


def _category(name: str, cells: list[Any], counts: dict[Any, int]) -> Column:
    levels, positions = merge_spellings(list(map(_text, counts)), list(counts.values()), name)
    values = _looked_up(cells, dict(zip(counts, positions.tolist(), strict=True)))
    return Column(name, "category", values, levels, given=_commonest_first(counts))


def _text(cell: object) -> str:
    return cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else str(cell)


def _is_missing(cell: object) -> bool:
    return cell is None or _text(cell).strip() in ("", "nan", "<NA>", "NaT")


def _looked_up(cells: list[Any], values: Mapping[Any, float]) -> Vector:
    return np.fromiter(map(values.get, cells, repeat(np.nan)), float, len(cells))


def _numbers(name: str, values: Any, dtype: np.dtype[Any]) -> Column:
    numbers = values.astype(float)
    if values.dtype.kind == "f":
        numbers[np.isinf(numbers)] = np.nan
    return Column(name, "number", numbers, given=np.empty(0, dtype))


def _as_array(cells: Sequence[Any]) -> NDArray[Any]:
    """The cells in an array of their own type, or of objects where their types differ."""
    is_plain = len({*map(type, cells)}) == 1 and np.isscalar(cells[0])
    return np.array(cells) if is_plain else np.fromiter(cells, object, len(cells))


def _commonest_first(counts: Mapping[Any, int]) -> NDArray[Any] | None:
    if len(counts) > MAX_TERMS:
        return None
    return _as_array(sorted(counts, key=counts.__getitem__, reverse=True))


def labels_as_given(column: Column, names: Sequence[str]) -> NDArray[Any]:
    """Some classes of a column, in the Python type that it was given in, or else as their names."""
    if column.given is not None and not column.given.size:
        with suppress(ValueError):  # a class such as "not 3" or "age ≥ 40" is no number
            return np.array(names, float).astype(column.given.dtype)
    elif column.given is not None:
        texts = [tidy(_text(each)) for each in column.given]
        with suppress(ValueError):
            if column.kind == "number":  # read from texts such as "5 mg"
                texts = list(map(column.text_of, column_like(column, texts).values))
            keys = list(map(label_key, texts))
            found = [texts.index(n) if n in texts else keys.index(label_key(n)) for n in names]
            return _as_array(list(column.given[found]))
    return np.array(names)


def column_like(known: Column, cells: Any) -> Column:
    """New cells of a fitted column, with their numbers and gaps read as they were in training."""
    new = _typed_column(known.name, cells, to_keep=False)
    if known.coding or known.missing_ranges:
        new = _typed_column(known.name, _decoded(known, new), to_keep=False)
    if isinstance(new, Column):
        if known.kind != "number" or new.kind == "number":
            return new
        texts = list(map(new.text_of, new.values))
        new = texts, Counter(texts)
    cells, counts = new
    counts = {c: n for c, n in counts.items() if _text(c).strip() not in known.missing_texts}
    if known.kind != "number":
        return _category(known.name, cells, counts)
    options = ReadOptions(decimal=known.decimal, replace=known.replacements, kinds={1: "number"})
    (column,) = _read_texts([known.name], [(cells, counts)], options, [])
    if words := [text for text in column.missing_texts if not is_blank(text)]:
        raise InputError(f"{quoted(known.name)} needs numbers, not {quoted(words[0])}.")
    return column


def _decoded(known: Column, new: Column | _Untyped) -> list[Any]:
    """New cells with the value labels and missing values of the training file applied."""
    import_polars()
    from logreg_core.data.readers.declared import values_coded_like

    if not isinstance(new, Column):
        return values_coded_like(known, _as_texts(*new))
    if new.kind == "number":
        return values_coded_like(known, new.values)
    return values_coded_like(known, [new.text_of(each) or None for each in new.values])


def _as_texts(cells: list[Any], counts: dict[Any, int]) -> list[str | None]:
    return list(map({cell: _text(cell) for cell in counts}.get, cells))


def _read_texts(
    names: list[str], columns: Sequence[Column | _Untyped], options: ReadOptions, notes: list[str]
) -> list[Column]:
    """The columns, with those that are still cells read by the file reader's rules."""
    typed = [each for each in columns if isinstance(each, Column)]
    if len(typed) == len(columns):
        return typed
    import_polars()
    from logreg_core.data.readers.columns import columns_from_texts

    cells = [each.values if isinstance(each, Column) else _as_texts(*each) for each in columns]
    return [
        each if isinstance(each, Column) else replace(read, given=_commonest_first(each[1]))
        for each, read in zip(
            columns, columns_from_texts(names, cells, options, notes), strict=True
        )
    ]


def is_frame(data: object) -> bool:
    """Whether the data is a data frame, such as pandas' or Polars'."""
    return hasattr(type(data), "columns")


def named_columns(data: Any) -> list[tuple[Any, Any]] | None:
    """The name and cells of each column of a data frame or a dict. None for any other data."""
    if hasattr(type(data), "collect"):
        raise InputError("A lazy frame has no rows yet. Call collect() on it first.")
    if getattr(data, "ndim", 2) == 2 and hasattr(data, "items"):
        return list(data.items())
    if is_frame(data):
        return [(name, data[name]) for name in getattr(data, "column_names", data.columns)]
    if isinstance(data, list) and data and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        return [(name, [row.get(name) for row in data]) for name in names]
    fields = getattr(getattr(data, "dtype", None), "names", None)
    return [(name, data[name]) for name in fields] if fields else None


def _columns_of(data: Any) -> list[tuple[Any, Any]]:
    if (named := named_columns(data)) is not None:
        return named
    grid = np.asarray(data, dtype=data.dtype if isinstance(data, np.ndarray) else object)
    if grid.ndim != 2:
        raise InputError(
            "Give a path, a dict of columns, a data frame or a list of equal rows. For one "
            "feature, give rows of one value each; for a sparse matrix, call toarray()."
        )
    return [("", cells) for cells in grid.T]


def _split_pair(data: Any) -> tuple[Any, Any]:
    """X and y from a tuple of them, or else the data and None. A tuple may also hold two rows."""
    if isinstance(data, tuple) and len(data) == 2:
        first = data[0]
        is_nested = isinstance(first, list | tuple) and first and np.ndim(first[0]) == 1
        if is_nested or getattr(first, "ndim", 0) == 2 or named_columns(first) is not None:
            return data
    return data, None


def _with_class(table: Table, y: Any, options: ReadOptions | None) -> Table:
    """The table with the labels y as its class column, under their own name where they have one."""
    if isinstance(y, str):
        raise InputError(f"y holds a label for each row. To name a column, give target={y!r}.")
    name = getattr(y, "name", None)
    if (named := named_columns(y)) is not None and len(named) == 1:
        name, y = named[0]
    elif isinstance(y, np.ndarray) and y.shape[1:] == (1,):
        y = y[:, 0]
    taken = {each.name for each in table.columns}
    if isinstance(name, str) and name in taken:
        raise InputError(f"X has the column {quoted(name)}, which is y. Drop it from X.")
    names = name if isinstance(name, str) else "", "y", *(f"y ({n + 2})" for n in range(len(taken)))
    name = next(tidy(each) for each in names if each and each not in taken)
    labels = _table([(name, y)], table.name, options and replace(options, kinds={}))
    if labels.n_rows != table.n_rows:
        given = counted(labels.n_rows, "label")
        raise InputError(f"X has {counted(table.n_rows, 'row')}, but y has {given}.")
    columns, notes = table.columns + labels.columns, table.notes + labels.notes
    return replace(table, columns=columns, target=len(table.columns), notes=notes)


def column_names(given: list[tuple[Any, Any]]) -> list[str]:
    """The names of these columns as text. One with no name is named by its position."""
    return [tidy(str(name)) or f"column {n}" for n, (name, _) in enumerate(given, start=1)]


def _table(given: list[tuple[Any, Any]], name: str, options: ReadOptions | None) -> Table:
    """A table of named cells. With `options`, its texts are read as those of a file are."""
    names = column_names(given)
    if repeated := [each for each, n in Counter(names).items() if n > 1]:
        raise InputError(f"Several columns are named {quoted(repeated[0])}. Rename them.")
    typed = [_typed_column(each, cells) for each, (_, cells) in zip(names, given, strict=True)]
    lengths = {len(each.values if isinstance(each, Column) else each[0]) for each in typed}
    if len(lengths) != 1 or 0 in lengths:
        raise InputError("A table needs columns that all have the same number of rows, at least 1.")
    notes = [note for each in typed if isinstance(each, Column) and (note := _order_note(each))]
    if options:
        columns = _read_texts(names, typed, options, notes)
    else:
        pairs = zip(names, typed, strict=True)
        columns = [c if isinstance(c, Column) else _category(each, *c) for each, c in pairs]
    return Table(name, tuple(columns), len(columns) - 1, tuple(notes))


def _order_note(column: Column) -> str:
    """A note on two declared levels whose event comes first, as in yes, no. Otherwise empty."""
    if len(column.levels) != 2 or event_last(column.levels, column.name) == column.levels:
        return ""
    first, second = map(quoted, column.levels)
    return (
        f"{quoted(column.name)} keeps its declared order, so by default {second} is compared with "
        f"{first}. To reverse that, give positive or reference."
    )


def _check_same_order(data: Any, y: Any) -> None:
    """Refuse pandas rows and labels that pair one way by index, and another by position."""
    if not (hasattr(data, "iloc") and hasattr(y, "iloc")) or data.index.equals(y.index):
        return
    if data.index.is_unique and {*data.index} == {*y.index}:
        raise InputError(
            "X and y have the same index in different orders. Give y.loc[X.index] to match them "
            "by index, or y.to_numpy() to match them by position."
        )


def read_in_memory(data: Any, options: ReadOptions, y: Any = None) -> Table:
    """Read Python data into a table, with the labels `y`, if any, as its class column.

    A data frame is read like a file. Other data keeps every column, and its last is the class.
    """
    if unused := [each for each in _FILE_OPTIONS if getattr(options, each) is not None]:
        raise InputError(f"{unused[0]} applies to a file, and not to data in memory.")
    if y is None:
        data, y = _split_pair(data)
    _check_same_order(data, y)
    given = _columns_of(data)
    if is_frame(data):
        table = _table(given, "Data frame", options)
    else:
        has_text_options = options.replace or options.decimal or options.labels_as_typed
        has_text_options = has_text_options or "number" in options.kinds.values()
        table = _table(given, "Table", options if has_text_options else None)
    width = len(table.columns)
    if y is not None:
        table = _with_class(table, y, options if is_frame(data) else None)
        if "target" in options.roles.values():
            raise InputError("y is the class, so give no target as well.")
    if is_frame(data):
        named = [isinstance(each, str) and bool(each) for each, _ in given]
        read = with_default_roles(table, named + [True] * (y is not None))
        table = replace(read, columns=read.columns[:width] + table.columns[width:])
    table = with_missing_codes(replace(table, file_width=len(table.columns)), options.missing_codes)
    if is_frame(data) and y is None:
        table = replace(table, target=_class_of_frame(table))
    return with_overrides(table, options)


def _class_of_frame(table: Table) -> int | None:
    """The class column, chosen as for a file. Where that is unclear, it is the last column."""
    target, last = guess_target(table), table.columns[-1]
    if target is None and could_be_classes(last) and not last.left_out:
        counts = find_counts(table.columns)
        return None if counts and counts.is_unmistakable else table.target
    return target
