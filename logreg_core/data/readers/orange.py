"""Orange's header of three lines: names, types and flags."""

import re

from logreg_core.data.readers.declared import Declared, category_of
from logreg_core.data.readers.text import Record
from logreg_core.data.roles import DATES

_TYPES = {
    "": Declared(),
    **dict.fromkeys(["c", "continuous", "numeric"], Declared("number")),
    **dict.fromkeys(["d", "discrete", "categorical"], Declared("category")),
    **dict.fromkeys(["s", "string", "text"], Declared(left_out="is marked as text in the file")),
    **dict.fromkeys(["t", "time"], Declared(left_out=DATES)),
}
_FLAGS = {
    short: flag for flag in ("class", "meta", "ignore", "weight") for short in (flag, flag[0])
}
_WORD = re.compile(r"(?:\\.|[^ ])+")  # a backslash keeps a space inside a value


def orange_header(names: Record, below: list[Record]) -> tuple[list[Declared], int]:
    """Each column's declaration and the first line of data, or no declarations if there are none.

    `below` has no empty lines, and either the types or the flags can be one.
    """
    types, flags = (Record(names.line + n, []) for n in (1, 2))
    readings = [below[:2]] if len(below) > 1 else []
    if below and all(each.line > flags.line for each in below[1:2]):
        readings.append([types, below[0]] if below[0].line == flags.line else [below[0], flags])
    for lines in readings:
        width = len(names.cells)
        if declared := _declared(*((each.cells + [""] * width)[:width] for each in lines)):
            return declared, max(each.line for each in lines) + 1
    return [], 0


def _declared(types: list[str], flags: list[str]) -> list[Declared]:
    words = [[each for each in _WORD.findall(cell) if "=" not in each] for cell in flags]
    fits = [
        (kind in _TYPES or " " in kind) and _FLAGS.keys() >= {*cell}
        for kind, cell in zip(types, words, strict=True)
    ]
    # Rows of data can hold c, d and m too, but seldom above a gap.
    has_type = any(each in _TYPES for each in types if each)
    is_spelled_out = any(word in _FLAGS.values() for cell in words for word in cell)
    if not (
        (all(fits) and (is_spelled_out or (has_type and [] in words)))
        or (has_type and is_spelled_out and 2 * sum(fits) > len(fits))
    ):
        return []

    declared: list[Declared] = []
    for kind, cell in zip(types, words, strict=True):
        levels = [each.replace("\\ ", " ") for each in _WORD.findall(kind)]
        column = _TYPES.get(kind) or (category_of(levels) if len(levels) > 1 else Declared())
        marks = {_FLAGS[each] for each in cell if each in _FLAGS}
        is_class = marks == {"class"} and not any(each.is_class for each in declared)
        marked = marks and f"is marked as {min(marks - {'class'}, default='another class')}"
        why = "" if is_class else f"{marked} in the file" if marked else column.left_out
        declared.append(Declared(column.kind, column.labels, is_class=is_class, left_out=why))
    return declared
