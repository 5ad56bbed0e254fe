"""An empty table of two features, to paint rows on."""

from dataclasses import replace
from string import ascii_uppercase

import numpy as np

from logreg_core.data.table import Column, Table

_EXTENT = (0.0, 10.0)
MOST_CLASSES = 8


def empty_canvas() -> Table:
    none = np.empty(0)
    x1, x2 = (Column(name, "number", none, extent=_EXTENT) for name in ("x1", "x2"))
    columns = x1, x2, Column("class", "category", none, ("A", "B"))
    return Table("Empty canvas", columns, target=2, first_pair=(0, 1), is_canvas=True)


def with_another_class(canvas: Table) -> Table:
    x1, x2, classes, *added = canvas.columns
    more = replace(classes, levels=tuple(ascii_uppercase[: len(classes.levels) + 1]))
    return replace(canvas, columns=(x1, x2, more, *added))


def evenly_covered(canvas: Table) -> Table:
    """Rows all over the canvas, to learn a scaling from while it has too few of its own."""
    across, up = np.meshgrid(*2 * [np.linspace(*_EXTENT, 12)])
    labels = np.arange(across.size, dtype=float) % len(canvas.columns[2].levels)
    values = {0: across.ravel(), 1: up.ravel(), 2: labels}
    columns = (
        replace(column, values=column.formula.evaluate(values) if column.formula else values[n])
        for n, column in enumerate(canvas.columns)
    )
    return replace(canvas, columns=tuple(columns), fixed_splits={})
