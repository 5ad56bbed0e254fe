"""Numbers as they are written in tables: 0,435 and 1.234,5 and (1,200) and 49% and $ 5."""

from dataclasses import dataclass

import polars as pl

from logreg_core.data.reading.spellings import CURRENCY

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
        units, bare = (
            bare.str.extract(_MEASURE, 0).str.strip_chars(),
            bare.str.replace(_MEASURE, ""),
        )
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
    return digits.str.contains(_EITHER.format(mark=mark)).fill_null(False)


def parse(digits: pl.Series, decimal: str) -> pl.Series:
    """Null where a cell is not a number with this decimal mark."""
    plain = digits.str.replace_all(_OTHER[decimal], "", literal=True).str.replace(
        ",", ".", literal=True
    )
    numbers = plain.cast(pl.Float64, strict=False)
    return numbers.set(~digits.str.contains(_grammar(decimal)).fill_null(False), None)
