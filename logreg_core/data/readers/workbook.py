"""The cells of one sheet of a spreadsheet file."""

import io
import re
import zipfile
import zlib
from typing import IO

import fastexcel
import numpy as np
import polars as pl

from logreg_core.data.readers.archive import check_unpacked_size
from logreg_core.data.readers.cells import Cells, data_rows, find_layout, stripped
from logreg_core.data.readers.text import Record, sample_of
from logreg_core.data.source import MAX_SHEET_CELLS, ColumnName, DetectedFormat, ReadOptions
from logreg_core.data.table import find_column
from logreg_core.errors import InputError
from logreg_core.formatting import listed, quoted

_ZIP = b"PK\x03\x04"
_STATED_CORNER = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'c [^>]*?\br="([A-Z]+)(\d+)"[^>/]*><(?!/)')


def workbook_cells(data: bytes, options: ReadOptions, detected: DetectedFormat) -> Cells:
    """Choose a workbook's sheet, find its header, and give its rows as cells."""
    try:
        _check_size(data)
        book = fastexcel.read_excel(data)
        detected.sheets = tuple(book.sheet_names)
        detected.sheet, frame = _chosen_sheet(book, options.sheet)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        raise InputError(
            "It is a binary file that is not a workbook, or one that is damaged or has a "
            "password. Save it as CSV or .xlsx."
        ) from None
    if options.sheet is None and len(detected.sheets) > 1:
        others = listed(quoted(name) for name in detected.sheets if name != detected.sheet)
        detected.notes.append(f"Read sheet {quoted(detected.sheet)}, and not {others}.")

    top = frame.head(100).fill_null("")
    detected.first_lines = tuple("\t".join(row)[:300] for row in top.iter_rows())
    records = (
        Record(n, [(cell or "").replace("\n", " ") for cell in row])
        for n, row in enumerate(frame.iter_rows(), 1)
    )
    layout = find_layout(sample_of(records), options)
    detected.header_row = layout.header_row
    rows = frame.slice(layout.first_line - 1)
    lines = layout.first_line + np.arange(len(rows))
    return data_rows(Cells(layout, rows, lines, "sheet row"), options, detected.notes)


def _check_size(data: bytes) -> None:
    if not data.startswith(_ZIP):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_unpacked_size(sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            if "worksheets/" in name and name.endswith(".xml"):
                with archive.open(name) as sheet:
                    _check_reach(sheet)


def _check_reach(sheet: IO[bytes]) -> None:
    """A sheet is held as a full rectangle, however few of its cells are filled."""
    text = sheet.read(2000)
    if (stated := _STATED_CORNER.search(text)) and _area(stated[1], stated[2]) <= MAX_SHEET_CELLS:
        return
    # That corner also counts cells that are only coloured in, which cost nothing.
    column, row = b"A", b"1"
    while text:
        if filled := _FILLED_CELL.findall(text):
            letters = {column, *(each for each, _ in filled)}
            column, row = max(letters, key=lambda each: (len(each), each)), filled[-1][1]
        if _area(column, row) > MAX_SHEET_CELLS:
            raise InputError(
                f"A sheet reaches to cell {(column + row).decode()}, which is past the limit of "
                f"{MAX_SHEET_CELLS:,} cells. Delete any stray cells, or save it as CSV."
            )
        text = (more := sheet.read(1 << 22)) and text[-200:] + more


def _area(column: bytes, row: bytes) -> int:
    return int(row) * sum((letter - 64) * int(26**n) for n, letter in enumerate(column[::-1]))


def _chosen_sheet(
    book: fastexcel.ExcelReader, wanted: ColumnName | None
) -> tuple[str, pl.DataFrame]:
    """Unless one is named, the largest visible sheet: covers and notes often come first."""
    names = book.sheet_names
    if wanted is not None:
        names = [names[find_column(names, wanted, "sheet")]]
    sheets = (
        book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in names
    )
    sheet = max(sheets, key=lambda each: (each.visible == "visible", each.height * each.width))
    if not sheet.width:
        raise InputError(f"Sheet {quoted(sheet.name)} is empty.")
    name, texts = sheet.name, pl.DataFrame(sheet)
    del sheet  # each load holds the whole rectangle
    filled = [n for n, column in enumerate(texts) if column.null_count() < len(column)]
    numbers = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
    exact = pl.DataFrame([_with_all_digits(texts[:, n], numbers[:, n]) for n in filled])
    return name, texts.with_columns(stripped(exact))


def _with_all_digits(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    """The text of a number cell is rounded to nine decimals, so it is written out afresh."""
    # The extra 0 keeps 1.234 from ever being read as a thousand and more.
    exact = numbers.cast(pl.String).str.strip_suffix(".0").str.replace(r"(\.\d{3})$", "${1}0")
    is_number = texts.cast(pl.Float64, strict=False).is_not_null() & numbers.is_not_null()
    return exact.zip_with(is_number, texts).alias(texts.name)
