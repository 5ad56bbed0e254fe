"""The boundary plot that the user can move around in."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from logreg_core.analysis.inputs import completed
from logreg_core.arrays import Indices, Matrix

from ..markers import stamp
from ..state.lab import Lab
from .boundary_plot import BoundaryPlot

_MOST_SELECTED = 2000  # that are marked on the plot


class ZoomablePlot(BoundaryPlot):
    """It also marks the selected rows, and the row to predict."""

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab.background)
        self.lab = lab
        self.whole_wanted.connect(self.show_everything)
        self._selected = self.add_layer(self._draw_selection)
        lab.focus.selection_changed.connect(self._selection_changed)
        lab.focus.probe_changed.connect(self._selection_changed)

    @property
    def needs_own_lines(self) -> bool:
        return False

    def selected_rows(self) -> Indices:
        """The selected rows that are in the problem, by their places in it."""
        if self.plane is None or self.plane.problem.table is not self.lab.scene.setup.table:
            return np.empty(0, int)
        places = self.plane.problem.places[self.lab.focus.selection[:_MOST_SELECTED]]
        return places[np.flatnonzero(places >= 0)]

    def probe_pixel(self) -> Matrix | None:
        if self.plane is None or not self.lab.focus.probe:
            return None
        with np.errstate(all="ignore"):
            return self.to_pixels(
                *self.plane.place_of(completed(self.plane.problem, self.lab.focus.probe))
            )

    def click_at(self, pixel: QPointF, event: QMouseEvent) -> None:
        if self.plane:
            rows = self.plane.problem.rows[self.rows_near(pixel)]
            toggling = event.modifiers() & Qt.KeyboardModifier.ControlModifier
            self.lab.focus.select(np.setxor1d(self.lab.focus.selection, rows) if toggling else rows)

    def _selection_changed(self) -> None:
        self._selected.update()

    def _draw_selection(self, painter: QPainter) -> None:
        self.stamp_rows(painter, self.selected_rows(), "selected")
        if (pixel := self.probe_pixel()) is not None:
            stamp(painter, pixel, 0, "cross", 11)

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

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.show_everything()
