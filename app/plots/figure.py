"""Plots with their key and caption, as a picture for use elsewhere."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QGuiApplication,
    QImage,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
)
from PySide6.QtWidgets import QWidget

from ..theme import theme
from .canvas import PlotCanvas
from .legend import LegendEntry, draw_legend, height_of, legend_layout

KINDS = {".png": "PNG picture", ".svg": "SVG drawing", ".pdf": "PDF page"}
_MARGIN = 12
_PNG_SCALE = 3
_NOT_IN_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")
_WRAPPED = Qt.TextFlag.TextWordWrap


@dataclass(frozen=True)
class Figure:
    """Of the plots that are in sight in `view`, at their places there."""

    view: QWidget
    legend_entries: list[LegendEntry]
    caption: str

    @property
    def size(self) -> QSize:
        plots, _, caption = self._layout()
        return QSize(
            round(self._width + 2 * _MARGIN),
            round(max(caption.bottom(), *(r.bottom() for r in plots.values())) + _MARGIN),
        )

    def without_caption(self) -> "Figure":
        return replace(self, caption="")

    def paint(self, painter: QPainter) -> None:
        plots, key, caption = self._layout()
        draw_legend(painter, [(entry, place.translated(_MARGIN, _MARGIN)) for entry, place in key])
        for plot, place in plots.items():
            plot.draw_into(painter, place)
        painter.setPen(QColor(theme().muted))
        painter.drawText(caption, _WRAPPED, self.caption)

    def image(self, scale: float = _PNG_SCALE) -> QImage:
        image = QImage(self.size * scale, QImage.Format.Format_RGB32)
        with self._painting(image) as painter:
            painter.scale(scale, scale)
            self.paint(painter)
        return image

    def as_file(self, suffix: str) -> Callable[[], bytes]:
        """Draws it now. What it returns makes the file, which for a PNG is slow, on any thread."""
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        if suffix == ".png":
            return partial(_as_png, self.image())
        with self._painting(
            self._svg(buffer) if suffix == ".svg" else self._pdf(buffer)
        ) as painter:
            self.paint(painter)
        written = bytes(buffer.data().data())
        return lambda: _NOT_IN_XML.sub(b" ", written) if suffix == ".svg" else written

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

    def _plots(self) -> dict[PlotCanvas, QRectF]:
        """From their own top left corner, at the size that they have without presenting's zoom."""
        zoom = theme().zoom
        shown = [plot for plot in self.view.findChildren(PlotCanvas) if plot.isVisible()]
        corners = np.array([plot.mapTo(self.view, QPoint()).toTuple() for plot in shown]) / zoom
        corners -= corners.min(axis=0)
        return {
            plot: QRectF(x, y, plot.width() / zoom, plot.height() / zoom)
            for plot, (x, y) in zip(shown, corners, strict=True)
        }

    @property
    def _width(self) -> float:
        return max(place.right() for place in self._plots().values())

    def _layout(self) -> tuple[dict[PlotCanvas, QRectF], list[tuple[LegendEntry, QRectF]], QRectF]:
        metrics, width = QFontMetricsF(QGuiApplication.font()), self._width
        key = legend_layout(self.legend_entries, width)
        top = _MARGIN + height_of(key)
        plots = {plot: place.translated(_MARGIN, top) for plot, place in self._plots().items()}
        room = QRectF(_MARGIN, max(each.bottom() for each in plots.values()) + 4, width, 1000)
        room.setHeight(metrics.boundingRect(room, _WRAPPED, self.caption).height() + 2)
        return plots, key, room


def _as_png(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())
