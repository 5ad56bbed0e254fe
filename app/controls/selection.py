"""Controls for what the views show: one class's model, a slice, and a new row to predict."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QSlider, QWidget

from logreg_core.errors import InputError
from logreg_core.formatting import short_number, shortened
from logreg_core.model import FeatureInput, inputs_of
from logreg_core.settings import typed_number

from ..state.session import Session
from ..view import View
from ..widgets.basic import (
    NumberEdit,
    accessible,
    as_wide_as,
    button,
    combo,
    label,
    set_value_silently,
    tooltip,
)
from ..widgets.layouts import clear_layout, column, row, scrolling

MOST_INPUTS = 60
_STOPS = 200

_LINES_IN_SIGHT = 2


class ModelChoice(View):
    def __init__(self, session: Session, name: str, under_softmax: bool = True) -> None:
        super().__init__(session)
        self.box = combo(name, "Each class has weights of its own", session.selection.set_score)
        self.box.setMinimumContentsLength(8)
        self.box.setMinimumWidth(95)
        self.setLayout(row(label("For", muted=True), self.box, wide=1, spacing=5))

        def applies() -> bool:
            problem = session.problem
            return len(problem.classes.positives) > 1 and (
                under_softmax or not problem.family.is_joint
            )

        self.show_only_if(applies)

    def show_setup(self) -> None:
        self.box.clear()
        self.box.addItems(self.session.problem.score_titles)

    def show_frame(self) -> None:
        self.box.setCurrentIndex(self.session.selection.score)


class ValueInput(QWidget):
    def __init__(
        self,
        session: Session,
        about: FeatureInput,
        role: str,
        letters: int,
        changed: Callable[[int, float], None],
    ) -> None:
        """`role` is what the value is for, which names the controls. `letters` fit its title."""
        super().__init__()
        self.session, self.about, self._changed = session, about, changed
        self._value: float | None = None
        name = about.column.name
        title = label(shortened(name, letters + 2))
        title.setToolTip(tooltip(name))
        as_wide_as("n" * letters, title)
        tip = f"The {name} of the {role.lower()}"
        if about.column.kind != "number":
            self._box = combo(f"{role} of {name}", tip, self._take)
            self._box.addItems(list(about.column.levels))
            self._box.setPlaceholderText("average")
            self.setLayout(row(title, self._box, wide=1))
            return
        self._stops = about.stops_described(_STOPS)
        self._edit = accessible(NumberEdit("0.0000"), f"{role} of {name}", tip)
        self._edit.typed.connect(self._typed)
        self._slider = accessible(
            QSlider(Qt.Orientation.Horizontal), f"{role} slider for {name}", tip
        )
        self._slider.setRange(0, _STOPS)
        self._slider.valueChanged.connect(lambda stop: self._take(float(self._stops[stop])))
        self.setLayout(row(title, self._slider, self._edit, wide=1, spacing=5))

    def show_value(self, value: float | None) -> None:
        """None is the mean."""
        self._value = value
        if self.about.column.kind != "number":
            self._box.setCurrentIndex(-1 if value is None else int(value))
            return
        value = float(f"{self.about.central:.4g}") if value is None else value
        self._edit.show_text(short_number(value))
        if self._stops[self._slider.value()] != value:
            set_value_silently(self._slider, int(np.searchsorted(self._stops, value)))

    def _typed(self, text: str) -> None:
        try:
            self._take(typed_number(text, self.about.column.name))
        except InputError as error:
            self.session.report_error(error)
            self.show_value(self._value)

    def _take(self, value: float) -> None:
        self.show_value(value)
        self._changed(self.about.feature, value)


class SliceControls(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._editors: list[ValueInput] = []
        self._made_for: object = None
        self._shown: object = None
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 2, 0)
        self._grid.setHorizontalSpacing(10)
        self._grid.setVerticalSpacing(2)
        self._area = scrolling(self._grid)
        self._means = button(
            "Means",
            "Put the slice back at the training means",
            lambda: session.selection.set_slice({}),
            "link",
        )
        self.setLayout(row(self._area, self._means, margins=(8, 0, 0, 0), spacing=4, wide=0))
        self.show_only_if(lambda: bool(session.plane.off_axis))

    def show_setup(self) -> None:
        plane = self.session.plane
        subject = plane.problem.terms, plane.off_axis, self.font()
        if subject == self._made_for:
            return
        self._made_for, self._shown = subject, None
        clear_layout(self._grid)
        inputs = inputs_of(plane.problem, plane.off_axis[:MOST_INPUTS])
        letters = min(max((len(each.column.name) for each in inputs), default=0), 10)
        self._editors = [
            ValueInput(self.session, each, "Slice", letters, self._set) for each in inputs
        ]
        for n, editor in enumerate(self._editors):
            self._grid.addWidget(editor, *divmod(n, 2))
        if hidden := len(plane.off_axis[MOST_INPUTS:]):
            more = label(f"Select a row to move the other {hidden:,}.", muted=True)
            self._grid.addWidget(more, MOST_INPUTS // 2, 0, 1, 2)
        lines = min((len(inputs) + 1) // 2, _LINES_IN_SIGHT)
        self._area.setFixedHeight(
            lines * (2 + max((each.sizeHint().height() for each in self._editors), default=0))
        )

    def show_frame(self) -> None:
        slice_values = self.session.selection.slice
        if slice_values is not self._shown:
            self._shown = slice_values
            self._means.setEnabled(bool(slice_values))
            for editor in self._editors:
                editor.show_value(slice_values.get(editor.about.feature))

    def _set(self, feature: int, value: float) -> None:
        self.session.selection.set_slice({**self.session.selection.slice, feature: value})


class PredictionInputs(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._values: dict[int, float] = {}
        self._made_for: object = None
        self._rows = column(spacing=4)
        self.setLayout(self._rows)
        session.table_replaced.connect(self._forget)

    def show_setup(self) -> None:
        problem = self.session.problem
        if self._made_for == (problem.input_names, problem.can_train):
            return
        self._made_for = (problem.input_names, problem.can_train)
        inputs = inputs_of(problem, problem.inputs)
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
