"""The colour and shape of each class, the same in every view."""

import math
from functools import lru_cache
from typing import Literal

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPaintEngine, QPainter, QPainterPath, QPen, QPixmap, QPolygonF

from logreg_core.arrays import Matrix
from logreg_core.data.classes import REST

from .theme import Theme, theme

MarkerStyle = Literal["solid", "hollow", "ring", "selected", "cross", "handle", "arrow"]

# Corners, turn in degrees, outer radius, and inner radius for a star. There are 8 shapes and 7
# colours, so the first 56 classes all differ.
_SHAPES = (
    (32, 0, 0.95, None),
    (3, 0, 1.25, None),
    (4, 45, 1.2, None),
    (4, 0, 1.2, None),
    (3, 180, 1.25, None),
    (5, 0, 1.4, 0.7),
    (4, 45, 1.45, 0.6),
    (3, 90, 1.25, None),
)
_SHAPE_OF_REST = (6, 0, 1.0, None)


def colour_of(level: int) -> QColor:
    colours = theme().classes
    return QColor(theme().rest if level == REST else colours[level % len(colours)])


def marker(level: int, look: MarkerStyle = "solid", size: float = 9, ratio: float = 2) -> QPixmap:
    """A square picture with the marker at its centre, for a screen of this pixel ratio."""
    return _marker(level, look, size, ratio, theme())


def ghost_colour(number: int) -> QColor:
    """Of a pinned run."""
    return QColor(theme().ghosts[number % len(theme().ghosts)])


def draw_markers(
    painter: QPainter, pixels: Matrix, level: int, look: MarkerStyle = "solid", size: float = 9
) -> None:
    """Draw a marker centred on each of `pixels`, which is (points, 2)."""
    centres = pixels[np.abs(pixels).sum(axis=1) < 1e6]
    if painter.paintEngine().type() == QPaintEngine.Type.Raster:  # stamping a picture is faster
        picture = marker(level, look, size, round(painter.deviceTransform().m11(), 2))
        for x, y in (centres - picture.deviceIndependentSize().width() / 2).tolist():
            painter.drawPixmap(QPointF(x, y), picture)
        return
    for x, y in centres.tolist():
        painter.save()
        painter.translate(x, y)
        _draw(painter, level, look, size, theme())
        painter.restore()


@lru_cache(2048)
def _marker(level: int, look: MarkerStyle, size: float, ratio: float, colours: Theme) -> QPixmap:
    is_shape = look in ("solid", "hollow")
    side = 2 * math.ceil(size * (0.72 if is_shape else 1) + (1 if is_shape else 2))
    picture = QPixmap(round(side * ratio), round(side * ratio))
    picture.setDevicePixelRatio(ratio)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(side / 2, side / 2)
        _draw(painter, level, look, size, colours)
    return picture


def _draw(painter: QPainter, level: int, look: MarkerStyle, size: float, colours: Theme) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if look == "ring":
        painter.setOpacity(1 if size > 7 else 0.7)  # small rings come in crowds
        painter.setPen(QPen(QColor(colours.danger), size / 6))
        painter.drawEllipse(QPointF(), 0.92 * size, 0.92 * size)
    elif look == "selected":
        painter.setPen(QPen(QColor(colours.text), 2))
        painter.drawRoundedRect(-round(size), -round(size), 2 * round(size), 2 * round(size), 3, 3)
    elif look == "cross":
        for colour, width in ((colours.card, size / 2), (colours.text, size / 4.4)):
            painter.setPen(QPen(QColor(colour), width))
            reach = size - 2
            painter.drawLines([QLineF(-reach, 0, reach, 0), QLineF(0, -reach, 0, reach)])
    elif look == "arrow":
        painter.setPen(QPen(QColor(colours.danger), 1.8))
        painter.drawLines(
            [QLineF(size, 0, x * size, y * size) for x, y in ((-1, 0), (0.3, 0.6), (0.3, -0.6))]
        )
    elif look == "handle":
        painter.setPen(QPen(QColor(colours.accent), 3))
        painter.setBrush(QColor(colours.card))
        painter.drawEllipse(QPointF(), size - 1, size - 1)
    elif look == "hollow":
        painter.setPen(QPen(colour_of(level), size / 5.5))
        painter.setBrush(QColor(colours.card))
        painter.drawPath(_outline(level, size * 0.42))
    else:
        outline = _outline(level, size * 0.47)
        painter.strokePath(outline, QPen(QColor(colours.card), size / 6))
        painter.fillPath(outline, colour_of(level))


def _outline(level: int, radius: float) -> QPainterPath:
    corners, turn, outer, inner = _SHAPE_OF_REST if level == REST else _SHAPES[level % len(_SHAPES)]
    reaches = [outer] * corners if inner is None else [outer, inner] * corners
    points = []
    for n, reach in enumerate(reaches):
        angle = math.radians(turn + 360 * n / len(reaches))
        points.append(QPointF(math.sin(angle), -math.cos(angle)) * radius * reach)
    path = QPainterPath()
    path.addPolygon(QPolygonF(points))
    path.closeSubpath()
    return path
