"""Feature values to predict from."""

from PySide6.QtGui import QHideEvent, QShowEvent

from logreg_core.analysis.inputs import inputs_of

from ..layouts import column, empty_out
from ..state.lab import Lab
from ..text import label
from ..view import View
from .value_inputs import MOST_INPUTS, ValueInput


class ProbeControls(View):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self._values: dict[int, float] = {}
        self._made_for: object = None
        self._rows = column(spacing=4)
        self.setLayout(self._rows)
        lab.table_replaced.connect(self._forget)

    def show_scene(self) -> None:
        problem = self.lab.scene.problem
        if self._made_for == (problem.input_names, problem.can_train):
            return
        self._made_for, inputs = (
            (problem.input_names, problem.can_train),
            inputs_of(problem, problem.inputs),
        )
        self._values = {each.feature: each.typical for each in inputs}
        empty_out(self._rows)
        for each in inputs[:MOST_INPUTS]:
            self._rows.addWidget(editor := ValueInput(self.lab, each, "Value", 14, self._set))
            editor.show_value(each.typical)
        if hidden := len(inputs[MOST_INPUTS:]):
            self._rows.addWidget(label(f"{hidden:,} more are at typical values.", muted=True))
        self.lab.focus.set_probe(self._values)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.lab.focus.set_probe(self._values)

    def hideEvent(self, event: QHideEvent) -> None:
        self.lab.focus.set_probe({})

    def _forget(self) -> None:
        self._made_for = None

    def _set(self, feature: int, value: float) -> None:
        self._values[feature] = value
        self.lab.focus.set_probe(self._values)
