"""A table's cells, still untyped: where its header and rows are, and which lines are not data."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import median_low

import numpy as np
import polars as pl

from logreg_core.arrays import Indices, Mask
from logreg_core.data.labels import tidy
from logreg_core.data.readers.declared import Declared
from logreg_core.data.readers.orange import orange_header
from logreg_core.data.readers.spellings import PLAIN_NUMBER, is_blank, is_value
from logreg_core.data.readers.text import Record
from logreg_core.data.source import MAX_COLUMNS, NO_HEADER, ReadOptions
from logreg_core.errors import InputError
from logreg_core.formatting import counted, numbered, quoted

_MAX_LINES_ABOVE = 60

_TOTAL = re.compile(
    r"(grand |sub)?(total[es]?|sum|summe|somme|suma|gesamt|mean|average|avg|mittelwert|moyenne"
    r"|median?|sd|std|st\.? ?dev|variance|min|max|minimum|maximum|count)\W*",
    re.IGNORECASE,
)
_LONGEST_FOOTER = 20


class ColumnProfile:
    """What a table's columns usually hold, to tell lines of data from headers and footers."""

    def __init__(self, records: list[Record]) -> None:
        rows = [record.cells for record in records]
        later = rows[min(len(rows) // 2, _MAX_LINES_ABOVE) :]
        self.width = Counter(map(len, later)).most_common(1)[0][0]
        self.n_filled = median_low(map(n_filled, later))
        self._rows = [row for row in rows if len(row) == self.width]
        self._labels = [
            Counter(map(str.casefold, cells)) for cells in zip(*self._rows, strict=True)
        ]
        self._numeric, self._repeats = [], []
        for cells in zip(*(row for row in later if len(row) == self.width), strict=True):
            present = [cell for cell in cells[:100] if not is_blank(cell)]
            self._numeric.append(sum(map(is_value, present)) > 0.6 * len(present))
            self._repeats.append(len(set(present)) <= len(present) / 2)

    def votes(self, cells: list[str]) -> tuple[int, int, int, int]:
        """Values and words in the number columns; known and unknown labels in the categories."""
        values = words = known = unknown = 0
        copies = self._rows.count(cells)  # a repeated header must not vouch for itself
        own_copies = copies if 1 < copies < 0.1 * len(self._rows) else 1
        for n, cell in enumerate(cells[: self.width]):
            if is_blank(cell):
                continue
            if self._numeric[n]:
                values += is_value(cell)
                words += not is_value(cell)
            elif self._labels[n][cell.casefold()] > own_copies:
                known += 1
            else:
                unknown += self._repeats[n]
        return values, words, known, unknown

    def is_data(self, cells: list[str]) -> bool:
        values, words, known, _ = self.votes(cells)
        return values + known > words and n_filled(cells) >= min(2, self.n_filled)

    def is_names(self, cells: list[str]) -> bool:
        """Whether a line is a header. Names can be numbers, so one that passes for data may be."""
        _, words, known, unknown = self.votes(cells)
        counting = [cell for cell in cells if cell]
        digits = counting[:-1] if words else counting  # as pandas names them: 0, 1, 2, target
        if len(counting) >= 3 and digits == [str(n) for n in range(len(digits))]:
            return True
        if not self.is_data(cells):
            return True
        return not known and bool(words or unknown) and self._has_outlier(cells)

    def _has_outlier(self, cells: list[str]) -> bool:
        """Whether one of a line's numbers is far from all the others in its column."""
        others = [row for row in self._rows if row is not cells]
        for cell, column in zip(cells, zip(*others, strict=True), strict=False):
            if PLAIN_NUMBER.fullmatch(cell):
                texts = (each.replace(",", ".") for each in column)
                numbers = [float(each) for each in texts if PLAIN_NUMBER.fullmatch(each)]
                low, high = min(numbers, default=0), max(numbers, default=0)
                if numbers and not 2 * low - high <= float(cell) <= 2 * high - low:
                    return True
        return False


@dataclass(frozen=True)
class Layout:
    """Where a table's header and data are among the lines of its file."""

    header: Record | None
    names: list[str]  # one for each column; empty where the file gives none
    first_line: int  # of the data
    skipped: list[Record]  # titles, units and the like
    profile: ColumnProfile
    declared: Sequence[Declared] = ()  # for each column, if the file declares anything

    @property
    def header_row(self) -> int:
        return self.header.line if self.header else NO_HEADER


def n_filled(cells: list[str]) -> int:
    """The number of cells that are not empty."""
    return len(cells) - cells.count("")


def _n_expected(record: Record, options: ReadOptions) -> int:
    """The number of a line's cells that name a column which the model needs."""
    return sum(tidy(cell).casefold() in options.expected for cell in record.cells)


def find_layout(sample: list[Record], options: ReadOptions) -> Layout:
    """Find the header and the first row of data among the first lines of a file."""
    if not sample:
        raise InputError("It is empty.")
    header_row = options.header_row
    if header_row is None and (layout := _orange_layout(sample[0], sample)):
        return layout
    if header_row is None and options.expected:
        naming = max(sample[:_MAX_LINES_ABOVE], key=lambda each: _n_expected(each, options))
        header_row = naming.line if _n_expected(naming, options) else None
    below = [record for record in sample if record.line > (header_row or 0)]
    profile = ColumnProfile(below or sample)
    if header_row is None:
        header = _likeliest_header(sample, profile)
    else:
        header = next((record for record in sample if record.line == header_row), None)
        if header is None and header_row != NO_HEADER:
            raise InputError(
                f"There are no names in line {header_row:,}. Choose another header row."
            )

    if header and (layout := _orange_layout(header, sample)):
        return layout
    below = [record for record in sample if header is None or record.line > header.line]
    if not below:
        raise InputError("It has a line of names but no rows of data.")
    first = next((r for r in below[:_MAX_LINES_ABOVE] if not _is_caption(r, profile)), below[0])
    if options.expected:  # however odd the first rows look, they keep their places
        first = Record(header.line + header.height, []) if header else below[0]
    skipped = [record for record in sample if record.line < first.line and record is not header]
    fits_a_row = header and any(len(each.cells) == len(header.cells) for each in below)
    names = (
        header.cells
        if header and options.expected and fits_a_row
        else _names(header, below, profile)
    )
    return Layout(header, names, first.line, skipped, profile)


def _orange_layout(header: Record, sample: list[Record]) -> Layout | None:
    """The layout, if the names are followed by Orange's types and flags."""
    declared, first_line = orange_header(header, [r for r in sample if r.line > header.line])
    if not declared:
        return None
    profile = ColumnProfile([record for record in sample if record.line >= first_line] or sample)
    above = [record for record in sample if record.line < header.line]
    return Layout(header, header.cells, first_line, above, profile, declared)


def _likeliest_header(sample: list[Record], profile: ColumnProfile) -> Record | None:
    """The fullest line of names above the first whole row of data."""
    above: list[Record] = []
    for record in sample[:_MAX_LINES_ABOVE]:
        # Only the first full line gets the benefit of the doubt.
        doubtful = not any(n_filled(each.cells) >= profile.n_filled for each in above)
        is_names = profile.is_names(record.cells) if doubtful else not profile.is_data(record.cells)
        if (
            not is_names
            and n_filled(record.cells) >= profile.n_filled
            and len(record.cells) >= profile.width
        ):
            break
        if is_names and n_filled(record.cells) >= min(2, profile.n_filled):
            above.append(record)

    def merit(record: Record) -> tuple[int, int, int]:
        cells = record.cells
        fit = -max(len(cells[: _last_filled(cells)]) - profile.width, profile.width - len(cells), 0)
        named = {cell for cell in cells if any(map(str.isalnum, cell)) and not is_value(cell)}
        return fit, n_filled(cells), len(named)

    best = max(above, key=merit, default=None)
    is_title = best is not None and n_filled(best.cells) < profile.n_filled / 2
    return None if is_title else best


def _is_caption(record: Record, profile: ColumnProfile) -> bool:
    """A line above the data that is none of it: a title, a rule, or a row of units or types."""
    values, words, known, _ = profile.votes(record.cells)
    if known or (values and n_filled(record.cells) > 1):
        return False
    is_rule = all(set(cell) <= set("-=:+_") for cell in record.cells)
    return bool(words) or is_rule or n_filled(record.cells) < min(2, profile.n_filled)


def _last_filled(cells: list[str]) -> int:
    return max((n + 1 for n, cell in enumerate(cells) if cell), default=0)


def _names(header: Record | None, below: list[Record], profile: ColumnProfile) -> list[str]:
    if header is None:
        return [""] * profile.width
    names = header.cells[: _last_filled(header.cells)]
    names[0] = names[0].removeprefix("# ")  # as NumPy writes its header
    rows = [record.cells for record in below if len(record.cells) == profile.width]
    used = max(map(_last_filled, rows), default=0)
    if used > len(header.cells):
        has_row_names = len({row[0] for row in rows}) == len(rows)
        if used == len(names) + 1 and has_row_names:  # as R writes a table
            return ["", *names]
        raise InputError(
            f"Line {header.line:,} has {counted(len(names), 'name')}, but the rows below it have "
            f"{used:,} cells. Check the separator, the decimal mark and the header row."
        )
    return names + [""] * (profile.width - len(names))


@dataclass(frozen=True, eq=False)
class Cells:
    """A table's rows as read, before the kinds of its columns are decided."""

    layout: Layout
    frame: pl.DataFrame  # stripped strings, null where empty; or numbers, where all were plain
    lines: Indices  # where each row is in the file
    line_word: str = "line"
    decimal: str = "."  # of the columns that are numbers already
    missing_text: str = ""  # what the gaps in those columns held
    # In a file to score, why some rows are no rows of data.
    faults: Mapping[str, Mask] = field(default_factory=dict)

    def where(self, rows: Indices) -> str:
        """Where some rows are in the file: "line 4", or "lines 4, 9 and 12"."""
        return numbered(self.line_word, self.lines[rows])

    def declared(self, column: int) -> Declared:
        return self.layout.declared[column] if self.layout.declared else Declared()

    def with_columns(self, kept: Sequence[int]) -> "Cells":
        names, declared = [self.layout.names[n] for n in kept], list(map(self.declared, kept))
        layout = replace(self.layout, names=names, declared=declared)
        return replace(self, layout=layout, frame=self.frame[:, list(kept)])

    def without(self, rows: Mask) -> "Cells":
        if not rows.any():
            return self
        return replace(self, frame=self.frame.filter(~rows), lines=self.lines[~rows])

    def texts(self, row: int) -> list[str]:
        cells = self.frame.row(row)
        return [f"{cell:.15g}" if isinstance(cell, float) else cell or "" for cell in cells]


def named_cells(
    names: list[str],
    columns: Sequence[pl.Series],
    declared: Sequence[Declared],
    lines: Indices | None = None,
) -> Cells:
    """The cells of a format that stores its columns' names apart from its rows."""
    frame = stripped(pl.DataFrame([each.alias(str(n)) for n, each in enumerate(columns)]))
    layout = Layout(None, names, 1, [], ColumnProfile([Record(0, names)]), declared)
    if lines is None:
        return Cells(layout, frame, 1 + np.arange(len(frame)), "row")
    return Cells(layout, frame, lines)


def check_width(width: int) -> None:
    """Raise `InputError` if a table has more columns than the limit."""
    if width > MAX_COLUMNS:
        raise InputError(f"It has {width:,} columns, and the limit is {MAX_COLUMNS:,}.")


def stripped(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with its texts stripped of spaces, and the empty ones made null."""
    return frame.with_columns(pl.col(pl.String).str.strip_chars().replace("", None))


def data_rows(cells: Cells, options: ReadOptions, notes: list[str]) -> Cells:
    """Drop empty rows, repeated headers, remarks and footers. In a file to score, mark them."""
    counts = np.full(len(cells.lines), cells.frame.width)
    for column in cells.frame:
        if column.has_nulls():
            counts -= column.is_null().to_numpy()
    is_empty = counts == 0
    if options.expected:
        rows = np.flatnonzero(counts).max(initial=-1) + 1
        cells, counts = cells.without(np.arange(len(counts)) >= rows), counts[:rows]
        is_total = _totals_to_leave_unscored(cells, counts, options)
        faults = {
            "empty line": counts == 0,
            "repeats the header": (is_header := _repeated_headers(cells)),
            "a remark or a total": is_total & ~is_header,
        }
        return replace(cells, faults=faults)
    if (inside := np.flatnonzero(is_empty[: np.flatnonzero(counts).max(initial=0)])).size:
        notes.append(f"Skipped {counted(len(inside), 'empty row')}: {cells.where(inside)}.")

    skipped = is_empty
    for what, rows in (
        ("repeats the header", _repeated_headers(cells)),
        ("is a remark or a total", _remarks(cells, counts) | _footer(cells, counts)),
    ):
        if (found := np.flatnonzero(rows & ~skipped)).size:
            example = quoted(" ".join(cells.texts(int(found[0]))), 40)
            notes.append(f"Skipped {cells.where(found)}, where {example} {what}.")
            skipped = skipped | rows
    return cells.without(skipped)


def _repeated_headers(cells: Cells) -> Mask:
    named = [(n, name) for n, name in enumerate(cells.layout.names) if name]
    if len(named) < 2 or any(cells.frame.dtypes[n] != pl.String for n, _ in named[:50]):
        return np.zeros(len(cells.lines), bool)
    same = pl.all_horizontal(pl.nth(n).eq_missing(name) for n, name in named[:50])
    return cells.frame.select(same).to_series().to_numpy()


def _remarks(cells: Cells, counts: Indices) -> Mask:
    """Comments, and lone words in the first column, such as the title of a section."""
    first = cells.frame.to_series(0)
    if first.dtype != pl.String:
        return np.zeros(len(counts), bool)
    profile = cells.layout.profile
    is_remark = first.str.contains(r"^(#|//)\s").fill_null(False).to_numpy() & (
        counts < profile.n_filled
    )
    if profile.n_filled > 2 or profile.votes(["word"])[1]:
        is_word = first.str.contains(r"^[^#]*\p{L}{3}|^[-=_*`]{3}").fill_null(False).to_numpy()
        is_remark |= is_word & (counts == 1) & (profile.n_filled > 1)
    return np.asarray(is_remark)


def _totals_to_leave_unscored(cells: Cells, counts: Indices, options: ReadOptions) -> Mask:
    """Remarks and totals in a file to score. A whole row is data, unless it sums those above."""
    first, found = cells.frame.to_series(0), _footer(cells, counts)
    for row in np.flatnonzero(found & (counts == cells.frame.width)).tolist():
        found[row] = _sums_those_above(cells.frame, row)
    if options.expected.get(tidy(cells.layout.names[0]).casefold()) == "category":
        found &= counts > 1  # a lone word there is a level, in a row with gaps
    else:
        found |= _remarks(cells, counts)
    if first.dtype == pl.String:
        is_total = first.str.contains(r"(?i)^(grand |sub-?)?totals?\W*$").fill_null(False)
        found |= is_total.to_numpy() & (counts < max(cells.frame.width, 2))
    return found


def _footer(cells: Cells, counts: Indices) -> Mask:
    """Totals, sources and the like, under the last row of data."""
    profile, is_footer = cells.layout.profile, np.zeros(len(counts), bool)
    leads = []
    for row in np.flatnonzero(counts)[: -_LONGEST_FOOTER - 1 : -1].tolist():
        texts = cells.texts(row)
        lead = next(n for n, text in enumerate(texts) if text)
        is_total = _TOTAL.fullmatch(texts[lead]) and not profile.votes(texts[: lead + 1])[2]
        values, words, known, _ = profile.votes(texts)
        is_prose = words and not known and (n_filled(texts) < profile.n_filled or words > values)
        if not (is_total or is_prose or (not known and _sums_those_above(cells.frame, row))):
            break
        is_footer[row] = True
        leads.append(texts[lead].lower())
    return is_footer & (leads not in (["max"], ["min"]))  # alone, that is somebody's name


def _sums_those_above(frame: pl.DataFrame, row: int) -> bool:
    """A total with no label. It takes several columns and rows to rule out chance."""
    sums = 0
    for column in frame:
        last = column[row : row + 1].cast(pl.Float64, strict=False).item()
        if last is not None:
            above = column[:row].cast(pl.Float64, strict=False).sum()
            if not math.isclose(last, float(above), rel_tol=1e-4):
                return False
            sums += abs(last) > 1
    return sums >= 2 and row >= 4
