"""Widgets for charts that hold images, one of which can be drawn on."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QMouseEvent,
    QPaintEngine,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
)

from logreg_core.arrays import Matrix
from logreg_core.plotting import Box, ImageChart, PadChart, Tile

from .basic import button
from .charts import ChartView, QtCanvas, qt_colour
from .layouts import column, row
from .theme import theme

_EXPORTED_SIDE = 256  # pixels; viewers of SVG and PDF blur a smaller image as they enlarge it
_PEN_SHARE = 0.06  # of the pad's side


class ImageChartView(ChartView):
    """Shows an `ImageChart`, and paints its tiles."""

    def paint_over(self, painter: QPainter) -> None:
        """Paint what the chart's canvas cannot, before any zoom."""
        if not isinstance(self.chart, ImageChart):
            return
        is_raster = painter.paintEngine().type() == QPaintEngine.Type.Raster
        for tile in self.chart.tiles(QtCanvas(painter), self.box):
            image = _image_of(tile)
            if not is_raster:
                image = image.scaled(image.size() * (1 + _EXPORTED_SIDE // image.width()))
            painter.drawImage(_rectangle(tile.box), image)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.scale(theme().zoom, theme().zoom)
            self.paint_over(painter)

    def draw_into(self, painter: QPainter, place: QRectF) -> None:
        super().draw_into(painter, place)
        painter.save()
        painter.translate(place.topLeft())
        self.paint_over(painter)
        painter.restore()


class DrawingPad(ImageChartView):
    """Shows a `PadChart`, and collects the strokes that are drawn in its square."""

    strokes_changed = Signal()

    def __init__(self) -> None:
        super().__init__("Drawing pad")
        self.strokes: list[Matrix] = []  # each is (points, 2), from 0 to 1 across the square
        self._is_drawing = False
        self._clear = button("Clear", "Erase the drawing", self.clear, "link")
        self._clear.setEnabled(False)
        self.setLayout(column(row(None, self._clear), None, margins=(0, 2, 0, 0)))

    @property
    def square(self) -> QRectF:
        """The area to draw in, before any zoom."""
        if not isinstance(self.chart, PadChart):
            return QRectF()
        return _rectangle(self.chart.pad(QtCanvas(QPainter()), self.box))

    def clear(self) -> None:
        self._is_drawing = False
        self._set_strokes([])

    def paint_over(self, painter: QPainter) -> None:
        super().paint_over(painter)
        square = self.square
        pen = QPen(QColor(theme().text), _PEN_SHARE * square.width())
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(square)
        for stroke in self.strokes:
            points = stroke * square.width() + (square.left(), square.top())
            points = np.vstack((points, points[-1] + 0.01))  # so that a click leaves a dot
            painter.drawPolyline(QPolygonF([QPointF(x, y) for x, y in points.tolist()]))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._is_in_square(event):
            self._is_drawing = True
            self._set_strokes([*self.strokes, self._point_at(event)])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        shapes = Qt.CursorShape
        self.setCursor(shapes.CrossCursor if self._is_in_square(event) else shapes.ArrowCursor)
        if self._is_drawing and event.buttons() & Qt.MouseButton.LeftButton:
            *earlier, last = self.strokes
            self._set_strokes([*earlier, np.vstack((last, self._point_at(event)))])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._is_drawing = False

    def _is_in_square(self, event: QMouseEvent) -> bool:
        return self.square.contains(event.position() / theme().zoom)

    def _point_at(self, event: QMouseEvent) -> Matrix:
        square = self.square
        place = (event.position() / theme().zoom - square.topLeft()) / max(square.width(), 1)
        return np.array([[place.x(), place.y()]]).clip(0, 1)

    def _set_strokes(self, strokes: list[Matrix]) -> None:
        self.strokes = strokes
        self._clear.setEnabled(bool(strokes))
        self.strokes_changed.emit()


def _rectangle(box: Box) -> QRectF:
    return QRectF(box.left, box.top, box.width, box.height)


def _image_of(tile: Tile) -> QImage:
    positive, negative = (np.uint32(qt_colour(c).rgb() & 0xFFFFFF) for c in tile[2:])
    opacity = (255 * np.abs(tile.values).clip(0, 1)).astype(np.uint32)
    pixels = np.ascontiguousarray(opacity << 24 | np.where(tile.values < 0, negative, positive))
    image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_ARGB32)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
