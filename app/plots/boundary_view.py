"""The Boundary tab: the large plot, its key and its caption."""

from PySide6.QtWidgets import QWidget

from logreg_core.messages import listed

from ..layouts import hidden_when_presenting
from ..widgets import accessible, button
from .legend import class_entries
from .plot_view import PlotView
from .tracing import Ghost, ModelLayers
from .zoomable_plot import ZoomablePlot


class BoundaryView(PlotView):
    def __init__(self, plot: ZoomablePlot, *extras: QWidget) -> None:
        """`extras` are the tools' switch, the tools and the slice. Above Rows it has none."""
        super().__init__(session := plot.session)
        self._brief = not extras
        self.plot = accessible(plot, "Boundary plot", "")
        self.plot.setAccessibleDescription("Arrow keys pan, plus and minus zoom, 0 shows all.")
        self.plot.setToolTip("")  # the plot reads out what is under the pointer instead
        self.plot.setMinimumHeight(150)
        self.whole = button(
            "Show all", "Undo zooming and panning (0)", self.plot.show_everything, "link"
        )
        self.own_lines = self.switch(
            "0.5 lines", "Each class's own line", "Where each class's own model gives 0.5"
        )
        self.optimum = self.switch(
            "optimum", "Show the optimum", "Dashed here, and as a floor on the cost plot"
        )
        self.optimum.clicked.connect(
            lambda: session.optimum_task.set_drawn(not session.optimum_task.is_drawn)
        )
        if extras:
            editing, tools, slices = extras
            self.lay_out(
                [self.whole, self.own_lines, self.optimum, editing],
                tools,
                plot,
                hidden_when_presenting(slices),
                tall=1,
            )
        else:
            self.lay_out([self.whole, self.own_lines, self.optimum], plot)
        session.dragged.connect(self.invalidate)
        self.plot.visible_points_changed.connect(self._explain)

    def show_setup(self) -> None:
        problem = self.session.prepared.problem
        self.legend.show_entries(class_entries(problem))
        self.own_lines.setVisible(problem.n_models > 1)
        self.plot.show_plane(self.session.prepared.plane)

    def show_frame(self) -> None:
        session, frame = self.session, self.session.frame
        self.optimum.setChecked(session.optimum_task.is_drawn)
        layers = ModelLayers(
            frame.main.evaluation if frame else None,
            session.optimum_task.drawn_optimum,
            session.selection.slice if session.prepared.plane.off_axis else {},
            tuple(Ghost.of(pin) for pin in session.pins.ghosts(lambda alike: alike.data)),
            self.own_lines.isChecked() or self.plot.needs_own_lines,
        )
        self.plot.show_layers(layers)
        self._explain()

    def _explain(self) -> None:
        plane, evaluation = self.session.prepared.plane, self.plot.evaluation
        sentences, hint = [], ""
        if plane.off_axis:
            sentences.append(self._slice_described())
            sentences += ["Rings come from the full model."] * bool(len(self.plot.ringed))
        elif self._brief:
            hint = "Click a point or a row to find it in both."
        elif evaluation is None or evaluation.model.is_blank:
            sentences.append("No boundary yet: every class is equally likely everywhere.")
        elif plane.is_sigmoid:
            sentences.append(
                "The curve is the probability. The boundary is where it meets the threshold."
            )
        else:
            sentences.append("Deeper colour means a surer prediction.")
        optimum = self.session.optimum_task.optimum
        if optimum and len(self.plot.boundary_lines.best) and not self._brief:
            partly = ", for the models that have one" * (not optimum.attained.all())
            sentences.append(f"Dashed: the optimum{partly}.")
        if plane.unused:
            sentences.append(f"The model does not use {listed(plane.unused)}.")
        if any(axis.is_strips for axis in plane.axes) and not plane.is_sigmoid:
            sentences.append("Rows are spread within strips.")
        if self.plot.visible_points.density:
            sentences.append("Each class shows as its density.")
            hint = "Zoom in for rows."
        self.explain(" ".join(sentences), hint)
        self.whole.setVisible(self.plot.is_zoomed)

    def _slice_described(self) -> str:
        selection = self.session.selection
        if selection.slice_row is not None:
            return f"A slice of the model, through row {selection.slice_row + 1:,}."
        return (
            f"A slice of the model, at the {'values set' if selection.slice else 'training means'}."
        )
