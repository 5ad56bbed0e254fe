"""Recognising tables in which each row is an image, with a column for each pixel."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from logreg_core.arrays import Indices, Matrix
from logreg_core.data.table import Column, Table

_MIN_SIDE = 6
_MAX_OTHERS = 2  # the class and a row number may be numbered along with the pixels
_SAMPLE_SIZE = 300
_NUMBER = re.compile(r"[0-9]{1,5}")
_PIXEL_NAME = re.compile(r"pixel|\b(pix|px)(?![a-z])", re.IGNORECASE)
_MIN_CORRELATION, _MIN_EXCESS = 0.25, 0.15
_WIDE = 1.2  # the ratio of the ink's standard deviations, across and down


@dataclass(frozen=True, eq=False)
class PixelGrid:
    """Where each pixel of an image is among a table's columns, and what its values mean."""

    columns: Indices  # (height, width); −1 for a pixel that the table lacks
    background: float
    ink: float  # the value that is furthest from the background

    @cached_property
    def column_set(self) -> frozenset[int]:
        return frozenset(self.columns[self.columns >= 0].tolist())

    def images(self, table: Table, rows: Indices) -> Matrix:
        """These rows as (rows, height, width), from 0 for the background to 1 for full ink."""
        values = _values(table.columns, self.columns, rows)
        return np.nan_to_num((values - self.background) / (self.ink - self.background)).clip(0, 1)

    def sample(self, table: Table) -> Matrix:
        """The images of a few hundred evenly spaced rows."""
        return self.images(table, _sampled_rows(table))


_GRIDS: WeakKeyDictionary[Table, PixelGrid | None] = WeakKeyDictionary()


def pixel_grid(table: Table, features: Iterable[int] | None = None) -> PixelGrid | None:
    """The table's whole image, or None if it has none, or if none of `features` is a pixel."""
    if table not in _GRIDS:
        _GRIDS[table] = _find_grid(table)
    grid = _GRIDS[table]
    return None if grid and features is not None and grid.column_set.isdisjoint(features) else grid


def pixel_columns(table: Table) -> frozenset[int]:
    """The indices of a table's pixel columns. Most tables have none."""
    grid = pixel_grid(table)
    return grid.column_set if grid else frozenset()


def _find_grid(table: Table) -> PixelGrid | None:
    if len(table.columns) < _MIN_SIDE**2 or not table.n_rows:
        return None
    # Names that differ only in their numbers: pattern → numbers → column.
    groups: dict[str, dict[tuple[int, ...], int]] = defaultdict(dict)
    for n, column in enumerate(table.columns):
        name = column.original_name or column.name
        if column.kind == "number" and not column.formula:
            groups[_NUMBER.sub("0", name)][tuple(map(int, _NUMBER.findall(name)))] = n
    pattern = max(groups, key=lambda each: len(groups[each]), default="")
    if len(groups[pattern]) < _MIN_SIDE**2:
        return None
    is_named, rows = bool(_PIXEL_NAME.search(pattern)), _sampled_rows(table)
    layouts = [
        (layout, _values(table.columns, layout, rows))
        for layout in _layouts(table.columns, groups[pattern], is_named)
        if min(layout.shape) >= _MIN_SIDE
    ]
    if not layouts:
        return None
    layout, values = max(layouts, key=lambda each: _correlation(each[1], each[1].shape[2]))
    present = values[~np.isnan(values)]
    if not len(present) or present.min() == present.max():
        return None
    # A name settles it, unless the width had to be guessed.
    has_known_shape = pattern.count("0") == 2 or layout.shape[0] == layout.shape[1]
    if not ((is_named and has_known_shape) or _look_like_images(values)):
        return None
    levels, counts = np.unique(present, return_counts=True)
    # A photograph has no plain background, and is measured from its lowest value.
    background = float(levels[counts.argmax() if counts.max() > 0.2 * len(present) else 0])
    ink = max(levels[-1], levels[0], key=lambda end: abs(end - background))
    grid = PixelGrid(layout, background, float(ink))
    return replace(grid, columns=layout.T) if _are_sideways_digits(table, grid) else grid


