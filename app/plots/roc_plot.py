"""The ROC or precision-recall curve of each class, with a marker where the model now predicts."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter

from logreg_core.arrays import Matrix

from ..markers import colour_of, draw_markers
from ..theme import theme
from .axes import TickAxis
from .canvas import PlotCanvas
from .drawing import draw_line, draw_segments


class RocPlot(PlotCanvas):
    def __init__(self) -> None:
        super().__init__({"bottom": TickAxis("bottom"), "left": TickAxis("left")})
        self.setAccessibleName("ROC plot")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.box.setMouseEnabled(False, False)
        self.box.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.05)
        self.points: Matrix = np.empty((0, 2))
        self._curves: list[Matrix] = []
        self._levels: list[int] = []
        self._is_roc = True
        self._layer = self.add_layer(self._draw)

    def show_kind(self, is_roc: bool) -> None:
        self._is_roc = is_roc
        self.set_titles(*(("false positive rate", "recall") if is_roc else ("recall", "precision")))

    def show_curves(self, curves: list[Matrix], points: Matrix, levels: list[int]) -> None:
        self._curves, self.points, self._levels = curves, points, levels
        self._layer.update()

    def _draw(self, painter: QPainter) -> None:
        if self._is_roc:  # what guessing would score
            diagonal = np.array([[0.0, 1.0]])
            draw_segments(painter, self.to_pixels(diagonal, diagonal), QColor(theme().border), 1)
        for curve, level in zip(self._curves, self._levels, strict=False):
            draw_line(painter, self.to_pixels(*curve.T), colour_of(level), 2)
        for point, level in zip(self.to_pixels(*self.points.T), self._levels, strict=True):
            draw_markers(painter, point[None], level, size=12)
