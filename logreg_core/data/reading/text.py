"""From UTF-8 to the records of a text table, each with the line it starts on."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from logreg_core.data.source import SPACES
from logreg_core.messages import InputError

_MAX_CELL_LENGTH = 10_000_000  # bounds how far an unclosed quote is followed
_SAMPLE_RECORDS = 1000
_SAMPLE_CELLS = 60_000
_WIDE_GAP = re.compile(r"\s{2,}|\t")
_WORD_OR_QUOTE = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')

# The csv module has one limit for the whole process, so it is only ever raised.
csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL_LENGTH))


class Record(NamedTuple):
    line: int
    cells: list[str]

    @property
    def height(self) -> int:
        """In lines of a text file."""
        return 1 + sum(cell.count("\n") for cell in self.cells)


def lines_of(utf8: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(utf8), encoding="utf-8", newline="")


def records_of(utf8: bytes, separator: str, width: int = 0) -> Iterator[Record]:
    """Cells are stripped. `width` settles whether one space parts two cells of aligned text."""
    if separator == SPACES:
        return _aligned(lines_of(utf8), width)
    return _separated(lines_of(utf8), separator)


def sample_of(records: Iterable[Record]) -> list[Record]:
    """The first records that are not empty."""
    sample, cells = [], 0
    for record in records:
        if any(record.cells):
            sample.append(record)
            cells += len(record.cells)
            if len(sample) == _SAMPLE_RECORDS or (cells > _SAMPLE_CELLS and len(sample) >= 8):
                break
    return sample


def _aligned(lines: Iterable[str], width: int) -> Iterator[Record]:
    for number, line in enumerate(lines, start=1):
        line = line.removeprefix("# ") if len(line.split()) == width + 1 else line  # NumPy's header
        if '"' in line:
            cells = [
                bare or inside.replace('""', '"') for inside, bare in _WORD_OR_QUOTE.findall(line)
            ]
        else:
            cells = line.split()
            if len(cells) != width and len(wide := _WIDE_GAP.split(line.strip())) == width:
                cells = wide
        yield Record(number, cells)


def wide_gaps_in(utf8: bytes) -> Iterator[Record]:
    """Records of aligned text whose cells may hold single spaces."""
    return (Record(n, _WIDE_GAP.split(line.strip())) for n, line in enumerate(lines_of(utf8), 1))


def _separated(lines: Iterable[str], separator: str) -> Iterator[Record]:
    taken: list[str] = []

    def noting_each() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    number = 1
    try:
        for cells in csv.reader(noting_each(), delimiter=separator, skipinitialspace=True):
            if len(taken) > 1:  # a cell with line breaks, unless a stray quote swallowed them
                next(csv.reader(taken, delimiter=separator, skipinitialspace=True, strict=True))
            yield Record(number, [cell.strip() for cell in cells])
            number += len(taken)
            taken.clear()
    except csv.Error:
        limit = f"{_MAX_CELL_LENGTH:,} characters"
        if len(taken) == 1:
            raise InputError(f"Line {number:,} has a cell of more than {limit}.") from None
        within = f" within {limit}" if sum(map(len, taken)) > _MAX_CELL_LENGTH else ""
        raise InputError(f'Line {number:,} opens a quote (") that is not closed{within}.') from None
