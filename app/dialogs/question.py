"""The question that a table poses before it can be fitted, such as which column is the class."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QPushButton, QWidget

from logreg_core.data import (
    Check,
    DataRemedy,
    Table,
    class_candidates,
    class_column,
    describe_class_counts,
    middle_cut,
)
from logreg_core.errors import InputError
from logreg_core.formatting import counted, quoted, short_number, shortened
from logreg_core.settings import parse_number

from ..widgets.basic import (
    Dialog,
    NumberEdit,
    accessible,
    button,
    combo,
    escape_mnemonics,
    label,
    restyle,
)
from ..widgets.layouts import column, row, scrolling

_MAX_CANDIDATES, _IN_SIGHT = 60, 6
_WIDTH = 520


class _Question(Dialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent, title)
        self.setMinimumWidth(_WIDTH)

    def lay_out(self, *parts: QWidget | QLayout, review: Callable[[], None] | None) -> None:
        """Put the parts above Cancel and, where the table has a file, Review."""
        self._cancel = button("Cancel", "Leave everything as it was", self.reject)
        answers = row(None, self._cancel)
        if review:
            tip = "See and change how the table is read"
            link = button("Review in Data", tip, partial(self.answer, review), "link")
            link.setAccessibleName("Review this table")
            answers.insertWidget(0, link)
        self.setLayout(column(*parts, answers, margins=(16, 14, 16, 12), spacing=9))

    def answer(self, act: Callable[[], object]) -> None:
        """Close the dialog, and then act."""
        self.accept()
        act()


class RemedyDialog(_Question):
    """States a check that stops the fit, with a button for each of its remedies."""

    def __init__(
        self,
        parent: QWidget,
        check: Check,
        chosen: Callable[[DataRemedy], None],
        review: Callable[[], None] | None,
    ) -> None:
        super().__init__(parent, "Before fitting")
        remedies = (
            button(
                escape_mnemonics(each.label), "Go on", partial(self.answer, partial(chosen, each))
            )
            for each in check.remedies
        )
        self.lay_out(label(check.sentence, wrap=True), row(*remedies, None), review=review)
        self._cancel.setDefault(True)  # Enter cancels, since going on may give wrong results
        self._cancel.setFocus()


class ClassDialog(_Question):
    """Asks for the class column: a candidate, or a number column and where to cut it."""

    def __init__(
        self,
        parent: QWidget,
        table: Table,
        chosen: Callable[[int, float | None], None],
        review: Callable[[], None] | None = None,
        to_cut: int | None = None,
    ) -> None:
        """With `to_cut`, the column has been chosen and only its cut is asked for."""
        super().__init__(parent, "The class to predict")
        self._table, self._chosen = table, chosen
        candidates = class_candidates(table) if to_cut is None else []
        question = "Which column is the class to predict?"
        if to_cut is not None:
            question = f"Where should {quoted(table.columns[to_cut].name, 40)} be cut in two?"
        size = f"{shortened(table.name, 60)}: {counted(table.n_rows, 'row')}."
        hint = "The likeliest is first." if candidates else "A number needs a cut to be a class."
        parts: list[QWidget | QLayout] = [
            label(question, "heading", wrap=True),
            label(f"{size} {hint}", muted=True, wrap=True),
        ]
        if candidates:
            parts.append(self._list(candidates[:_MAX_CANDIDATES]))
        numbers = [
            n
            for n, each in enumerate(table.columns)
            if each.kind == "number" and not each.left_out and each.n_distinct not in (0, 1, 2)
        ]
        if numbers or to_cut is not None:
            parts.append(self._cutting(numbers if to_cut is None else [to_cut], bool(candidates)))
        self.lay_out(*parts, review=review)

    def _list(self, candidates: list[int]) -> QWidget:
        choices = [self._choice(n) for n in candidates]
        area = scrolling(column(*choices, None, spacing=4))
        line = 2 * self.fontMetrics().height() + 12
        for each in choices:
            each.setFixedHeight(line)
        area.setFixedHeight(round((line + 4) * min(len(choices), _IN_SIGHT + 0.5)))
        return area

    def _choice(self, n: int) -> QPushButton:
        each = self._table.columns[n]
        counts = describe_class_counts(each, 4)
        choose = partial(self.answer, partial(self._chosen, n, None))
        choice = button("", f"Predict {each.name}", choose, "choice")
        choice.setAccessibleName(f"Predict {each.name}")
        choice.setAccessibleDescription(counts)
        choice.setAutoDefault(True)  # Enter takes the one that has the focus
        shown = self.fontMetrics().elidedText(counts, Qt.TextElideMode.ElideRight, _WIDTH - 70)
        lines = label(shortened(each.name, 60), "heading"), label(shown, muted=True)
        choice.setLayout(column(*lines, margins=(10, 4, 10, 4), spacing=0))
        return choice

    def _cutting(self, numbers: list[int], is_second: bool) -> QLayout:
        self._numbers = numbers
        self._column = combo("Column to cut", "A number column", lambda _: self._propose_cut())
        self._column.addItems([self._table.columns[n].name for n in numbers])
        self._column.setCurrentIndex(len(numbers) - 1)
        self._cut = accessible(NumberEdit(), "Cut at", "The lowest value of the upper class")
        self._cut.textChanged.connect(self._show_classes)
        self._classes = label(muted=True, wrap=True)
        self._use = button("Cut", "Predict which side of the cut a row is on", self._use_cut)
        self._use.setDefault(not is_second)
        self._propose_cut()
        opening = label("Or cut a number:" if is_second else "Cut")
        controls = row(opening, self._column, label("at"), self._cut, self._use, wide=1)
        return column(controls, self._classes, spacing=3)

    @property
    def _column_and_cut(self) -> tuple[int, float]:
        return self._numbers[self._column.currentIndex()], parse_number(self._cut.text(), "The cut")

    def _propose_cut(self) -> None:
        try:
            cut = middle_cut(self._table.columns[self._numbers[self._column.currentIndex()]])
        except InputError:
            cut = 0.0
        self._cut.setText(short_number(cut))
        self._show_classes()

    def _show_classes(self) -> None:
        try:
            text = describe_class_counts(class_column(self._table, *self._column_and_cut), 2)
            is_usable = True
        except InputError as error:
            text, is_usable = str(error), False
        self._classes.setText(text)
        restyle(self._classes, "error", not is_usable)
        self._use.setEnabled(is_usable)

    def _use_cut(self) -> None:
        self.answer(partial(self._chosen, *self._column_and_cut))
