"""The cells of Parquet, SPSS and Stata files, whose columns have names and types."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from logreg_core.data.readers.archive import check_unpacked_size
from logreg_core.data.readers.cells import Cells, check_width, named_cells
from logreg_core.data.readers.declared import Declared, as_texts, category_of, distinct_labels
from logreg_core.data.roles import DATES, ROW_NUMBER
from logreg_core.data.source import DetectedFormat, ReadOptions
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
    import pyreadstat

    is_spss = detected.format == "SPSS"

    def read(**choices: Any) -> tuple[Any, Any]:
        reader = pyreadstat.read_sav if is_spss else pyreadstat.read_dta
        return reader(io.BytesIO(data), encoding=options.encoding, output_format="dict", **choices)

    try:
        about = read(metadataonly=True, user_missing=is_spss)[1]
        check_width(about.number_columns)
        # Some programs leave out the number of rows.
        rows = about.number_rows or read(usecols=about.column_names[:1])[1].number_rows
        widths = about.variable_storage_width.values()
        check_unpacked_size(rows * sum(max(_CELL_BYTES, width) for width in widths))
        values, about = read(user_missing=is_spss)
    except InputError:
        raise
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as e:
        raise InputError(
            f"It is a damaged {detected.format} file, or one in another encoding or version "
            f"({str(e).rstrip('.')}). Save it again, or name the encoding."
        ) from None

    columns, declared = [], {}
    for name in about.column_names:
        cells = pl.Series(str(name), values.pop(name), strict=False)
        if about.readstat_variable_types[name] == "float" and cells.dtype.is_float():
            cells = cells.cast(pl.Float32)
        cells, declared[cells.name] = _variable(
            _plain(cells),
            about.variable_value_labels.get(name, {}),
            about.missing_ranges.get(name, []),
            detected.notes,
        )
        columns.append(cells)
        if about.readstat_variable_types[name] != "string" and cells.dtype == pl.String:
            declared[cells.name] = Declared(left_out=DATES)
    return _cells_of(columns, declared)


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
    declared = Declared(labels=named, missing=texts_of(gone))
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
