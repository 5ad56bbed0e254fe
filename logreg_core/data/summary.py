"""A table in a few sentences, shared by the window and the command line."""

import numpy as np

from logreg_core.data.cases import HOLDS_COUNTS
from logreg_core.data.source import DECIMALS, NO_HEADER, SEPARATORS
from logreg_core.data.table import Column, Table
from logreg_core.formatting import counted, listed, quoted

_MAX_NAMED = 12


def table_notes(table: Table, in_use: tuple[int, ...] = ()) -> tuple[str, ...]:
    """What the reader noticed, and why each column that is not `in_use` was left out."""
    in_use += table.counts.columns if table.counts else ()
    left_out = [
        f"Left out column {quoted(column.name)}: it {column.left_out}."
        for n, column in enumerate(table.columns)
        if column.left_out and n not in in_use
    ]
    if len(left_out) > _MAX_NAMED:
        left_out[_MAX_NAMED:] = [f"Left out {counted(len(left_out) - _MAX_NAMED, 'more column')}."]
    return (*table.notes, *left_out)


def overview(table: Table, target: int | None) -> str:
    """A table's size, its class column and the columns left out, in a sentence or two."""
    features = len(table.usable_features(-1 if target is None else target))
    rows = counted(table.n_rows // table.rows_per_group, "row")
    sentence = f"{table.name}: {rows} and {counted(features, 'feature')}"
    counts = table.counts.columns if table.counts else ()
    target = counts[0] if len(counts) == 2 else target
    if target is None:
        sentence += ", and no class column yet."
    else:
        sentence += f", to predict {quoted(table.columns[target].name)}."
    left_out = [
        quoted(c.name, 30)
        for n, c in enumerate(table.columns)
        if c.left_out and n not in (target, *counts)
    ]
    return f"{sentence} Left out: {listed(left_out, most=4)}." if left_out else sentence


def how_read(table: Table) -> str:
    """The format that a file was read in. Empty for a table that came from no file."""
    found = table.origin.detected_format if table.origin else None
    if found is None or (found.header_row is None and found.format == "text"):
        return ""
    line = "row" if found.sheet else "line"
    header = "no header" if found.header_row == NO_HEADER else f"names in {line} {found.header_row}"
    facts = [
        f"{quoted(found.member)} in a zip file" if found.member else found.archive,
        found.header_row is None and found.format,
        found.sheet and f"sheet {quoted(found.sheet)}",
        found.encoding,
        found.separator and f"separated by {SEPARATORS.get(found.separator, found.separator)}",
        found.decimal and found.header_row is not None and f"decimal {DECIMALS[found.decimal]}",
        found.header_row is not None and header,
    ]
    return f"Read as: {', '.join(fact for fact in facts if fact)}."


def about_values(column: Column) -> str:
    """A column's range and mean, its first levels, or the reason that it is left out."""
    if column.left_out not in ("", HOLDS_COUNTS):
        return f"left out: it {column.left_out}"
    if column.mean is None:
        return listed((quoted(level, 20) for level in column.levels), most=4)
    low, high = np.nanmin(column.values), np.nanmax(column.values)
    return f"{low:.6g} to {high:.6g}, mean {column.mean:.6g} {column.unit}".rstrip()
