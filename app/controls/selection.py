"""Controls for what the views show: one class's model, a slice, and a new row to predict."""

from collections.abc import Callable, Mapping

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QSlider, QWidget

from logreg_core.errors import InputError
from logreg_core.formatting import short_number
from logreg_core.model import FeatureInput, inputs_of
from logreg_core.settings import parse_number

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

_MAX_INPUTS = 60
_SLIDER_STEPS = 200
_VISIBLE_LINES = 2
_NARROWEST_IN_TWO_COLUMNS = 540  # pixels


class ModelChoice(View):
    """A combo box that chooses which class's weights the views show, when there are several."""

    def __init__(self, session: Session, name: str, under_softmax: bool = True) -> None:
        super().__init__(session)
        self.box = combo(name, "Each class has weights of its own", session.selection.set_score)
        self.box.setMinimumContentsLength(8)
        self.box.setMinimumWidth(95)
        self.setLayout(row(label("For", muted=True), self.box, wide=1, spacing=5))

        def applies() -> bool:
            problem = session.problem
            has_choice = under_softmax or not problem.family.is_joint
            return has_choice and len(problem.classes.positives) > 1

        self.show_only_if(applies)

    def show_setup(self) -> None:
        self.box.clear()
        self.box.addItems(self.session.problem.score_titles)

    def show_frame(self) -> None:
        self.box.setCurrentIndex(self.session.selection.score)


class ValueInput(QWidget):
    """An editor for one feature's value: a slider and a text box, or a combo box of levels."""

    def __init__(
        self,
        session: Session,
        about: FeatureInput,
        role: str,
        letters: int,
        changed: Callable[[int, float], None],
    ) -> None:
        """`role` begins the accessible names, and `letters` is the width of the title."""
        super().__init__()
        self.session, self.about, self._changed = session, about, changed
        self._value: float | None = None
        name = about.column.name
        room = self.fontMetrics().horizontalAdvance("n" * letters)
        title = label(self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, room))
        title.setToolTip(tooltip(name))
        as_wide_as("n" * letters, title)
        tip = f"The {name} of the {role.lower()}"
        if about.column.kind != "number":
            self._box = combo(f"{role} of {name}", tip, lambda n: self._set_value(about.levels[n]))
            self._box.addItems([about.column.levels[level] for level in about.levels])
            self._box.setPlaceholderText("average")
            self.setLayout(row(title, self._box, wide=1))
            return
        self._stops = about.slider_values(_SLIDER_STEPS)
        self._edit = accessible(NumberEdit("0.00000"), f"{role} of {name}", tip)
        self._edit.typed.connect(self._typed)
        self._slider = QSlider(Qt.Orientation.Horizontal)
        accessible(self._slider, f"{role} slider for {name}", tip)
        self._slider.setRange(0, _SLIDER_STEPS)
        self._slider.valueChanged.connect(lambda stop: self._set_value(float(self._stops[stop])))
        self.setLayout(row(title, self._slider, self._edit, wide=1, spacing=5))

    def show_value(self, value: float | None) -> None:
        """Show a value, or the training mean for None."""
        self._value = value
        if self.about.column.kind != "number":
            self._box.setCurrentIndex(
                self.about.levels.index(int(value))
                if value is not None and value in self.about.levels
                else -1
            )
            return
        value = float(f"{self.about.central:.4g}") if value is None else value
        self._edit.show_text(short_number(value))
        if self._stops[self._slider.value()] != value:
            set_value_silently(self._slider, int(np.searchsorted(self._stops, value)))

    def _typed(self, text: str) -> None:
        try:
            self._set_value(parse_number(text, self.about.column.name))
        except InputError as error:
            self.session.report_error(error)
            self.show_value(self._value)

    def _set_value(self, value: float) -> None:
        self.show_value(value)
        self._changed(self.about.feature, value)


