"""Where a table comes from, and how it is to be read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Kind = Literal["number", "category", "text"]
Role = Literal["feature", "target", "ignored"]
ColumnName = str | int  # a name, or a position counted from 1
MissingCodes = tuple[float, ...] | None  # None detects them

SPACES = " "
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "pipe", ",": "comma", SPACES: "spaces"}
DECIMALS = {".": "point", ",": "comma"}
NO_HEADER = 0


@dataclass(frozen=True)
class Pasted:
    text: str


@dataclass(frozen=True)
class Shape:
    """A generated table."""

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
    """What the reader worked out. It fills this in as it goes, so a failed read has some too."""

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
    source: Source
    read_options: ReadOptions
    detected_format: DetectedFormat


def name_of(source: Source) -> str:
    if isinstance(source, Pasted):
        return "Pasted table"
    return source.name if isinstance(source, Shape) else Path(source).name or str(source)
