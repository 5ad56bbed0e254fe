"""Adding a feature to a table."""

import re
from contextlib import suppress
from dataclasses import replace

from logreg_core.data.formulas import Formula
from logreg_core.data.table import Column, Table
from logreg_core.messages import InputError, listed, quoted

_SIGNS = {"/": "ratio", "*": "product", "+": "sum", "-": "difference"}
_NUMBER = re.compile(r"\s*-?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,2})?\s*")


def with_feature(table: Table, formula: Formula) -> Table:
    """The table with one more column, at its end."""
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
        raise InputError(f"{quoted(name)} has no values, or only one, so it teaches nothing.")
    return replace(table, columns=(*table.columns, added))


def typed_formula(table: Table, text: str) -> Formula:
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


def without_added(table: Table) -> Table:
    own = tuple(column for column in table.columns if not column.formula)
    return table if len(own) == len(table.columns) else replace(table, columns=own)
