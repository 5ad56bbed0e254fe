"""The cells of a text table: all at once where it is regular, and else line by line."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import polars as pl

from logreg_core.arrays import Indices
from logreg_core.data.labels import tidy
from logreg_core.data.limits import MAX_COLUMNS
from logreg_core.data.reading.cells import Cells, data_rows, stripped
from logreg_core.data.reading.layout import Layout, find_layout
from logreg_core.data.reading.regular import count_in, parsed_by_polars
from logreg_core.data.reading.separator import find_separator
from logreg_core.data.reading.text import Record, lines_of, records_of, sample_of
from logreg_core.data.source import SEPARATORS, SPACES, DetectedFormat, ReadOptions
from logreg_core.messages import InputError, counted

_CELLS_PER_BATCH = 50_000


def delimited_cells(
    utf8: bytes,
    read_options: ReadOptions,
    detected_format: DetectedFormat,
    on_progress: Callable[[float], None],
) -> Cells:
    detected_format.first_lines = tuple(
        line.rstrip("\r\n")[:300] for line in islice(lines_of(utf8), 100)
    )
    is_lone = any(
        tidy(line).strip('"').casefold() in read_options.expected
        for line in detected_format.first_lines[:1]
    )
    # One column has no separator, whatever spaces and decimal commas it holds.
    separator, width = ("\t", 1) if is_lone else find_separator(utf8, read_options.separator)
    if width > MAX_COLUMNS:
        raise InputError(f"It has {width:,} columns, and the limit is {MAX_COLUMNS:,}.")
    detected_format.separator = separator
    sample = sample_of(records_of(utf8, separator, width))
    layout = find_layout(sample, read_options)
    detected_format.header_row = layout.header_row

    if cells := parsed_by_polars(utf8, separator, layout, sample, read_options):
        return data_rows(cells, read_options, detected_format.notes)
    records = (r for r in records_of(utf8, separator, width) if r.line >= layout.first_line)
    lines = max(count_in(utf8, "\n"), count_in(utf8, "\r"))
    return _line_by_line(
        records, layout, read_options, detected_format, lambda line: on_progress(line / (lines + 1))
    )


def _line_by_line(
    records: Iterator[Record],
    layout: Layout,
    read_options: ReadOptions,
    detected_format: DetectedFormat,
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
    rows = data_rows(every, read_options, detected_format.notes)
    counts = np.array(lengths)[np.searchsorted(every.lines, rows.lines)]
    return _without_ragged_lines(rows, counts, read_options, detected_format)


def _without_ragged_lines(
    cells: Cells, counts: Indices, read_options: ReadOptions, detected_format: DetectedFormat
) -> Cells:
    width = cells.frame.width
    is_bad = np.logical_and.reduce([counts != width, *(~at for at in cells.faults.values())])
    if detected_format.separator != SPACES:
        # Some programs leave off the empty cells at the end of a line. That is believable only
        # in columns that are often empty; elsewhere, a cell may be missing from the middle.
        empty = np.array(cells.frame.null_count().row(0))
        often = np.logical_and.accumulate(empty[::-1] >= max(2, 0.05 * len(counts)))
        padded = (counts < width) & (counts >= width - often.sum())
        if read_options.expected:  # a value that the model needs is never made up for a short line
            names = (tidy(name).casefold() for name in cells.layout.names)
            needed = [
                n for n, name in enumerate(names) if name in read_options.expected or not name
            ]
            padded &= counts > max(needed, default=0)
        if padded.any() and empty[-1] < len(counts):
            where = cells.where(np.flatnonzero(padded))
            detected_format.notes.append(f"The last cells are taken as missing in {where}.")
        is_bad &= ~padded
    if not (bad := np.flatnonzero(is_bad)).size:
        return cells
    if read_options.expected:  # which cell is which is unknown, so they become rows of gaps
        detected_format.notes.append(f"There are not {width} cells in {cells.where(bad)}.")
        emptied = (each.scatter(bad, None) for each in cells.frame.clone())
        faults = {**cells.faults, f"the line does not have {width} cells": is_bad}
        return replace(cells, frame=pl.DataFrame(list(emptied)), faults=faults)
    if read_options.skip_bad_lines:
        detected_format.notes.append(
            f"Skipped {cells.where(bad)}, which did not have {width} cells."
        )
        return cells.without(is_bad)
    others = f", as {'does' if len(bad) == 2 else 'do'} {cells.where(bad[1:])}" * (len(bad) > 1)
    mark = SEPARATORS.get(detected_format.separator or "", "separator")
    hint = f" A cell with a {mark} in it needs quotes." * bool(
        counts[bad[0]] > width and mark != "spaces"
    )
    raise InputError(
        f"Line {cells.lines[bad[0]]:,} has {counted(int(counts[bad[0]]), 'cell')} where the table "
        f"has {width}{others}.{hint} Mend the file, or choose to skip bad lines."
    )
