"""The cells of Parquet, SPSS and Stata files, whose columns have names and types."""

import io
import json
import pickle
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from logreg_core.data.labels import is_number, tidy
from logreg_core.data.readers.archive import check_unpacked_size
from logreg_core.data.readers.cells import Cells, check_width, named_cells
from logreg_core.data.readers.declared import Declared, as_texts, category_of, distinct_labels
from logreg_core.data.roles import DATES, ROW_NUMBER
from logreg_core.data.source import MAX_FILE_BYTES, DetectedFormat, ReadOptions
from logreg_core.errors import InputError
from logreg_core.formatting import counted, listed, quoted

_CELL_BYTES = 8
_POLARS_ERRORS = (pl.exceptions.PolarsError, pl.exceptions.PanicException)


def parquet_cells(data: bytes, options: ReadOptions, detected: DetectedFormat) -> Cells:
    """The columns of a Parquet file that hold one value in each row."""
    try:
        scan = pl.scan_parquet(io.BytesIO(data))
        schema = scan.collect_schema()
        check_width(len(schema))
        nested = [name for name, kind in schema.items() if kind.is_nested() or kind == pl.Binary]
        size = _CELL_BYTES * len(schema) * scan.select(pl.len()).collect().item()
        check_unpacked_size(size)
        # A long text that is stored once can fill every row.
        lengths = pl.col(pl.String, pl.Categorical, pl.Enum).cast(pl.String).str.len_bytes()
        sums = scan.select(lengths.cast(pl.UInt64).sum()).collect(engine="streaming")
        check_unpacked_size(sum(column.sum() for column in sums))  # type: ignore[misc]
        frame = scan.select(pl.nth([n for n, k in enumerate(schema) if k not in nested])).collect()
        declared = _parquet_declarations(frame)
        _note_ordered_categories(data, detected.notes)
    except InputError:
        raise
    except (*_POLARS_ERRORS, OSError, ValueError):
        raise InputError("It is a damaged Parquet file. Download or save it again.") from None
    if nested:
        detected.notes.append(
            f"Skipped {listed(map(quoted, nested))}, whose cells hold lists, records or bytes."
        )
    return _cells_of(frame.get_columns(), declared)


def _parquet_declarations(frame: pl.DataFrame) -> dict[str, Declared]:
    declared = {}
    for name, kind in frame.schema.items():
        if isinstance(kind, pl.Enum):
            declared[name] = category_of(kind.categories.to_list())
        elif kind == pl.Categorical:
            declared[name] = category_of([])
        elif name.startswith("__index_level_"):  # the index of a pandas frame
            declared[name] = Declared(left_out=ROW_NUMBER)
    return declared


def _note_ordered_categories(data: bytes, notes: list[str]) -> None:
    """Polars does not give the order of a category that pandas wrote."""
    about = json.loads(pl.read_parquet_metadata(io.BytesIO(data)).get("pandas", "{}"))
    columns = about.get("columns", [])
    if names := [str(c.get("name")) for c in columns if (c.get("metadata") or {}).get("ordered")]:
        notes.append(
            f"The order that pandas gave the levels of {listed(map(quoted, names))} is not read. "
            "Check the reference level and the positive class."
        )


def spss_or_stata_cells(data: bytes, options: ReadOptions, detected: DetectedFormat) -> Cells:
    """The variables of an SPSS or Stata file, with their value labels and missing values."""
    found = _read_in_child(data, detected.format, options.encoding)
    check_unpacked_size(found["size"])
    check_width(found["number_columns"])
    columns, declared = [], {}
    for name, values in found["values"].items():
        cells = pl.Series(name or "", values, strict=False)
        stored_as = found["readstat_variable_types"][name]
        if cells.dtype.is_float() and stored_as == "float":
            cells = cells.cast(pl.Float32)
        if not cells.dtype.is_temporal():
            labels = found["variable_value_labels"].get(name, {})
            missing = found["missing_ranges"].get(name, [])
            cells, declared[cells.name] = _variable(_plain(cells), labels, missing, detected.notes)
        columns.append(cells)
    if len({len(each) for each in columns}) > 1:
        raise InputError(f"It is a damaged {detected.format} file. Download or save it again.")
    return _cells_of(columns, declared)


