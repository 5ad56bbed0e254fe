"""The boundary plot that the user can move around in."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from app.markers import marker
from app.plots.boundary_plot import BoundaryPlot
from app.plots.canvas import stamp
from app.state import Lab
from logreg_core.analysis.new_rows import completed
from logreg_core.arrays import Indices, Matrix

_MOST_SELECTED = 2000  # that are marked on the plot
_PANS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}
_ZOOMS = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}


class ZoomablePlot(BoundaryPlot):
    """pyqtgraph zooms and pans by mouse. This adds the keys, the way back, and selecting rows."""

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab.background)
        self.lab = lab
        self._pressed_at = QPointF()
        self._selected = self.add_layer(self._draw_selection)
        lab.selection_changed.connect(self._selection_changed)
        lab.probe_changed.connect(self._selection_changed)

    def selected_rows(self) -> Indices:
        """The selected rows that are in the problem, by their places in it."""
        if self.plane is None or self.plane.problem.table is not self.lab.scene.setup.table:
            return np.empty(0, int)
        places = self.plane.problem.places[self.lab.selection[:_MOST_SELECTED]]
        return places[np.flatnonzero(places >= 0)]

    def probe_pixel(self) -> Matrix | None:
        if self.plane is None or not self.lab.probe:
            return None
        with np.errstate(all="ignore"):
            return self.to_pixels(
                *self.plane.place_of(completed(self.plane.problem, self.lab.probe))
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._pressed_at = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        pixel, moved = self.pixel_under(event), event.position() - self._pressed_at
        is_click = event.button() == Qt.MouseButton.LeftButton and moved.manhattanLength() < 4
        if is_click and pixel is not None and self.plane:
            rows = self.plane.problem.rows[self.rows_near(pixel)]
            toggling = event.modifiers() & Qt.KeyboardModifier.ControlModifier
            self.lab.select(np.setxor1d(self.lab.selection, rows) if toggling else rows)

    def _selection_changed(self) -> None:
        self._selected.update()

    def _draw_selection(self, painter: QPainter) -> None:
        self.stamp_rows(painter, self.selected_rows(), 0, "selected")
        if (pixel := self.probe_pixel()) is not None:
            stamp(painter, marker(0, "cross", 11, self.devicePixelRatioF()), pixel)

    @property
    def is_zoomed(self) -> bool:
        if self.plane is None:
            return False
        pairs = zip(self.spans, self.plane.axes, strict=True)
        return any(
            abs(shown - whole) > 1e-3 * (span[1] - span[0])
            for span, axis in pairs
            for shown, whole in zip(span, axis.span, strict=True)
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _PANS:
            (left, right), (bottom, top) = self.spans
            across, up = _PANS[key]
            self.box.translateBy((across * (right - left) / 10, up * (top - bottom) / 10))
        elif key in _ZOOMS:
            self.box.scaleBy((_ZOOMS[key], _ZOOMS[key]))
        elif key in (Qt.Key.Key_0, Qt.Key.Key_Home):
            self.show_everything()
        else:
            event.ignore()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.show_everything()
