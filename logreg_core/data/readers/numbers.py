"""Numbers as tables write them, such as 0,435, 1.234,5, (1,200) and 49%, and the decimal mark."""

from collections.abc import Set
from dataclasses import dataclass

import polars as pl

from logreg_core.data.readers.cells import Cells
from logreg_core.data.readers.spellings import CURRENCY
from logreg_core.errors import InputError
from logreg_core.formatting import quoted

_OTHER = {".": ",", ",": "."}
_FULL_WIDTH = {chr(ord(char) + 0xFEE0): char for char in "0123456789.,+-%"}
_GAP = r"[\s'’]"
_UNIT = rf"%|‰|{CURRENCY}"
_MEASURE = r"(?:\s+|°)[\p{L}°][\p{L}²³/]{0,7}$"
# One mark before exactly three digits could be of either kind.
_EITHER = r"^[+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$"


def _grammar(decimal: str) -> str:
    thousands = _OTHER[decimal]
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}]\d\d\d?)*[{thousands}]\d{{3}}"
    whole = rf"(?:\d+|{grouped})"
    return rf"^[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?$"


@dataclass(frozen=True, eq=False)
class StrippedNumbers:
    """A column's cells, split into their digits and their units."""

    digits: pl.Series  # a sign, digits and marks, where the cell was a number
    units: pl.Series  # what was taken off each cell, or null


def strip_formatting(cells: pl.Series) -> StrippedNumbers:
    """Take off currency and percent signs, a shared unit, and spaces between thousands."""
    units = pl.Series([None], dtype=pl.String).new_from_index(0, len(cells))
    if not cells.str.contains(r"[^0-9.,+eE-]|\d-$").any():
        return StrippedNumbers(cells, units)
    cells = cells.str.replace_many(_FULL_WIDTH)
    cells = cells.str.replace(r"""^(?:'|="(.*)"$)""", "$1")  # how spreadsheets force text
    units = cells.str.extract(_UNIT, 0)
    bare = cells.str.replace(_UNIT, "")
    measures = bare.filter(bare.str.contains(r"^[+−-]?[\d.,]+" + _MEASURE)).str.extract(_MEASURE, 0)
    if measures.n_unique() == 1 and len(measures) > cells.count() / 2:
        units = bare.str.extract(_MEASURE, 0).str.strip_chars()
        bare = bare.str.replace(_MEASURE, "")
    digits = (
        bare.str.strip_chars()
        .str.replace_all("[−–]", "-")
        .str.replace(r"^\(\s*(.*?)\s*\)$|^(.*\d)-$", "-$1$2")
        .str.replace(r"^([+-])\s+", "$1")
    )
    is_spaced = digits.str.contains(rf"^[+-]?\d{{1,3}}(?:{_GAP}\d{{3}})+(?:[.,]\d*)?$")
    return StrippedNumbers(digits.str.replace_all(_GAP, "").zip_with(is_spaced, digits), units)


def marks_in(digits: pl.Series) -> set[str]:
    """The decimal marks that some cell can only be read with."""
    reads = {mark: digits.str.contains(_grammar(mark)) for mark in _OTHER}
    return {mark for mark in _OTHER if (reads[mark] & ~reads[_OTHER[mark]]).any()}


def could_be_either(digits: pl.Series, mark: str = ".,") -> pl.Series:
    """True for cells such as 1,234, whose mark could be a decimal or a thousands mark."""
    return digits.str.contains(_EITHER.format(mark=mark)).fill_null(False)


def parse(digits: pl.Series, decimal: str) -> pl.Series:
    """The cells as numbers, or null where one is not a number with this decimal mark."""
    plain = digits.str.replace_all(_OTHER[decimal], "", literal=True).str.replace(
        ",", ".", literal=True
    )
    numbers = plain.cast(pl.Float64, strict=False)
    return numbers.set(~digits.str.contains(_grammar(decimal)).fill_null(False), None)


def decimal_mark(
    name: str,
    digits: pl.Series,
    own: Set[str],
    in_file: Set[str],
    separator: str | None,
    cells: Cells,
    notes: list[str],
) -> str:
    """The mark to read a column with, given the marks that it and the whole file surely use.

    The column's other cells decide, then the other columns, then the custom of the separator.
    """
    if len(own) == 1:
        return next(iter(own))
    doubtful = could_be_either(digits).arg_true()
    if doubtful.is_empty():
        return "."
    if not own and len(in_file) == 1:
        return next(iter(in_file))

    example = digits[doubtful[0]]
    mark = "," if "," in example else "."
    as_thousands, as_decimal = example.replace(mark, ""), example.replace(mark, ".")
    if not own and not could_be_either(digits, "." if mark == "," else ",").any():
        # 950 beside 1.234 suggests thousands, whatever the custom. So do 32.500 and 28.000.
        is_round = digits.gather(doubtful).str.ends_with("0").sum() > len(doubtful) / 2
        like_thousands = is_round or digits.str.contains(r"^[+-]?\d{3}$").any()
        customary = "," if separator == ";" else "."
        if separator == "," or (mark == customary and not like_thousands):
            if (mark, separator) != (".", ","):
                meaning = as_decimal if mark == customary else as_thousands
                notes.append(f"In {quoted(name)}, {example} is read as {meaning}.")
            return customary
    raise InputError(
        f"In column {quoted(name)}, {example} on {cells.where(doubtful[:1].to_numpy())} could mean "
        f"{as_thousands} or {as_decimal}. Choose the decimal mark."
    )
