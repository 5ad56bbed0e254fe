"""The cells of a text table: parsed by Polars where it is regular, and otherwise line by line.

Polars pads short lines in silence, and cannot say which line is at fault. So its result is taken
only when every line end and separator is accounted for.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import polars as pl

from logreg_core.arrays import Indices
from logreg_core.data.labels import tidy
from logreg_core.data.readers.cells import (
    Cells,
    Layout,
    check_width,
    data_rows,
    find_layout,
    stripped,
)
from logreg_core.data.readers.numbers import marks_in
from logreg_core.data.readers.spellings import LEADING_ZERO, PLAIN_NUMBER
from logreg_core.data.readers.text import (
    Record,
    find_separator,
    first_lines,
    lines_of,
    records_of,
    sample_of,
)
from logreg_core.data.source import SEPARATORS, SPACES, DetectedFormat, ReadOptions
from logreg_core.errors import InputError, ProgressCallback
from logreg_core.formatting import counted

_CELLS_PER_BATCH = 50_000

_PLAIN_MISSING = ["NA", "?", "N/A", "#N/A", "NULL", "null"]
_BYTES_PER_PART = 1 << 18


def delimited_cells(
    utf8: bytes, options: ReadOptions, detected: DetectedFormat, on_progress: ProgressCallback
) -> Cells:
    """Find a text table's separator and header, and split its rows into cells."""
    detected.first_lines = first_lines(utf8)
    is_lone = any(
        tidy(line).strip('"').casefold() in options.expected for line in detected.first_lines[:1]
    )
    # One column has no separator, whatever spaces and decimal commas it holds.
    separator, width = ("\t", 1) if is_lone else find_separator(utf8, options.separator)
    check_width(width)
    detected.separator = separator
    sample = sample_of(records_of(utf8, separator, width))
    layout = find_layout(sample, options)
    detected.header_row = layout.header_row

    if cells := _parsed_by_polars(utf8, separator, layout, sample, options):
        return data_rows(cells, options, detected.notes)
    records = (r for r in records_of(utf8, separator, width) if r.line >= layout.first_line)
    lines = max(_count_in(utf8, "\n"), _count_in(utf8, "\r"))
    return _line_by_line(
        records, layout, options, detected, lambda line: on_progress(line / (lines + 1))
    )


