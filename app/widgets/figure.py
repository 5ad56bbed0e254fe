"""A plot's legend, and the plot with its legend and caption as a picture to export."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QPointF, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFontInfo,
    QFontMetricsF,
    QGuiApplication,
    QImage,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPaintEvent,
    QPdfWriter,
)
from PySide6.QtWidgets import QWidget

from logreg_core.data import REST, Problem
from logreg_core.formatting import shortened

from .canvas import PlotCanvas
from .charts import ChartView
from .drawing import MarkerStyle, draw_markers
from .glossary import Mention, Term, TermTips, mentions_in_text, terms_at, underline
from .surface import SurfacePlot
from .theme import theme

KINDS = {".png": "PNG picture", ".svg": "SVG drawing", ".pdf": "PDF page"}
Plot = PlotCanvas | ChartView | SurfacePlot

_MAX_CLASSES = 12
_MARKER_WIDTH, _GAP, _MARGIN = 18, 12, 12  # pixels
_PNG_SCALE = 3
_NOT_IN_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")
_FONT_FAMILY = re.compile(rb'(<(?:g|text) [^>]*?)font-family="[^"]*"')
_WRAPPED = Qt.TextFlag.TextWordWrap


class LegendEntry(NamedTuple):
    """One item of a legend: its text, and the class level and style of its marker."""

    text: str
    level: int = 0
    look: MarkerStyle | None = None  # None for text alone

    @property
    def size(self) -> float:
        return 9 if self.look in ("solid", "hollow") else 6


_PlacedEntries = list[tuple[LegendEntry, QRectF]]


def class_entries(problem: Problem, with_rings: bool = True) -> list[LegendEntry]:
    """Legend entries for the classes, test rows and, `with_rings`, misclassified rows."""
    classes = problem.classes
    names = [shortened(name, 32 if len(classes.names) < 5 else 16) for name in classes.titles]
    if len(names) == 2:
        names[1] += " (positive)"
    named = list(zip(names, classes.levels, strict=True))[:_MAX_CLASSES]
    entries = [LegendEntry(name, level, "solid") for name, level in named]
    if len(names) > len(named):
        entries.append(LegendEntry(f"and {len(names) - len(named)} more"))
    if problem.test.n_rows:
        entries.append(LegendEntry("test row", REST, "hollow"))
    return [*entries, LegendEntry("misclassified", 0, "ring")] if with_rings else entries


def model_entries(problem: Problem) -> list[LegendEntry]:
    """A legend entry for each of the problem's models."""
    named = list(zip(problem.model_titles, problem.model_levels, strict=True))[:_MAX_CLASSES]
    return [LegendEntry(shortened(name, 20), level, "solid") for name, level in named]


def score_entries(problem: Problem) -> list[LegendEntry]:
    """A legend entry for each class that has its own score."""
    classes = problem.classes
    named = ((classes.titles[n], classes.levels[n]) for n in classes.positives[:_MAX_CLASSES])
    return [LegendEntry(shortened(name, 20), level, "solid") for name, level in named]


def _legend_layout(entries: list[LegendEntry], width: float) -> _PlacedEntries:
    """Each entry's rectangle, wrapped into lines of this width, before any zoom."""
    metrics, x, y, placed = QFontMetricsF(QGuiApplication.font()), 0.0, 0.0, []
    for entry in entries:
        needed = (_MARKER_WIDTH if entry.look else 0) + metrics.horizontalAdvance(entry.text) + 1
        x, y = (0, y + metrics.height() + 3) if x and x + needed > width else (x, y)
        placed.append((entry, QRectF(x, y, needed, metrics.height() + 3)))
        x += needed + _GAP
    return placed


def _legend_height(placed: _PlacedEntries) -> float:
    return placed[-1][1].bottom() if placed else 0


def _draw_legend(painter: QPainter, placed: _PlacedEntries) -> None:
    painter.setFont(QGuiApplication.font())
    for entry, place in placed:
        if entry.look:
            centre = np.array([[place.left() + 8, place.center().y()]])
            draw_markers(painter, centre, entry.level, entry.look, entry.size)
        painter.setPen(QColor(theme().text if entry.look == "solid" else theme().muted))
        alignment = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        painter.drawText(place, alignment, entry.text)


