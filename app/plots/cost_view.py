"""The Cost card: the plot and its three switches."""

from PySide6.QtWidgets import QCheckBox

from logreg_core.analysis.wording import model_titles
from logreg_core.live.races import name_among
from logreg_core.messages import shortened

from ..layouts import column, hidden_when_presenting, row
from ..markers import ghost_colour
from ..state.lab import Session
from ..text import label
from .cost_plot import CostPlot, GhostCurve
from .legend import model_entries
from .plot_view import PlotView

_MOST_GHOST_CURVES = 6


class CostView(PlotView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot = CostPlot()
        self.plot.setAccessibleName("Cost plot")
        self.log_steps = self._switch("log steps", "Give the early steps more room")
        self.log_cost = self._switch("log cost", "Give small costs more room")
        self.test = self._switch("test", "Also draw the cost on the test rows, dashed")
        self.log_steps.setChecked(True)
        switches = self.log_steps, self.log_cost, self.test
        header = row(
            label("Cost", "heading"),
            None,
            hidden_when_presenting(row(*switches, spacing=12)),
            margins=(8, 0, 4, 0),
        )
        self.setLayout(
            column(
                header,
                self.plot,
                hidden_when_presenting(row(self.caption, margins=(8, 0, 0, 0))),
                margins=(4, 8, 8, 5),
                spacing=2,
                tall=1,
            )
        )
        self.caption.setObjectName("fine")
        self.plot.scrubbed.connect(session.playback.seek_step)

    def show_setup(self) -> None:
        self.plot.set_titles("", "")
        self.legend.entries = model_entries(
            self.session.prepared.problem
        )  # for an exported picture
        self.test.setEnabled(self.session.prepared.problem.test.n_rows > 0)

    def show_frame(self) -> None:
        frame, optimum = self.session.frame, self.session.optimum_task.drawn_optimum
        self.plot.floors = (
            optimum.costs if optimum and frame and not frame.main.evaluation.model.is_blank else ()
        )
        self._show_ghosts()
        race, is_single = self.session.pins.race, self.session.prepared.problem.n_models == 1
        self.plot.own_name = (
            name_among(race, frame.main.snapshot) if race and frame and is_single else ""
        )
        self.plot.show_run(
            frame.main.snapshot if frame else None,
            frame.main.furthest if frame else None,
            self.log_steps.isChecked(),
            self.log_cost.isChecked(),
            self.test.isChecked() and self.test.isEnabled(),
        )

    def _show_ghosts(self) -> None:
        problem, focused = self.session.prepared.problem, self.session.selection.model
        pins = self.session.pins.ghosts(lambda alike: alike.cost)
        is_crowded = problem.n_models > 1 and len(pins) * problem.n_models > _MOST_GHOST_CURVES
        self.plot.singled_out = focused if is_crowded else None
        self.plot.ghosts = [
            GhostCurve(
                pin.progress.snapshot.curves[n], ghost_colour(pin.colour), pin.name * (n == focused)
            )
            for pin in pins
            for n in ([focused] if is_crowded else range(problem.n_models))
        ]
        if is_crowded:
            whose = shortened(model_titles(problem)[focused], 20)
            self.explain(f"The cost at each step. Ghosts are of {whose}.")
        else:
            dashed = ", dashed on test rows" * (self.test.isChecked() and self.test.isEnabled())
            self.explain(f"The cost at each step{dashed}.", "Drag to rewind.")

    def _switch(self, text: str, tip: str) -> QCheckBox:
        return self.switch(text, f"Cost plot: {text}", tip)