class SliceControls(View):
    """Editors for the values at which the boundary plot fixes the features off its axes."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._editors: list[ValueInput] = []
        self._built_for: object = None
        self._shown: object = None
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 2, 0)
        self._grid.setHorizontalSpacing(10)
        self._grid.setVerticalSpacing(2)
        self._area = scrolling(self._grid)
        tip = "Put the slice back at the training means"
        self._means = button("Means", tip, lambda: session.selection.set_slice({}), "link")
        self.setLayout(row(self._area, self._means, margins=(8, 0, 0, 0), spacing=4, wide=0))
        self.show_only_if(lambda: bool(session.plane.off_axis))

    def show_setup(self) -> None:
        plane = self.session.plane
        across = 2 if self.width() > _NARROWEST_IN_TWO_COLUMNS else 1
        subject = plane.problem.terms, plane.off_axis, self.font(), across
        if subject == self._built_for:
            return
        self._built_for, self._shown = subject, None
        clear_layout(self._grid)
        inputs = inputs_of(plane.problem, plane.off_axis[:_MAX_INPUTS])
        letters = min(max((len(each.column.name) for each in inputs), default=0), 10)
        self._editors = [
            ValueInput(self.session, each, "Slice", letters, self._set) for each in inputs
        ]
        for n, editor in enumerate(self._editors):
            self._grid.addWidget(editor, *divmod(n, across))
        if hidden := len(plane.off_axis[_MAX_INPUTS:]):
            more = label(f"Select a row to move the other {hidden:,}.", muted=True)
            self._grid.addWidget(more, _MAX_INPUTS // across, 0, 1, across)
        lines = min(-(-len(inputs) // across), _VISIBLE_LINES)
        line_height = 2 + max((each.sizeHint().height() for each in self._editors), default=0)
        self._area.setFixedHeight(lines * line_height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.invalidate()

    def show_frame(self) -> None:
        slice_values = self.session.selection.slice
        if slice_values is not self._shown:
            self._shown = slice_values
            self._means.setEnabled(bool(slice_values))
            for editor in self._editors:
                editor.show_value(slice_values.get(editor.about.feature))

    def _set(self, feature: int, value: float) -> None:
        self.session.selection.set_slice({**self.session.selection.slice, feature: value})


class RowEditor(QWidget):
    """An editor for each input of a row to predict."""

    def __init__(self, session: Session, changed: Callable[[int, float], None]) -> None:
        super().__init__()
        self._session, self._changed, self._rows = session, changed, column(spacing=4)
        self._editors: list[ValueInput] = []
        self.setLayout(self._rows)

    def show_inputs(self, inputs: list[FeatureInput]) -> None:
        clear_layout(self._rows)
        self._editors = [
            ValueInput(self._session, each, "Value", 14, self._changed)
            for each in inputs[:_MAX_INPUTS]
        ]
        for editor in self._editors:
            self._rows.addWidget(editor)
        if hidden := len(inputs[_MAX_INPUTS:]):
            self._rows.addWidget(label(f"{hidden:,} more are at typical values.", muted=True))

    def show_values(self, given: Mapping[int, float]) -> None:
        for editor in self._editors:
            editor.show_value(editor.about.chosen(given))


class PredictionInputs(View):
    """The editor of the row that Learn predicts, which the plot marks while it is visible."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._values: dict[int, float] = {}
        self._built_for: object = None
        self._editor = RowEditor(session, self._set)
        self.setLayout(column(self._editor))
        session.table_replaced.connect(self._rebuild_later)

    def show_setup(self) -> None:
        problem = self.session.problem
        kinds = [problem.table.columns[n].kind for n in problem.inputs]
        key = problem.inputs, problem.input_names, kinds, problem.training_levels, problem.can_train
        if self._built_for != key:
            self._built_for, inputs = key, inputs_of(problem, problem.inputs)
            self._values = {each.feature: each.typical for each in inputs}
            self._editor.show_inputs(inputs)
            self._editor.show_values(self._values)
            self.session.selection.set_new_row(self._values)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.session.selection.set_new_row(self._values)

    def hideEvent(self, event: QHideEvent) -> None:
        self.session.selection.set_new_row({})

    def _rebuild_later(self) -> None:
        self._built_for = None

    def _set(self, feature: int, value: float) -> None:
        self._values[feature] = value
        self.session.selection.set_new_row(self._values)
