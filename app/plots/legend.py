"""The key to a plot. It sits outside the plot, where it hides no row."""

import math
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QGuiApplication, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from logreg_core.data.classes import REST
from logreg_core.data.problem import Problem
from logreg_core.messages import shortened

from ..markers import MarkerStyle, draw_markers
from ..theme import theme

_MOST_CLASSES = 12
_MARKER, _GAP = 18, 12  # pixels


class LegendEntry(NamedTuple):
    text: str
    level: int = 0
    look: MarkerStyle | None = None  # None for text alone

    @property
    def size(self) -> float:
        return 9 if self.look in ("solid", "hollow") else 6


def class_entries(problem: Problem, with_rings: bool = True) -> list[LegendEntry]:
    classes = problem.classes
    names = [shortened(name, 32 if len(classes.names) < 5 else 16) for name in classes.titles]
    if len(names) == 2:
        names[1] += " (positive)"
    named = list(zip(names, classes.levels, strict=True))[:_MOST_CLASSES]
    entries = [LegendEntry(name, level, "solid") for name, level in named]
    if len(names) > len(named):
        entries.append(LegendEntry(f"and {len(names) - len(named)} more"))
    if problem.test.n_rows:
        entries.append(LegendEntry("test row", REST, "hollow"))
    return [*entries, LegendEntry("misclassified", 0, "ring")] if with_rings else entries


def model_entries(problem: Problem) -> list[LegendEntry]:
    return [LegendEntry("softmax", REST, "solid")] if problem.softmax else score_entries(problem)


def score_entries(problem: Problem) -> list[LegendEntry]:
    classes = problem.classes
    named = ((classes.titles[n], classes.levels[n]) for n in classes.positives[:_MOST_CLASSES])
    return [LegendEntry(shortened(name, 20), level, "solid") for name, level in named]


def legend_layout(entries: list[LegendEntry], width: float) -> list[tuple[LegendEntry, QRectF]]:
    """In lines, at the size that they have without presenting's zoom."""
    metrics, x, y, placed = QFontMetricsF(QGuiApplication.font()), 0.0, 0.0, []
    for entry in entries:
        needed = _MARKER * bool(entry.look) + metrics.horizontalAdvance(entry.text) + 1
        x, y = (0, y + metrics.height() + 3) if x and x + needed > width else (x, y)
        placed.append((entry, QRectF(x, y, needed, metrics.height() + 3)))
        x += needed + _GAP
    return placed


def height_of(placed: list[tuple[LegendEntry, QRectF]]) -> float:
    return placed[-1][1].bottom() if placed else 0


def draw_legend(painter: QPainter, placed: list[tuple[LegendEntry, QRectF]]) -> None:
    painter.setFont(QGuiApplication.font())
    for entry, place in placed:
        if entry.look:
            centre = np.array([[place.left() + 8, place.center().y()]])
            draw_markers(painter, centre, entry.level, entry.look, entry.size)
        painter.setPen(QColor(theme().text if entry.look == "solid" else theme().muted))
        painter.drawText(
            place, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, entry.text
        )


class Legend(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.entries: list[LegendEntry] = []
        self.setAccessibleName("Legend")

    def show_entries(self, entries: list[LegendEntry]) -> None:
        if entries != self.entries:
            self.entries = entries
            self.setAccessibleDescription(", ".join(entry.text for entry in entries))
            self.updateGeometry()
            self.update()

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return math.ceil(
            theme().zoom * height_of(legend_layout(self.entries, width / theme().zoom))
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        placed = legend_layout(self.entries, self.width() / theme().zoom)
        with QPainter(self) as painter:
            painter.translate(0, (self.height() - self.heightForWidth(self.width())) // 2)
            painter.scale(theme().zoom, theme().zoom)
            draw_legend(painter, placed)
