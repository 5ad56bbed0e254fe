"""The cells of a text table.

Polars parses the file. It cannot say which line is at fault, and pads short lines in silence, so
its result is taken only when every separator and line end is accounted for. Any other file goes
through line by line.
"""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
import polars as pl

from logreg_core.arrays import Indices
from logreg_core.data.limits import MAX_COLUMNS
from logreg_core.data.reading.cells import Cells, data_rows, stripped
from logreg_core.data.reading.layout import Layout, find_layout
from logreg_core.data.reading.numbers import marks_in
from logreg_core.data.reading.separator import find_separator
from logreg_core.data.reading.spellings import PLAIN_NUMBER
from logreg_core.data.reading.text import Record, lines_of, records_of, sample_of
from logreg_core.data.source import SEPARATORS, SPACES, Findings, Reading
from logreg_core.messages import InputError, counted

_PLAIN_MISSING = ["NA", "?", "N/A", "#N/A", "NULL", "null"]
_CELLS_PER_BATCH = 50_000
_BYTES_PER_PART = 1 << 18


def delimited_cells(
    utf8: bytes, reading: Reading, findings: Findings, report: Callable[[float], None]
) -> Cells:
    findings.first_lines = tuple(line.rstrip("\r\n")[:300] for line in islice(lines_of(utf8), 100))
    separator, width = find_separator(utf8, reading.separator)
    if width > MAX_COLUMNS:
        raise InputError(f"It has {width:,} columns, and the limit is {MAX_COLUMNS:,}.")
    findings.separator = separator
    sample = sample_of(records_of(utf8, separator, width))
    layout = find_layout(sample, reading.header_row)
    findings.header_row = layout.header.line if layout.header else 0

    rows = [record.cells for record in sample if record.line >= layout.first_line]
    plain = _plain_number_columns(rows, separator, reading, len(layout.names))
    if separator != SPACES:
        for numbers in dict.fromkeys([plain, frozenset[int]()]):
            if cells := _by_polars(utf8, separator, layout, numbers):
                return data_rows(cells, findings.notes)
            report(0.0)
    records = (r for r in records_of(utf8, separator, width) if r.line >= layout.first_line)
    lines = max(_count(utf8, 0, len(utf8), b"\n\r"))
    return _line_by_line(
        records, layout, reading, findings, lambda line: report(line / (lines + 1))
    )


def _plain_number_columns(
    rows: list[list[str]], separator: str, reading: Reading, width: int
) -> frozenset[int]:
    """The columns that Polars may parse as numbers by itself, which is much faster."""
    rows = [row for row in rows[:100] if len(row) == width]
    plain = {
        n: cells
        for n, cells in enumerate(zip(*rows, strict=True))
        if all(PLAIN_NUMBER.fullmatch(c) or not c or c in _PLAIN_MISSING for c in cells)
    }
    decimal = reading.decimal
    if decimal is None:
        sampled = pl.Series([cell for row in rows for cell in row], dtype=pl.String)
        decimal = (
            "." if marks_in(sampled) in ({"."}, set() if separator == "," else {"."}) else None
        )
    return frozenset(plain if decimal == "." else ())


