"""Where the table is among a file's first records: its names, and its first row of data."""

from collections import Counter
from dataclasses import dataclass
from statistics import median_low

from logreg_core.data.labels import tidy
from logreg_core.data.reading.spellings import PLAIN_NUMBER, is_blank, is_value
from logreg_core.data.reading.text import Record
from logreg_core.data.source import NO_HEADER, ReadOptions
from logreg_core.messages import InputError, counted

_MOST_LINES_ABOVE = 60


class Body:
    """What the columns of a table usually hold, by which a line is told to be data or not."""

    def __init__(self, records: list[Record]) -> None:
        rows = [record.cells for record in records]
        later = rows[min(len(rows) // 2, _MOST_LINES_ABOVE) :]
        self.width = Counter(map(len, later)).most_common(1)[0][0]
        self.filled = median_low(map(filled, later))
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
        return values + known > words and filled(cells) >= min(2, self.filled)

    def is_names(self, cells: list[str]) -> bool:
        """Names can be numbers, such as years, so a line that passes for data may be names too."""
        _, words, known, unknown = self.votes(cells)
        counting = [cell for cell in cells if cell]
        numbered = counting[:-1] if words else counting  # as pandas names them: 0, 1, 2, target
        if len(counting) >= 3 and numbered == [str(n) for n in range(len(numbered))]:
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
    header: Record | None
    names: list[str]  # one for each column; empty where the file gives none
    first_line: int  # of the data
    skipped: list[Record]  # titles, units and the like
    body: Body

    @property
    def header_row(self) -> int:
        return self.header.line if self.header else NO_HEADER


def filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def expected_in(record: Record, read_options: ReadOptions) -> int:
    return sum(tidy(cell).casefold() in read_options.expected for cell in record.cells)


def find_layout(sample: list[Record], read_options: ReadOptions) -> Layout:
    if not sample:
        raise InputError("It is empty.")
    header_row = read_options.header_row
    if header_row is None and read_options.expected:
        naming = max(sample[:_MOST_LINES_ABOVE], key=lambda each: expected_in(each, read_options))
        header_row = naming.line if expected_in(naming, read_options) else None
    below = [record for record in sample if record.line > (header_row or 0)]
    body = Body(below or sample)
    if header_row is None:
        header = _likeliest_header(sample, body)
    else:
        header = next((record for record in sample if record.line == header_row), None)
        if header is None and header_row != NO_HEADER:
            raise InputError(
                f"There are no names in line {header_row:,}. Choose another header row."
            )

    below = [record for record in sample if header is None or record.line > header.line]
    if not below:
        raise InputError("It has a line of names but no rows of data.")
    first = next((r for r in below[:_MOST_LINES_ABOVE] if not _is_caption(r, body)), below[0])
    if read_options.expected:  # however odd the first rows look, they keep their places
        first = Record(header.line + header.height, []) if header else below[0]
    skipped = [record for record in sample if record.line < first.line and record is not header]
    fits_a_row = header and any(len(each.cells) == len(header.cells) for each in below)
    names = (
        header.cells
        if header and read_options.expected and fits_a_row
        else _names(header, below, body)
    )
    return Layout(header, names, first.line, skipped, body)


def _likeliest_header(sample: list[Record], body: Body) -> Record | None:
    """The fullest line of names above the first whole row of data."""
    above: list[Record] = []
    for record in sample[:_MOST_LINES_ABOVE]:
        # Only the first full line gets the benefit of the doubt.
        doubtful = not any(filled(each.cells) >= body.filled for each in above)
        is_names = body.is_names(record.cells) if doubtful else not body.is_data(record.cells)
        if not is_names and filled(record.cells) >= body.filled and len(record.cells) >= body.width:
            break
        if is_names and filled(record.cells) >= min(2, body.filled):
            above.append(record)

    def merit(record: Record) -> tuple[int, int, int]:
        cells = record.cells
        fit = -max(len(cells[: _last_filled(cells)]) - body.width, body.width - len(cells), 0)
        named = {cell for cell in cells if any(map(str.isalnum, cell)) and not is_value(cell)}
        return fit, filled(cells), len(named)

    best = max(above, key=merit, default=None)
    is_title = best is not None and filled(best.cells) < body.filled / 2
    return None if is_title else best


def _is_caption(record: Record, body: Body) -> bool:
    """A line above the data that is none of it: a title, a rule, or a row of units or types."""
    values, words, known, _ = body.votes(record.cells)
    if known or (values and filled(record.cells) > 1):
        return False
    is_rule = all(set(cell) <= set("-=:+_") for cell in record.cells)
    return bool(words) or is_rule or filled(record.cells) < min(2, body.filled)


def _last_filled(cells: list[str]) -> int:
    return max((n + 1 for n, cell in enumerate(cells) if cell), default=0)


def _names(header: Record | None, below: list[Record], body: Body) -> list[str]:
    if header is None:
        return [""] * body.width
    names = header.cells[: _last_filled(header.cells)]
    names[0] = names[0].removeprefix("# ")  # as NumPy writes its header
    rows = [record.cells for record in below if len(record.cells) == body.width]
    used = max(map(_last_filled, rows), default=0)
    if used > len(header.cells):
        has_row_names = len({row[0] for row in rows}) == len(rows)
        if used == len(names) + 1 and has_row_names:  # as R writes a table
            return ["", *names]
        raise InputError(
            f"Line {header.line:,} has {counted(len(names), 'name')}, but the rows below it have "
            f"{used:,} cells. Check the separator, the decimal mark and the header row."
        )
    return names + [""] * (body.width - len(names))
