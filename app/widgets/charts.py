"""The engine's charts on a QPainter, and a widget that shows one."""

import math

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QGuiApplication,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
    QResizeEvent,
)
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from logreg_core.arrays import Matrix, Vector
from logreg_core.plotting import Alignment, Box, Canvas, Chart, Colour, Targets

from .basic import tooltip
from .drawing import colour_of, draw_line, draw_segments, faded
from .glossary import Mention, Term, TermTips, mentions_in_text, terms_at, terms_in, underline
from .theme import theme

_MARGIN = 3  # for the halves of lines and circles that reach past a chart's box
_STALE_OPACITY = 0.35


def qt_colour(colour: Colour) -> QColor:
    """A chart's colour in the current theme."""
    if colour.role == "class":
        return faded(colour_of(colour.number), colour.opacity)
    series = theme().series
    name = (
        series[colour.number % len(series)]
        if colour.role == "series"
        else getattr(theme(), colour.role)
    )
    return faded(name, colour.opacity)


class QtCanvas(Canvas):
    """A canvas on a painter. An inactive painter serves to measure text."""

    def __init__(
        self, painter: QPainter, visible: tuple[float, float] = (-math.inf, math.inf)
    ) -> None:
        super().__init__()
        self._painter, self._visible = painter, visible
        self._fonts = {bold: QGuiApplication.font() for bold in (False, True)}
        self._fonts[True].setBold(True)
        self._metrics = {bold: QFontMetricsF(font) for bold, font in self._fonts.items()}
        self.line_height = self._metrics[False].height()
        self._texts: list[tuple[str, QRectF, bool]] = []  # each with whether it is bold
        self._vertical_texts: list[tuple[str, QRectF]] = []

    def mentions(self, only_titles: bool = False) -> list[Mention]:
        """The glossary's terms in the horizontal text that has been drawn."""
        return [
            mention
            for text, place, bold in self._texts
            if bold or not only_titles
            for mention in mentions_in_text(
                text, self._fonts[bold], place, Qt.AlignmentFlag.AlignLeft
            )
        ]

    def terms_at(self, point: QPointF) -> list[Term]:
        """The term at a point, or all those in the vertical axis title there."""
        title = next((text for text, place in self._vertical_texts if place.contains(point)), "")
        return terms_in(title) or terms_at(self.mentions(), point)

    def shows(self, top: float, bottom: float) -> bool:
        return bottom >= self._visible[0] and top <= self._visible[1]

    def text_width(self, text: str, bold: bool = False) -> float:
        return self._metrics[bold].horizontalAdvance(text)

    def write(
        self, text: str, box: Box, colour: Colour, align: Alignment | None, bold: bool = False
    ) -> None:
        painter, ascent = self._painter, self._metrics[bold].ascent()
        painter.setFont(self._fonts[bold])
        painter.setPen(qt_colour(colour))
        place = QRectF(box.left, box.top, box.width, box.height)
        if align:
            self._texts.append((text, place, bold))
            painter.drawText(QPointF(box.left, box.top + ascent), text)
            return
        self._vertical_texts.append((text, place))
        painter.save()
        painter.translate(box.left + ascent, box.bottom)
        painter.rotate(-90)
        painter.drawText(QPointF(), text)
        painter.restore()

    def line(self, points: Matrix, colour: Colour, width: float = 1, dashed: bool = False) -> None:
        if width == 1 and len(points) <= 3:  # on whole pixels, a rule stays sharp
            points = np.floor(points) + 0.5
        if dashed:
            self._painter.setPen(QPen(qt_colour(colour), width, Qt.PenStyle.DashLine))
            self._painter.drawLine(QLineF(*points.ravel().tolist()))
        else:
            draw_line(self._painter, points, qt_colour(colour), width)

    def segments(self, ends: Matrix, colour: Colour, width: float = 1) -> None:
        draw_segments(self._painter, ends, qt_colour(colour), width)

    def polygon(self, points: Matrix, colour: Colour) -> None:
        self._painter.setPen(Qt.PenStyle.NoPen)
        self._painter.setBrush(qt_colour(colour))
        self._painter.drawPolygon(QPolygonF([QPointF(x, y) for x, y in points.tolist()]))

    def fill(self, box: Box, colour: Colour) -> None:
        self._painter.fillRect(
            QRectF(box.left, box.top, box.width, box.height).normalized(), qt_colour(colour)
        )

    def circles(
        self, centres: Matrix, radii: Vector, colour: Colour, inside: Colour | None = None
    ) -> None:
        self._painter.setPen(QPen(qt_colour(colour), 2) if inside else QPen(Qt.PenStyle.NoPen))
        self._painter.setBrush(qt_colour(inside or colour))
        for x, y, radius in np.column_stack((centres, radii)).tolist():
            self._painter.drawEllipse(QPointF(x, y), radius, radius)


