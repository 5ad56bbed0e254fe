"""Which table, and which of its columns is the class."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox

from logreg_core.data.builtin import BUILT_IN, CANVAS
from logreg_core.data.table import Table
from logreg_core.data.task import middle_cut, needs_a_cut
from logreg_core.live.setup import Setup
from logreg_core.live.takes import SavedRun
from logreg_core.messages import counted, short_number
from logreg_core.settings import typed_number

from ..dialogs.question import ClassDialog
from ..layouts import column, framed, row
from ..number_edit import NumberEdit
from ..state.lab import Session
from ..state.shelf import built_in_name
from ..text import label, tooltip
from ..view import View
from ..widgets import accessible, button, combo
from .shape_controls import ShapeControls


class DataSection(View):
    def __init__(self, session: Session, review: Callable[[], None]) -> None:
        super().__init__(session)
        self.source = combo("Data", "A built-in table. Open data… reads your own.", self._open)
        self.summary = label(muted=True, wrap=True)
        self.target = combo("Class column", "The column to predict", self._choose_target)
        self.cut = accessible(
            QCheckBox("Cut in two at"),
            "Cut in two",
            "Make two classes: below a value, and from it up",
        )
        self.cut.clicked.connect(self._switch_cut)
        self.cut_at = accessible(NumberEdit(), "Cut value", "The lowest value of the upper class")
        self.cut_at.typed.connect(self._cut_typed)
        self._target_row = framed(row(label("Predict"), self.target, wide=1))
        self._cut_row = framed(row(self.cut, None, self.cut_at))
        self._review = button(
            "Review…", "See and change how the table was read (Ctrl+I)", review, "link"
        )
        heading = row(label("Data", "heading"), None, self._review)
        self.setLayout(
            column(
                heading,
                self.source,
                ShapeControls(session),
                self._target_row,
                self._cut_row,
                self.summary,
                spacing=5,
            )
        )

    def show_setup(self) -> None:
        problem = self.session.prepared.problem
        table, task = problem.table, problem.task
        self.source.clear()
        built_in = built_in_name(table)
        for own in [] if built_in else [table]:
            self.source.addItem(own.name)
        for position, other_tables in enumerate(self.session.open_tables.setups):
            self.source.addItem(_table_title(other_tables.table), position)
        for name, title in {**BUILT_IN, CANVAS: "Empty canvas"}.items():
            self.source.addItem(title, name)
        self.source.setCurrentIndex(self.source.findData(built_in) if built_in else 0)

        self.target.clear()
        for n, each in enumerate(table.columns):
            if n == task.target or (each.kind != "text" and each.n_missing < table.n_rows):
                self.target.addItem(each.name, n)
        self.target.setCurrentIndex(self.target.findData(task.target))
        self._target_row.setVisible(table.first_pair is None)

        is_number = table.columns[task.target].kind == "number"
        self._cut_row.setVisible(
            task.cut is not None or (is_number and len(problem.classes.counts) > 2)
        )
        self.cut.setChecked(task.cut is not None)
        self.cut_at.setEnabled(task.cut is not None)
        self.cut_at.show_text("" if task.cut is None else short_number(task.cut))

        train = counted(problem.train.n_rows, "training row")
        rows = f"{train}, {counted(problem.test.n_rows, 'test row')}"
        self.summary.setText("\n".join([rows, *problem.notes[:3]]))
        self.summary.setToolTip(tooltip("\n".join(problem.notes)) if problem.notes[3:] else "")

    def _open(self, position: int) -> None:
        chosen = self.source.itemData(position)
        if isinstance(chosen, str):
            self.session.open(chosen)
        elif chosen is not None:
            self.session.restore(SavedRun(self.session.open_tables.setups[chosen]))
        self.show_setup()  # the box names what is on show, until the new table is

    def _choose_target(self, position: int) -> None:
        target = self.target.itemData(position)
        if target != self.session.prepared.setup.task.target:
            table = self.session.prepared.setup.table
            if needs_a_cut(table.columns[target]):
                ClassDialog(self, table, self._set_target, to_cut=target).open()
                self.show_setup()  # the box names the class column, until the cut is chosen
            else:
                self._set_target(target, None)

    def _set_target(self, target: int, cut: float | None) -> None:
        self.session.change(lambda setup: setup.with_target(target, cut))

    def _switch_cut(self, is_on: bool) -> None:
        def edit(setup: Setup) -> Setup:
            target = setup.task.target
            return setup.with_target(
                target, middle_cut(setup.table.columns[target]) if is_on else None
            )

        self.session.change(edit)

    def _cut_typed(self, text: str) -> None:
        self.session.change(
            lambda setup: setup.with_target(setup.task.target, typed_number(text, "The cut"))
        )


def _table_title(table: Table) -> str:
    return f"{table.name}, {counted(table.n_rows, 'row')}" if table.is_edited else table.name
