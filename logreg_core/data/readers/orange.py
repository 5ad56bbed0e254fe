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


def orange_header(sample: list[Record]) -> list[Declared]:
    """The declaration of each column, or none if the first three lines are not Orange's."""
    lines = {record.line - sample[0].line: record.cells for record in sample[:3]}
    width = len(lines[0])
    types, flags = ((lines.get(n, []) + [""] * width)[:width] for n in (1, 2))
    words = [[each for each in _WORD.findall(cell) if "=" not in each] for cell in flags]
    every = {word for cell in words for word in cell}
    if not (all(each in _TYPES or " " in each for each in types) and every <= _FLAGS.keys()):
        return []
    # Rows of data can hold c, d and m too, but seldom above a gap.
    has_type = any(each in _TYPES for each in types if each)
    if every.isdisjoint(_FLAGS.values()) and not (has_type and [] in words):
        return []

    declared: list[Declared] = []
    for kind, cell in zip(types, words, strict=True):
        levels = [each.replace("\\ ", " ") for each in _WORD.findall(kind)]
        column, marks = _TYPES.get(kind) or category_of(levels), {_FLAGS[each] for each in cell}
        is_class = marks == {"class"} and not any(each.is_class for each in declared)
        marked = marks and f"is marked as {min(marks - {'class'}, default='another class')}"
        why = "" if is_class else f"{marked} in the file" if marked else column.left_out
        declared.append(Declared(column.kind, column.labels, is_class=is_class, left_out=why))
    return declared