def _by_polars(
    utf8: bytes, separator: str, layout: Layout, numbers: frozenset[int]
) -> Cells | None:
    width = len(layout.names)
    schema = {str(n): pl.Float64 if n in numbers else pl.String for n in range(width)}
    try:
        frame = pl.read_csv(
            utf8,
            separator=separator,
            has_header=False,
            skip_lines=layout.first_line - 1,
            schema=schema,
            null_values=_PLAIN_MISSING if numbers else None,
        ).rechunk()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return None

    start = sum(len(line.encode()) for line in islice(lines_of(utf8), layout.first_line - 1))
    tail = utf8[-1000:]
    end = len(utf8) - len(tail) + len(tail.rstrip(b"\r\n"))
    marks, feeds, returns, quotes = _count(utf8, start, end, separator.encode() + b'\n\r"')
    frame = frame.head(len(frame) - max(0, utf8.count(b"\n", end) - 1))  # empty lines at the end
    if quotes and len(numbers) < width:
        text = pl.col(pl.String)
        inside = frame.select(
            marks=pl.sum_horizontal(text.str.count_matches(separator, literal=True)),
            breaks=pl.sum_horizontal(text.str.count_matches("\n", literal=True)),
            padded=pl.any_horizontal(text.str.contains(r'^ +"')),
        )
        if inside["padded"].any() or inside["breaks"].sum():
            return None
        marks -= int(inside["marks"].sum())
    if (marks, feeds) != (len(frame) * (width - 1), len(frame) - 1) or returns not in (0, feeds):
        return None
    return Cells(layout, stripped(frame), layout.first_line + np.arange(len(frame)))


def _count(utf8: bytes, start: int, end: int, characters: bytes) -> list[int]:
    """NumPy counts several times faster than bytes.count, and without holding the GIL."""
    data = np.frombuffer(utf8, np.uint8)[start:end]
    counts = [0] * len(characters)
    for first in range(0, len(data), _BYTES_PER_PART):
        part = data[first : first + _BYTES_PER_PART]
        for n, character in enumerate(characters):
            counts[n] += int(np.count_nonzero(part == character))
    return counts


def _line_by_line(
    records: Iterator[Record],
    layout: Layout,
    reading: Reading,
    findings: Findings,
    reached: Callable[[int], None],
) -> Cells:
    width = len(layout.names)
    schema = {str(n): pl.String for n in range(width)}
    frames, lines, lengths = [pl.DataFrame(schema=schema)], [], []
    while batch := list(islice(records, 1 + _CELLS_PER_BATCH // width)):
        reached(batch[0].line)
        for line, cells in batch:
            lines.append(line)
            lengths.append(len(cells) if len(cells) < width or any(cells[width:]) else width)
            cells[width:] = []
            cells += [""] * (width - len(cells))
        frames.append(pl.DataFrame([cells for _, cells in batch], schema, orient="row"))
    every = Cells(layout, stripped(pl.concat(frames, rechunk=True)), np.array(lines))
    rows = data_rows(every, findings.notes)
    counts = np.array(lengths)[np.searchsorted(every.lines, rows.lines)]
    return _without_ragged_lines(rows, counts, reading, findings)


def _without_ragged_lines(
    cells: Cells, counts: Indices, reading: Reading, findings: Findings
) -> Cells:
    width = cells.frame.width
    is_bad = counts != width
    if findings.separator != SPACES:
        # Some programs leave off the empty cells at the end of a line. That is believable only
        # in columns that are often empty; elsewhere, a cell may be missing from the middle.
        empty = np.array(cells.frame.null_count().row(0))
        often = np.logical_and.accumulate(empty[::-1] >= max(2, 0.05 * len(counts)))
        padded = (counts < width) & (counts >= width - often.sum())
        if padded.any() and empty[-1] < len(counts):
            where = cells.where(np.flatnonzero(padded))
            findings.notes.append(f"The last cells are taken as missing in {where}.")
        is_bad &= ~padded
    if not (bad := np.flatnonzero(is_bad)).size:
        return cells
    if reading.skip_bad_lines:
        findings.notes.append(f"Skipped {cells.where(bad)}, which did not have {width} cells.")
        return cells.without(is_bad)
    others = f", as {'does' if len(bad) == 2 else 'do'} {cells.where(bad[1:])}" * (len(bad) > 1)
    mark = SEPARATORS.get(findings.separator or "", "separator")
    hint = f" A cell with a {mark} in it needs quotes." * bool(
        counts[bad[0]] > width and mark != "spaces"
    )
    raise InputError(
        f"Line {cells.lines[bad[0]]:,} has {counted(int(counts[bad[0]]), 'cell')} where the table "
        f"has {width}{others}.{hint} Mend the file, or choose to skip bad lines."
    )
