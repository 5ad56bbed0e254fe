"""The Cost card: the plot and its three switches."""

from PySide6.QtWidgets import QCheckBox

from logreg_core.analysis.wording import model_titles
from logreg_core.live.races import name_among
from logreg_core.messages import shortened

from ..layouts import aside, column, row
from ..markers import ghost_colour
from ..state.lab import Lab
from ..text import label
from .cost_plot import CostPlot, GhostCurve
from .legend import model_entries
from .plot_view import PlotView

_MOST_GHOST_CURVES = 6


class CostView(PlotView):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.plot = CostPlot()
        self.plot.setAccessibleName("Cost plot")
        self.log_steps = self._switch("log steps", "Give the early steps more room")
        self.log_cost = self._switch("log cost", "Give small costs more room")
        self.test = self._switch("test", "Also draw the cost on the test rows, dashed")
        self.log_steps.setChecked(True)
        switches = self.log_steps, self.log_cost, self.test
        header = row(
            label("Cost", "heading"), None, aside(row(*switches, spacing=12)), margins=(8, 0, 4, 0)
        )
        self.setLayout(
            column(
                header,
                self.plot,
                aside(row(self.caption, margins=(8, 0, 0, 0))),
                margins=(4, 8, 8, 5),
                spacing=2,
                tall=1,
            )
        )
        self.caption.setObjectName("fine")
        self.plot.scrubbed.connect(lab.playback.seek_step)

    def show_scene(self) -> None:
        self.plot.set_titles("", "")
        self.legend.entries = model_entries(self.lab.scene.problem)  # for an exported picture
        self.test.setEnabled(self.lab.scene.problem.test.rows > 0)

    def show_frame(self) -> None:
        frame, optimum = self.lab.frame, self.lab.answers.drawn_optimum
        self.plot.floors = (
            optimum.costs if optimum and frame and not frame.lead.evaluation.model.is_blank else ()
        )
        self._show_ghosts()
        race, is_single = self.lab.pins.race, self.lab.scene.problem.models == 1
        self.plot.own_name = (
            name_among(race, frame.lead.snapshot) if race and frame and is_single else ""
        )
        self.plot.show_run(
            frame.lead.snapshot if frame else None,
            frame.lead.whole if frame else None,
            self.log_steps.isChecked(),
            self.log_cost.isChecked(),
            self.test.isChecked() and self.test.isEnabled(),
        )

    def _show_ghosts(self) -> None:
        problem, focused = self.lab.scene.problem, self.lab.focus.model
        pins = self.lab.pins.ghosts(lambda alike: alike.cost)
        is_crowded = problem.models > 1 and len(pins) * problem.models > _MOST_GHOST_CURVES
        self.plot.singled_out = focused if is_crowded else None
        self.plot.ghosts = [
            GhostCurve(
                pin.progress.snapshot.curves[n], ghost_colour(pin.colour), pin.name * (n == focused)
            )
            for pin in pins
            for n in ([focused] if is_crowded else range(problem.models))
        ]
        if is_crowded:
            whose = shortened(model_titles(problem)[focused], 20)
            self.explain(f"The cost at each step. Ghosts are of {whose}.")
        else:
            dashed = ", dashed on test rows" * (self.test.isChecked() and self.test.isEnabled())
            self.explain(f"The cost at each step{dashed}.", "Drag to rewind.")

    def _switch(self, text: str, tip: str) -> QCheckBox:
        return self.switch(text, f"Cost plot: {text}", tip)
