"""The Cost card: the plot and its three switches."""

from PySide6.QtWidgets import QCheckBox

from app.plots.cost_plot import CostPlot
from app.state import Lab
from app.text import label
from app.view import View
from app.widgets import column, described, row


class CostView(View):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.plot = CostPlot()
        self.plot.setAccessibleName("Cost plot")
        self.log_steps = self._switch("log steps", "Give the early steps more room")
        self.log_cost = self._switch("log cost", "Give small costs more room")
        self.test = self._switch("test", "Also draw the cost on the test rows, dashed")
        self.log_steps.setChecked(True)
        switches = self.log_steps, self.log_cost, self.test
        header = row(label("Cost", "heading"), None, *switches, spacing=12, margins=(8, 0, 4, 0))
        self.setLayout(column(header, self.plot, margins=(4, 8, 8, 4), spacing=4, tall=1))

    def show_scene(self) -> None:
        self.plot.set_titles("step", "")
        self.test.setEnabled(self.lab.scene.problem.test.rows > 0)

    def show_frame(self) -> None:
        frame, optimum = self.lab.frame, self.lab.answers.drawn_optimum
        self.plot.floors = optimum.costs if optimum and frame and frame.lead.snapshot.step else ()
        self.plot.show_run(
            frame.lead.snapshot if frame else None,
            self.log_steps.isChecked(),
            self.log_cost.isChecked(),
            self.test.isChecked() and self.test.isEnabled(),
        )

    def _switch(self, text: str, tip: str) -> QCheckBox:
        switch = described(QCheckBox(text), f"Cost plot: {text}", tip)
        switch.setProperty("muted", True)
        switch.clicked.connect(self.refresh)
        return switch
