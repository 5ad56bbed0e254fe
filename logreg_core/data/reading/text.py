"""From bytes to the records of a text table, each with the line it starts on."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import charset_normalizer

from logreg_core.data.source import ENCODINGS, SPACES
from logreg_core.messages import InputError, quoted

_SAMPLE_RECORDS = 1000
_SAMPLE_CELLS = 60_000
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")
_WIDE_GAP = re.compile(r"\s{2,}|\t")
_WORD_OR_QUOTE = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')


class Record(NamedTuple):
    line: int
    cells: list[str]

    @property
    def height(self) -> int:
        """In lines of a text file."""
        return 1 + sum(cell.count("\n") for cell in self.cells)


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The same text in UTF-8, which is what Polars parses, and the encoding that it had."""
    if encoding is None:
        evidence = data[:4096] if data.isascii() else data  # more ASCII would tell it no more
        # It judges by how much like prose a text is, which would drop valid UTF-8 that is a table.
        matches = charset_normalizer.from_bytes(
            evidence, cp_isolation=ENCODINGS, threshold=math.inf
        )
        match = min(matches, key=lambda each: each.encoding != "utf_8", default=None)
        if match is None:
            raise InputError("It is a binary file, or text in an encoding that has to be named.")
        encoding = match.encoding
        text = "" if encoding == "utf_8" else str(match)
    else:
        try:
            text = data.decode(encoding)
        except LookupError:
            raise InputError(f"There is no encoding called {quoted(encoding)}.") from None
        except UnicodeError:
            raise InputError(f"It is not {encoding} text. Try another encoding.") from None
    utf8 = data if encoding == "utf_8" else text.encode(errors="replace")
    if control := _CONTROL.search(utf8, 0, 4096) or (0 in utf8 and _CONTROL.search(utf8)):
        line = utf8.count(b"\n", 0, control.start()) + 1
        raise InputError(f"It is a binary file or a damaged one: line {line:,} has a control code.")
    return utf8.removeprefix("\ufeff".encode()).removesuffix(b"\x1a"), encoding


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
        if len(taken) == 1:
            raise InputError(f"Line {number:,} has a cell that is too long for a table.") from None
        raise InputError(f'Line {number:,} opens a quote (") that is not closed.') from None
