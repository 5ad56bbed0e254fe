"""Edits that give a new table: added features, and rows added, changed or deleted."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from logreg_core.arrays import Indices, Vector
from logreg_core.data.split import select_test_rows, split_key
from logreg_core.data.table import Column, Formula, Table
from logreg_core.data.task import Task, classes_and_labels
from logreg_core.errors import InputError
from logreg_core.formatting import listed, quoted
from logreg_core.settings import Settings

ColumnValues = Mapping[int, Vector]  # column → a value for each of some rows

_SIGNS = {"/": "ratio", "*": "product", "+": "sum", "-": "difference"}
_NUMBER = re.compile(r"\s*-?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,2})?\s*")


def with_fixed_split(table: Table, task: Task, settings: Settings) -> Table:
    """The table with this task's test rows stored, so that they are never drawn again."""
    is_test = select_test_rows(table, task, classes_and_labels(table, task)[1], settings)
    return replace(table, fixed_splits={**table.fixed_splits, split_key(task, settings): is_test})


def editable(table: Table, task: Task, settings: Settings) -> Table:
    """The table with its split, classes and axis ranges fixed, so that edits do not move them."""
    columns = [
        column.as_category if n == task.target else _with_extent(column)
        for n, column in enumerate(table.columns)
    ]
    return replace(with_fixed_split(table, task, settings), columns=tuple(columns), is_edited=True)


def with_rows_changed(table: Table, rows: Indices, cells: ColumnValues) -> Table:
    """The table with new values in some rows, and its added features computed again."""
    columns = list(table.columns)
    for n, values in cells.items():
        columns[n] = replace(columns[n], values=columns[n].values.copy(), as_written=None)
        columns[n].values[rows] = values
    values_of = {n: column.values for n, column in enumerate(columns)}
    for n, column in enumerate(columns):
        if column.formula and not cells.keys().isdisjoint(column.formula.sources):
            columns[n] = replace(column, values=column.formula.evaluate(values_of))
    return replace(table, columns=tuple(columns))


def with_rows_added(table: Table, cells: ColumnValues) -> Table:
    """The table with new training rows at its end, which are missing in the other columns."""
    count = max(map(np.size, cells.values()))
    longer = _take_rows(table, np.arange(table.n_rows), count)
    return with_rows_changed(longer, np.arange(table.n_rows, table.n_rows + count), cells)


def without_rows(table: Table, rows: Indices) -> Table:
    """The table with some rows deleted."""
    return _take_rows(table, np.delete(np.arange(table.n_rows), rows), 0)


def _take_rows(table: Table, kept: Indices, blank: int) -> Table:
    def taken(column: Column) -> Column:
        values = np.append(column.values[kept], np.full(blank, np.nan))
        return replace(
            column, values=values, as_written=column.as_written and taken(column.as_written)
        )

    splits = {
        key: np.append(is_test[kept], np.zeros(blank, bool))
        for key, is_test in table.fixed_splits.items()
    }
    return replace(table, columns=tuple(map(taken, table.columns)), fixed_splits=splits)


def _with_extent(column: Column) -> Column:
    if column.extent or column.kind != "number" or column.n_missing == len(column.values):
        return column
    extent = float(np.nanmin(column.values)), float(np.nanmax(column.values))
    return replace(column, extent=extent)


def with_feature(table: Table, formula: Formula) -> Table:
    """The table with a formula's values as one more column, at its end."""
    names = [column.name for column in table.columns]
    for column in (table.columns[each] for each in formula.sources):
        if column.kind != "number" or column.formula:
            raise InputError(f"{quoted(column.name)} is not one of the table's own number columns.")
    name = formula.format(names)
    if name in names:
        raise InputError(f"There is already a column called {quoted(name)}.")
    values = formula.evaluate({each: table.columns[each].values for each in formula.sources})
    added = Column(name, "number", values, formula=formula)
    if (added.n_distinct or 2) < 2 or added.mean is None:
        raise InputError(
            f"{quoted(name)} has no values, or only one, so it carries no information."
        )
    return replace(table, columns=(*table.columns, added))


def parse_formula(table: Table, text: str) -> Formula:
    """Parse `a/b`, `a*b`, `a+b`, `a-b` or `log(a)`. A name may have such signs in it too."""
    inside = re.fullmatch(r"\s*(?:log|ln)\((.+)\)\s*", text)
    splits = [("logarithm", [inside[1]])] if inside else []
    for sign in re.finditer(r"[-+*/]", text):
        splits.append((_SIGNS[sign[0]], [text[: sign.start()], text[sign.end() :]]))
    for operation, operands in splits:
        numbers = {n: float(each) for n, each in enumerate(operands) if _NUMBER.fullmatch(each)}
        names = [each for n, each in enumerate(operands) if n not in numbers]
        with suppress(InputError):
            if sources := tuple(_column_named(table, name) for name in names):
                return Formula(operation, sources, next(iter(numbers.items()), None))
    raise InputError(
        f"Cannot make a feature of {quoted(text)}. Write a/b, a*b, a+b, a-b or log(a), where a and "
        "b are names of columns, or one of them is a number. The columns are "
        f"{listed((quoted(column.name) for column in table.columns), most=12)}."
    )


def _column_named(table: Table, text: str) -> int:
    """A name that is itself a number is written in double quotes."""
    name = text.strip()
    names = [column.name for column in table.columns]
    if name not in names and len(name) > 2 and name[0] == name[-1] == '"':
        name = name[1:-1]
    if name.isdecimal() and name not in names:
        raise InputError(f"There is no column {quoted(name)}.")
    return table.find(name)


def without_added_features(table: Table) -> Table:
    """The table without the features that were added as formulas."""
    own = tuple(column for column in table.columns if not column.formula)
    return table if len(own) == len(table.columns) else replace(table, columns=own)
