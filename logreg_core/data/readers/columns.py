"""From cells to typed columns."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, overload

import numpy as np
import polars as pl

from logreg_core.arrays import Vector
from logreg_core.data.labels import in_level_order, merge_spellings
from logreg_core.data.readers.cells import Cells, ColumnProfile, Layout
from logreg_core.data.readers.cells import stripped as stripped_texts
from logreg_core.data.readers.declared import as_texts, declared_category
from logreg_core.data.readers.numbers import (
    StrippedNumbers,
    decimal_mark,
    marks_in,
    parse,
    strip_formatting,
)
from logreg_core.data.readers.spellings import CENSORED, DATE, LEADING_ZERO, MISSING, NO_NUMBER
from logreg_core.data.readers.text import Record
from logreg_core.data.roles import DATES
from logreg_core.data.source import MAX_TERMS, DetectedFormat, Kind, ReadOptions
from logreg_core.data.table import Column, find_column
from logreg_core.errors import ProgressCallback
from logreg_core.formatting import counted, listed, quoted

_SAMPLE_SIZE = 2000
_FEW_NUMBERS = 12
_MAX_MISSING_TEXTS = 10


class _Texts(Sequence[str]):
    """Very many different texts, left in Polars until one is shown."""

    def __init__(self, texts: pl.Series) -> None:
        self._texts = texts

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self._texts.to_list(),)  # so that unpickling does not import Polars

    def __len__(self) -> int:
        return len(self._texts)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[str]: ...
    def __getitem__(self, index: int | slice) -> Any:
        return self._texts[index]


def typed_columns(
    cells: Cells,
    names: list[str],
    kinds: dict[int, Kind],
    options: ReadOptions,
    detected: DetectedFormat,
    on_progress: ProgressCallback,
) -> list[Column]:
    """The columns with the kinds that the user or the file gives, or else that their cells have."""
    declared = list(map(cells.declared, range(len(names))))
    kinds = {n: each.kind for n, each in enumerate(declared) if each.kind} | kinds
    columns: dict[int, Column] = {}
    for n, (name, each) in enumerate(zip(names, declared, strict=True)):
        if kinds.get(n, "number") != "number":
            texts = cells.frame.to_series(n)
            if each.labels and (column := declared_category(name, texts, each)):
                columns[n] = column
            elif each.kind == "category":
                as_typed, keep_na = options.labels_as_typed, name in options.keep_na
                column = _labels(name, as_texts(texts), detected.notes, as_typed, keep_na)
                columns[n] = replace(column, is_confirmed=True)
    rest = [n for n in range(len(names)) if n not in columns]
    parsed = _parsed_columns(
        cells.with_columns(rest),
        [names[n] for n in rest],
        {at: kinds[n] for at, n in enumerate(rest) if n in kinds},
        options,
        detected,
        on_progress,
    )
    columns |= zip(rest, parsed, strict=True)
    return [
        replace(
            columns[n],
            coding=each.coding,
            missing_ranges=each.missing_ranges,
            left_out=each.left_out or columns[n].left_out,
        )
        if each.coding or each.missing_ranges or each.left_out
        else columns[n]
        for n, each in enumerate(declared)
    ]


def _parsed_columns(
    cells: Cells,
    names: list[str],
    kinds: dict[int, Kind],
    options: ReadOptions,
    detected: DetectedFormat,
    on_progress: ProgressCallback,
) -> list[Column]:
    """Parse each column of cells as numbers where it holds them, and otherwise as labels."""
    series, decimal = cells.frame.get_columns(), options.decimal
    stripped: dict[int, StrippedNumbers] = {}
    marks: dict[int, set[str]] = {}
    for n, each in enumerate(series):
        on_progress(n / len(series) / 2)
        if each.dtype != pl.String:
            fractions = np.modf(each.head(_SAMPLE_SIZE).cast(pl.Float64).to_numpy())[0]
            marks[n] = {cells.decimal} if np.any(np.abs(fractions) > 0) else set()
        elif kinds.get(n) == "number" or (_may_be_numbers(each) and not _are_codes(each)):
            stripped[n] = strip_formatting(each)
            marks[n] = marks_in(stripped[n].digits)
    in_file = set[str]().union(*marks.values())
    detected.decimal = decimal or (min(in_file) if len(in_file) == 1 else None)

    columns = []
    for n, (name, each) in enumerate(zip(names, series, strict=True)):
        on_progress(0.5 + n / len(series) / 2)
        if each.dtype != pl.String:
            numbers = each.cast(pl.Float64).to_numpy()
            if not np.isinf(numbers).any():
                texts = {cells.missing_text: each.null_count()} if each.has_nulls() else {}
                columns.append(Column(name, "number", numbers, missing_texts=texts))
                continue
            each = each.cast(pl.String).str.replace(".", cells.decimal, literal=True)
            stripped[n], marks[n] = strip_formatting(each), {cells.decimal}
        column = None
        if n in stripped:
            digits, notes = stripped[n].digits, detected.notes
            mark = decimal or decimal_mark(
                name, digits, marks[n], in_file, detected.separator, cells, notes
            )
            values = parse(digits, mark)
            if decimal is None and len(marks[n]) == 2:  # typed by hand, with both marks
                values = values.fill_null(parse(digits, ","))
            used = {text: float(value) for text, value in options.replace.items() if text in each}
            for text, value in used.items():
                values = values.set(each.eq_missing(text), value)
            column = _numbers(name, each, values, stripped[n].units, kinds.get(n), cells, notes)
            column = column and replace(column, replacements=used, decimal=mark)
        as_typed, keep_na = options.labels_as_typed, name in options.keep_na
        columns.append(column or _labels(name, each, detected.notes, as_typed, keep_na))
    return columns


def columns_from_texts(
    names: list[str],
    cells: Sequence[Vector | list[str | None]],
    options: ReadOptions,
    notes: list[str],
) -> list[Column]:
    """Type columns that are in memory, each as numbers or as texts, as those of a file are."""
    series = (
        pl.Series(name, each, pl.String if isinstance(each, list) else pl.Float64)
        for name, each in zip(names, cells, strict=True)
    )
    frame = stripped_texts(pl.DataFrame(list(series)))
    layout = Layout(None, names, 1, [], ColumnProfile([Record(1, names)]))
    kinds = {find_column(names, column): kind for column, kind in options.kinds.items()}
    options = replace(options, keep_na=[names[find_column(names, n)] for n in options.keep_na])
    rows = Cells(layout, frame, np.arange(len(frame)), "position")
    return typed_columns(rows, names, kinds, options, DetectedFormat(notes=notes), lambda _: None)


def _may_be_numbers(cells: pl.Series) -> bool:
    """Whether half of a sample are numbers. It spares columns of words a full parse."""
    sample = cells.gather_every(1 + len(cells) // _SAMPLE_SIZE)
    present = sample.filter(~sample.str.to_lowercase().is_in(NO_NUMBER))
    if 2 * present.str.contains(r"\d").sum() < len(present):
        return False
    digits = strip_formatting(present.str.strip_chars_start("<>=≤≥ ")).digits
    return 2 * parse(digits, ".").fill_null(parse(digits, ",")).count() >= len(present)


def _are_codes(cells: pl.Series) -> bool:
    """Whether a column is whole numbers, with leading zeros that are no slip of one hand."""
    zeros = cells.filter(cells.str.starts_with("0")).str.contains(f"^{LEADING_ZERO.pattern}$").sum()
    if not zeros:
        return False
    present = cells.filter(~cells.str.to_lowercase().is_in(NO_NUMBER))
    is_fixed_width = present.str.len_bytes().n_unique() == 1
    return present.str.contains(r"^[0-9]+$").all() and (
        is_fixed_width or zeros > 0.1 * len(present)
    )


def _numbers(
    name: str,
    texts: pl.Series,
    parsed: pl.Series,
    units: pl.Series,
    kind: Kind | None,
    cells: Cells,
    notes: list[str],
) -> Column | None:
    """A number column, or None where the words among the numbers are too many to be slips."""
    values = parsed.to_numpy(writable=True)
    values[np.isinf(values)] = np.nan
    gaps = np.flatnonzero(np.isnan(values))
    strays = gaps[
        ~texts.gather(gaps).str.to_lowercase().is_in(NO_NUMBER).fill_null(True).to_numpy()
    ]
    unit, counts = _unit(name, values, units, notes), _commonest(texts.gather(gaps))
    column = Column(name, "number", values, unit=unit, missing_texts=counts)
    present = len(values) - len(gaps) + len(strays)
    if len(strays) and (column.n_distinct is None or column.n_distinct > _FEW_NUMBERS):
        # Among measurements, <2.5 is no stray word. A check tells of it.
        censored = [text for text in counts if CENSORED.fullmatch(text)]
        strays = strays[~texts.gather(strays).is_in(censored).to_numpy()]
    if not len(strays):
        return column

    words = texts.gather(strays)
    if column.n_distinct and column.n_distinct <= min(_FEW_NUMBERS, present / 3):
        # In 0, 1, 2, 3+ the word is one of the levels. A stray does not come back often.
        most = 1 if present < 20 else max(2, 0.02 * present)
    else:
        most = present * (0.5 if words.n_unique() <= 3 else 0.15)
    if kind in ("category", "text") or (kind is None and (len(strays) > most or present < 3)):
        return None
    places = [
        f"{quoted(word, 30)} in row {row + 1:,} ({cells.where(np.array([row]))})"
        for word, row in zip(words.head(3), strays, strict=False)
    ]
    places += [f"{len(strays) - 3:,} more"] if len(strays) > 3 else []
    notes.append(
        f"{quoted(name)} holds numbers, but also {listed(places)}. That counts as missing."
    )
    return replace(column, as_written=_labels(name, texts, []) if column.n_distinct else None)


def _commonest(texts: pl.Series) -> dict[str, int]:
    tally = texts.drop_nulls().alias("text").value_counts()
    return dict(tally.sort("count", "text", descending=True).head(_MAX_MISSING_TEXTS).iter_rows())


def _unit(name: str, values: Vector, units: pl.Series, notes: list[str]) -> str:
    """The unit that a column is in. Percentages among fractions become fractions."""
    present = ~np.isnan(values)
    found = units.filter(present).drop_nulls().unique(maintain_order=True).to_list()
    if len(found) > 1:
        notes.append(f"{quoted(name)} mixes {listed(found)}. Nothing was converted.")
    if found == ["%"]:
        is_percent = units.is_not_null().to_numpy()
        bare = np.abs(values[present & ~is_percent])
        if 0 < bare.max(initial=0) <= 1:
            values[is_percent] /= 100
            notes.append(f"{quoted(name)} mixes percentages and fractions, so 50% is read as 0.5.")
            return ""
    return str(found[0]) if len(found) == 1 else ""


def _labels(
    name: str, texts: pl.Series, notes: list[str], as_typed: bool = False, keep_na: bool = False
) -> Column:
    tally = texts.drop_nulls().alias("text").value_counts().sort("text")
    missing = {""} if as_typed else MISSING - {"na"} if keep_na else MISSING
    is_missing = tally["text"].str.to_lowercase().is_in(missing)
    gaps, tally = dict(tally.filter(is_missing).iter_rows()), tally.filter(~is_missing)
    spellings = tally["text"]
    levels: Sequence[str]
    if len(spellings) > MAX_TERMS:
        levels, positions = _Texts(spellings), np.arange(len(spellings), dtype=float)
    elif as_typed:
        levels = in_level_order(spellings.to_list(), name)
        positions = np.array([levels.index(each) for each in spellings], float)
    else:
        levels, positions = merge_spellings(spellings.to_list(), tally["count"].to_list(), name)
    values = texts.replace_strict(spellings, positions, default=None, return_dtype=pl.Float64)
    column = Column(name, "category", values.to_numpy(), levels, missing_texts=gaps)
    if spellings.head(_SAMPLE_SIZE).str.contains(DATE).sum() > 0.7 * min(
        len(spellings), _SAMPLE_SIZE
    ):
        return replace(column, kind="text", left_out=DATES)
    if merged := len(spellings) - len(levels):
        other, level = next(
            (spelling, levels[int(position)])
            for spelling, position in zip(spellings, positions, strict=True)
            if spelling != levels[int(position)]
        )
        notes.append(
            f"In {quoted(name)}, joined {counted(merged, 'other spelling')} to the usual one, "
            f"such as {quoted(other, 30)} to {quoted(level, 30)}."
        )
    return column