def _line_by_line(
    records: Iterator[Record],
    layout: Layout,
    options: ReadOptions,
    detected: DetectedFormat,
    reached: Callable[[int], None],
) -> Cells:
    width = len(layout.names)
    schema = {str(n): pl.String for n in range(width)}
    frames, lines, lengths = [pl.DataFrame(schema=schema)], [], []
    while batch := list(islice(records, 1 + _CELLS_PER_BATCH // width)):
        reached(batch[0].line)
        for line, cells in batch:
            lines.append(line)
            is_ragged = any(cells) and (len(cells) < width or any(cells[width:]))
            lengths.append(len(cells) if is_ragged else width)
            cells[width:] = []
            cells += [""] * (width - len(cells))
        frames.append(pl.DataFrame([cells for _, cells in batch], schema, orient="row"))
    every = Cells(layout, stripped(pl.concat(frames, rechunk=True)), np.array(lines))
    rows = data_rows(every, options, detected.notes)
    counts = np.array(lengths)[np.searchsorted(every.lines, rows.lines)]
    return _without_ragged_lines(rows, counts, options, detected)


def _without_ragged_lines(
    cells: Cells, counts: Indices, options: ReadOptions, detected: DetectedFormat
) -> Cells:
    width = cells.frame.width
    is_bad = np.logical_and.reduce([counts != width, *(~at for at in cells.faults.values())])
    if detected.separator != SPACES:
        # Some programs leave off the empty cells at the end of a line. That is believable only
        # in columns that are often empty; elsewhere, a cell may be missing from the middle.
        empty = np.array(cells.frame.null_count().row(0))
        often = np.logical_and.accumulate(empty[::-1] >= max(2, 0.05 * len(counts)))
        padded = (counts < width) & (counts >= width - often.sum())
        if options.expected:  # a value that the model needs is never made up for a short line
            names = (tidy(name).casefold() for name in cells.layout.names)
            needed = [n for n, name in enumerate(names) if name in options.expected or not name]
            padded &= counts > max(needed, default=0)
        if padded.any() and empty[-1] < len(counts):
            where = cells.where(np.flatnonzero(padded))
            detected.notes.append(f"The last cells are taken as missing in {where}.")
        is_bad &= ~padded
    if not (bad := np.flatnonzero(is_bad)).size:
        return cells
    if options.expected:  # which cell is which is unknown, so they become rows of gaps
        detected.notes.append(f"There are not {width} cells in {cells.where(bad)}.")
        emptied = (each.scatter(bad, None) for each in cells.frame.clone())
        faults = {**cells.faults, f"the line does not have {width} cells": is_bad}
        return replace(cells, frame=pl.DataFrame(list(emptied)), faults=faults)
    if options.skip_bad_lines:
        detected.notes.append(f"Skipped {cells.where(bad)}, which did not have {width} cells.")
        return cells.without(is_bad)
    others = (
        f", as {'does' if len(bad) == 2 else 'do'} {cells.where(bad[1:])}" if bad[1:].size else ""
    )
    mark = SEPARATORS.get(detected.separator or "", "separator")
    needs_quotes = counts[bad[0]] > width and mark != "spaces"
    hint = f" A cell with a {mark} in it needs quotes." if needs_quotes else ""
    raise InputError(
        f"Line {cells.lines[bad[0]]:,} has {counted(int(counts[bad[0]]), 'cell')} where the table "
        f"has {width}{others}.{hint} Mend the file, or choose to skip bad lines."
    )


def _parsed_by_polars(
    utf8: bytes, separator: str, layout: Layout, sample: list[Record], options: ReadOptions
) -> Cells | None:
    """The cells of a regular table, or None where it has to be read line by line."""
    start = sum(len(line.encode()) for line in islice(lines_of(utf8), layout.first_line - 1))
    tail = utf8[-1000:]
    end = len(utf8) - len(tail) + len(tail.rstrip(b"\r\n"))
    if separator == SPACES or _count_in(utf8, '"', start) % 2:
        return None

    width = len(layout.names)
    rows = [r.cells for r in sample if r.line >= layout.first_line and len(r.cells) == width][:100]
    decimal = options.decimal or _plain_decimal(rows, separator)
    # Told of a decimal comma, Polars would still take the 1.234 of a thousand for a fraction.
    is_safe = decimal == "." or (decimal == "," != separator and utf8.find(b".", start) < 0)
    numbers = (
        _plain_number_columns(rows, decimal)
        if is_safe and not options.labels_as_typed
        else frozenset()
    )
    if options.expected:  # the other columns are handed back as they were written
        kinds = (options.expected.get(tidy(name).casefold()) for name in layout.names)
        numbers &= {n for n, kind in enumerate(kinds) if kind == "number"}
    # One that turns up later only takes the slower way.
    gaps = [cell for row in rows for n in numbers if (cell := row[n]) in _PLAIN_MISSING]
    gap = max(_PLAIN_MISSING, key=gaps.count)
    codes = _possible_codes(rows, numbers) if not options.expected else frozenset()
    for typed in dict.fromkeys([numbers - codes, frozenset[int]()]):
        try:
            frame = pl.read_csv(
                utf8,
                separator=separator,
                has_header=False,
                skip_lines=layout.first_line - 1,
                schema={str(n): pl.Float64 if n in typed else pl.String for n in range(width)},
                null_values={str(n): gap for n in typed} or None,
                decimal_comma=bool(typed) and decimal == ",",
            )
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
            continue  # the last is for text that starts like a compressed file, as "x^2" does
        frame = frame.head(len(frame) - max(0, utf8.count(b"\n", end) - 1))  # empty last lines
        if options.expected and typed and frame.null_count().min_horizontal().item():
            continue  # as numbers, a row of NA would look like an empty line
        if not _accounts_for(frame, utf8, separator, start, end):
            return None
        lines = layout.first_line + np.arange(len(frame))
        frame = frame.with_columns(_numbers_unless_codes(frame.to_series(n)) for n in codes)
        said = gap if gaps else ""
        return Cells(layout, stripped(frame), lines, decimal=decimal or ".", missing_text=said)
    return None


def _count_in(utf8: bytes, character: str, start: int = 0, end: int | None = None) -> int:
    """Count a character. NumPy is several times faster than bytes.count, and frees the GIL."""
    if utf8.find(character.encode(), start, end) < 0:
        return 0
    data = np.frombuffer(utf8, np.uint8)[start:end]
    parts = (data[at : at + _BYTES_PER_PART] for at in range(0, len(data), _BYTES_PER_PART))
    return sum(int(np.count_nonzero(part == ord(character))) for part in parts)


def _plain_decimal(rows: list[list[str]], separator: str) -> str | None:
    marks = marks_in(pl.Series([cell for row in rows for cell in row], dtype=pl.String))
    if not marks and separator == ",":
        return "."
    return marks.pop() if len(marks) == 1 else None


def _plain_number_columns(rows: list[list[str]], decimal: str | None) -> frozenset[int]:
    """The columns that Polars may parse as numbers by itself, which is much faster."""

    def is_plain(cell: str) -> bool:
        number = cell.replace(",", ".") if decimal == "," else cell
        if LEADING_ZERO.fullmatch(cell):
            return False
        return bool(PLAIN_NUMBER.fullmatch(number)) or not cell or cell in _PLAIN_MISSING

    columns = enumerate(zip(*rows, strict=True))
    return frozenset(n for n, cells in columns if all(map(is_plain, cells)))


def _possible_codes(rows: list[list[str]], columns: frozenset[int]) -> frozenset[int]:
    """The columns of digits all of one width, which may have leading zeros further down."""

    def is_fixed_width(n: int) -> bool:
        first = rows[0][n]
        return len(first) > 2 and all(len(r[n]) == len(first) and r[n].isdigit() for r in rows)

    return frozenset(filter(is_fixed_width, columns))


def _numbers_unless_codes(texts: pl.Series) -> pl.Series:
    wholes = texts.cast(pl.Int64, strict=False)
    is_plain = wholes.null_count() == texts.null_count() and not texts.str.starts_with("0").any()
    return wholes.cast(pl.Float64) if is_plain else texts


def _accounts_for(frame: pl.DataFrame, utf8: bytes, separator: str, start: int, end: int) -> bool:
    """Whether each line of the text between `start` and `end` became exactly one whole row."""
    has_quotes, returns = utf8.find(b'"', start) >= 0, _count_in(utf8, "\r", start, end)
    breaks = len(frame) - 1
    if returns not in (0, breaks):
        return False
    if (has_quotes or returns) and _count_in(utf8, "\n", start, end) != breaks:
        return False
    texts = [column for column in frame if column.dtype == pl.String]
    if has_quotes and any(column.str.contains(r'^ +"').any() for column in texts):
        return False  # a quote after a space was not taken for one
    if not frame.to_series(-1).has_nulls():
        return True
    quoted = sum(column.str.count_matches(separator, literal=True).sum() for column in texts)
    return _count_in(utf8, separator, start, end) - quoted == len(frame) * (frame.width - 1)
