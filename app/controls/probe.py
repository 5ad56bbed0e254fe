"""Feature values to predict from."""

from PySide6.QtGui import QHideEvent, QShowEvent

from logreg_core.analysis.inputs import inputs_of

from ..layouts import clear_layout, column
from ..state.lab import Session
from ..text import label
from ..view import View
from .value_inputs import MOST_INPUTS, ValueInput


class PredictionInputs(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._values: dict[int, float] = {}
        self._made_for: object = None
        self._rows = column(spacing=4)
        self.setLayout(self._rows)
        session.table_replaced.connect(self._forget)

    def show_setup(self) -> None:
        problem = self.session.prepared.problem
        if self._made_for == (problem.input_names, problem.can_train):
            return
        self._made_for, inputs = (
            (problem.input_names, problem.can_train),
            inputs_of(problem, problem.inputs),
        )
        self._values = {each.feature: each.typical for each in inputs}
        clear_layout(self._rows)
        for each in inputs[:MOST_INPUTS]:
            self._rows.addWidget(editor := ValueInput(self.session, each, "Value", 14, self._set))
            editor.show_value(each.typical)
        if hidden := len(inputs[MOST_INPUTS:]):
            self._rows.addWidget(label(f"{hidden:,} more are at typical values.", muted=True))
        self.session.selection.set_new_row(self._values)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.session.selection.set_new_row(self._values)

    def hideEvent(self, event: QHideEvent) -> None:
        self.session.selection.set_new_row({})

    def _forget(self) -> None:
        self._made_for = None

    def _set(self, feature: int, value: float) -> None:
        self._values[feature] = value
        self.session.selection.set_new_row(self._values)