def _layouts(
    columns: Sequence[Column], numbered: dict[tuple[int, ...], int], is_named: bool
) -> Iterator[Indices]:
    """The grids of column indices that the numbers in the columns' names allow."""
    numbers = np.array(list(numbered))
    first = numbers.min(axis=0)
    shape = numbers.max(axis=0) - first + 1
    if len(shape) > 2 or math.prod((shape + first * is_named).tolist()) > 3 * len(numbers):
        return
    slots = np.full(shape, -1)
    slots[tuple((numbers - first).T)] = list(numbered.values())
    size, side = slots.size, math.isqrt(slots.size)
    if slots.ndim == 2:
        yield slots
    elif is_named and size > len(numbers):  # the constant pixels have been removed
        slots = np.pad(slots, (max(first[0] - 1, 0), 0), constant_values=-1)
        least = math.isqrt(len(slots) - 1) + 1
        for side in range(least, least + 4):
            yield np.pad(slots, (0, side**2 - len(slots)), constant_values=-1).reshape(side, side)
    elif size == side**2:
        yield slots.reshape(side, side)
    elif is_named:
        widths = range(math.isqrt(size // 2), math.isqrt(2 * size) + 1)
        yield from (slots.reshape(-1, width) for width in widths if size % width == 0)
    elif size - side**2 <= _MAX_OTHERS:

        def evidence(start: int) -> tuple[bool, float]:
            """Whether the other columns include a class, and how much they vary. Corners don't."""
            others = [columns[n] for n in np.delete(slots, slice(start, start + side**2))]
            has_class = any((each.n_distinct or 0) > 1 and each.is_whole for each in others)
            return has_class, -sum(map(_share_of_mode, others))

        start = max(range(size - side**2 + 1), key=evidence)
        yield slots[start : start + side**2].reshape(side, side)


def _share_of_mode(column: Column) -> float:
    return float(np.unique(column.values, return_counts=True)[1].max() / len(column.values))


def _sampled_rows(table: Table) -> Indices:
    return np.arange(0, table.n_rows, 1 + table.n_rows // _SAMPLE_SIZE)


def _values(columns: Sequence[Column], layout: Indices, rows: Indices) -> Matrix:
    """The cells of some rows as (rows, height, width), with NaN for a missing one."""
    missing = np.full(len(rows), np.nan)
    cells = [columns[n].values[rows] if n >= 0 else missing for n in layout.ravel().tolist()]
    return np.array(cells).T.reshape(len(rows), *layout.shape)


def _correlation(values: Matrix, lag: int) -> float:
    """The pooled correlation between each column and the one that is `lag` further on."""
    flat = np.nan_to_num(values.reshape(len(values), -1))
    flat /= np.abs(flat).max() or 1
    flat -= flat.mean(axis=0)
    return float(np.sum(flat[:, lag:] * flat[:, :-lag]) / (np.sum(flat**2) or 1))


def _look_like_images(values: Matrix) -> bool:
    """Whether the columns share a range, vary little in the corners, and resemble those below.

    The columns of a spectrum or a time series differ more the further apart they are.
    """
    lows, highs = np.fmin.reduce(values), np.fmax.reduce(values)
    low, high = np.nanmin(lows), np.nanmax(highs)
    margin, width = (high - low) / 5, values.shape[2]
    variances = np.nan_to_num((values - low) / (high - low)).var(axis=0)
    between, below = (_correlation(values, lag) for lag in (width // 2, width))
    return bool(
        np.mean((lows < low + margin) & (highs > high - margin)) > 0.25
        and variances[[0, 0, -1, -1], [0, -1, 0, -1]].mean() < variances.mean() / 2
        and below > max(_MIN_CORRELATION, between + _MIN_EXCESS)
    )


def _are_sideways_digits(table: Table, grid: PixelGrid) -> bool:
    """Whether ten classes of wide images are digits stored by column, as MATLAB and EMNIST do."""
    ends = {0, len(table.columns) - 1, table.target or 0} - grid.column_set
    if not any(table.columns[n].n_distinct == 10 for n in ends):
        return False
    ink = grid.sample(table).sum(axis=0)
    down, across = (np.cov(np.arange(len(w)), aweights=w, ddof=0) for w in (ink.sum(1), ink.sum(0)))
    return bool(across > _WIDE**2 * down)
