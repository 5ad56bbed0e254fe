"""The cells of a Weka ARFF file, dense or sparse.

SciPy's reader is not used, because it refuses string attributes, sparse rows and non-ASCII labels,
and takes the style of quoting from the first row.
"""

import re

import numpy as np
import polars as pl

from logreg_core.arrays import Indices
from logreg_core.data.readers.archive import check_unpacked_size
from logreg_core.data.readers.cells import Cells, check_width, named_cells
from logreg_core.data.readers.declared import Declared, category_of
from logreg_core.data.readers.text import as_utf8, first_lines, lines_of
from logreg_core.data.roles import DATES
from logreg_core.data.source import DetectedFormat, ReadOptions
from logreg_core.errors import InputError
from logreg_core.formatting import counted, quoted

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_VALUE = rf"{_QUOTED}|[^,\s%](?:[^,\t%]*[^,\s%])?"
_SPACED_VALUE = rf"{_QUOTED}|[^,\s]+"
_BEFORE_COMMENT = rf"^(?:{_QUOTED}|[^%])*"
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*\}}|\w+)", re.IGNORECASE)
_KINDS = dict.fromkeys(["numeric", "real", "integer"], Declared("number")) | {
    "string": Declared(),
    "date": Declared(left_out=DATES),
}


def arff_cells(data: bytes, options: ReadOptions, detected: DetectedFormat) -> Cells:
    """The attributes of an ARFF file. Each row is checked against their declarations."""
    utf8 = as_utf8(data, options.encoding, detected)
    detected.first_lines = first_lines(utf8)
    lines = pl.Series(list(lines_of(utf8)), dtype=pl.String)
    if b"%" in utf8:
        lines = lines.str.extract(_BEFORE_COMMENT, 0)
    lines = lines.str.strip_chars()
    start = next((n for n, line in enumerate(lines) if line.lower() == "@data"), None)
    if start is None:
        raise InputError("It is an ARFF file with no @data line. Download or save it again.")
    names, declared = _attributes(lines[:start])
    at = (lines[start + 1 :] != "").arg_true().to_numpy().astype(np.intp) + start + 1
    rows, numbers = lines.gather(at), at + 1
    check_unpacked_size(8 * len(rows) * len(names))
    is_sparse = rows.str.starts_with("{")
    if (weighted := rows.str.contains(r",\s*\{[^{}]*\}$")).any():
        raise InputError(
            f"Line {numbers[weighted.arg_max()]:,} has an instance weight. Make the weights an "
            "attribute, and name it as the count."
        )
    if is_sparse.any():
        dense = (_dense(row, int(n), declared) for row, n in zip(rows, numbers, strict=True))
        rows = pl.Series(list(dense))
    values = rows.str.extract_all(_VALUE)
    if (values.list.len() < len(names)).all():  # Weka also takes spaces between values
        values = rows.str.extract_all(_SPACED_VALUE)
    if (is_bad := (values.list.len() != len(names)).to_numpy()).any():
        row = int(is_bad.argmax())
        raise InputError(
            f"Line {numbers[row]:,} has {counted(len(values[row]), 'value')} where there are "
            f"{counted(len(names), 'attribute')}. Mend the file."
        )
    columns = [
        _column(name, values.list.get(n), each, numbers)
        for n, (name, each) in enumerate(zip(names, declared, strict=True))
    ]
    return named_cells(names, columns, declared, numbers)


def _attributes(header: pl.Series) -> tuple[list[str], list[Declared]]:
    names, declared = [], []
    # A list of values may run over several lines.
    for statement in re.split(r"\n(?=@)", "\n".join(header)):
        statement = statement.replace("\n", " ").strip()
        if not statement or statement.lower().startswith("@relation"):
            continue
        match = _ATTRIBUTE.match(statement)
        if not match or not (match[2].startswith("{") or match[2].lower() in _KINDS):
            raise InputError(
                f"{quoted(statement, 60)} is not a numeric, nominal, string or date attribute. "
                "Mend or remove it."
            )
        names.append(match[1])
        pattern = _VALUE if "," in match[2] else _SPACED_VALUE
        levels = pl.Series(re.findall(pattern, match[2][1:-1]), dtype=pl.String)
        declared.append(_KINDS.get(match[2].lower()) or category_of(_unquoted(levels).to_list()))
    if not names:
        raise InputError("It is an ARFF file with no attributes.")
    check_width(len(names))
    return _unquoted(pl.Series(names)).to_list(), declared


def _dense(row: str, line: int, declared: list[Declared]) -> str:
    """A sparse row with the values that it omits: 0, or a nominal attribute's first value."""
    if not row.startswith("{"):
        return row
    given = {int(n): value for n, value in re.findall(rf"(\d+)\s+({_VALUE})", row[1:-1])}
    if not row.endswith("}") or max(given, default=0) >= len(declared):
        raise InputError(f"Line {line:,} is not a sparse row of these attributes. Mend the file.")
    return ",".join(
        given.get(n) or (repr(next(iter(each.labels))) if each.labels else "0")
        for n, each in enumerate(declared)
    )


def _unquoted(values: pl.Series) -> pl.Series:
    is_quoted = values.str.starts_with("'") | values.str.starts_with('"')
    if not is_quoted.any():
        return values
    inside = values.str.replace(r"""^'(.*)'$|^"(.*)"$""", "$1$2")
    inside = inside.str.replace_many({"\\\\": "\\", "\\'": "'", '\\"': '"', "\\%": "%"})
    return inside.zip_with(is_quoted, values).str.strip_chars()


def _column(name: str, values: pl.Series, declared: Declared, lines: Indices) -> pl.Series:
    texts = cells = _unquoted(values.replace("?", None))
    if declared.kind == "number":
        cells = texts.cast(pl.Float64, strict=False)
        is_bad, what = cells.is_null() & texts.is_not_null(), "a number"
        cells = cells.fill_nan(None)
    elif declared.labels:
        is_bad = ~texts.is_in([*declared.labels, "", "?"]).fill_null(True)
        what = "one of its declared values"
    else:
        return cells
    if is_bad.any():
        row = int(is_bad.arg_true()[0])
        raise InputError(
            f"On line {lines[row]:,}, {quoted(name)} is {quoted(texts[row], 30)}, which is not "
            f"{what}. Mend the file."
        )
    return cells
