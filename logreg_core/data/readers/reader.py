"""A file, or pasted text, as a Table with default roles."""

import math
import stat
from collections.abc import Callable
from dataclasses import replace
from numbers import Real
from pathlib import Path

from logreg_core.data.labels import tidy
from logreg_core.data.readers.cells import Cells, Layout
from logreg_core.data.readers.columns import typed_columns
from logreg_core.data.readers.delimited import delimited_cells
from logreg_core.data.readers.spellings import PLAIN_NUMBER
from logreg_core.data.readers.text import as_utf8
from logreg_core.data.readers.workbook import is_workbook, workbook_cells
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
from logreg_core.errors import InputError
from logreg_core.formatting import counted, listed, quoted

ProgressCallback = Callable[[float], None]


def read_table(
    source: Path | Pasted,
    read_options: ReadOptions,
    detected_format: DetectedFormat,
    on_progress: ProgressCallback,
) -> Table:
    """Read a file or pasted text into typed columns with default roles."""
    cells, names = read_cells(source, read_options, detected_format, on_progress)
    kinds = {find_column(names, column): kind for column, kind in read_options.kinds.items()}
    read_options = replace(
        read_options, keep_na=[names[find_column(names, n)] for n in read_options.keep_na]
    )
    columns = typed_columns(
        cells,
        names,
        kinds,
        read_options,
        detected_format,
        lambda done: on_progress(0.7 + 0.25 * done),
    )
    file_name = source.name if isinstance(source, Path) else ""
    table = Table(
        name_of(source),
        tuple(columns),
        None,
        tuple(detected_format.notes),
        file_name=file_name,
        file_width=len(columns),
    )
    return with_default_roles(table, named=[bool(each) for each in cells.layout.names])


def read_cells(
    source: Path | Pasted,
    read_options: ReadOptions,
    detected_format: DetectedFormat,
    on_progress: ProgressCallback,
) -> tuple[Cells, list[str]]:
    """Read a file or pasted text into cells, and a distinct name for each column."""
    name = name_of(source)
    try:
        _check(read_options)
        cells = _cells(
            source, read_options, detected_format, lambda done: on_progress(0.3 + 0.4 * done)
        )
        _note_layout(cells.layout, cells.line_word, detected_format.notes)
        cells = _without_empty_columns(
            cells, 1 if read_options.expected else 2, detected_format.notes
        )
    except InputError as error:
        what = "the pasted text" if isinstance(source, Pasted) else quoted(name)
        raise InputError(f"Cannot read {what}. {error}") from None
    except OSError as error:
        raise InputError(f"Cannot open {quoted(str(source), 200)}: {error.strerror}.") from None
    return cells, _distinct_names(cells.layout.names, detected_format.notes)


def _check(read_options: ReadOptions) -> None:
    if isinstance(read_options.keep_na, str | int):
        raise InputError("keep_na takes a list of columns.")
    if not all(
        isinstance(each, Real) and math.isfinite(each) for each in read_options.replace.values()
    ):
        raise InputError("A text can only be replaced by a number.")
    mark = read_options.separator
    if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0'):
        raise InputError(
            f"The separator must be one character, such as ; or |, not {quoted(mark)}."
        )
    if read_options.decimal is not None and read_options.decimal not in DECIMALS:
        raise InputError(
            f"The decimal mark must be a point or a comma, not {quoted(read_options.decimal)}."
        )


def _cells(
    source: Path | Pasted,
    read_options: ReadOptions,
    detected_format: DetectedFormat,
    on_progress: ProgressCallback,
) -> Cells:
    if isinstance(source, Pasted):
        utf8 = source.text.encode(errors="replace")
    else:
        data = _bytes_of(source)
        if is_workbook(data):
            return workbook_cells(data, read_options, detected_format)
        utf8 = as_utf8(data, read_options.encoding, detected_format)
    on_progress(0.0)
    return delimited_cells(utf8, read_options, detected_format, on_progress)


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
    layout = replace(cells.layout, names=[tidy(names[n]) for n in kept])
    return replace(cells, layout=layout, frame=cells.frame[:, kept])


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
