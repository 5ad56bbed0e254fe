"""The Runs tab: the current run beside those that are pinned or racing."""

from collections.abc import Callable

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from logreg_core.data import Problem
from logreg_core.formatting import plain_number
from logreg_core.project import Pin, Race
from logreg_core.reports import percent
from logreg_core.settings import Settings

from ..controls.selection import ModelChoice
from ..state.pins import alpha_race, describe_differences, optimizer_race, penalty_race
from ..state.session import Session
from ..view import TextView
from ..widgets.basic import accessible, button, label
from ..widgets.drawing import run_colour
from ..widgets.layouts import column, hidden_when_presenting, row
from ..widgets.tables import LEFT, RIGHT, Index, TextTable
from ..widgets.theme import theme

_HEADINGS = ("Run", "Steps", "Cost", "Train", "Test", "Verdict")
_VERDICT_TITLES = {"short": "not converged"}


class _TwoLineDelegate(QStyledItemDelegate):
    """Paints a run's figures, and below them its settings across the whole table."""

    def __init__(self, table: QTableView) -> None:
        super().__init__(table)
        self._table = table
        self.colours: list[QColor] = []
        self.settings: list[str] = []

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell, half = option.rect, option.rect.height() // 2
        upper = QRect(cell.left() + 4, cell.top() + 1, cell.width() - 8, half)
        lower = QRect(4, cell.top() + half - 1, self._table.viewport().width() - 8, half)
        colour = QColor(theme().text) if index.column() else self.colours[index.row()]
        painter.save()
        painter.setClipRect(cell)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(cell, QColor(theme().tint))
        for line, text, pen, alignment in (
            (upper, index.data(), colour, RIGHT if index.column() else LEFT),
            (lower, self.settings[index.row()], QColor(theme().muted), LEFT),
        ):
            painter.setPen(pen)
            elided = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, line.width())
            painter.drawText(line, alignment, elided)
        painter.restore()


class RunsView(TextView):
    """The Runs tab: a table that compares the current run with pinned and racing runs."""

    def __init__(self, session: Session, show_multiples: Callable[[], None]) -> None:
        super().__init__(session)
        self._listed: list[Pin] = []
        self.table = accessible(TextTable(_HEADINGS), "Runs", "Double-click a run to restore it")
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self._delegate = _TwoLineDelegate(self.table)
        self.table.setItemDelegate(self._delegate)
        self.table.activated.connect(self._restore)
        self.table.selectionModel().selectionChanged.connect(self._show_buttons)
        alphas = button(
            "Race α",
            "From the same start: this α, with 1/100, 1/10, 10 and 100 times it",
            lambda: self._start_race(alpha_race),
        )

        def race_penalties() -> None:
            self._start_race(penalty_race)
            show_multiples()  # their costs and paths do not compare, but their boundaries do

        tip = "From the same start: penalties λ from 0 to 100, each in a plot of its own"
        penalties = button("Race λ", tip, race_penalties)
        optimizers = button(
            "Race optimizers",
            "From the same start: every other optimizer, at its own default α",
            lambda: self._start_race(optimizer_race),
        )
        tip = "Go back to the selected run and its settings"
        self.restore = button("Restore", tip, self._restore, "link")
        self.remove = button("Remove", "Forget the selected run", self._remove, "link")
        tip = "Forget every run but the current one"
        self.clear = button("Clear", tip, session.pins.clear, "link")
        self.caption = label(muted=True, wrap=True)
        choice = ModelChoice(session, "Runs compared on", under_softmax=False)
        parts = (
            hidden_when_presenting(row(alphas, penalties, optimizers, None)),
            self.table,
            hidden_when_presenting(row(choice, None, self.restore, self.remove, self.clear)),
            hidden_when_presenting(self.caption),
        )
        self.setLayout(column(*parts, margins=(12, 10, 12, 8), tall=1))

    def show_setup(self) -> None:
        self.table.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 5)

    def show_text(self) -> None:
        pins = self.session.pins
        selected, current = self._selected, pins.current
        self._listed = [current, *pins.others] if current else pins.others
        self._delegate.colours = [
            QColor(theme().text) if pin is current else run_colour(pin.colour)
            for pin in self._listed
        ]
        differences = describe_differences(self._listed)
        self._delegate.settings = list(map(self._settings_text, self._listed, differences))
        self.table.show_rows(list(map(self._cells, self._listed)))
        self.table.fit_number_columns()
        names = [pin.name for pin in self._listed]
        if selected and selected.name in names and self._selected is None:
            self.table.selectRow(names.index(selected.name))
        self._show_buttons()
        if pins.hidden and not pins.others:
            caption = "Your pinned runs come back when you close the lesson."
        elif not pins.others:
            caption = "Pin a run, or start a race, to compare runs here and on the plots."
        elif all(pins.comparability(pin).cost for pin in self._listed):
            caption = "Each run is drawn on the plots, in its colour."
        else:
            caption = "A cost in brackets is of another cost function, so it is not drawn."
        self.caption.setText(caption)

    @property
    def _selected(self) -> Pin | None:
        rows = [index.row() for index in self.table.selectionModel().selectedRows()]
        return self._listed[rows[0]] if rows and rows[0] < len(self._listed) else None

    def _cells(self, pin: Pin) -> list[str]:
        run, evaluation = pin.snapshot, pin.evaluation
        names = pin.problem.score_titles
        wanted = self.session.problem.score_titles[self.session.selection.score]
        n_models = len(run.steps)
        model = names.index(wanted) if n_models > 1 and wanted in names else n_models - 1
        cost = plain_number(run.costs[model])
        return [
            pin.name,
            f"{run.steps[model]:,}",
            cost if self.session.pins.comparability(pin).cost else f"({cost})",
            percent(evaluation.train),
            percent(evaluation.test),
            _VERDICT_TITLES.get(pin.verdicts[model], pin.verdicts[model]) if run.step else "–",
        ]

    def _settings_text(self, pin: Pin, settings: str) -> str:
        comparable = self.session.pins.comparability(pin)
        prefix = (
            "" if comparable.cost else f"Other {'cost function' if comparable.data else 'data'}: "
        )
        return prefix + ("in the race" if settings == pin.name else settings)

    def _start_race(self, make_race: Callable[[Problem, Settings], Race]) -> None:
        session = self.session
        session.pins.start_race(make_race(session.problem, session.settings), playing=True)

    def _show_buttons(self) -> None:
        is_other = self._selected is not None and not self._selected.is_current
        self.restore.setEnabled(is_other)
        self.remove.setEnabled(is_other)
        self.clear.setEnabled(bool(self.session.pins.others))

    def _restore(self) -> None:
        if (pin := self._selected) and not pin.is_current:
            self.session.restore(pin.saved_run)

    def _remove(self) -> None:
        if pin := self._selected:
            self.session.pins.remove(pin.name)
