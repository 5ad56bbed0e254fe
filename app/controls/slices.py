"""Sliders for the features that are on neither axis."""

from PySide6.QtWidgets import QGridLayout

from logreg_core.analysis.inputs import inputs_of

from ..layouts import clear_layout, row, scrolling
from ..state.lab import Session
from ..text import label
from ..view import View
from ..widgets import button
from .value_inputs import MOST_INPUTS, ValueInput

_LINES_IN_SIGHT = 2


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
        self.show_only_if(lambda: bool(session.prepared.plane.off_axis))

    def show_setup(self) -> None:
        plane = self.session.prepared.plane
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
