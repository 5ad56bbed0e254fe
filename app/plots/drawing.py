"""Lines and tags, in pixels."""

from collections.abc import Iterable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from logreg_core.arrays import Indices, Matrix
from logreg_core.data.problem import Problem

from ..markers import draw_markers
from ..theme import theme

_SHIFTS = [*(-n / 4 for n in range(32)), *(n / 4 for n in range(1, 32))]  # in lines; up comes first


def draw_segments(painter: QPainter, pixels: Matrix, colour: QColor, width: float) -> None:
    """`pixels` is (segments, 2, 2). Qt draws these far faster than one wide jagged path."""
    painter.setPen(
        QPen(colour, width * theme().boldness, Qt.PenStyle.SolidLine, Qt.PenCapStyle.SquareCap)
    )
    painter.drawLines([QLineF(*ends) for ends in pixels.reshape(-1, 4).tolist()])


def dashed(pixels: Matrix, dash: float = 6) -> Matrix:
    """Dashes along loose segments. A pen's pattern would start afresh on each, and look solid."""
    start, reach = pixels[:, 0], pixels[:, 1] - pixels[:, 0]
    each, along = np.arange(len(pixels)), np.abs(reach).argmax(axis=1)
    origin, run = start[each, along] / (2 * dash), reach[each, along] / (2 * dash)
    # The dashes are where the coordinate that changes most is in the first half of a period.
    first = np.floor(np.minimum(origin, origin + run))
    counts = (np.floor(np.maximum(origin, origin + run)) - first + 1).astype(int) * (run != 0)
    owner = np.repeat(each, counts)
    period = first[owner] + np.arange(len(owner)) - np.repeat(np.cumsum(counts) - counts, counts)
    shares = np.clip((period[:, None] + (0, 0.5) - origin[owner, None]) / run[owner, None], 0, 1)
    dashes: Matrix = start[owner, None] + shares[..., None] * reach[owner, None]
    return dashes[np.flatnonzero(shares[:, 0] != shares[:, 1])]


def draw_line(painter: QPainter, points: Matrix, colour: QColor, width: float) -> None:
    """Through `points`, which is (points, 2)."""
    if width > 1:
        draw_segments(painter, np.stack((points[:-1], points[1:]), axis=1), colour, width)
    else:
        painter.strokePath(pg.arrayToQPath(*points.T, finiteCheck=False), QPen(colour, width))


def draw_rows(
    painter: QPainter, problem: Problem, rows: Indices, pixels: Matrix, size: float
) -> None:
    """Draw each row's class marker at its pixel, hollow for a test row."""
    labels, is_test = problem.labels[rows], rows >= problem.train.n_rows
    # The smallest class goes on top, where it cannot be buried.
    present, counts = np.unique(labels, return_counts=True)
    for label in present[np.argsort(-counts, kind="stable")]:
        level = problem.classes.levels[label]
        draw_markers(painter, pixels[(labels == label) & ~is_test], level, "solid", size)
        draw_markers(painter, pixels[(labels == label) & is_test], level, "hollow", size)


def thinned(points: Matrix) -> Matrix:
    """Without those that are within a pixel or two of the one before."""
    cells = points // 2
    kept: Matrix = points[
        np.append(np.diff(cells, axis=0).any(axis=1), True) | (np.arange(len(points)) == 0)
    ]
    return kept


def faded(colour: QColor | str, opacity: float) -> QColor:
    colour = QColor(colour)
    colour.setAlphaF(opacity)
    return colour


class LabelPlacer:
    """Short texts that stay inside an area, and keep clear of each other."""

    def __init__(self, painter: QPainter, area: QRectF) -> None:
        self._painter, self._area = painter, area
        self._written: list[QRectF] = []

    def write_all(self, tags: Iterable[tuple[str, Matrix, QColor | str]]) -> None:
        """From the lowest up, so that those which have to move stay in order."""
        distinct = {(text, *at.round()): (text, at, colour) for text, at, colour in tags}
        for tag in sorted(distinct.values(), key=lambda each: -each[1][1]):
            self.write(*tag)

    def write(self, text: str, at: Matrix, colour: QColor | str, must: bool = True) -> None:
        """To the right of a point. Where that is taken, it moves if it `must` be written."""
        metrics, area = self._painter.fontMetrics(), self._area
        wanted = QRectF(0, 0, metrics.horizontalAdvance(text) + 4, metrics.height() - 2)
        wanted.moveCenter(QPointF(at[0] + wanted.width() / 2, at[1]))
        wanted.moveLeft(max(area.left(), min(wanted.left(), area.right() - wanted.width())))
        wanted.moveTop(max(area.top(), min(wanted.top(), area.bottom() - wanted.height())))
        for shift in _SHIFTS if must else [0]:
            place = wanted.translated(0, shift * wanted.height())
            if area.contains(place) and not any(map(place.intersects, self._written)):
                self._painter.fillRect(place.adjusted(0, 1, 0, -1), faded(theme().card, 0.85))
                self._painter.setPen(QColor(colour))
                self._painter.drawText(
                    place, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text
                )
                if shift and area.contains(*at):
                    self._painter.setPen(QPen(faded(colour, 0.6), 1))
                    self._painter.drawLine(
                        QLineF(at[0] - 4, at[1], place.left(), place.center().y())
                    )
                self._written.append(place)
                return
