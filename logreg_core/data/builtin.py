"""The tables that come with the app. They load without Polars, so the window opens sooner."""

import csv
from dataclasses import replace
from importlib.resources import files

from logreg_core.data.in_memory import table_from
from logreg_core.data.table import Table

BUILT_IN = {"iris": "Iris"}


def built_in(name: str) -> Table:
    text = (files("logreg_assets") / "data" / f"{name}.csv").read_text(encoding="utf-8")
    header, *rows = csv.reader(text.splitlines())
    *measurements, labels = zip(*rows, strict=True)
    cells = [*([float(cell) for cell in column] for column in measurements), labels]
    table = table_from(dict(zip(header, cells, strict=True)), BUILT_IN[name])
    columns = (*(replace(each, unit="cm") for each in table.columns[:-1]), table.columns[-1])
    return replace(table, columns=columns, first_pair=(2, 3))
