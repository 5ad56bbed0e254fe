"""The Boundary tab: the large plot, its key and its caption."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from app.plots.boundary_plot import BoundaryPlot
from app.plots.legend import Legend
from app.state import Lab
from app.text import label
from app.view import View
from app.widgets import button, column, described, row
from logreg_core.messages import listed

_PANS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}
_ZOOMS = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}


class ZoomablePlot(BoundaryPlot):
    """pyqtgraph zooms and pans by mouse. This adds the keys, and the way back."""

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


class BoundaryView(View):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.plot = described(ZoomablePlot(lab.background), "Boundary plot", "")
        self.plot.setAccessibleDescription("Arrow keys pan, plus and minus zoom, 0 shows all.")
        self.plot.setToolTip("")  # the plot reads out what is under the pointer instead
        self.legend = Legend()
        self.caption = label(muted=True, wrap=True)
        self.whole = button(
            "Show all", "Undo zooming and panning (0)", self.plot.show_everything, "link"
        )
        self.setLayout(
            column(
                row(self.legend, self.whole, wide=0, margins=(8, 0, 0, 0)),
                self.plot,
                row(self.caption, margins=(8, 0, 0, 0)),
                margins=(6, 9, 14, 8),
                spacing=4,
                tall=1,
            )
        )
        self.plot.crowd_changed.connect(self._explain)

    def show_scene(self) -> None:
        self.legend.show_problem(self.lab.scene.problem)
        self.plot.show_plane(self.lab.scene.plane)

    def show_frame(self) -> None:
        frame = self.lab.frame
        self.plot.show_evaluation(frame.lead.evaluation if frame else None)
        self._explain()

    def _explain(self) -> None:
        plane, evaluation = self.lab.scene.plane, self.plot.evaluation
        sentences = []
        if plane.held:
            means = "their training means" if len(plane.held) > 1 else "its training mean"
            sentences.append(
                f"A slice of the model, with {listed(plane.held, most=3)} at {means}. "
                "Rings come from the full model."
            )
        elif evaluation is None or evaluation.model.is_blank:
            sentences.append("No boundary yet: every class is equally likely everywhere.")
        else:
            sentences.append("Deeper colour means a surer prediction. Scroll to zoom, drag to pan.")
        if plane.unused:
            sentences.append(f"The model does not use {listed(plane.unused)}.")
        if any(axis.is_strips for axis in plane.axes):
            sentences.append("Rows are scattered within their strip so that all can be seen.")
        if self.plot.crowd.density:
            sentences.append("Each class is drawn as its density: zoom in for rows and rings.")
        self.caption.setText(" ".join(sentences))
        self.whole.setVisible(self.plot.is_zoomed)
