"""Tables in which a row stands for many cases: a column of counts, or successes out of trials."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from logreg_core.data.counts import is_made_from_counts
from logreg_core.data.edits import take_rows
from logreg_core.data.source import MAX_CASES, Role
from logreg_core.data.table import Column, Counts, Table, usable_columns
from logreg_core.errors import InputError
from logreg_core.formatting import numbered, quoted

HOLDS_COUNTS, _MADE_FROM = "holds counts", "is computed from the counts"


def counts_from_roles(roles: Mapping[int, Role]) -> Counts | None:
    """The columns of counts that these roles name, or None if they name none."""
    named = sorted(
        (role, n) for n, role in roles.items() if role not in ("feature", "target", "ignored")
    )
    match named:
        case []:
            return None
        case [("count", cases)]:
            return Counts("cases", (cases,))
        case [("successes", successes), ("trials", trials)]:
            return Counts("trials", (successes, trials))
        case [("failures", failures), ("successes", successes)]:
            return Counts("failures", (successes, failures))
    raise InputError(
        "Counts take one count column, or else a column of successes and another of either trials "
        "or failures."
    )


def roles_of(counts: Counts) -> dict[int, Role]:
    """The role of each column of counts, by its index."""
    roles: tuple[Role, ...] = ("count",) if counts.kind == "cases" else ("successes", counts.kind)
    return dict(zip(counts.columns, roles, strict=True))


def with_counts(table: Table, counts: Counts) -> Table:
    """The table with these columns as its counts. Raises `InputError` if they cannot be."""
    columns = list(table.columns)
    for n in counts.columns:
        check_counts(columns[n])
        columns[n] = replace(columns[n], left_out=HOLDS_COUNTS)
    first, last = columns[counts.columns[0]], columns[counts.columns[-1]]
    if counts.kind == "trials" and len(rows := np.flatnonzero(first.values > last.values)):
        raise InputError(
            f"{quoted(first.name)} is above {quoted(last.name)} in {numbered('row', rows + 1)}, so "
            "they cannot be successes and trials. If the second counts failures, say so."
        )
    for n in usable_columns(columns):
        is_chosen = columns[n].is_confirmed or (n == table.target and counts.kind == "cases")
        if not is_chosen and is_made_from_counts(columns[n], table.columns, counts):
            columns[n] = replace(columns[n], left_out=_MADE_FROM)
    keeps_target = counts.kind == "cases" and table.target not in counts.columns
    target = table.target if keeps_target else None
    return replace(table, columns=tuple(columns), target=target, counts=counts, fixed_splits={})


def check_counts(column: Column) -> None:
    """Raise `InputError` unless a column holds whole numbers from 0 up."""
    name = quoted(column.name)
    if column.kind != "number" or column.formula:
        raise InputError(f"Column {name} does not hold numbers, so it cannot hold counts.")
    if len(rows := np.flatnonzero((column.values < 0) | (column.values % 1 > 0))):
        raise InputError(
            f"A count is a whole number from 0 up, but {name} is "
            f"{column.text_of(column.values[rows[0]])} in {numbered('row', rows[:1] + 1)}. "
            "Shares and survey weights are not counts."
        )
    if np.nansum(column.values) > MAX_CASES:
        raise InputError(f"Column {name} adds up to more than the limit of {MAX_CASES:,} cases.")


def stacked(table: Table) -> Table:
    """The table with two rows for each group of trials: its successes, and then its failures.

    The column of successes becomes the class, and the other one the number of cases.
    """
    counts = table.counts
    if counts is None or counts.kind == "cases" or counts.is_stacked:
        return table
    first, second = (table.columns[n] for n in counts.columns)
    failures = second.values - first.values if counts.kind == "trials" else second.values
    cases = np.column_stack((first.values + 0 * failures, failures + 0 * first.values)).ravel()
    levels = f"not {first.name}" if counts.kind == "trials" else second.name, first.name
    names = {column.name.casefold() for column in table.columns}
    name = next((each for each in ("cases", "count") if each not in names), second.name)
    columns = list(take_rows(table, np.arange(table.n_rows).repeat(2)).columns)
    columns[counts.columns[0]] = Column(
        first.name, "category", np.tile([1.0, 0.0], table.n_rows), levels
    )
    columns[counts.columns[1]] = Column(
        name, "number", cases, left_out=HOLDS_COUNTS, original_name=second.name
    )
    counts = counts._replace(is_stacked=True)
    return replace(table, columns=tuple(columns), target=counts.columns[0], counts=counts)


def without_counts(table: Table) -> Table:
    """The table as its file has it, with each row as one case."""
    counts = table.counts
    if counts is None:
        return table
    columns, target = list(table.columns), table.target
    if counts.is_stacked:
        if table.is_edited:
            raise InputError(
                "The counts of an edited table cannot be changed. Open its file again."
            )
        first, second = counts.columns
        successes, failures = columns[second].values.reshape(-1, 2).T
        columns, target = list(take_rows(table, np.arange(0, table.n_rows, 2)).columns), None
        values = successes + failures if counts.kind == "trials" else failures
        columns[first] = Column(columns[first].name, "number", successes)
        columns[second] = Column(columns[second].original_name, "number", values)
    for n, column in enumerate(columns):
        if n in counts.columns or column.left_out == _MADE_FROM:
            columns[n] = replace(column, left_out="")
    return replace(table, columns=tuple(columns), target=target, counts=None, fixed_splits={})
