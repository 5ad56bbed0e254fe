"""Feature values to predict from, typed or slid."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSlider, QWidget

from app.controls.number_edit import NumberEdit
from app.state import Lab
from app.text import label, shortened
from app.view import View
from app.widgets import column, combo, described, empty_out, holding, move_quietly, row
from logreg_core.analysis.new_rows import Input, inputs_of
from logreg_core.messages import InputError, short_number
from logreg_core.settings import typed_number

_MOST_EDITORS = 60
_STOPS = 200


class _NumberInput(QWidget):
    def __init__(
        self, lab: Lab, about: Input, value: float, changed: Callable[[float], None]
    ) -> None:
        super().__init__()
        self.lab, self._name, self._changed = lab, about.column.name, changed
        self._stops = about.stops(_STOPS)
        tip = f"The {self._name} to predict from"
        self._edit = described(NumberEdit(), f"Value of {self._name}", tip)
        self._slider = described(
            QSlider(Qt.Orientation.Horizontal), f"Slider for {self._name}", tip
        )
        self._slider.setRange(0, _STOPS)
        self._show(value)
        self._edit.typed.connect(self._typed)
        self._slider.valueChanged.connect(lambda stop: self._take(float(self._stops[stop])))
        self.setLayout(row(self._slider, self._edit, wide=0))

    def _typed(self, text: str) -> None:
        try:
            self._take(typed_number(text, self._name))
        except InputError as error:
            self.lab.refuse(error)
            self._show(self._value)

    def _take(self, value: float) -> None:
        self._show(value)
        self._changed(value)

    def _show(self, value: float) -> None:
        self._value = value
        self._edit.show_text(short_number(value))
        if self._stops[self._slider.value()] != value:
            move_quietly(self._slider, int(np.searchsorted(self._stops, value)))


class ProbeControls(View):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self._values: dict[int, float] = {}
        self._made_for: object = None
        self._rows = column(spacing=4)
        self.setLayout(self._rows)

    def show_scene(self) -> None:
        problem = self.lab.scene.problem
        if self._made_for == (problem.table, problem.inputs):
            return
        self._made_for, inputs = (problem.table, problem.inputs), inputs_of(problem)
        self._values = {each.feature: each.typical for each in inputs}
        empty_out(self._rows)
        for each in inputs[:_MOST_EDITORS]:
            name = label(shortened(each.column.name, 17))
            name.setFixedWidth(self.fontMetrics().horizontalAdvance("n") * 15)
            self._rows.addWidget(holding(row(name, self._editor(each), wide=1)))
        if hidden := len(inputs[_MOST_EDITORS:]):
            self._rows.addWidget(label(f"{hidden:,} more are at typical values.", muted=True))
        self.lab.set_probe(self._values)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.lab.set_probe(self._values)

    def hideEvent(self, event: QHideEvent) -> None:
        self.lab.set_probe({})

    def _editor(self, about: Input) -> QWidget:
        def changed(value: float) -> None:
            self._values[about.feature] = value
            self.lab.set_probe(self._values)

        if about.column.kind == "number":
            return _NumberInput(self.lab, about, about.typical, changed)
        box = combo(f"Value of {about.column.name}", "The level to predict from", changed)
        box.addItems(list(about.column.levels))
        box.setCurrentIndex(int(about.typical))
        return box
