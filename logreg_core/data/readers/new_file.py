"""A file of rows for a model to score. Its columns are known, and every row keeps its place."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import polars as pl

from logreg_core.arrays import Mask, Vector
from logreg_core.data.labels import LabelKey, is_number, label_key
from logreg_core.data.missing_codes import without_codes
from logreg_core.data.readers.cells import Cells
from logreg_core.data.readers.columns import typed_columns
from logreg_core.data.readers.declared import coded_like, labelled
from logreg_core.data.readers.reader import read_cells
from logreg_core.data.readers.spellings import MISSING, NO_NUMBER
from logreg_core.data.source import NO_HEADER, DetectedFormat, Kind, Pasted, ReadOptions, name_of
from logreg_core.data.table import UNNAMED, Column, Table
from logreg_core.errors import InputError, ProgressCallback
from logreg_core.formatting import counted, listed, quoted, short_number

_ENOUGH_ROWS = 5  # to judge a column's scale by its median
_SAME_SCALE = 5.0  # the most that two medians on one scale differ by, as a factor


@dataclass(frozen=True, eq=False)
class NewFile:
    """The columns that a model needs, the other columns, and why some rows cannot be scored."""

    inputs: list[Column]
    others: list[pl.Series]  # as they were written
    notes: list[str]
    faults: Mapping[str, Mask] = field(default_factory=dict)


def read_for_model(
    source: Path | Pasted,
    options: ReadOptions,
    table: Table,
    inputs: Sequence[int],
    target: int,
    on_progress: ProgressCallback,
) -> NewFile:
    """Read the `inputs` of a model trained on `table`, in the units that they had there."""
    detected, known = DetectedFormat(), [table.columns[n] for n in inputs]
    options = replace(
        options,
        expected={name.casefold(): each.kind for each in known for name in _names_of(each)},
        replace={text: value for each in known for text, value in each.replacements.items()},
    )
    cells, names = read_cells(source, options, detected, on_progress)
    if detected.header_row == NO_HEADER and table.has_names:
        raise InputError(
            f"{quoted(name_of(source))} has no column names, but the training file had. Add a "
            f"header that names {listed(quoted(each.name) for each in known)}."
        )
    if detected.header_row == NO_HEADER:
        places = _places_by_position(cells, table, inputs, target, name_of(source))
        detected.notes.append("The file has no names, so its columns are matched by position.")
    else:
        places = _places_by_name(names, known, name_of(source))

    classes = table.columns[target]
    class_names = {name.casefold() for name in _names_of(classes)}
    trained = {n: classes for n, name in enumerate(names) if name.casefold() in class_names}
    cells = _decoded(cells, trained | dict(zip(places, known, strict=True)))

    # A category of numbers, such as doses, is read as numbers too: 5 mg and 5.0 are the level 5.
    numeric = {n: old for n, old in zip(places, known, strict=True) if _is_numeric(old)}
    kinds: dict[int, Kind] = dict.fromkeys(range(len(numeric)), "number")
    some = cells.with_columns(list(numeric))
    typed = typed_columns(
        some, [old.name for old in numeric.values()], kinds, options, detected, on_progress
    )
    columns, faults = dict(zip(numeric, typed, strict=True)), dict(cells.faults)
    is_data = ~np.logical_or.reduce([np.zeros(len(cells.lines), bool), *faults.values()])
    for n, old in zip(places, known, strict=True):
        texts = cells.frame.to_series(n)
        if n in numeric:
            new = without_codes(columns[n], old.missing_codes)
            faults[f"not a number in {old.name}"] = is_data & _is_word(texts, columns[n])
            new = replace(new, values=np.where(is_data, new.values, np.nan), as_written=None)
            columns[n] = _in_units_of(old, new, detected.notes)
        else:
            columns[n] = without_codes(_as_written(texts, old), old.missing_codes)
    others = [
        cells.frame.to_series(n).alias(name) for n, name in enumerate(names) if n not in places
    ]
    return NewFile([columns[n] for n in places], others, detected.notes, faults)


def _decoded(cells: Cells, trained: Mapping[int, Column]) -> Cells:
    """The cells with codes or labels as in the training file, or else with their own labels."""
    columns = [
        coded_like(trained[n], each, cells.declared(n))
        if n in trained
        else labelled(each, cells.declared(n))
        for n, each in enumerate(cells.frame)
    ]
    return replace(cells, frame=pl.DataFrame(columns), layout=replace(cells.layout, declared=()))


def _names_of(column: Column) -> list[str]:
    """The names that a new file may give a column of the training file."""
    original = replace(column, name=column.original_name or column.name)
    return [column.name, column.title, original.name, original.title]


def _places_by_name(names: list[str], known: list[Column], file: str) -> list[int]:
    by_name = {name.casefold(): n for n, name in reversed(list(enumerate(names)))}
    by_name |= {name: n for n, name in enumerate(names)}

    def place_of(column: Column) -> int | None:
        spellings = *_names_of(column), *map(str.casefold, _names_of(column))
        return next((by_name[each] for each in spellings if each in by_name), None)

    if absent := [quoted(each.name) for each in known if place_of(each) is None]:
        raise InputError(
            f"The model needs {listed(absent)}, which {quoted(file)} does not have. "
            f"Its columns are {listed(map(quoted, names), most=12)}."
        )
    places = [place for place in map(place_of, known) if place is not None]
    if repeated := [
        quoted(names[n])
        for n in places
        if f"{names[n]} (2)" in names and f"{names[n]} (2)" not in (c.name for c in known)
    ]:
        raise InputError(f"{quoted(file)} has two columns called {listed(repeated)}. Remove one.")
    return places


def _places_by_position(
    cells: Cells, table: Table, inputs: Sequence[int], target: int, file: str
) -> list[int]:
    """A file with no names must have the training file's columns, with or without the class."""
    place = {
        n: int(match[1]) - 1
        for n, column in enumerate(table.columns)
        if (match := UNNAMED.fullmatch(column.original_name or column.name))
    }
    width, trained_width = cells.frame.width, table.file_width or 1 + max(place.values())
    places, at = [place[n] for n in inputs], place.get(target, trained_width)

    classes = _labels_of(table.columns[target])

    def holds_classes(n: int) -> bool:
        spellings = _spellings(cells.frame.to_series(n))
        texts = (each for each in spellings if each.lower() not in MISSING)
        return classes is not None and classes.issuperset(map(label_key, texts))

    if width == trained_width and (classes is None or at >= width or holds_classes(at)):
        return places
    if width == trained_width - 1:
        # If the class is still there, it is another column that is gone.
        due = {p - (p > at): _labels_of(table.columns[n]) for n, p in place.items() if n != target}
        suspects = (n for n in (at - 1, at) if 0 <= n < width and holds_classes(n))
        if all((due.get(n) or set()) & (classes or set()) for n in suspects):
            return [n - (n > at) for n in places]
    elif sorted(places) == list(range(width)):
        return places
    raise InputError(
        f"{quoted(file)} has no names, and its {counted(width, 'column')} cannot be matched by "
        f"position. The training file had {trained_width}, with the class in column {at + 1}. Give "
        f"the same columns in the same order, with or without the class, or a header that names "
        f"{listed(quoted(table.columns[n].name) for n in inputs)}."
    )


