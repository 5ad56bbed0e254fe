"""A plot with axes, whose contents are layers painted in pixels."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QGuiApplication,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QResizeEvent,
)
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from logreg_core.arrays import Matrix, Vector
from logreg_core.formatting import shortened
from logreg_core.plotting import Span, even_ticks, nonsingular

from .basic import escaped, label, restyle
from .glossary import Term, TermTips, terms_in
from .theme import theme

_PANS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}
_ZOOMS = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}


class TickAxis(pg.AxisItem):  # type: ignore[misc]
    """An axis with ticks at round numbers, or at the levels of a categorical feature."""

    def __init__(self, side: str) -> None:
        super().__init__(side)
        self._levels: Sequence[str] | None = None
        self._texts: dict[float, str] = {}

    def set_levels(self, levels: Sequence[str] | None) -> None:
        if levels != self._levels:
            self._levels, self.picture = levels, None
            self.update()

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        is_vertical = self.orientation == "left"
        pixels = self.height() if is_vertical else self.width()  # as they are before any zoom
        if self._levels is None:
            n_ticks = max(4.5, pixels / (50 if is_vertical else 60))
            ticks = even_ticks(*nonsingular(low, high), n_ticks)
        else:
            shown = range(max(0, math.ceil(low)), min(len(self._levels), math.floor(high) + 1))
            shown = shown[:: 1 + int(len(shown) * (16 if is_vertical else 30) / max(pixels, 1))]
            letters = 14 if is_vertical else max(3, int(pixels / max(len(shown), 1) / 8))
            ticks = [(n, shortened(self._levels[n], letters)) for n in shown]
        self._texts = dict(ticks)
        return [(1.0, list(self._texts))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [self._texts[value] for value in values]


class Layer(QGraphicsItem):
    """An item that covers the plot area and draws in pixels, so lines stay sharp at any zoom."""

    def __init__(self, box: QGraphicsItem, draw: Callable[[QPainter], None]) -> None:
        super().__init__(box)
        self._draw = draw
        self._area = QRectF()
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)

    def cover(self, area: QRectF) -> None:
        """Resize the layer to this area."""
        self.prepareGeometryChange()
        self._area = area
        self.update()

    def boundingRect(self) -> QRectF:
        return self._area

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        if self._area.isEmpty():
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(QGuiApplication.font())  # the view zooms it with all else
        self._draw(painter)


class PlotCanvas(pg.GraphicsView):  # type: ignore[misc]
    """A plot area with two axes, layers, pan and zoom, and a readout beside the pointer."""

    moved = Signal()  # panned or zoomed by the user
    reset_requested = Signal()  # the user pressed the key that resets the zoom

    def __init__(self, axes: dict[str, pg.AxisItem]) -> None:
        super().__init__()
        # A PlotItem would add menus and forms that are never shown, and take 20 ms to make.
        self.axes, self.box = axes, pg.ViewBox(enableMenu=False)
        grid = pg.GraphicsLayout()
        grid.setContentsMargins(4, 6, 1, 5)
        grid.setSpacing(0)
        grid.addItem(axes["left"], 0, 0)
        grid.addItem(self.box, 0, 1)
        grid.addItem(axes["bottom"], 1, 1)
        self.setCentralItem(grid)
        # Or Qt would paint the cards behind it, every frame.
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.box.disableAutoRange()
        self.box.sigResized.connect(self._resize_layers)
        self.box.sigRangeChangedManually.connect(lambda: self.moved.emit())
        self._pressed_at: QPointF | None = None
        self._titles_key: object = None
        self._layers: list[Layer] = []
        self.pointer: QPointF | None = None  # in the plot area's pixels
        self.readout = label(name="readout")
        self.readout.setParent(self)
        self.readout.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.readout.hide()
        TermTips(self.viewport(), self._terms_at)
        for axis in axes.values():
            axis.linkToView(self.box)
            axis.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(tickLength=4, tickTextOffset=4, maxTickLevel=0, tickAlpha=255)

    def add_layer(self, draw: Callable[[QPainter], None], cached: bool = False) -> Layer:
        """Add a layer on top, painted by `draw`. A `cached` one is repainted only on `update`."""
        layer = Layer(self.box, draw)
        if cached:
            layer.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self._layers.append(layer)
        return layer

    def set_titles(self, across: str, up: str) -> None:
        """Set the x and y titles, and apply the theme's colours."""
        if self._titles_key == (across, up, theme()):
            return
        self._titles_key = across, up, theme()
        self.resizeEvent(None)
        self.setBackground(theme().card)
        for side, title in (("bottom", across), ("left", up)):
            axis = self.axes[side]
            axis.setPen(theme().border)
            axis.setTextPen(theme().muted)
            axis.setLabel(escaped(title), color=theme().text)

    @property
    def spans(self) -> tuple[Span, Span]:
        """The ranges of x and y in view, which are never of zero width."""
        x, y = self.box.viewRange()
        return nonsingular(*x), nonsingular(*y)

    def to_pixels(self, x: Vector, y: Vector) -> Matrix:
        """Data coordinates as pixels, (..., 2), from the top left corner of the plot area."""
        (left, right), (bottom, top) = self.spans
        with np.errstate(over="ignore"):
            across = (x - left) * (self.box.width() / (right - left))
            down = (top - y) * (self.box.height() / (top - bottom))
        return np.stack((across, down), axis=-1).clip(-1e6, 1e6)

    def to_data(self, pixel: QPointF) -> tuple[float, float]:
        """The data coordinates of a pixel of the plot area."""
        (left, right), (bottom, top) = self.spans
        width, height = max(self.box.width(), 1), max(self.box.height(), 1)
        across, down = pixel.x() / width, pixel.y() / height
        return left + across * (right - left), top - down * (top - bottom)

    def readout_lines(self, pointer: QPointF) -> list[str]:
        """The lines to show beside the pointer."""
        return []

    def update_readout(self) -> None:
        lines = [] if self.pointer is None else self.readout_lines(self.pointer)
        self.readout.setVisible(bool(lines))
        if self.pointer is None or not lines:
            return
        self.readout.setText("\n".join(lines))
        self.readout.adjustSize()
        at, size = self.mapFromScene(self.box.mapToScene(self.pointer)), self.readout.size()
        fits_right = at.x() + 16 + size.width() < self.width()
        left = at.x() + 16 if fits_right else at.x() - 12 - size.width()
        top = min(at.y() + 12, self.height() - size.height())
        self.readout.move(QPoint(max(0, left), max(0, top)))

    def point_at(self, pointer: QPointF | None) -> None:
        """Move the readout to a pixel of the plot area, or hide it with None."""
        self.pointer = pointer
        self.update_readout()

    def pixel_of(self, event: QMouseEvent) -> QPointF:
        """The mouse's position, in pixels of the plot area."""
        pixel: QPointF = self.box.mapFromScene(self.mapToScene(event.position().toPoint()))
        return pixel

    def pixel_under(self, event: QMouseEvent) -> QPointF | None:
        """The mouse's position in pixels, or None if it is outside the plot area."""
        pixel = self.pixel_of(event)
        return pixel if self.box.rect().contains(pixel) else None

    def click_at(self, pixel: QPointF, event: QMouseEvent) -> None:
        """Handle a left click that was not a drag. Subclasses override this."""

    def draw_into(self, painter: QPainter, place: QRectF) -> None:
        """Render the plot into a rectangle without pixel caches, so it is sharp at any size."""
        self.point_at(None)
        modes = {layer: layer.cacheMode() for layer in (*self._layers, *self.axes.values())}
        for layer in modes:
            layer.setCacheMode(QGraphicsItem.CacheMode.NoCache)
        self.scene().prepareForPaint()
        self.scene().render(painter, place, self.range, Qt.AspectRatioMode.IgnoreAspectRatio)
        for layer, mode in modes.items():
            layer.setCacheMode(mode)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._pressed_at = event.position() if event.button() == Qt.MouseButton.LeftButton else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self.point_at(None if event.buttons() else self.pixel_under(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        pixel, pressed_at, self._pressed_at = self.pixel_under(event), self._pressed_at, None
        is_click = pressed_at and (event.position() - pressed_at).manhattanLength() < 4
        if is_click and pixel is not None:
            self.click_at(pixel, event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _PANS:
            (left, right), (bottom, top) = self.spans
            across, up = _PANS[key]
            self.box.translateBy((across * (right - left) / 10, up * (top - bottom) / 10))
            self.moved.emit()
        elif key in _ZOOMS:
            self.box.scaleBy((_ZOOMS[key], _ZOOMS[key]))
            self.moved.emit()
        elif key in (Qt.Key.Key_0, Qt.Key.Key_Home):
            self.reset_requested.emit()
        else:
            event.ignore()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        zoom = theme().zoom
        width, height = max(self.width(), 1), max(self.height(), 1)
        self.setRange(QRectF(0, 0, width / zoom, height / zoom), padding=0)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.point_at(None)

    def focusInEvent(self, event: QFocusEvent) -> None:
        by_keyboard = (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        restyle(self, "keyboard", event.reason() in by_keyboard)
        super().focusInEvent(event)

    def _terms_at(self, point: QPointF) -> list[Term]:
        """The terms in the axis title at a point of the viewport."""
        at, titles = self.mapToScene(point.toPoint()), (axis.label for axis in self.axes.values())
        under = (each.toPlainText() for each in titles if each.sceneBoundingRect().contains(at))
        return terms_in(next(under, ""))

    def _resize_layers(self) -> None:
        for layer in self._layers:
            layer.cover(self.box.rect())
