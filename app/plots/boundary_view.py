"""The Boundary tab: the large plot, its key and its caption."""

from PySide6.QtWidgets import QWidget

from logreg_core.messages import listed

from ..layouts import aside
from ..widgets import button, described
from .legend import class_entries
from .plot_view import PlotView
from .tracing import Ghost, Picture
from .zoomable_plot import ZoomablePlot


class BoundaryView(PlotView):
    def __init__(self, plot: ZoomablePlot, *extras: QWidget) -> None:
        """`extras` are the tools' switch, the tools and the slice. Above Rows it has none."""
        super().__init__(lab := plot.lab)
        self._brief = not extras
        self.plot = described(plot, "Boundary plot", "")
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
        self.optimum.clicked.connect(lambda: lab.answers.set_drawn(not lab.answers.is_drawn))
        if extras:
            editing, tools, slices = extras
            self.lay_out(
                [self.whole, self.own_lines, self.optimum, editing],
                tools,
                plot,
                aside(slices),
                tall=1,
            )
        else:
            self.lay_out([self.whole, self.own_lines, self.optimum], plot)
        lab.glided.connect(self.renew)
        self.plot.crowd_changed.connect(self._explain)

    def show_scene(self) -> None:
        problem = self.lab.scene.problem
        self.legend.show_entries(class_entries(problem))
        self.own_lines.setVisible(problem.models > 1)
        self.plot.show_plane(self.lab.scene.plane)

    def show_frame(self) -> None:
        lab, frame = self.lab, self.lab.frame
        self.optimum.setChecked(lab.answers.is_drawn)
        picture = Picture(
            frame.lead.evaluation if frame else None,
            lab.answers.drawn_optimum,
            lab.focus.slice if lab.scene.plane.held else {},
            tuple(Ghost.of(pin) for pin in lab.pins.ghosts(lambda alike: alike.data)),
            self.own_lines.isChecked() or self.plot.needs_own_lines,
        )
        self.plot.show_picture(picture)
        self._explain()

    def _explain(self) -> None:
        plane, evaluation = self.lab.scene.plane, self.plot.evaluation
        sentences, hint = [], ""
        if plane.held:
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
        optimum = self.lab.answers.optimum
        if optimum and len(self.plot.tracing.best) and not self._brief:
            partly = ", for the models that have one" * (not optimum.attained.all())
            sentences.append(f"Dashed: the optimum{partly}.")
        if plane.unused:
            sentences.append(f"The model does not use {listed(plane.unused)}.")
        if any(axis.is_strips for axis in plane.axes) and not plane.is_sigmoid:
            sentences.append("Rows are spread within strips.")
        if self.plot.crowd.density:
            sentences.append("Each class shows as its density.")
            hint = "Zoom in for rows."
        self.explain(" ".join(sentences), hint)
        self.whole.setVisible(self.plot.is_zoomed)

    def _slice_described(self) -> str:
        focus = self.lab.focus
        if focus.slice_row is not None:
            return f"A slice of the model, through row {focus.slice_row + 1:,}."
        return f"A slice of the model, at the {'values set' if focus.slice else 'training means'}."