class ChartView(QWidget):
    """Shows a chart, or a sentence in its place. It is dimmed while it is disabled."""

    clicked = Signal(int)  # with the key of a point
    dragged = Signal(float)  # with a position on the x axis

    def __init__(self, name: str, is_draggable: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.chart: Chart | None = None
        self.message = ""
        self._canvas: QtCanvas | None = None  # as last painted
        TermTips(self, self._terms_at)
        self.set_draggable(is_draggable)

    def set_draggable(self, is_draggable: bool) -> None:
        self._is_draggable = is_draggable
        self.setCursor(Qt.CursorShape.SplitHCursor if is_draggable else Qt.CursorShape.ArrowCursor)

    def show_chart(self, chart: Chart | str) -> None:
        self.chart, self.message = (None, chart) if isinstance(chart, str) else (chart, "")
        self.setAccessibleDescription(self.chart.title if self.chart else self.message)
        self._fit_height()
        self.update()

    @property
    def zoom(self) -> float:
        return theme().zoom

    @property
    def box(self) -> Box:
        """The room for the chart, before any zoom."""
        zoom = self.zoom
        return Box(_MARGIN, _MARGIN, self.width() / zoom - _MARGIN, self.height() / zoom - _MARGIN)

    @property
    def targets(self) -> list[Targets]:
        """The points that answer the pointer, where they were last painted."""
        return self._canvas.targets if self._canvas and self.chart else []

    def draw_into(self, painter: QPainter, place: QRectF) -> None:
        """Draw the whole chart in a rectangle, for an exported picture."""
        painter.save()
        painter.translate(place.topLeft())
        painter.scale(*2 * [self.zoom / theme().zoom])
        if self.chart:
            self.chart.draw(QtCanvas(painter), self.box)
        painter.restore()

    def _fit_height(self) -> None:
        needed = self.chart.height_for(QtCanvas(QPainter()), self.box.width) if self.chart else 60
        self.setMinimumHeight(math.ceil(self.zoom * (needed + 2 * _MARGIN)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit_height()

    def paintEvent(self, event: QPaintEvent) -> None:
        zoom, visible = self.zoom, self.visibleRegion().boundingRect()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if self.isEnabled() else _STALE_OPACITY)
            if self.chart is None:
                painter.setPen(QColor(theme().muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(16, 0, -16, 0), flags, self.message)
                return
            painter.scale(zoom, zoom)
            self._canvas = QtCanvas(painter, (visible.top() / zoom, visible.bottom() / zoom))
            self.chart.draw(self._canvas, self.box)
            underline(painter, self._canvas.mentions(only_titles=True))

    def _terms_at(self, place: QPointF) -> list[Term]:
        if not (self._canvas and self.chart) or self._target_at(place):
            return []
        return self._canvas.terms_at(place / theme().zoom)

    def _target_at(self, place: QPointF) -> tuple[Targets, int] | None:
        """The point nearest to a place in the widget, if any is within its reach."""
        at, nearest, found = np.array([place.x(), place.y()]) / self.zoom, 1.0, None
        for targets in self.targets:
            distances = np.nan_to_num(
                np.abs((targets.pixels - at) / targets.reach).max(axis=1), nan=2
            )
            if distances.min(initial=2) <= nearest:
                nearest, found = distances.min(), (targets, int(distances.argmin()))
        return found

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if self._is_draggable:
            self.mouseMoveEvent(event)
        elif (found := self._target_at(event.position())) and found[0].keys:
            self.clicked.emit(found[0].keys[found[1]])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._is_draggable and event.buttons() & Qt.MouseButton.LeftButton:
            QToolTip.hideText()
            if self._canvas and self._canvas.x_at:
                self.dragged.emit(self._canvas.x_at(event.position().x() / self.zoom))
        elif found := self._target_at(event.position()):
            place = event.globalPosition().toPoint() + QPoint(6, 4)
            QToolTip.showText(place, tooltip(found[0].describe(found[1])), self)
        elif QToolTip.isVisible() and not self._terms_at(event.position()):
            QToolTip.hideText()


class FittedChartView(ChartView):
    """A chart that is drawn smaller where it lacks the room, instead of asking for more."""

    least_width = 1  # in which the chart is legible, before any zoom

    @property
    def zoom(self) -> float:
        zoom = theme().zoom
        if self.chart is None:
            return zoom
        needed = self.chart.height_for(QtCanvas(QPainter()), self.width() / zoom) + 2 * _MARGIN
        return min(zoom, max(min(self.height() / needed, self.width() / self.least_width), 0.3))

    def _fit_height(self) -> None:
        self.setMinimumHeight(40)
