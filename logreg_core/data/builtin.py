"""The tables that come with the app. They load without Polars, so the window opens sooner."""

import csv
from dataclasses import replace
from importlib.resources import files

from logreg_core.data.in_memory import column_from
from logreg_core.data.shapes import SHAPES
from logreg_core.data.table import Column, Table

# Name → title, and the pair that the table is customarily plotted on. The class comes last.
_STORED = {
    "iris": ("Iris", (2, 3)),
    "penguins": ("Penguins", None),
    "wine": ("Wine", None),
    "breast-cancer": ("Breast cancer", None),
    "four-flowers": ("Four flowers", (2, 3)),
}
BUILT_IN = {name: about[0] for name, about in (_STORED | SHAPES).items()}
CANVAS = "canvas"  # for the window alone, since it has no rows


def stored_table(name: str) -> Table:
    text = (files("logreg_assets") / "data" / f"{name}.csv").read_text(encoding="utf-8")
    columns = tuple(_column(*cells) for cells in zip(*csv.reader(text.splitlines()), strict=True))
    title, first_pair = _STORED[name]
    return Table(title, columns, target=len(columns) - 1, first_pair=first_pair)


def _column(title: str, *cells: str) -> Column:
    name, _, unit = title.removesuffix(")").partition(" (")
    values = cells if cells[0][0].isalpha() else [float(cell or "nan") for cell in cells]
    return replace(column_from(name, values), unit=unit)
