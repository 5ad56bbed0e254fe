"""The Boundary tab: the large plot, its key and its caption."""

from PySide6.QtWidgets import QCheckBox

from app.plots.legend import Legend
from app.plots.zoomable_plot import ZoomablePlot
from app.state import Lab
from app.text import label
from app.view import View
from app.widgets import button, column, described, row
from logreg_core.messages import listed


class BoundaryView(View):
    def __init__(self, lab: Lab, brief: bool = False) -> None:
        """A `brief` view is the one above the table of rows."""
        super().__init__(lab)
        self._brief = brief
        self.plot = described(ZoomablePlot(lab), "Boundary plot", "")
        self.plot.setAccessibleDescription("Arrow keys pan, plus and minus zoom, 0 shows all.")
        self.plot.setToolTip("")  # the plot reads out what is under the pointer instead
        self.plot.setMinimumHeight(150)
        self.legend = Legend()
        self.caption = label(muted=True, wrap=True)
        self.whole = button(
            "Show all", "Undo zooming and panning (0)", self.plot.show_everything, "link"
        )
        self.optimum = described(
            QCheckBox("optimum"), "Show the optimum", "Dashed here, and as a floor on the cost plot"
        )
        self.optimum.setProperty("muted", True)
        self.optimum.clicked.connect(lab.answers.set_drawn)
        self.setLayout(
            column(
                row(self.legend, self.whole, self.optimum, wide=0, margins=(8, 0, 0, 0)),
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
        answers = self.lab.answers
        self.optimum.setChecked(answers.is_drawn)
        self.plot.show_evaluation(frame.lead.evaluation if frame else None, answers.drawn_optimum)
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
        elif self._brief:
            sentences.append("Click a point or a row to find it in both.")
        elif evaluation is None or evaluation.model.is_blank:
            sentences.append("No boundary yet: every class is equally likely everywhere.")
        else:
            sentences.append("Deeper colour means a surer prediction.")
        optimum = self.lab.answers.optimum
        if optimum and len(self.plot.best_segments) and not self._brief:
            partly = ", for the models that have one" * (not optimum.attained.all())
            sentences.append(f"Dashed: the optimum{partly}.")
        if plane.unused:
            sentences.append(f"The model does not use {listed(plane.unused)}.")
        if any(axis.is_strips for axis in plane.axes):
            sentences.append("Rows are spread out within each strip.")
        if self.plot.crowd.density:
            sentences.append("Each class is drawn as its density: zoom in for rows and rings.")
        self.caption.setText(" ".join(sentences))
        self.whole.setVisible(self.plot.is_zoomed)
