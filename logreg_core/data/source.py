"""Where a table comes from, the options for reading it, and the limits on its size."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Kind = Literal["number", "category", "text"]
CountRole = Literal["count", "successes", "trials", "failures"]
Role = Literal["feature", "target", "ignored", CountRole]
ColumnName = str | int  # a name, or a position counted from 1
MissingCodes = tuple[float, ...] | None  # None detects them

SPACES = " "
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "pipe", ",": "comma", SPACES: "spaces"}
DECIMALS = {".": "point", ",": "comma"}
NO_HEADER = 0
TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".data", ".dat", ".tab", ".xlsx", ".xlsm", ".xls", ".ods"),
    *(".parquet", ".arff", ".sav", ".zsav", ".dta", ".zip", ".gz"),
)

MAX_FILE_BYTES = 2 * 10**9
MAX_COLUMNS = 50_000
MAX_TERMS = 2_000
MAX_CLASSES = 100
MAX_CASES = 10**12
MAX_CELLS = 250 * 10**6
MAX_SHEET_CELLS = 50 * 10**6  # about as many as fit in a workbook of the largest size
MAX_MAGNITUDE = 1e100  # squares and sums of larger values overflow

# Keys are the names that `codecs.lookup` gives. Any change to the list moves the detector's
# answers for the other encodings too, so measure it with tests/benchmarks/encodings.py.
ENCODINGS = {
    "utf-8": "UTF-8",
    "cp1252": "Western (Windows-1252)",
    "mac-roman": "Western (Mac Roman)",
    "cp1250": "Central European (Windows-1250)",
    # Shares most Western letters, and wins some Western tables that Windows-1250 would garble.
    "iso8859-3": "South European (ISO 8859-3)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1253": "Greek (Windows-1253)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "big5hkscs": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows-949)",
    "ascii": "ASCII",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 LE",
    "utf-16-be": "UTF-16 BE",
    "utf-32": "UTF-32",
}
LEGACY_ENCODINGS = [name for name in ENCODINGS if not name.startswith(("utf", "ascii"))]


@dataclass(frozen=True)
class Pasted:
    """A table's text from the clipboard."""

    text: str


@dataclass(frozen=True)
class Shape:
    """The name, size and noise of a synthetic table."""

    name: str
    rows: int = 200
    noise: float = 0.2


Source = str | Path | Pasted | Shape  # a string is a built-in name, or else a path


@dataclass(frozen=True)
class ReadOptions:
    """The user's overrides. Whatever is None is worked out from the file."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None  # the line with the names, counted from 1, or NO_HEADER
    sheet: ColumnName | None = None
    skip_bad_lines: bool = False
    labels_as_typed: bool = False  # AA and Aa differ, and NA is a label
    keep_na: Sequence[ColumnName] = ()  # the columns in which NA is a label
    missing_codes: MissingCodes = None
    replace: Mapping[str, float] = field(default_factory=dict)  # such as "<2.5", among numbers
    kinds: Mapping[ColumnName, Kind] = field(default_factory=dict)
    roles: Mapping[ColumnName, Role] = field(default_factory=dict)
    # The columns that a model needs, in lower case. With these, no row is skipped.
    expected: Mapping[str, Kind] = field(default_factory=dict)


@dataclass
class DetectedFormat:
    """The format that the reader detected. It is filled in as it goes, even if the read fails."""

    format: str = "text"  # or workbook, Parquet, ARFF, SPSS or Stata
    archive: str | None = None  # zip or gzip
    member: str | None = None  # the file that was read from a zip file
    members: tuple[str, ...] = ()  # its tables, if it has several. The sheet then names one.
    encoding: str | None = None
    sample_word: bytes = b""  # beyond ASCII, as the file has it, to preview encodings with
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    first_lines: tuple[str, ...] = ()
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Origin:
    """Where a table came from and how it was read, so that it can be read again."""

    source: Source
    read_options: ReadOptions
    detected_format: DetectedFormat


def name_of(source: Source) -> str:
    """The name that titles and messages give a source."""
    if isinstance(source, Pasted):
        return "Pasted table"
    return source.name if isinstance(source, Shape) else Path(source).name or str(source)


def decode_word(word: bytes, encoding: str) -> str:
    """The word as an encoding reads it, with � for whatever it cannot read or show."""
    text = word.decode(encoding, errors="replace")
    # The byte of "|" can end a two-byte character, so a word may run on into the next cell.
    cell = next((part for part in text.split("|") if not part.isascii()), text)
    return "".join(each if each.isprintable() or each == "\xa0" else "�" for each in cell)
