"""A file, or pasted text, as a Table with default roles."""

import math
import stat
from dataclasses import replace
from numbers import Real
from pathlib import Path

from logreg_core.data.labels import tidy
from logreg_core.data.readers.archive import unpacked
from logreg_core.data.readers.arff import arff_cells
from logreg_core.data.readers.binary import parquet_cells, spss_or_stata_cells
from logreg_core.data.readers.cells import Cells, Layout
from logreg_core.data.readers.columns import typed_columns
from logreg_core.data.readers.delimited import delimited_cells
from logreg_core.data.readers.spellings import PLAIN_NUMBER
from logreg_core.data.readers.text import as_utf8
from logreg_core.data.readers.workbook import workbook_cells
from logreg_core.data.roles import with_default_roles
from logreg_core.data.source import (
    DECIMALS,
    MAX_FILE_BYTES,
    DetectedFormat,
    Pasted,
    ReadOptions,
    name_of,
)
from logreg_core.data.table import Table, find_column
from logreg_core.errors import InputError, ProgressCallback
from logreg_core.formatting import counted, listed, quoted

_READERS = {
    "workbook": workbook_cells,
    "Parquet": parquet_cells,
    "ARFF": arff_cells,
    "SPSS": spss_or_stata_cells,
    "Stata": spss_or_stata_cells,
}


def read_table(
    source: Path | Pasted,
    options: ReadOptions,
    detected: DetectedFormat,
    on_progress: ProgressCallback,
) -> Table:
    """Read a file or pasted text into typed columns with default roles."""
    cells, names = read_cells(source, options, detected, on_progress)
    kinds = {find_column(names, column): kind for column, kind in options.kinds.items()}
    options = replace(options, keep_na=[names[find_column(names, n)] for n in options.keep_na])
    columns = typed_columns(
        cells, names, kinds, options, detected, lambda done: on_progress(0.7 + 0.25 * done)
    )
    file_name = source.name if isinstance(source, Path) else ""
    table = Table(
        name_of(source),
        tuple(columns),
        next((n for n in range(len(columns)) if cells.declared(n).is_class), None),
        tuple(detected.notes),
        file_name=file_name,
        file_width=len(columns),
    )
    return with_default_roles(table, named=[bool(each) for each in cells.layout.names])


def read_cells(
    source: Path | Pasted,
    options: ReadOptions,
    detected: DetectedFormat,
    on_progress: ProgressCallback,
) -> tuple[Cells, list[str]]:
    """Read a file or pasted text into cells, and a distinct name for each column."""
    name = name_of(source)
    try:
        _check(options)
        cells = _cells(source, options, detected, lambda done: on_progress(0.3 + 0.4 * done))
        _note_layout(cells.layout, cells.line_word, detected.notes)
        cells = _without_empty_columns(cells, 1 if options.expected else 2, detected.notes)
    except InputError as error:
        what = "the pasted text" if isinstance(source, Pasted) else quoted(name)
        raise InputError(f"Cannot read {what}. {error}") from None
    except OSError as error:
        raise InputError(f"Cannot open {quoted(str(source), 200)}: {error.strerror}.") from None
    return cells, _distinct_names(cells.layout.names, detected.notes)


def _check(options: ReadOptions) -> None:
    if isinstance(options.keep_na, str | int):
        raise InputError("keep_na takes a list of columns.")
    if not all(isinstance(each, Real) and math.isfinite(each) for each in options.replace.values()):
        raise InputError("A text can only be replaced by a number.")
    mark = options.separator
    if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0'):
        raise InputError(
            f"The separator must be one character, such as ; or |, not {quoted(mark)}."
        )
    if options.decimal is not None and options.decimal not in DECIMALS:
        raise InputError(
            f"The decimal mark must be a point or a comma, not {quoted(options.decimal)}."
        )


def _cells(
    source: Path | Pasted,
    options: ReadOptions,
    detected: DetectedFormat,
    on_progress: ProgressCallback,
) -> Cells:
    if isinstance(source, Pasted):
        utf8 = source.text.encode(errors="replace")
    else:
        data, detected.format, options = unpacked(_bytes_of(source), source.name, options, detected)
        if detected.format in _READERS:
            return _READERS[detected.format](data, options, detected)
        utf8 = as_utf8(data, options.encoding, detected)
    on_progress(0.0)
    return delimited_cells(utf8, options, detected, on_progress)


def _bytes_of(path: Path) -> bytes:
    status = path.stat()
    if status.st_size <= MAX_FILE_BYTES:
        with path.open("rb") as file:  # a pipe does not know its size
            data = file.read(-1 if stat.S_ISREG(status.st_mode) else MAX_FILE_BYTES + 1)
        if len(data) <= MAX_FILE_BYTES:
            return data
    raise InputError("It is larger than the limit of 2 GB.")


def _note_layout(layout: Layout, line_word: str, notes: list[str]) -> None:
    found = []
    if skipped := layout.skipped:
        lines = listed(str(record.line) for record in skipped)
        example = quoted(" ".join(skipped[0].cells), 40)
        noun = f"{line_word}s" if len(skipped) > 1 else line_word
        found.append(f"Skipped {noun} {lines} above the data: {example}.")
    if layout.header and any(map(PLAIN_NUMBER.fullmatch, layout.names)):
        found.append(
            f"Took {line_word} {layout.header.line} for the names, although some are numbers. "
            "If it is data, choose no header."
        )
    notes[:0] = found


def _without_empty_columns(cells: Cells, fewest: int, notes: list[str]) -> Cells:
    """A column with neither name nor values is only a margin, or a separator at the line's end."""
    names, rows = cells.layout.names, len(cells.lines)
    if not rows:
        raise InputError("It has no rows of data.")
    kept = [
        n for n, empty in enumerate(cells.frame.null_count().row(0)) if names[n] or empty < rows
    ]
    if len(kept) < fewest:
        raise InputError(
            "It has only one column, and a table needs a class and at least one feature. "
            "If there are more, choose the separator."
        )
    if inside := kept[-1] + 1 - len(kept):
        notes.append(f"Skipped {counted(inside, 'empty column')} with no name.")
    layout = replace(cells.layout, names=list(map(tidy, names)))
    return replace(cells, layout=layout).with_columns(kept)


def _distinct_names(given: list[str], notes: list[str]) -> list[str]:
    names: dict[str, None] = {}
    reserved, copies, renamed = set(given), dict.fromkeys(given, 1), []
    for position, name in enumerate(given, start=1):
        unique = base = name or f"column {position}"
        while unique in names or (unique != name and unique in reserved):
            copies[name] += 1
            unique = f"{base} ({copies[name]})"
        if name and unique != name:
            renamed.append(quoted(unique))
        names[unique] = None
    if renamed:
        notes.append(f"Some names are repeated, so later columns became {listed(renamed)}.")
    return list(names)
