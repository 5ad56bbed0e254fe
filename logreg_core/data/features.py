"""Changes to a table's columns: features added as formulas, and new names."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from logreg_core.data.formula import Formula, Label, Operand, Variable
from logreg_core.data.formula_parser import as_typed, parse_condition, parse_factors
from logreg_core.data.labels import tidy
from logreg_core.data.table import Column, Table
from logreg_core.data.task import Task
from logreg_core.errors import InputError
from logreg_core.formatting import quoted

MAX_FACTORS = 4  # in one interaction


def with_added(table: Table, task: Task, text: str) -> tuple[Table, Task]:
    """Add a formula or an interaction to a task. A formula also becomes the table's last column."""
    members = []
    for factor in parse_factors(table, text):
        if isinstance(factor, Variable):
            members.append(factor.column)
            continue
        formulas = [column.formula for column in table.columns]
        if factor not in formulas:
            table = replace(table, columns=(*table.columns, _column_of(table, factor)))
        members.append(formulas.index(factor) if factor in formulas else len(formulas))
    if len(members) == 1:
        return table, task.with_features([*task.features, *members])
    if not len(members) == len({*members}) <= MAX_FACTORS:
        raise InputError(f"An interaction takes 2 to {MAX_FACTORS} different columns.")
    return table, task.with_interaction(members)


def _column_of(table: Table, formula: Formula) -> Column:
    name = table.text_of(formula)
    if name in (column.name for column in table.columns):
        raise InputError(f"There is already a column called {quoted(name)}.")
    values = formula.evaluate({each: table.columns[each].values for each in formula.sources})
    added = Column(name, "number", values, formula=formula)
    if (added.n_distinct or 2) < 2 or added.mean is None:
        raise InputError(
            f"{quoted(name)} has no values, or only one, so it carries no information."
        )
    return added


def without_added_features(table: Table) -> Table:
    """The table without the features that were added as formulas."""
    own = tuple(column for column in table.columns if not column.formula)
    return table if len(own) == len(table.columns) else replace(table, columns=own)


def carried_over(task: Task, earlier: Table, table: Table) -> tuple[Table, Task]:
    """Move a task to a table that has the same columns, of other kinds or with other roles.

    Formulas and conditions are parsed again, so a product becomes an interaction if it now has a
    category in it. Raises `InputError` if one of them no longer has a meaning.
    """

    def condition(formula: Formula | None) -> Formula | None:
        return formula and parse_condition(table, as_typed(formula, earlier))

    def is_kept(n: int) -> bool:
        sources = earlier.sources_of(n)
        return not any(
            table.columns[k].left_out and not earlier.columns[k].left_out for k in sources
        )

    table = without_added_features(table)
    own = range(len(table.columns))
    were_left_out = [n for n in table.usable_features(task.target) if earlier.columns[n].left_out]
    references = (
        (n, level)
        for n, level in task.references
        if table.columns[n].levels == earlier.columns[n].levels
    )
    new = replace(
        task,
        interactions=(),
        references=tuple(references),
        where=condition(task.where),
        test_where=condition(task.test_where),
    ).with_features(
        sorted({*(n for n in task.features if n in own and is_kept(n)), *were_left_out})
    )
    added = [(n,) for n in task.features if n not in own]
    for members in (*added, *task.interactions):
        if all(map(is_kept, members)):
            operands = (earlier.columns[n].formula or Variable(n) for n in members)
            text = " * ".join(f"({as_typed(each, earlier)})" for each in operands)
            table, new = with_added(table, new, text)
    return table, new


def renamed(table: Table, column: int, name: str) -> Table:
    """The table with a new name for one of its own columns, in its formulas too."""
    name, old = tidy(name), table.columns[column]
    others = (each.name.casefold() for each in table.columns if each is not old)
    if not name or name.casefold() in others:
        raise InputError(f"A column needs a name of its own, and {quoted(name)} is not one.")
    if old.formula:
        raise InputError("An added feature is named by its formula. Rename the columns in it.")
    names: dict[str, Any] = {"name": name, "original_name": old.original_name or old.name}
    as_written = old.as_written and replace(old.as_written, **names)
    return _with_column(table, column, replace(old, as_written=as_written, **names))


def with_level_names(table: Table, column: int, names: Mapping[int, str]) -> Table:
    """The table with new names for some levels of a column, which becomes a category."""
    old = table.columns[column].as_category
    levels = tuple(tidy(names.get(n, level)) for n, level in enumerate(old.levels))
    if not all(levels) or len({each.casefold() for each in levels}) < len(
        {*map(str.casefold, old.levels)}
    ):
        raise InputError(f"Each level of {quoted(old.name)} needs a name of its own.")
    original = old.original_levels or tuple(old.levels)
    new = replace(old, levels=levels, original_levels=original, is_confirmed=True)
    return _with_column(table, column, new)


def relabelled(formula: Formula, table: Table) -> Formula:
    """A formula whose labels have the names that their levels have in this table."""

    def change(operand: Operand, parent: Formula) -> Operand:
        if isinstance(operand, Label) and parent.operation in ("==", "!="):
            levels = table.columns[parent.sources[0]].levels
            return replace(operand, text=levels[operand.levels[0]])
        return operand

    return formula.mapped(change)


def _with_column(table: Table, position: int, new: Column) -> Table:
    table = replace(table, columns=(*table.columns[:position], new, *table.columns[position + 1 :]))

    def updated(column: Column) -> Column:
        if not (column.formula and position in column.formula.sources):
            return column
        formula = relabelled(column.formula, table)
        return replace(column, name=table.text_of(formula), formula=formula)

    return replace(table, columns=tuple(map(updated, table.columns)))
