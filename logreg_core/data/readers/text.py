"""From a file's bytes to records: its encoding, its lines and its separator."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

import chardet

from logreg_core.data.source import (
    ENCODINGS,
    LEGACY_ENCODINGS,
    SEPARATORS,
    SPACES,
    DetectedFormat,
    decode_word,
)
from logreg_core.errors import InputError
from logreg_core.formatting import quoted

_CHUNK_SIZE = 1 << 16
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")
# In Shift JIS, Big5 and GB 18030, a character's second byte can be ASCII punctuation, such as \.
_WORD = re.compile(rb"(?:[0-9A-Za-z\x80-\xff]|(?<=[\x80-\xff])[@-~])++")
_WORD_BYTES = 200
_SAMPLE_WORDS = 200

_MAX_CELL_LENGTH = 10_000_000  # bounds how far an unclosed quote is followed
_SAMPLE_RECORDS = 1000
_SAMPLE_CELLS = 60_000
_WIDE_GAP = re.compile(r"\s{2,}|\t")
_WORD_OR_QUOTE = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')

_NUMBER = re.compile(r"[+-]?((\d*[.,])?\d+|\d{1,3}([.,]\d{3})+([.,]\d+)?)([eE][+-]?\d+)?")
_TRIAL_RECORDS = 200
_TRIAL_BYTES = 1_000_000


def as_utf8(data: bytes, encoding: str | None, detected: DetectedFormat) -> bytes:
    """The same text in UTF-8, which is what Polars parses. Records the encoding it finds."""
    is_named = encoding is not None
    encoding = detected.encoding = _detect(data) if encoding is None else _codec_name(encoding)
    if is_named or encoding in LEGACY_ENCODINGS:
        detected.sample_word = _sample_word(data)
    utf8 = _transcode(data, encoding)
    if control := _CONTROL.search(utf8, 0, 4096) or (0 in utf8 and _CONTROL.search(utf8)):
        line = _line_at(utf8, control.start())
        raise InputError(f"It is a binary file or a damaged one: line {line:,} has a control code.")
    if detected.sample_word and not is_named:
        word = quoted(decode_word(detected.sample_word, encoding), 30)
        detected.notes.append(
            f"The encoding looks like {ENCODINGS[encoding]}, which reads {word}. "
            "If that is wrong, name another."
        )
    return utf8.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")


def _detect(data: bytes) -> str:
    encoding = chardet.detect(
        data,
        max_bytes=len(data) + 1,  # the only letter beyond ASCII may be on the last line
        include_encodings=ENCODINGS,
        no_match_encoding=None,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise InputError("It is a binary file, or text in an encoding that has to be named.")
    return encoding


def _codec_name(encoding: str) -> str:
    try:
        return codecs.lookup(io.TextIOWrapper(io.BytesIO(), encoding).encoding).name
    except (LookupError, ValueError):  # TextIOWrapper refuses codecs not for text, such as hex
        raise InputError(f"There is no encoding called {quoted(encoding)}.") from None


def _transcode(data: bytes, encoding: str) -> bytes:
    """The text in UTF-8, decoded in chunks so that the GIL is never held for long."""
    stream = io.BytesIO(data)
    chunks = codecs.iterdecode(iter(partial(stream.read, _CHUNK_SIZE), b""), encoding)
    try:
        if encoding not in ("ascii", "utf-8"):
            return b"".join(chunk.encode() for chunk in chunks)
        for _ in chunks:  # checked, but not copied
            pass
        return data
    except UnicodeError as error:
        where = ""
        if isinstance(error, UnicodeDecodeError):
            where = f" on line {_line_at(data, stream.tell() - len(error.object) + error.start):,}"
        title = ENCODINGS.get(encoding, encoding)
        raise InputError(f"It is not {title} text{where}. Try another encoding.") from None


def _line_at(data: bytes, offset: int) -> int:
    return data.count(b"\n", 0, offset) + 1


def _sample_word(data: bytes) -> bytes:
    """Of the first words beyond ASCII, the one that the encodings read in the most ways."""
    return max(
        dict.fromkeys(_words_beyond_ascii(data)[:_SAMPLE_WORDS]),
        key=lambda word: len({decode_word(word, each) for each in LEGACY_ENCODINGS}),
        default=b"",
    )


def _words_beyond_ascii(data: bytes) -> list[bytes]:
    """The words beyond ASCII in the first chunk that has any."""
    for start in range(0, len(data), _CHUNK_SIZE):
        if not data[start : start + _CHUNK_SIZE].isascii():
            words = _WORD.findall(data, start - _WORD_BYTES, start + _CHUNK_SIZE + _WORD_BYTES)
            return [word[:_WORD_BYTES] for word in words if not word.isascii()]
    return []


# The csv module has one limit for the whole process, so it is only ever raised.
csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL_LENGTH))


class Record(NamedTuple):
    """The cells of one row of a file, and the line that it starts on."""

    line: int
    cells: list[str]

    @property
    def height(self) -> int:
        """The number of lines that the record takes in a text file."""
        return 1 + sum(cell.count("\n") for cell in self.cells)


def lines_of(utf8: bytes) -> Iterator[str]:
    """The lines of a text, with their line ends."""
    return io.TextIOWrapper(io.BytesIO(utf8), encoding="utf-8", newline="")


def first_lines(utf8: bytes) -> tuple[str, ...]:
    """The start of each of the first lines, to show the file as it is written."""
    return tuple(line.rstrip("\r\n")[:300] for line in islice(lines_of(utf8), 100))


def records_of(utf8: bytes, separator: str, width: int = 0) -> Iterator[Record]:
    """Split text into stripped cells. For aligned text, `width` is the cells in a line."""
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
    commas = r"|\d,\D|\D,\d" if separator == SPACES else ""
    trace = re.compile(r"\t|^[,;|]|[,;|]$|\d[;|]|[;|]\d" + commas)
    cells = [cell for row in typical for cell in row]
    traces = sum(trace.search(cell) is not None for cell in cells)
    numbers = sorted(sum(_NUMBER.fullmatch(cell) is not None for cell in row) for row in typical)
    return _Trial(
        separator, width, count / len(rows), 1.01 - traces / len(cells), numbers[count // 2]
    )
