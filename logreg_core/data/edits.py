"""Edits that give a new table: rows added, changed or deleted."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from logreg_core.arrays import Indices, Vector
from logreg_core.data.split import select_test_cases, split_key
from logreg_core.data.table import Column, Table
from logreg_core.data.task import Task, classes_and_labels
from logreg_core.settings import Settings

ColumnValues = Mapping[int, Vector]  # column → a value for each of some rows


def with_fixed_split(table: Table, task: Task, settings: Settings) -> Table:
    """The table with this task's test rows stored, so that they are never drawn again."""
    if task.test_where:
        return table
    tested = select_test_cases(table, task, classes_and_labels(table, task)[1], settings)
    return replace(table, fixed_splits={**table.fixed_splits, split_key(task, settings): tested})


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
    if table.count_column is not None:
        cells = {**cells, table.count_column: np.ones(count)}
    longer = take_rows(table, np.arange(table.n_rows), count)
    return with_rows_changed(longer, np.arange(table.n_rows, table.n_rows + count), cells)


def without_rows(table: Table, rows: Indices) -> Table:
    """The table with some rows deleted."""
    return take_rows(table, np.delete(np.arange(table.n_rows), rows), 0)


def take_rows(table: Table, kept: Indices, blank: int = 0) -> Table:
    """The table with the rows at these indices, followed by `blank` rows of missing values."""

    def taken(column: Column) -> Column:
        values = np.append(column.values[kept], np.full(blank, np.nan))
        return replace(
            column, values=values, as_written=column.as_written and taken(column.as_written)
        )

    splits = {
        key: np.append(tested[kept], np.zeros(blank, tested.dtype))
        for key, tested in table.fixed_splits.items()
    }
    return replace(table, columns=tuple(map(taken, table.columns)), fixed_splits=splits)


def _with_extent(column: Column) -> Column:
    if column.extent or column.kind != "number" or column.n_missing == len(column.values):
        return column
    extent = float(np.nanmin(column.values)), float(np.nanmax(column.values))
    return replace(column, extent=extent)