def _read_in_child(data: bytes, title: str, encoding: str | None) -> dict[str, Any]:
    child = subprocess.run(
        [sys.executable, "-P", Path(__file__).with_name("readstat_child.py")],
        input=pickle.dumps((data, title == "SPSS", encoding, MAX_FILE_BYTES)),
        capture_output=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    last_line = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    found: dict[str, Any] = (
        {"error": last_line or "the reader crashed"}
        if child.returncode
        else pickle.loads(child.stdout)
    )
    if "error" in found:
        raise InputError(
            f"It is a damaged {title} file, or one in another encoding or version "
            f"({found['error'].rstrip('.')}). Save it again, or name the encoding."
        )
    return found


def _variable(
    cells: pl.Series, labels: Mapping[Any, str], missing: Sequence[Any], notes: list[str]
) -> tuple[pl.Series, Declared]:
    """A variable without its missing values. It is a category if most of its values have labels."""
    is_text = cells.dtype == pl.String

    def is_value(code: Any) -> bool:  # Stata labels .a to .z too, which are missing already
        return isinstance(code, str) == is_text

    def texts_of(codes: list[Any]) -> list[str]:
        return as_texts(pl.Series(codes, dtype=pl.String if is_text else pl.Float64)).to_list()

    ranges = [(each["lo"], each["hi"]) for each in missing if is_value(each["lo"])]
    codes = list(filter(is_value, labels))
    if not (ranges or codes):
        return cells, Declared()
    present = cells.drop_nulls().unique().to_list()
    known = {*present, *codes, *(low for low, high in ranges if low == high)}
    gone = sorted(each for each in known if any(low <= each <= high for low, high in ranges))
    if found := sorted({*gone} & {*present}):
        is_gone = cells.is_in(pl.Series(found).cast(cells.dtype).implode()).fill_null(False)
        cells = cells.set(is_gone, None)
        notes.append(
            f"In {quoted(cells.name)}, the file declares {listed(texts_of(found))} missing: "
            f"{counted(int(is_gone.sum()), 'row')}."
        )
    codes = [code for code in codes if code not in gone]
    named = distinct_labels(dict(zip(texts_of(codes), (labels[n] for n in codes), strict=True)))
    values = {*present} - {*gone}
    with_label = sorted(values.intersection(codes))
    words = {tidy(labels[code]) for code in gone if code in labels} - {*named, *named.values()}
    gone_texts = [*texts_of(gone), *sorted(each for each in words if each and not is_number(each))]
    largest = sys.float_info.max  # a saved file cannot hold an infinite end
    spans = ((max(lo, -largest), min(hi, largest)) for lo, hi in ranges if lo < hi and not is_text)
    declared = Declared(labels=named, missing=gone_texts, missing_ranges=tuple(spans))
    if 2 * len(with_label) > len(values) or (is_text and with_label):
        return cells, replace(declared, kind="category")
    if with_label:
        notes.append(
            f"{quoted(cells.name)} is read as numbers, since only some of its values have labels, "
            f"such as {quoted(labels[with_label[-1]], 30)} for {texts_of(with_label)[-1]}."
        )
    return cells, declared


def _cells_of(columns: Sequence[pl.Series], declared: Mapping[str, Declared]) -> Cells:
    dates = {each.name: Declared(left_out=DATES) for each in columns if each.dtype.is_temporal()}
    known = dates | dict(declared)
    return named_cells(
        [each.name for each in columns],
        list(map(_plain, columns)),
        [known.get(each.name, Declared()) for each in columns],
    )


def _plain(cells: pl.Series) -> pl.Series:
    """A column as whole numbers, 64-bit floats or text."""
    if cells.dtype.is_integer():
        return cells
    if cells.dtype == pl.Duration:
        return cells.dt.to_string()
    if not cells.dtype.is_numeric():
        return cells.cast(pl.String)
    if cells.dtype != pl.Float64:  # through text, so that a 32-bit 5.1 is not 5.0999999
        cells = cells.cast(pl.String).cast(pl.Float64)
    cells = cells.fill_nan(None)
    wholes = cells.cast(pl.Int64, strict=False)  # so that an identifier is written back as it was
    return wholes if wholes.eq_missing(cells).all() else cells
