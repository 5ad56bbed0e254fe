"""The Data workspace: how the table was read, its columns, its checks and its rows."""

from dataclasses import replace

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit, QSplitter, QTabWidget

from logreg_core.data import Check, Table, name_of, overview, table_notes
from logreg_core.formatting import shortened

from ..controls.data import ClassNames, ConditionControls, TableChoice, TargetControl
from ..controls.reading import ReadOptionsForm
from ..controls.settings import editor_for
from ..dialogs.features import LevelsDialog
from ..state.session import Session
from ..view import View
from ..views.bars import remedy_links
from ..views.columns import ColumnsTable
from ..views.rows import RowsView
from ..widgets.basic import accessible, button, escape_mnemonics, label, restyle
from ..widgets.layouts import card, clear_layout, column, framed, row, scrolling, split

_ROWS, _CHECKS, _AS_WRITTEN = range(3)


class DataWorkspace(View):
    """Shows the session's table or, while there is one, the file that could not be opened yet."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._listed: object = None
        self.form = ReadOptionsForm()
        self.form.changed.connect(session.opener.read_again)
        self._reading = framed(column(label("Reading", "heading"), self.form, spacing=4))
        rows = column(ConditionControls(session), editor_for(session, "missing"), spacing=6)
        table = column(
            label("Data", "heading"),
            TableChoice(session),
            TargetControl(session, "Predict"),
            spacing=5,
        )
        self._task = framed(column(table, ClassNames(session), rows, spacing=14))
        side = card(
            scrolling(column(self._task, self._reading, None, margins=(12, 10, 12, 10), spacing=14))
        )
        side.setMinimumWidth(self.fontMetrics().horizontalAdvance("n") * 31)

        self.summary = label(name="heading", wrap=True)
        self._hint = label(
            "Double-click a name to change it. A category's Kind menu renames its levels.",
            "fine",
            muted=True,
        )
        self._back = button(
            "", "Leave this file, and go back", session.opener.forget_unopened, "link"
        )
        self.columns = ColumnsTable(session.jobs, self._rename)
        self.columns.changed.connect(session.opener.change_columns)
        self.columns.levels_requested.connect(lambda n: LevelsDialog(self, session, n).open())
        self.rows = RowsView(session, has_predictions=False)
        self._checks = column(spacing=7)
        self.lines = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        accessible(self.lines, "The file as written", "Its first lines, with their numbers")
        self.lines.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.lines.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.tabs = QTabWidget()
        accessible(self.tabs.tabBar(), "Data views", "The rows, the checks, or the file as written")
        self.tabs.addTab(self.rows, "Rows")
        self.tabs.addTab(scrolling(column(self._checks, None, margins=(14, 10, 14, 10))), "Checks")
        self.tabs.addTab(framed(column(self.lines, margins=(12, 10, 12, 10))), "As written")
        heading = row(self.summary, self._back, wide=0)
        top = framed(
            column(heading, self.columns, self._hint, None, margins=(14, 10, 14, 12), spacing=8),
            "card",
        )
        top.layout().setStretch(1, 1000)  # type: ignore[union-attr]

        parts = QSplitter(childrenCollapsible=False, handleWidth=9)
        parts.addWidget(side)
        parts.addWidget(split({top: 470, card(self.tabs): 280}))
        parts.setStretchFactor(1, 1)
        parts.setSizes([250, 1150])
        self.setLayout(column(parts))
        session.opener.unopened_changed.connect(self.invalidate)
        session.selection.rows_changed.connect(self._show_selected_rows)

    def show_setup(self) -> None:
        session, unopened = self.session, self.session.opener.unopened
        task = None if unopened else session.setup.task
        table = (
            unopened.table if unopened else replace(session.table, target=session.setup.task.target)
        )
        origin = session.opener.reviewed_origin
        self._task.setHidden(unopened is not None)
        self._reading.setVisible(origin is not None)
        lines = origin.detected_format.first_lines if origin else ()
        if origin:
            self.form.show_origin(origin)
            self.lines.setPlainText("\n".join(f"{n:>3}  {line}" for n, line in enumerate(lines, 1)))
        summary = overview(table, table.target) if table else ""
        self.summary.setText(
            summary
            or (f"{name_of(origin.source)}: {unopened.message}" if unopened and origin else "")
        )
        restyle(self.summary, "error", table is None)
        self._back.setText(escape_mnemonics(f"Back to {shortened(session.table.name, 30)}"))
        self._back.setAccessibleName("Back to the open table")
        self._back.setVisible(unopened is not None)
        self.columns.show_table(table, task)
        self.columns.setVisible(table is not None)
        self._hint.setVisible(task is not None)
        for tab, applies in enumerate((unopened is None, table is not None, bool(lines))):
            self.tabs.setTabVisible(tab, applies)
        checks = (
            (unopened.check,)
            if unopened and unopened.check
            else ()
            if unopened
            else session.prepared.checks
        )
        self._list(table, checks)

    def _list(self, table: Table | None, checks: tuple[Check, ...]) -> None:
        session = self.session
        notes = (
            (*table_notes(table), *(() if session.opener.unopened else session.problem.notes))
            if table
            else ()
        )
        if (checks, notes) == self._listed:
            return
        is_first, self._listed = self._listed is None or session.opener.unopened, (checks, notes)
        clear_layout(self._checks)
        for check in checks:
            links = row(
                *remedy_links(check.remedies, session.opener.apply_to_data), None, spacing=10
            )
            finding = framed(
                column(label(check.sentence, wrap=True), links, margins=(10, 6, 10, 6), spacing=2),
                "notice",
            )
            restyle(finding, "warning", check.outcome != "note")
            self._checks.addWidget(finding)
        self.notes = label(
            "\n".join(notes) or ("" if checks else "Nothing was found."), muted=True, wrap=True
        )
        self._checks.addWidget(self.notes)
        self.tabs.setTabText(_CHECKS, f"Checks ({len(checks)})" if checks else "Checks")
        if is_first and not len(session.selection.rows):
            self.tabs.setCurrentIndex(_CHECKS if checks else _ROWS if table else _AS_WRITTEN)

    def _show_selected_rows(self) -> None:
        if len(self.session.selection.rows):
            self.tabs.setCurrentIndex(_ROWS)

    def _rename(self, position: int, name: str) -> None:
        self.session.change(lambda setup: setup.with_name(position, name))
