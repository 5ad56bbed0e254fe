"""Which separator cuts a text into a table of examples."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from logreg_core.data.reading.text import Record, records_of, wide_gaps_in
from logreg_core.data.source import SEPARATORS, SPACES
from logreg_core.messages import InputError

_NUMBER = re.compile(r"[+-]?((\d*[.,])?\d+|\d{1,3}([.,]\d{3})+([.,]\d+)?)([eE][+-]?\d+)?")
_TRIAL_RECORDS = 200
_TRIAL_BYTES = 1_000_000


class _Trial(NamedTuple):
    separator: str
    width: int  # the commonest number of cells in a line
    steady: float  # the share of lines that have that many
    clean: float  # the share of their cells with no trace of another separator
    numbers: int  # in a typical line


def find_separator(utf8: bytes, named: str | None) -> tuple[str, int]:
    """The separator, and how many cells it makes of a typical line.

    The right one gives nearly every line the same number of cells. In `1,5;2,5;a` two marks do
    that, and the one that leaves more numbers whole is taken.
    """
    head = utf8[: utf8.find(b"\n", _TRIAL_BYTES) + 1 or None]
    marks = [named] if named else [each for each in SEPARATORS if each.encode() in head] or [","]
    trials = [_trial(mark, records_of(head, mark)) for mark in marks]
    if named == SPACES or (named is None and {SPACES, "\t"} & set(marks)):
        trials += [_trial(SPACES, records_of(head, SPACES)), _trial(SPACES, wide_gaps_in(head))]
    if tabs := next((trial for trial in trials if trial.separator == "\t"), None):
        trials = [trial for trial in trials if not _only_breaks_up_cells(trial, tabs)]

    steadiest = max(trial.steady for trial in trials)
    close = [trial for trial in trials if trial.steady >= 0.6 * steadiest]
    best = max(close, key=lambda trial: trial.clean * trial.steady * (1 + trial.numbers) ** 0.5)
    return best.separator, best.width


def _only_breaks_up_cells(trial: _Trial, tabs: _Trial) -> bool:
    """Cutting at spaces frees the number in `Room 12` too. That is no reason to overrule tabs."""
    is_one_tab_among_numbers = tabs.width == 2 and trial.numbers > tabs.numbers + 1
    return (
        trial.separator == SPACES and trial.steady <= tabs.steady and not is_one_tab_among_numbers
    )


def _trial(separator: str, records: Iterable[Record]) -> _Trial:
    rows: list[list[str]] = []
    with suppress(InputError):  # reading proper meets it again, if this is the separator
        rows.extend(islice((each.cells for each in records if any(each.cells)), _TRIAL_RECORDS))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return _Trial(separator, 1, 0.0, 0.0, 0)
    width, count = max(widths.items(), key=lambda item: (item[1], item[0]))
    typical = [row[:100] for row in rows if len(row) == width]
    # Cutting at the wrong mark leaves the right one at the edge of a cell, or beside a digit.
    trace = re.compile(r"\t|^[,;|]|[,;|]$|\d[;|]|[;|]\d" + r"|\d,\D|\D,\d" * (separator == SPACES))
    cells = [cell for row in typical for cell in row]
    traces = sum(trace.search(cell) is not None for cell in cells)
    numbers = sorted(sum(_NUMBER.fullmatch(cell) is not None for cell in row) for row in typical)
    return _Trial(
        separator, width, count / len(rows), 1.01 - traces / len(cells), numbers[count // 2]
    )