class Legend(QWidget):
    """A widget that draws legend entries, wrapped to its width."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.entries: list[LegendEntry] = []
        self.setAccessibleName("Legend")
        TermTips(self, self._terms_at)

    def show_entries(self, entries: list[LegendEntry]) -> None:
        if entries != self.entries:
            self.entries = entries
            self.setAccessibleDescription(", ".join(entry.text for entry in entries))
            self.updateGeometry()
            self.update()

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        zoom = theme().zoom
        return math.ceil(zoom * _legend_height(_legend_layout(self.entries, width / zoom)))

    def paintEvent(self, event: QPaintEvent) -> None:
        placed = self._placed()
        with QPainter(self) as painter:
            painter.scale(theme().zoom, theme().zoom)
            _draw_legend(painter, placed)
            underline(painter, self._mentions(placed))

    def _placed(self) -> _PlacedEntries:
        zoom = theme().zoom
        top = (self.height() - self.heightForWidth(self.width())) // 2 / zoom
        placed = _legend_layout(self.entries, self.width() / zoom)
        return [(entry, place.translated(0, top)) for entry, place in placed]

    def _mentions(self, placed: _PlacedEntries) -> list[Mention]:
        font = QGuiApplication.font()
        alignment = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return [
            mention
            for entry, place in placed
            for mention in mentions_in_text(entry.text, font, place, alignment)
        ]

    def _terms_at(self, point: QPointF) -> list[Term]:
        return terms_at(self._mentions(self._placed()), point / theme().zoom)


def plots_in(view: QWidget) -> list[Plot]:
    """The visible plots in a widget, which may be one itself."""
    widgets = (each for each in (view, *view.findChildren(QWidget)) if each.isVisible())
    return [
        each
        for each in widgets
        if isinstance(each, PlotCanvas | SurfacePlot)
        or (isinstance(each, ChartView) and each.chart)
    ]


@dataclass(frozen=True)
class Figure:
    """The visible plots of a view, with a legend and a caption, to export as a picture."""

    view: QWidget
    legend_entries: list[LegendEntry]
    caption: str

    @property
    def size(self) -> QSize:
        plots, _, caption = self._layout()
        bottom = max(each.bottom() for each in (caption, *plots.values()))
        return QSize(round(caption.width() + 2 * _MARGIN), round(bottom + _MARGIN))

    def without_caption(self) -> "Figure":
        return replace(self, caption="")

    def paint(self, painter: QPainter) -> None:
        plots, legend, caption = self._layout()
        inset = [(entry, place.translated(_MARGIN, _MARGIN)) for entry, place in legend]
        _draw_legend(painter, inset)
        for plot, place in plots.items():
            plot.draw_into(painter, place)
        painter.setFont(QGuiApplication.font())
        painter.setPen(QColor(theme().muted))
        painter.drawText(caption, _WRAPPED, self.caption)

    def image(self, scale: float = _PNG_SCALE) -> QImage:
        image = QImage(self.size * scale, QImage.Format.Format_RGB32)
        with self._painting(image) as painter:
            painter.scale(scale, scale)
            self.paint(painter)
        return image

    def as_file(self, suffix: str) -> Callable[[], bytes]:
        """Draw the figure now, and return a function that gives the file's bytes.

        Encoding a PNG is slow, so that function may be called on any thread.
        """
        if suffix == ".png":
            return partial(_as_png, self.image())
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        device = self._svg(buffer) if suffix == ".svg" else self._pdf(buffer)
        with self._painting(device) as painter:
            self.paint(painter)
        written = bytes(buffer.data().data())
        if suffix == ".svg":  # Qt's own name for the default font means nothing to a browser
            families = (
                f'font-family="{QFontInfo(QGuiApplication.font()).family()}, sans-serif"'.encode()
            )
            written = _FONT_FAMILY.sub(
                lambda tag: tag[1] + families, _NOT_IN_XML.sub(b" ", written)
            )
        return lambda: written

    @contextmanager
    def _painting(self, device: QPaintDevice) -> Iterator[QPainter]:
        with QPainter(device) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(QRect(0, 0, device.width(), device.height()), QColor(theme().card))
            yield painter

    def _svg(self, buffer: QBuffer) -> QPaintDevice:
        from PySide6.QtSvg import QSvgGenerator

        svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the other version cannot clip
        svg.setOutputDevice(buffer)
        svg.setResolution(self.view.logicalDpiX())  # or its text would come out another size
        svg.setSize(self.size)
        svg.setViewBox(QRect(QPoint(), self.size))
        svg.setTitle("LogReg Lab")
        svg.setDescription(self.caption)
        return svg

    def _pdf(self, buffer: QBuffer) -> QPaintDevice:
        pdf, dpi = QPdfWriter(buffer), self.view.logicalDpiX()
        pdf.setResolution(dpi)
        pdf.setCreator("LogReg Lab")
        exactly = QPageSize.SizeMatchPolicy.ExactMatch
        pdf.setPageSize(QPageSize(QSizeF(self.size) / dpi, QPageSize.Unit.Inch, "", exactly))
        pdf.setPageMargins(QMarginsF())
        return pdf

    def _plots(self) -> dict[Plot, QRectF]:
        """Each visible plot's rectangle, from their shared top left corner, before any zoom."""
        zoom = theme().zoom
        shown = plots_in(self.view)
        corners = np.array([plot.mapTo(self.view, QPoint()).toTuple() for plot in shown]) / zoom
        corners -= corners.min(axis=0)
        return {
            plot: QRectF(x, y, plot.width() / zoom, plot.height() / zoom)
            for plot, (x, y) in zip(shown, corners, strict=True)
        }

    def _layout(self) -> tuple[dict[Plot, QRectF], _PlacedEntries, QRectF]:
        """The rectangles of the plots, the legend's entries and the caption."""
        metrics, places = QFontMetricsF(QGuiApplication.font()), self._plots()
        width = max(place.right() for place in places.values())
        legend = _legend_layout(self.legend_entries, width)
        top = _MARGIN + _legend_height(legend)
        plots = {plot: place.translated(_MARGIN, top) for plot, place in places.items()}
        room = QRectF(_MARGIN, max(each.bottom() for each in plots.values()) + 4, width, 1000)
        room.setHeight(metrics.boundingRect(room, _WRAPPED, self.caption).height() + 2)
        return plots, legend, room


def _as_png(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def add_picture_menu(view: QWidget, requested: Callable[[QWidget, QPoint], None]) -> None:
    """Have a right click on a view call `requested` with the view and the place."""
    view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    view.customContextMenuRequested.connect(partial(requested, view))