def _labels_of(column: Column) -> set[LabelKey] | None:
    """A column's different values, or None where they are too many to be classes."""
    return set(map(label_key, column.as_category.levels)) if column.n_distinct else None


def _is_numeric(column: Column) -> bool:
    return column.kind == "number" or all(map(is_number, column.levels))


def _is_word(texts: pl.Series, parsed: Column) -> Mask:
    """True for the cells that are neither a number nor a spelling of "missing"."""
    is_word = np.zeros(len(texts), bool)
    if parsed.n_missing and texts.dtype == pl.String:
        gaps = np.flatnonzero(np.isnan(parsed.values))
        is_word[gaps] = ~texts.gather(gaps).str.to_lowercase().is_in(NO_NUMBER).fill_null(True)
    return is_word


def _in_units_of(old: Column, new: Column, notes: list[str]) -> Column:
    """The new numbers on the training file's scale, where one has percentages and one fractions."""
    name = quoted(old.name)
    if old.unit and new.unit and old.unit != new.unit:
        raise InputError(f"{name} was trained in {old.unit}, but here it is in {new.unit}.")
    if (old.unit or new.unit) not in ("", "%") or (old.unit and new.unit):
        return new
    trained = (
        old.values if old.kind == "number" else np.array(list(map(label_key, old.levels)), float)
    )
    before, now = _magnitudes(trained), _magnitudes(new.values)
    if not len(before) or not len(now):
        return new
    if old.unit == new.unit:
        for fractions, percentages, factor in ((now, before, 100), (before, now, 0.01)):
            if (
                len(now) >= _ENOUGH_ROWS
                and fractions[-1] <= 1 < np.median(percentages)
                and percentages[-1] <= 100
                and _has_the_scale_of(before, now * factor)
            ):
                raise InputError(
                    f"{name} is about 100 times {'smaller' if factor > 1 else 'larger'} here than "
                    "in the training file, as if one had fractions and the other percentages. "
                    "Write it as the training file does, or with % signs."
                )
        return new

    factors = (1, 100) if old.unit else (1, 0.01)
    fitting = [f for f in factors if before[0] / 2 <= np.median(now) * f <= before[-1] * 2]
    if len(fitting) == 2 and len(now) >= _ENOUGH_ROWS:
        fitting = [f for f in fitting if _has_the_scale_of(before, now * f)]
    if len(fitting) != 1:
        signs = "had % signs, and this has none" if old.unit else "had no % signs, and this has"
        raise InputError(
            f"For {name} the training file {signs}, so its values could be percentages or "
            "fractions. Write it as the training file does."
        )
    if fitting == [1]:
        return new
    example = float(now[len(now) // 2])
    notes.append(
        f"In {name}, {short_number(example)}{new.unit} is read as "
        f"{short_number(example * fitting[0])}{old.unit}, to match the training file."
    )
    # Rounded, so that 0.07 becomes the level 7 and not 7.000000000000001.
    return replace(new, values=(new.values * fitting[0]).round(12))


def _magnitudes(values: Vector) -> Vector:
    """The sorted sizes of a sample of the values, without zeros and gaps."""
    sizes = np.abs(values[:: 1 + len(values) // 5000])
    return np.sort(sizes[sizes > 0])


def _has_the_scale_of(before: Vector, now: Vector) -> bool:
    return bool(1 / _SAME_SCALE <= np.median(now) / np.median(before) <= _SAME_SCALE)


def _spellings(texts: pl.Series) -> list[str]:
    return texts.cast(pl.String).drop_nulls().unique().sort().to_list()


def _as_written(texts: pl.Series, known: Column) -> Column:
    """NA is a gap, unless the model knows it for a category."""
    labels = {level.lower() for level in known.levels}
    levels = [each for each in _spellings(texts) if each.lower() not in MISSING - labels]
    values = texts.cast(pl.String).replace_strict(
        levels, range(len(levels)), default=None, return_dtype=pl.Float64
    )
    return Column(known.name, "category", values.to_numpy(), levels)
