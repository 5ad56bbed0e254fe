"""See how a table was read, and change that. Nothing takes effect until "Use this table"."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QTabWidget, QWidget

from logreg_core.data.checks import Check, table_checks
from logreg_core.data.loading import read
from logreg_core.data.source import (
    ColumnName,
    DetectedFormat,
    Pasted,
    ReadOptions,
    Role,
    Source,
    name_of,
)
from logreg_core.data.summary import overview, table_notes
from logreg_core.data.table import Table
from logreg_core.messages import InputError

from ..background import ProgressCallback
from ..layouts import column, row
from ..state.lab import Session
from ..text import label
from ..widgets import accessible, button, restyle
from .preview import KIND, Preview
from .reading_form import ReadOptionsForm


class ReviewDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        source: Source,
        read_options: ReadOptions,
        shown: Table | None = None,
    ) -> None:
        """`shown` is the table that the window already has from this source."""
        super().__init__(parent)
        self.setWindowTitle(f"Review {name_of(source)}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.session, self._source, self._shown = session, source, shown
        self._read_options, self._table = read_options, shown
        self._is_file = isinstance(source, Path | Pasted) or shown is None

        self.form, self.preview = ReadOptionsForm(), Preview()
        self.form.changed.connect(self._read)
        self.preview.chosen.connect(self._override)
        self.lines = _read_only("The file as written", "Its first lines, with their numbers")
        self.lines.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.lines.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self._tabs = QTabWidget()
        accessible(self._tabs.tabBar(), "Preview tabs", "The table as read, or the file as written")
        self._tabs.addTab(self.preview, "As read")
        self._tabs.addTab(self.lines, "As written")
        self._tabs.setTabVisible(1, self._is_file)
        self.summary = label(wrap=True)
        self.notes = _read_only("Notes", "Everything that was skipped, joined or left out")
        self.notes.setFixedHeight(6 * self.fontMetrics().height() + 14)
        self.use = button("Use this table", "Show this table in the window", self._use, "primary")
        cancel = button("Cancel", "Leave everything as it was", self.reject)
        parts = self.form, self._tabs, self.summary, self.notes, row(None, cancel, self.use)
        self.setLayout(column(*parts, margins=(14, 12, 14, 12), spacing=8, tall=1))
        self.form.setVisible(self._is_file)
        self.resize(min(980, parent.width() - 40), min(640, parent.height() - 40))
        self.finished.connect(lambda: session.jobs.cancel(id(self)))

        if shown and shown.origin:
            self._show(shown.origin.detected_format, shown, session.prepared.checks)
        else:
            self._read(read_options)

    def _override(self, what: int, position: int, choice: Any) -> None:
        read_options, table = self._read_options, self._table
        if table is None:
            return
        if what == KIND:
            read_options = replace(read_options, kinds={**read_options.kinds, position + 1: choice})
        # The class column stays as shown, until it is the one changed or another is chosen.
        roles: dict[ColumnName, Role]
        roles = {name: role for name, role in read_options.roles.items() if role != "target"}
        if table.target is not None and choice != "target":
            roles[table.target + 1] = "target"
        if what != KIND:
            roles[position + 1] = choice
        self._read(replace(read_options, roles=roles))

    def _read(self, read_options: ReadOptions) -> None:
        self._read_options, source, detected_format = read_options, self._source, DetectedFormat()
        self.use.setEnabled(False)
        self.summary.setText("Reading…")

        def work(on_progress: ProgressCallback) -> tuple[Table, Sequence[Check]]:
            table = read(source, read_options, detected_format, on_progress)
            return table, table_checks(table) if table.is_users_own else ()

        self.session.jobs.submit(
            id(self),
            work,
            lambda found: self._show(detected_format, *found),
            lambda error: self._show(detected_format, error),
        )

    def _show(
        self,
        detected_format: DetectedFormat,
        outcome: Table | InputError,
        checks: Sequence[Check] = (),
    ) -> None:
        table = outcome if isinstance(outcome, Table) else None
        self.form.show_options(
            self._read_options, detected_format, isinstance(self._source, Pasted)
        )
        self.lines.setPlainText(
            "\n".join(f"{n:>3}  {line}" for n, line in enumerate(detected_format.first_lines, 1))
        )
        self.summary.setText(overview(table, table.target) if table else str(outcome))
        restyle(self.summary, "error", table is None)
        self.use.setEnabled(table is not None)
        if table is None and self._table and self._differs_only_in_columns(self._table):
            # A kind that was refused is taken back, and the table stays to try another.
            self._read_options = (
                self._table.origin.read_options if self._table.origin else self._read_options
            )
            self.use.setEnabled(True)
            return
        self._table = table
        self.preview.show_table(table)
        self._tabs.setCurrentIndex(0 if table else 1)
        notes = (*(check.sentence for check in checks), *table_notes(table)) if table else ()
        self.notes.setPlainText("\n".join(notes))
        self.notes.setVisible(bool(notes))

    def _differs_only_in_columns(self, table: Table) -> bool:
        earlier = table.origin.read_options if table.origin else ReadOptions()
        return replace(self._read_options, kinds=earlier.kinds, roles=earlier.roles) == earlier

    def _use(self) -> None:
        table, setup = self._table, self.session.prepared.setup
        if table and table is not self._shown:
            keeps_class = self._shown is not None and table.target == setup.task.target
            self.session.open(
                self._source, self._read_options, table, setup.task.cut if keeps_class else None
            )
        self.accept()


def _read_only(name: str, tip: str) -> QPlainTextEdit:
    return accessible(QPlainTextEdit(readOnly=True, tabChangesFocus=True), name, tip)
