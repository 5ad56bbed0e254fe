"""From places on a plane to the cells of the rows that are put there by hand."""

import math
from collections.abc import Mapping

import numpy as np

from logreg_core.analysis.inputs import inputs_of
from logreg_core.analysis.plane import Plane
from logreg_core.arrays import Matrix, Vector
from logreg_core.data.problem import Problem
from logreg_core.data.table import Table

MOST_ROWS, MOST_CELLS = 30_000, 2_000_000


def why_too_large(table: Table) -> str:
    if table.n_rows > MOST_ROWS or table.n_rows * len(table.columns) > MOST_CELLS:
        return (
            f"Points can be edited in tables of up to {MOST_ROWS:,} rows and {MOST_CELLS:,} cells."
        )
    return ""


def why_not_editable(problem: Problem) -> str:
    if problem.task.cut is not None:
        return "These classes are cut from a number, so the points cannot be edited."
    return why_too_large(problem.table)


def why_no_placing(plane: Plane) -> str:
    if any(axis.column.formula for axis in plane.axes):
        return "An added feature follows from others. Plot those to place a point."
    return ""


def cells_at(plane: Plane, places: Matrix) -> dict[int, Vector]:
    """`places` is (rows, xy). Numbers get no more digits than the plot can tell apart."""
    return {
        axis.feature: axis.values_at(at).round(3 - math.floor(math.log10(np.ptp(axis.span))))
        for axis, at in zip(plane.axes, places.T, strict=True)
        if axis.feature is not None
    }


def new_rows_at(
    plane: Plane, places: Matrix, level: int, slice_values: Mapping[int, float]
) -> dict[int, Vector]:
    """They lie in the slice on show: features off the axes are held, or else typical."""
    problem = plane.problem
    others = {each.feature: each.central for each in inputs_of(problem, plane.off_axis)}
    others |= {feature: slice_values[feature] for feature in others.keys() & slice_values.keys()}
    others[problem.task.target] = level
    alike = {feature: np.full(len(places), value, float) for feature, value in others.items()}
    return alike | cells_at(plane, places)
