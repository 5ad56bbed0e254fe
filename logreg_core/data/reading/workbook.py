"""The cells of one sheet of a spreadsheet file."""

import io
import re
import zipfile
import zlib

import fastexcel
import numpy as np
import polars as pl

from logreg_core.data.limits import MAX_CELLS, MAX_FILE_BYTES
from logreg_core.data.reading.cells import Cells, data_rows, stripped
from logreg_core.data.reading.layout import find_layout
from logreg_core.data.reading.text import Record, sample_of
from logreg_core.data.source import ColumnName, Findings, Reading
from logreg_core.data.table import find_column
from logreg_core.messages import InputError, listed, quoted

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def workbook_cells(data: bytes, reading: Reading, findings: Findings) -> Cells:
    try:
        _check_unpacked_size(data)
        book = fastexcel.read_excel(data)
        findings.sheets = tuple(book.sheet_names)
        findings.sheet, frame = _chosen_sheet(book, reading.sheet)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        raise InputError(
            "It is a binary file that is not an .xlsx workbook, or one that is damaged or has a "
            "password. Save it as CSV or .xlsx."
        ) from None
    if reading.sheet is None and len(findings.sheets) > 1:
        others = listed(quoted(name) for name in findings.sheets if name != findings.sheet)
        findings.notes.append(f"Read sheet {quoted(findings.sheet)}, and not {others}.")

    top = frame.head(100).fill_null("")
    findings.first_lines = tuple("\t".join(row)[:300] for row in top.iter_rows())
    records = (
        Record(n, [(cell or "").replace("\n", " ") for cell in row])
        for n, row in enumerate(frame.iter_rows(), 1)
    )
    layout = find_layout(sample_of(records), reading)
    findings.header_row = layout.header_row
    rows = frame.slice(layout.first_line - 1)
    lines = layout.first_line + np.arange(len(rows))
    return data_rows(Cells(layout, rows, lines, "sheet row"), reading, findings.notes)


def _check_unpacked_size(data: bytes) -> None:
    if not data.startswith(_ZIP):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        if size > MAX_FILE_BYTES:
            raise InputError(f"It unpacks to {size / 1e9:.1f} GB, and the limit is 2 GB.")
        # A sheet is held as a full rectangle, however few of its cells are filled.
        for name in archive.namelist():
            with archive.open(name) as member:
                corner = _LAST_CELL.search(member.read(2000)) if "worksheets/" in name else None
            if corner:
                columns = sum((char - 64) * 26**n for n, char in enumerate(corner[1][::-1]))
                if columns * int(corner[2]) > MAX_CELLS:
                    raise InputError(
                        f"A sheet reaches to cell {(corner[1] + corner[2]).decode()}, which is "
                        f"past the limit of {MAX_CELLS:,} cells. Delete the stray cells."
                    )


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
    numbers = book.load_sheet(sheet.name, header_row=None, skip_rows=0, dtypes="float")
    pairs = zip(pl.DataFrame(sheet), pl.DataFrame(numbers), strict=True)
    return sheet.name, stripped(pl.DataFrame([_with_all_digits(*pair) for pair in pairs]))


def _with_all_digits(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    """The text of a number cell is rounded to nine decimals, so it is written out afresh."""
    # The extra 0 keeps 1.234 from ever being read as a thousand and more.
    exact = numbers.cast(pl.String).str.strip_suffix(".0").str.replace(r"(\.\d{3})$", "${1}0")
    is_number = texts.cast(pl.Float64, strict=False).is_not_null() & numbers.is_not_null()
    return exact.zip_with(is_number, texts).alias(texts.name)
