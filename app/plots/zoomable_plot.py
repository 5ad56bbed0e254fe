"""The boundary plot that the user can move around in."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from logreg_core.analysis.inputs import completed
from logreg_core.arrays import Indices, Matrix

from ..markers import draw_markers
from ..state.lab import Session
from .boundary_plot import BoundaryPlot

_MOST_SELECTED = 2000  # that are marked on the plot


class ZoomablePlot(BoundaryPlot):
    """It also marks the selected rows, and the row to predict."""

    def __init__(self, session: Session) -> None:
        super().__init__(session.jobs)
        self.session = session
        self.whole_wanted.connect(self.show_everything)
        self._selected = self.add_layer(self._draw_selection)
        session.selection.rows_changed.connect(self._selection_changed)
        session.selection.new_row_changed.connect(self._selection_changed)

    @property
    def needs_own_lines(self) -> bool:
        return False

    def selected_rows(self) -> Indices:
        """The selected rows that are in the problem, by their places in it."""
        if self.plane is None or self.plane.problem.table is not self.session.prepared.setup.table:
            return np.empty(0, int)
        places = self.plane.problem.positions[self.session.selection.rows[:_MOST_SELECTED]]
        return places[np.flatnonzero(places >= 0)]

    def new_row_pixel(self) -> Matrix | None:
        if self.plane is None or not self.session.selection.new_row:
            return None
        with np.errstate(all="ignore"):
            return self.to_pixels(
                *self.plane.place_of(completed(self.plane.problem, self.session.selection.new_row))
            )

    def click_at(self, pixel: QPointF, event: QMouseEvent) -> None:
        if self.plane:
            rows = self.plane.problem.table_rows[self.rows_near(pixel)]
            toggling = event.modifiers() & Qt.KeyboardModifier.ControlModifier
            self.session.selection.select(
                np.setxor1d(self.session.selection.rows, rows) if toggling else rows
            )

    def _selection_changed(self) -> None:
        self._selected.update()

    def _draw_selection(self, painter: QPainter) -> None:
        self.stamp_rows(painter, self.selected_rows(), "selected")
        if (pixel := self.new_row_pixel()) is not None:
            draw_markers(painter, pixel, 0, "cross", 11)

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
