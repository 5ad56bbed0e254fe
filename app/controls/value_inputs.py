"""A value for one feature: slid or typed for a number, and chosen for a category."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from logreg_core.analysis.inputs import FeatureInput
from logreg_core.messages import InputError, short_number, shortened
from logreg_core.settings import typed_number

from ..layouts import row
from ..number_edit import NumberEdit
from ..state.lab import Session
from ..text import label, tooltip
from ..widgets import accessible, as_wide_as, combo, set_value_silently

MOST_INPUTS = 60
_STOPS = 200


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
