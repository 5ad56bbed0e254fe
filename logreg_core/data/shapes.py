"""Generated tables of two features, each with a well-known shape."""

from collections.abc import Callable

import numpy as np

from logreg_core.arrays import Indices, Matrix, Vector
from logreg_core.data.source import Shape
from logreg_core.data.table import Column, Table
from logreg_core.messages import InputError

FEWEST_ROWS, MOST_ROWS = 10, 1_000_000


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
    if shape.name not in SHAPES:
        raise InputError(f"Size and noise are only for generated tables: {', '.join(SHAPES)}.")
    if not (FEWEST_ROWS <= shape.rows <= MOST_ROWS and float(shape.rows).is_integer()):
        raise InputError(f"Rows must be a whole number from {FEWEST_ROWS} to {MOST_ROWS:,}.")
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
