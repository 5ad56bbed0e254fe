"""A 3D plot that is turned by dragging, painted with QPainter alone."""

from collections.abc import Iterable

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPaintEngine,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from logreg_core.arrays import Matrix
from logreg_core.plotting import Axis3D, Band, Box, Camera, Projection, draw_axes

from .charts import QtCanvas
from .theme import theme

_DEGREES_PER_PIXEL = 0.5
_TURNS = {  # azimuth and elevation, as for a drag in that direction
    Qt.Key.Key_Left: (10, 0),
    Qt.Key.Key_Right: (-10, 0),
    Qt.Key.Key_Up: (0, -6),
    Qt.Key.Key_Down: (0, 6),
}
_MARGIN = 3


def mixed(first: QColor | str, second: QColor | str, share: float) -> QColor:
    """The colour that is this share of the way from the first to the second."""
    a, b = QColor(first), QColor(second)
    ends = (a.red(), b.red()), (a.green(), b.green()), (a.blue(), b.blue())
    return QColor(*(round(start + share * (end - start)) for start, end in ends))


def draw_thin_segments(painter: QPainter, pixels: Matrix, colour: QColor) -> None:
    """Draw many segments, (segments, 2, 2), with a pen that stays on Qt's fast path."""
    if len(pixels):
        is_raster = painter.paintEngine().type() == QPaintEngine.Type.Raster
        is_fast = is_raster and isinstance(painter.device(), QWidget)
        painter.setPen(QPen(colour, 0 if is_fast else 0.7, c=Qt.PenCapStyle.FlatCap))
        lines = pg.Qt.internals.PrimitiveArray(QLineF, 4)
        lines.resize(len(pixels))
        lines.ndarray()[:] = pixels.reshape(-1, 4)
        painter.drawLines(*lines.drawargs())


def draw_bands(
    painter: QPainter,
    projection: Projection,
    bands: Iterable[tuple[Band, QColor]],
    mesh: QColor,
    lines: QColor,
) -> None:
    """Fill each band of a surface in its colour, and draw its mesh and its lines."""
    is_raster = painter.paintEngine().type() == QPaintEngine.Type.Raster
    for band, colour in bands:
        # Antialiasing leaves seams between bands. In a vector file an outline covers them.
        needs_outline = not is_raster and colour.alpha() == 255
        painter.setPen(QPen(colour, 0.6) if needs_outline else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(colour)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawPolygon(pg.functions.arrayToQPolygonF(*projection.pixels(band.outline).T))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw_thin_segments(painter, projection.pixels(band.mesh), mesh)
        draw_thin_segments(painter, projection.pixels(band.lines), lines)


class SurfacePlot(QWidget):
    """Three axes that a drag or the arrow keys turn. Subclasses fill in `draw_contents`."""

    turned = Signal(object)  # with the user's `Camera`, or None after a reset

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setAccessibleDescription("Arrow keys turn the plot, and 0 turns it back.")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(120, 120)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.axes: tuple[Axis3D, Axis3D, Axis3D] | None = None  # None leaves the plot empty
        self.heading = ""
        self.label_boxes: list[Box] = []  # of the ticks and titles, as last drawn
        self.default_camera = Camera()
        self._own_camera: Camera | None = None
        self._pointer: QPointF | None = None  # during a drag
        self._has_focus_ring = False

    @property
    def camera(self) -> Camera:
        return self._own_camera or self.default_camera

    @property
    def area(self) -> QRectF:
        """The plot's rectangle, before any zoom."""
        return QRectF(0, 0, self.width() / theme().zoom, self.height() / theme().zoom)

    def set_camera(self, camera: Camera | None) -> None:
        """Look from this direction, or with None from the default one."""
        self._own_camera = camera
        self.update()

    def draw_contents(self, painter: QPainter, projection: Projection) -> None:
        """Draw what is inside the axes, from back to front."""

    def draw_into(self, painter: QPainter, place: QRectF) -> None:
        """Draw the plot in a rectangle of the size of its `area`."""
        if self.axes is None:
            return
        painter.save()
        painter.translate(place.topLeft())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        canvas = QtCanvas(painter)
        box = Box(_MARGIN, _MARGIN, place.width() - _MARGIN, place.height() - _MARGIN)
        if self.heading:
            x, y = box.centre[0], box.top + canvas.line_height / 2
            heading = canvas.text(self.heading, x, y, align="centre", bold=True, room=box.width)
            box = box._replace(top=heading.bottom)
        projection, self.label_boxes = draw_axes(canvas, box, self.camera, self.axes)
        self.draw_contents(painter, projection)
        painter.restore()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme().card))
            if self._has_focus_ring and self.hasFocus():
                painter.setPen(QColor(theme().tint_border))
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            painter.scale(theme().zoom, theme().zoom)
            self.draw_into(painter, self.area)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pointer = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pointer is not None:
            move = (event.position() - self._pointer) * _DEGREES_PER_PIXEL / theme().zoom
            self._pointer = event.position()
            self._turn_to(self.camera.turned(-move.x(), move.y()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pointer = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._turn_to(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _TURNS:
            self._turn_to(self.camera.turned(*_TURNS[key]))
        elif key in (Qt.Key.Key_0, Qt.Key.Key_Home):
            self._turn_to(None)
        else:
            event.ignore()

    def focusInEvent(self, event: QFocusEvent) -> None:
        by_keyboard = (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        self._has_focus_ring = event.reason() in by_keyboard
        super().focusInEvent(event)

    def _turn_to(self, camera: Camera | None) -> None:
        self.set_camera(camera)
        self.turned.emit(camera)
