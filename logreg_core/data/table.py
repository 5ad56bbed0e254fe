"""A table of examples: typed columns, of which some may be formulas of others."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from logreg_core.arrays import Cases, Vector
from logreg_core.data.formula import Formula
from logreg_core.data.labels import label_key, tidy
from logreg_core.data.source import MAX_CLASSES, ColumnName, Kind, Origin, Role, Shape
from logreg_core.errors import InputError
from logreg_core.formatting import counted, listed, quoted

UNNAMED = re.compile(r"column (\d+)")  # the name of a column that its file gives none


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a table, with its values as floats. It never changes."""

    name: str
    kind: Kind
    values: Vector  # numbers, or positions in `levels`; NaN where a value is missing
    levels: Sequence[str] = ()
    unit: str = ""
    left_out: str = ""  # why it is not a feature by default
    formula: Formula | None = None  # of a feature that the user added
    as_written: "Column | None" = None  # with the stray words of a number column kept as labels
    extent: tuple[float, float] | None = None  # the range to plot, so that edits do not move it
    missing_codes: Mapping[float, int] = field(default_factory=dict)  # the cells that held each
    missing_texts: Mapping[str, int] = field(default_factory=dict)  # likewise, for NA and <2.5
    replacements: Mapping[str, float] = field(default_factory=dict)  # the number for such a text
    decimal: str = "."  # the mark that its numbers were read with, if they were text
    is_confirmed: bool = False  # the user has chosen its kind or its role
    # As its file has them, where the user has renamed it or its levels. New files are matched so.
    original_name: str = ""
    original_levels: Sequence[str] = ()
    # For data from Python, its different labels as they were given. For numbers, only their dtype.
    given: NDArray[Any] | None = field(default=None, repr=False)
    # The label that its file gives each code, or "" for a code that it declares missing.
    coding: Mapping[str, str] = field(default_factory=dict)
    missing_ranges: tuple[tuple[float, float], ...] = ()  # that its file declares, ends included

    @property
    def title(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @cached_property
    def n_missing(self) -> int:
        return int(np.count_nonzero(np.isnan(self.values)))

    @cached_property
    def mean(self) -> float | None:
        has_numbers = self.kind == "number" and self.n_missing < len(self.values)
        return float(np.nanmean(self.values)) if has_numbers else None

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """The lowest and highest value, or NaN where there is none."""
        low, high = (float(f.reduce(self.values, initial=np.nan)) for f in (np.fmin, np.fmax))
        return low, high

    @cached_property
    def n_distinct(self) -> int | None:
        """How many different values there are, or None when there are too many to be classes."""
        if self.kind != "number":
            return len(self.levels) if len(self.levels) <= MAX_CLASSES else None
        # A glance at the top settles it for most measurements.
        for values in (self.values[: 2 * MAX_CLASSES], self.values[:2000], self.values):
            count = len(_distinct(values))
            if count > MAX_CLASSES:
                return None
        return count

    @cached_property
    def is_whole(self) -> bool:
        return not any(np.any(np.floor(each) < each) for each in (self.values[:200], self.values))

    @cached_property
    def as_category(self) -> "Column":
        if self.kind != "number":
            return self
        if self.as_written:
            return self.as_written
        numbers = _distinct(self.values)
        positions = np.where(np.isnan(self.values), np.nan, np.searchsorted(numbers, self.values))
        levels = tuple(self.text_of(number) for number in numbers)
        return replace(self, kind="category", values=positions, levels=levels)

    def text_of(self, value: float) -> str:
        if np.isnan(value):
            return ""
        if self.kind == "number":
            return repr(float(value) + 0.0).removesuffix(".0")
        return self.levels[int(value)]

    def level_named(self, label: str) -> int | None:
        if label in self.levels:
            return self.levels.index(label)
        key = label_key(label)
        return next((n for n, level in enumerate(self.levels) if label_key(level) == key), None)


def _distinct(values: Vector) -> Vector:
    """np.unique would import numpy.ma, which takes as long as drawing the window."""
    ordered = np.sort(values[~np.isnan(values)])
    return ordered[np.flatnonzero(np.diff(ordered, prepend=-np.inf))]


class SplitKey(NamedTuple):
    """All that the choice of test rows depends on."""

    target: int
    classes: tuple[int, ...] | None
    positive: int | None
    cut: float | None
    seed: int
    test_share: float
    split: str
    where: Formula | None = None


class Counts(NamedTuple):
    """The columns that hold counts: of cases, or of successes and then of trials or failures."""

    kind: Literal["cases", "trials", "failures"]
    columns: tuple[int, ...]
    # Each group has become two rows, and the columns its class and its number of cases.
    is_stacked: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    """Typed columns of equal length, as read and before any preprocessing. It never changes."""

    name: str
    columns: tuple[Column, ...]
    target: int | None  # the class column, unless the user picks another
    notes: tuple[str, ...] = ()
    first_pair: tuple[int, int] | None = None  # the customary view of a well-known table
    origin: Origin | None = None
    # Each row's number of test cases, in the splits that are not to be drawn afresh.
    fixed_splits: Mapping[SplitKey, Cases] = field(default_factory=dict)
    file_name: str = ""  # which no export may take, even where the path is no longer known
    is_edited: bool = False
    is_canvas: bool = False  # it began empty, and may have too few rows to train on
    file_width: int = 0  # columns in its file, to match those of another file by position
    counts: Counts | None = None

    def __repr__(self) -> str:
        rows = counted(self.n_rows // self.rows_per_group, "row")
        return f"<Table {quoted(self.name)}: {rows}, {counted(len(self.columns), 'column')}>"

    @property
    def n_rows(self) -> int:
        return len(self.columns[0].values)

    @property
    def rows_per_group(self) -> int:
        """The number of rows here for each row of the file."""
        return 2 if self.counts and self.counts.is_stacked else 1

    def row_name(self, row: int) -> str:
        """A row's number as its file has it, counted from 1."""
        return f"{row // self.rows_per_group + 1:,}"

    @property
    def count_column(self) -> int | None:
        """The column that gives each row's number of cases, or None if each row is one case."""
        counts = self.counts
        return (
            counts.columns[-1] if counts and (counts.kind == "cases" or counts.is_stacked) else None
        )

    @cached_property
    def cases(self) -> Cases | None:
        """Each row's number of cases, which is 0 where it is missing. None if each is one case."""
        if self.count_column is None:
            return None
        return np.nan_to_num(self.columns[self.count_column].values).astype(np.int64)

    @property
    def has_names(self) -> bool:
        """Whether the columns have names. Those from a file with no header do not."""
        own = (column for column in self.columns if not column.formula)
        return not all(UNNAMED.fullmatch(column.original_name or column.name) for column in own)

    @property
    def is_users_own(self) -> bool:
        """Whether the rows came from a file, the clipboard or Python, and not with the app."""
        return bool(self.file_name or self.file_width)

    @property
    def is_generated(self) -> bool:
        """Whether the rows were drawn at random in one of the built-in shapes."""
        return self.origin is not None and isinstance(self.origin.source, Shape)

    def role(self, column: int) -> Role:
        if column == self.target:
            return "target"
        if column == self.count_column:
            return "count"
        if self.counts and column in self.counts.columns:
            kind = self.counts.kind
            return "successes" if column == self.counts.columns[0] or kind == "cases" else kind
        return "ignored" if self.columns[column].left_out else "feature"

    def usable_features(self, target: int) -> tuple[int, ...]:
        usable = (n for n, each in enumerate(self.columns) if not each.left_out)
        return tuple(n for n in usable if target not in (n, *self.sources_of(n)))

    def sources_of(self, column: int) -> tuple[int, ...]:
        """The columns that an added feature is made from. Any other column is its own source."""
        formula = self.columns[column].formula
        return formula.sources if formula else (column,)

    def name_of(self, members: Sequence[int]) -> str:
        """The name of one column, or of the interaction of several."""
        return " × ".join(self.columns[n].name for n in members)

    def text_of(self, formula: Formula) -> str:
        """A formula or condition as it is shown, with this table's column names."""
        return formula.format([column.name for column in self.columns])

    def find(self, wanted: ColumnName) -> int:
        names = [column.name for column in self.columns]
        originals = [column.original_name or None for column in self.columns]
        if wanted not in names and isinstance(wanted, str) and wanted in originals:
            return originals.index(wanted)
        return find_column(names, wanted)


def usable_columns(columns: Sequence[Column]) -> list[int]:
    """The indices of the columns that are neither left out nor added by a formula."""
    return [n for n, column in enumerate(columns) if not (column.left_out or column.formula)]


def find_column(names: Sequence[str], wanted: ColumnName, noun: str = "column") -> int:
    """The index of a column, or a sheet, given by name or by position from 1. A name wins."""
    text = tidy(str(wanted))
    if isinstance(wanted, str):
        if text in names:
            return names.index(text)
        folded = [name.casefold() for name in names]
        if folded.count(text.casefold()) == 1:
            return folded.index(text.casefold())
    if text.isdecimal() and 1 <= float(text) <= len(names):
        return int(text) - 1
    known = listed(map(quoted, names), most=12)
    raise InputError(f"There is no {noun} {quoted(text)}. The {noun}s are {known}.")
