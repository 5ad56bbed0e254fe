"""A table's cells, still untyped, and the lines among them that are not rows of data."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from logreg_core.arrays import Indices, Mask
from logreg_core.data.labels import tidy
from logreg_core.data.reading.layout import Layout, filled
from logreg_core.data.source import ReadOptions
from logreg_core.messages import counted, listed, quoted

_TOTAL = re.compile(
    r"(grand |sub)?(total[es]?|sum|summe|somme|suma|gesamt|mean|average|avg|mittelwert|moyenne"
    r"|median?|sd|std|st\.? ?dev|variance|min|max|minimum|maximum|count)\W*",
    re.IGNORECASE,
)
_LONGEST_FOOTER = 20


@dataclass(frozen=True, eq=False)
class Cells:
    layout: Layout
    frame: pl.DataFrame  # stripped strings, null where empty; or numbers, where all were plain
    lines: Indices  # where each row is in the file
    line_word: str = "line"
    decimal: str = "."  # of the columns that are numbers already
    missing_text: str = ""  # what the gaps in those columns held
    # In a file to score, why some rows are no rows of data.
    faults: Mapping[str, Mask] = field(default_factory=dict)

    def where(self, rows: Indices, most: int = 5) -> str:
        """ "line 4", or "lines 4, 9 and 12"."""
        numbers = [f"{line:,}" for line in self.lines[rows[:most]]]
        numbers += [f"{len(rows) - most:,} more"] if len(rows) > most else []
        return f"{self.line_word}{'s' * (len(rows) > 1)} {listed(numbers)}"

    def without(self, rows: Mask) -> "Cells":
        if not rows.any():
            return self
        return replace(self, frame=self.frame.filter(~rows), lines=self.lines[~rows])

    def texts(self, row: int) -> list[str]:
        cells = self.frame.row(row)
        return [f"{cell:.15g}" if isinstance(cell, float) else cell or "" for cell in cells]


def stripped(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(pl.col(pl.String).str.strip_chars().replace("", None))


def data_rows(cells: Cells, read_options: ReadOptions, notes: list[str]) -> Cells:
    """Without empty rows, repeats of the header, remarks and footers, unless a model waits."""
    counts = np.full(len(cells.lines), cells.frame.width)
    for column in cells.frame:
        if column.has_nulls():
            counts -= column.is_null().to_numpy()
    is_empty = counts == 0
    if read_options.expected:
        rows = np.flatnonzero(counts).max(initial=-1) + 1
        cells, counts = cells.without(np.arange(len(counts)) >= rows), counts[:rows]
        is_total = _totals_to_leave_unscored(cells, counts, read_options)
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
    body = cells.layout.body
    is_remark = first.str.contains(r"^(#|//)\s").fill_null(False).to_numpy() & (
        counts < body.filled
    )
    if body.filled > 2 or body.votes(["word"])[1]:
        is_word = first.str.contains(r"^[^#]*\p{L}{3}|^[-=_*`]{3}").fill_null(False).to_numpy()
        is_remark |= is_word & (counts == 1) & (body.filled > 1)
    return np.asarray(is_remark)


def _totals_to_leave_unscored(cells: Cells, counts: Indices, read_options: ReadOptions) -> Mask:
    """Remarks and totals in a file to score. A whole row is data, unless it sums those above."""
    first, found = cells.frame.to_series(0), _footer(cells, counts)
    for row in np.flatnonzero(found & (counts == cells.frame.width)).tolist():
        found[row] = _sums_those_above(cells.frame, row)
    if read_options.expected.get(tidy(cells.layout.names[0]).casefold()) == "category":
        found &= counts > 1  # a lone word there is a level, in a row with gaps
    else:
        found |= _remarks(cells, counts)
    if first.dtype == pl.String:
        is_total = first.str.contains(r"(?i)^(grand |sub-?)?totals?\W*$").fill_null(False)
        found |= is_total.to_numpy() & (counts < max(cells.frame.width, 2))
    return found


def _footer(cells: Cells, counts: Indices) -> Mask:
    """Totals, sources and the like, under the last row of data."""
    body, is_footer = cells.layout.body, np.zeros(len(counts), bool)
    leads = []
    for row in np.flatnonzero(counts)[: -_LONGEST_FOOTER - 1 : -1].tolist():
        texts = cells.texts(row)
        lead = next(n for n, text in enumerate(texts) if text)
        is_total = _TOTAL.fullmatch(texts[lead]) and not body.votes(texts[: lead + 1])[2]
        values, words, known, _ = body.votes(texts)
        is_prose = words and not known and (filled(texts) < body.filled or words > values)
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
