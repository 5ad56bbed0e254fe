"""A file of rows for a model to score. Its columns are known, and every row keeps its place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from logreg_core.data.reading.columns import typed_columns
from logreg_core.data.reading.reader import Report, read_cells
from logreg_core.data.reading.spellings import MISSING
from logreg_core.data.source import NO_HEADER, Findings, Kind, Pasted, Reading, name_of
from logreg_core.data.table import Column
from logreg_core.messages import InputError, listed, quoted


@dataclass(frozen=True, eq=False)
class NewFile:
    inputs: list[Column]
    others: list[pl.Series]  # as they were written
    notes: list[str]


def read_for_model(
    source: Path | Pasted, reading: Reading, known: Sequence[Column], report: Report
) -> NewFile:
    findings = Findings()
    reading = replace(
        reading,
        expected={name.casefold(): each.kind for each in known for name in (each.name, each.title)},
    )
    cells, names = read_cells(source, reading, findings, report)
    by_name = {name.casefold(): n for n, name in reversed(list(enumerate(names)))}
    by_name |= {name: n for n, name in enumerate(names)}

    def place_of(column: Column) -> int | None:
        spellings = column.name, column.title, column.name.casefold(), column.title.casefold()
        return next((by_name[each] for each in spellings if each in by_name), None)

    if absent := [quoted(each.name) for each in known if place_of(each) is None]:
        raise InputError(
            f"The model needs {listed(absent)}, which {quoted(name_of(source))} does not have. "
            f"Its columns are {listed(map(quoted, names), most=12)}."
        )
    places = [place for place in map(place_of, known) if place is not None]
    if repeated := [
        quoted(names[n])
        for n in places
        if f"{names[n]} (2)" in names and f"{names[n]} (2)" not in (c.name for c in known)
    ]:
        raise InputError(
            f"{quoted(name_of(source))} has two columns called {listed(repeated)}. Remove one."
        )

    if findings.header_row == NO_HEADER:
        findings.notes.append("The file has no names, so its columns are matched by position.")

    numbers = [n for n, each in zip(places, known, strict=True) if each.kind == "number"]
    kinds: dict[int, Kind] = dict.fromkeys(range(len(numbers)), "number")
    some = replace(cells, frame=cells.frame[:, numbers])
    typed = iter(typed_columns(some, [names[n] for n in numbers], kinds, reading, findings, report))
    inputs = [
        next(typed) if each.kind == "number" else _as_written(cells.frame.to_series(n), each)
        for n, each in zip(places, known, strict=True)
    ]
    for old, new in zip(known, inputs, strict=True):
        if old.unit and new.unit and old.unit != new.unit:
            raise InputError(
                f"{quoted(old.name)} was trained in {old.unit}, but here it is in {new.unit}."
            )
    others = [
        cells.frame.to_series(n).alias(name) for n, name in enumerate(names) if n not in places
    ]
    return NewFile(inputs, others, findings.notes)


def _as_written(texts: pl.Series, known: Column) -> Column:
    """NA is a gap, unless the model knows it for a category."""
    texts = texts.cast(pl.String)
    spellings = texts.drop_nulls().unique().sort().to_list()
    levels = [each for each in spellings if each.lower() not in MISSING or each in known.levels]
    values = texts.replace_strict(levels, range(len(levels)), default=None, return_dtype=pl.Float64)
    return Column(known.name, "category", values.to_numpy(), levels)
