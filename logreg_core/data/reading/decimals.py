"""Whether 1,234 is about one or about a thousand."""

from collections.abc import Set

import polars as pl

from logreg_core.data.reading.cells import Cells
from logreg_core.data.reading.numbers import could_be_either
from logreg_core.messages import InputError, quoted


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
