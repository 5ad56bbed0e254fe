"""The Weights card: the typeset model, above a slider for each weight."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHideEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QSlider

from logreg_core.arrays import Vector
from logreg_core.data import Problem
from logreg_core.formatting import plain_numbers, shortened, subscript
from logreg_core.plotting import weight_limits
from logreg_core.settings import parse_number

from ..controls.selection import ModelChoice
from ..state.editing import EditController
from ..view import View
from ..widgets.basic import NumberEdit, accessible, button, label, set_value_silently, tooltip
from ..widgets.drawing import colour_of
from ..widgets.layouts import clear_layout, column, hidden_when_presenting, row, scrolling
from ..widgets.theme import theme
from ..widgets.typeset import FormulaLabel, latex_text

_MAX_SLIDERS = 32
_STOPS = 200  # on each side of 0
_MAX_WRITTEN_TERMS = 3


class WeightSlider(QSlider):
    """A slider from −limit to limit, with a bar from 0 to its value."""

    grabbed = Signal(bool)  # unlike `sliderPressed`, before the press has moved the handle

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setObjectName("weight")
        self.setRange(-_STOPS, _STOPS)
        self.setSingleStep(_STOPS // 50)
        self.setPageStep(_STOPS // 5)
        self.limit, self.colour = 1.0, QColor()

    @property
    def weight(self) -> float:
        return float(f"{self.value() * self.limit / _STOPS:.6g}")

    def show_weight(self, weight: float, limit: float, colour: QColor) -> None:
        if not self.isSliderDown():
            self.limit = limit
            set_value_silently(self, round(_STOPS * min(max(weight / limit, -1), 1)))
        if colour != self.colour:
            self.colour = colour
            self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.grabbed.emit(event.button() == Qt.MouseButton.LeftButton)
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self.grabbed.emit(False)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.isSliderDown():
            self.grabbed.emit(False)

    def paintEvent(self, event: QPaintEvent) -> None:
        zoom, (x, y) = theme().zoom, QRectF(self.rect()).center().toTuple()
        reach, top = x - 7 * zoom, y - 2 * zoom
        with QPainter(self) as painter:
            painter.fillRect(QRectF(x - reach, top, 2 * reach, 4 * zoom), QColor(theme().border))
            painter.fillRect(QRectF(x, y - 5 * zoom, 1, 10 * zoom), QColor(theme().muted))
            bar = QRectF(x, top, reach * self.value() / _STOPS, 4 * zoom)
            painter.fillRect(bar.normalized(), self.colour)
        super().paintEvent(event)


def model_formula(problem: Problem, score: int) -> tuple[str, str]:
    """One score's model as a formula in θ and x: in LaTeX, and in plain text."""
    n, name = len(problem.terms), shortened(problem.score_titles[score], 18)
    terms = range(1, n + 1) if n <= _MAX_WRITTEN_TERMS else (1, 0, n)  # 0 is the ellipsis
    latex = "+".join(
        [r"\theta_0", *(rf"\theta_{{{j}}}x_{{{j}}}" if j else r"\cdots" for j in terms)]
    )
    plain = " + ".join(["θ₀", *(f"θ{subscript(j)}x{subscript(j)}" if j else "…" for j in terms)])
    if problem.family.is_joint:
        return rf"P({latex_text(name)})\propto\exp({latex})", f"P({name}) ∝ exp({plain})"
    if problem.n_models > 1:  # its σ(z) is not yet the class's probability
        return rf"h(x)=\sigma({latex})", f"h(x) = σ({plain})"
    return rf"P({latex_text(name)})=\sigma({latex})", f"P({name}) = σ({plain})"


class WeightSliders(View):
    """The model's formula, and a slider and a text box for each weight of the selected score."""

    def __init__(self, editor: EditController, show_equation: Callable[[], None]) -> None:
        super().__init__(session := editor.session)
        self.editor, self.formula = editor, FormulaLabel()
        self.sliders: list[WeightSlider] = []
        self._edits: list[NumberEdit] = []
        self._names: tuple[str, ...] = ()
        self._formula_of: object = None
        self.units = label(muted=True)
        self.units.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        tip = "Every weight, in the table's own units too"
        links = row(
            ModelChoice(session, "Sliders of"), button("Equation", tip, show_equation, "link")
        )
        header = row(label("Weights", "heading"), self.units, hidden_when_presenting(links), wide=1)
        header.addStrut(26)
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(6)
        self._grid.setColumnStretch(1, 1)
        sliders = scrolling(column(self._grid, None, margins=(0, 4, 0, 0)))
        self.setLayout(
            column(header, self.formula, sliders, margins=(12, 6, 8, 6), spacing=2, tall=2)
        )
        self.setMinimumSize(250, 110)

    def show_setup(self) -> None:
        problem = self.session.problem
        self.units.setText("standardised" if problem.scaled else "unscaled")
        if problem.term_names == self._names:
            return
        self._names, self.sliders, self._edits = problem.term_names, [], []
        clear_layout(self._grid)
        for term, name in enumerate(self._names[:_MAX_SLIDERS]):
            self._add_row(term, name)
        if more := len(self._names[_MAX_SLIDERS:]):
            text = label(f"Equation has the other {more:,}.", muted=True)
            self._grid.addWidget(text, _MAX_SLIDERS, 0, 1, 3)

    def show_frame(self) -> None:
        session, problem, score = self.session, self.session.problem, self.session.selection.score
        if self._formula_of != (
            subject := (problem.term_names, problem.score_titles, problem.family, score)
        ):
            self._formula_of = subject
            self.formula.set_latex(*model_formula(problem, score))
        theta: Vector = (
            session.snapshot.theta[score] if session.snapshot else np.zeros(len(self._names))
        )
        limits = weight_limits(problem, theta, len(self.sliders))
        colour = colour_of(problem.classes.levels[problem.classes.positives[score]])
        weights = theta[:_MAX_SLIDERS].tolist()
        rows = zip(self.sliders, self._edits, weights, plain_numbers(weights), limits, strict=True)
        for slider, edit, weight, text, limit in rows:
            slider.show_weight(weight, limit, colour)
            if text != edit.text():
                edit.show_text(text)

    def _add_row(self, term: int, name: str) -> None:
        symbol = f"θ{subscript(term)}"
        title = label(f"{symbol}  {shortened(name, 20)}")
        if len(name) > 20:
            title.setToolTip(tooltip(name))
        slider = accessible(WeightSlider(), f"{symbol} slider", f"Set the weight of {name} by hand")
        slider.grabbed.connect(self.editor.set_dragging)
        slider.valueChanged.connect(lambda: self._set_weight(term, slider.weight))
        edit = accessible(NumberEdit("0.000000"), symbol, f"Type the weight of {name}")
        edit.setObjectName("weight")
        edit.setAlignment(Qt.AlignmentFlag.AlignRight)
        edit.typed.connect(partial(self._typed, term))
        for place, widget in enumerate((title, slider, edit)):
            self._grid.addWidget(widget, term, place)
        self.sliders.append(slider)
        self._edits.append(edit)

    def _typed(self, term: int, text: str) -> None:
        with self.session.reporting_errors():
            self._set_weight(term, parse_number(text, "A weight"))

    def _set_weight(self, term: int, weight: float) -> None:
        if evaluation := self.session.evaluation:
            score = self.session.selection.score
            self.editor.set_weights(evaluation.model.with_weight(score, term, weight, False))
