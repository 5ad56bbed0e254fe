"""Adding a feature to a table."""

import re
from contextlib import suppress
from dataclasses import replace

from logreg_core.data.formulas import Formula
from logreg_core.data.table import Column, Table
from logreg_core.messages import InputError, quoted

_SIGNS = {"/": "ratio", "*": "product", "+": "sum", "-": "difference"}


def with_feature(table: Table, formula: Formula) -> Table:
    """The table with one more column, at its end."""
    names = [column.name for column in table.columns]
    for column in (table.columns[each] for each in formula.sources):
        if column.kind != "number" or column.formula:
            raise InputError(f"{quoted(column.name)} is not one of the table's own number columns.")
    name = formula.written(names)
    if name in names:
        raise InputError(f"There is already a column called {quoted(name)}.")
    values = formula.of({each: table.columns[each].values for each in formula.sources})
    added = Column(name, "number", values, formula=formula)
    if (added.few_values or 2) < 2 or added.mean is None:
        raise InputError(f"{quoted(name)} has no values, or only one, so it teaches nothing.")
    return replace(table, columns=(*table.columns, added))


def typed_formula(table: Table, text: str) -> Formula:
    """From `a/b`, `a*b`, `a+b`, `a-b` or `log(a)`. A name may have such signs in it too."""
    if inside := re.fullmatch(r"\s*(?:log|ln)\((.+)\)\s*", text):
        return Formula("logarithm", (table.find(inside[1]),))
    for sign in re.finditer(r"[-+*/]", text):
        with suppress(InputError):
            sources = table.find(text[: sign.start()]), table.find(text[sign.end() :])
            return Formula(_SIGNS[sign[0]], sources)
    raise InputError(
        f"Cannot make a feature of {quoted(text)}. Write a/b, a*b, a+b, a-b or log(a), where a and "
        "b are columns."
    )


def without_added(table: Table) -> Table:
    own = tuple(column for column in table.columns if not column.formula)
    return table if len(own) == len(table.columns) else replace(table, columns=own)
