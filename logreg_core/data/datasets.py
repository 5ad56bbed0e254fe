"""The built-in tables, stored or generated. They need no Polars, so the window opens sooner."""

import csv
from collections.abc import Callable
from dataclasses import replace
from importlib.resources import files
from string import ascii_uppercase

import numpy as np

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.in_memory import column_from
from logreg_core.data.source import Shape
from logreg_core.data.table import Column, Table
from logreg_core.errors import InputError

# Name → title, and the pair that the table is customarily plotted on. The class comes last.
_STORED = {
    "iris": ("Iris", (2, 3)),
    "penguins": ("Penguins", None),
    "wine": ("Wine", None),
    "breast-cancer": ("Breast cancer", None),
    "digits": ("Digits", None),
    "four-flowers": ("Four flowers", (2, 3)),
}

# Name → what one row is, and the question that the table asks.
SUBJECTS = {
    "iris": ("flower", "Which species is a flower, judging by its measurements?"),
    "four-flowers": ("flower", "Which species is a flower, judging by its measurements?"),
    "penguins": ("penguin", "Which species is a penguin, judging by its measurements?"),
    "wine": ("wine", "Which cultivar is a wine from, judging by its chemistry?"),
    "breast-cancer": ("tumour", "Is a tumour malignant, judging by its cell nuclei?"),
    "digits": ("digit", "Which digit was written, judging by its pixels?"),
}
MIN_ROWS, MAX_ROWS = 10, 1_000_000
CANVAS = "canvas"  # for the window alone, since it has no rows

_EXTENT = (0.0, 10.0)
MAX_CANVAS_CLASSES = 8


def _on_circle(turns: Vector) -> Matrix:
    return np.array([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)])


def _blobs(labels: Indices, random: np.random.Generator) -> Matrix:
    return 0.5 * _on_circle(labels / 3 + 0.1)


def _moons(labels: Indices, random: np.random.Generator) -> Matrix:
    arc = _on_circle(random.random(len(labels)) / 2) - np.array([[0.5], [0.25]])
    return np.asarray(np.where(labels, -arc, arc))


def _circles(labels: Indices, random: np.random.Generator) -> Matrix:
    ring = _on_circle(random.random(len(labels)))
    return np.where(labels, 0.5 * ring, 1.4 * ring)


def _xor(labels: Indices, random: np.random.Generator) -> Matrix:
    side = random.choice([-1, 1], len(labels))
    corners: Matrix = np.array([side, np.where(labels, -side, side)], float)
    return corners * random.uniform(0.2, 1.2, corners.shape)


def _rare(labels: Indices, random: np.random.Generator) -> Matrix:
    return random.normal(0.7 * labels, 0.45, (2, len(labels)))


# Name → title, the labels in turn, and the noiseless (2, rows) positions for given labels.
SHAPES: dict[str, tuple[str, tuple[int, ...], Callable[[Indices, np.random.Generator], Matrix]]] = {
    "blobs": ("Blobs", (0, 1, 2), _blobs),
    "moons": ("Moons", (0, 1), _moons),
    "circles": ("Circles", (0, 1), _circles),
    "xor": ("XOR", (0, 1), _xor),
    "rare": ("Rare class", (1, *(0,) * 19), _rare),
}


def generate(shape: Shape) -> Table:
    """A synthetic table of two features and a class, from a fixed seed."""
    if shape.name not in SHAPES:
        raise InputError(f"Size and noise are only for generated tables: {', '.join(SHAPES)}.")
    if not (MIN_ROWS <= shape.rows <= MAX_ROWS and float(shape.rows).is_integer()):
        raise InputError(f"Rows must be a whole number from {MIN_ROWS} to {MAX_ROWS:,}.")
    if not 0 <= shape.noise <= 10:
        raise InputError("Noise must be between 0 and 10.")
    title, turns, positions = SHAPES[shape.name]
    random = np.random.default_rng(0)
    labels = np.resize(turns, int(shape.rows))
    clean = positions(labels, random)
    x1, x2 = (clean + shape.noise * random.standard_normal(clean.shape)).round(6)
    target = Column("class", "category", labels.astype(float), tuple("ABC"[: 1 + max(turns)]))
    columns = Column("x1", "number", x1), Column("x2", "number", x2), target
    return Table(title, columns, target=2, first_pair=(0, 1))


BUILT_IN = {name: about[0] for name, about in (_STORED | SHAPES).items()}


def stored_table(name: str) -> Table:
    """One of the real data sets that come with the app."""
    text = (files("logreg_assets") / "data" / f"{name}.csv").read_text(encoding="utf-8")
    columns = tuple(_column(*cells) for cells in zip(*csv.reader(text.splitlines()), strict=True))
    title, first_pair = _STORED[name]
    return Table(title, columns, target=len(columns) - 1, first_pair=first_pair)


def _column(title: str, *cells: str) -> Column:
    name, _, unit = title.removesuffix(")").partition(" (")
    values = cells if cells[0][0].isalpha() else np.array([float(cell or "nan") for cell in cells])
    return replace(column_from(name, values), unit=unit, given=None)


def empty_canvas() -> Table:
    """A table of two features and two classes with no rows, for drawing points by hand."""
    none = np.empty(0)
    x1, x2 = (Column(name, "number", none, extent=_EXTENT) for name in ("x1", "x2"))
    columns = x1, x2, Column("class", "category", none, ("A", "B"))
    return Table("Empty canvas", columns, target=2, first_pair=(0, 1), is_canvas=True)


def with_another_class(canvas: Table) -> Table:
    """The canvas with one more class."""
    x1, x2, classes, *added = canvas.columns
    more = replace(classes, levels=tuple(ascii_uppercase[: len(classes.levels) + 1]))
    return replace(canvas, columns=(x1, x2, more, *added))


def evenly_covered(canvas: Table) -> Table:
    """A grid of rows over the canvas, to fit the scaling on while it has too few of its own."""
    across, up = np.meshgrid(*2 * [np.linspace(*_EXTENT, 12)])
    labels = np.arange(across.size, dtype=float) % len(canvas.columns[2].levels)
    values = {0: across.ravel(), 1: up.ravel(), 2: labels}
    columns = (
        replace(column, values=column.formula.evaluate(values) if column.formula else values[n])
        for n, column in enumerate(canvas.columns)
    )
    return replace(canvas, columns=tuple(columns), fixed_splits={})
