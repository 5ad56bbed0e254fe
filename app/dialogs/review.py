"""The dialog that shows how a table was read, and lets the user change that."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QFontDatabase, QKeyEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QMenu, QPlainTextEdit, QTabWidget, QWidget

from logreg_core.data import (
    DECIMALS,
    ENCODINGS,
    LEGACY_ENCODINGS,
    NO_HEADER,
    SEPARATORS,
    Check,
    ColumnName,
    DetectedFormat,
    Kind,
    Pasted,
    ReadOptions,
    Source,
    Table,
    about_values,
    decode_word,
    name_of,
    overview,
    read,
    table_checks,
    table_notes,
)
from logreg_core.data import Role as ColumnRole
from logreg_core.errors import InputError, ProgressCallback
from logreg_core.formatting import quoted

from ..state.session import Session
from ..widgets.basic import Dialog, accessible, button, combo, label, restyle, tooltip
from ..widgets.layouts import column, framed, row
from ..widgets.tables import ROOT, DataTable, Index, Role
from ..widgets.theme import theme

_SCROLL_BAR_ROOM = 30
_FIELDS = {
    "sheet": ("Sheet", "Which sheet of the workbook to read"),
    "encoding": (
        "Encoding",
        "How the file's bytes stand for letters. Any other name can be typed.",
    ),
    "separator": ("Separator", "The character between cells"),
    "decimal": ("Decimal mark", "Whether one and a half is 1.5 or 1,5"),
    "header_row": ("Header row", "The line that holds the column names"),
}
_SWITCHES = {
    "skip_bad_lines": ("Skip bad lines", "Leave out lines with too many or too few cells"),
    "labels_as_typed": ("Keep labels as typed", "AA and Aa stay apart, and NA is a label"),
}

_HEADINGS = ("Kind", "Role", "Missing")
KIND, ROLE, MISSING = range(3)
_CHOICES = {KIND: get_args(Kind), ROLE: get_args(ColumnRole)}
_ROLE_TITLES = {"target": "class", "ignored": "left out"}
_PREVIEW_ROWS = 200


class ReviewDialog(Dialog):
    """Previews a table under changeable read options, and opens it on "Use this table"."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        source: Source,
        read_options: ReadOptions,
        shown: Table | None = None,
    ) -> None:
        """`shown` is the table that the window already has from this source."""
        super().__init__(parent, f"Review {name_of(source)}")
        self.session, self._source, self._shown = session, source, shown
        self._read_options, self._table = read_options, shown
        self._is_file = isinstance(source, Path | Pasted) or shown is None

        self.form, self.preview = ReadOptionsForm(), Preview()
        self.form.changed.connect(self._read)
        self.preview.chosen.connect(self._override_column)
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

    def _override_column(self, what: int, position: int, choice: Any) -> None:
        """Read the table again with another kind or role for one column."""
        read_options, table = self._read_options, self._table
        if table is None:
            return
        if what == KIND:
            read_options = replace(read_options, kinds={**read_options.kinds, position + 1: choice})
        # The class column stays as shown, until it is the one changed or another is chosen.
        roles: dict[ColumnName, ColumnRole]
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
        is_pasted = isinstance(self._source, Pasted)
        self.form.show_options(self._read_options, detected_format, is_pasted)
        numbered = enumerate(detected_format.first_lines, 1)
        self.lines.setPlainText("\n".join(f"{n:>3}  {line}" for n, line in numbered))
        self.summary.setText(overview(table, table.target) if table else str(outcome))
        restyle(self.summary, "error", table is None)
        self.use.setEnabled(table is not None)
        if table is None and self._table and self._differs_only_in_columns(self._table):
            # A kind that was refused is taken back, and the table stays to try another.
            if self._table.origin:
                self._read_options = self._table.origin.read_options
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
        table, setup = self._table, self.session.setup
        if table and table is not self._shown:
            keeps_class = self._shown is not None and table.target == setup.task.target
            cut = setup.task.cut if keeps_class else None
            self.session.open(self._source, self._read_options, table, cut)
        self.accept()


def _read_only(name: str, tip: str) -> QPlainTextEdit:
    return accessible(QPlainTextEdit(readOnly=True, tabChangesFocus=True), name, tip)


class ReadOptionsForm(QWidget):
    """The controls for a file's sheet, encoding, separator and other read options."""

    changed = Signal(object)  # the new `ReadOptions`

    def __init__(self) -> None:
        super().__init__()
        self._read_options = ReadOptions()
        self._boxes: dict[str, QComboBox] = {}
        self._fields: dict[str, QWidget] = {}
        for name, (title, tip) in _FIELDS.items():
            box = self._boxes[name] = combo(title, tip, partial(self._on_chosen, name))
            self._fields[name] = framed(column(label(title, muted=True), box, spacing=2))
        self._boxes["encoding"].setEditable(True)
        self._switches: dict[str, QCheckBox] = {}
        for name, (title, tip) in _SWITCHES.items():
            self._switches[name] = accessible(QCheckBox(title), title, tip)
            self._switches[name].toggled.connect(partial(self._on_toggled, name))
        switches = row(*self._switches.values(), None, spacing=18)
        self.setLayout(column(row(*self._fields.values()), switches))

    def show_options(
        self, read_options: ReadOptions, found: DetectedFormat, is_pasted: bool
    ) -> None:
        """Show the options, with what was detected beside each that is automatic."""
        self._read_options = read_options
        lines = range(1, 1 + len(found.first_lines))
        choices: dict[str, Mapping[Any, str]] = {
            "sheet": {name: name for name in found.sheets},
            "encoding": _encoding_titles(found.sample_word),
            "separator": SEPARATORS,
            "decimal": DECIMALS,
            "header_row": {NO_HEADER: "none"} | {n: f"line {n}" for n in lines},
        }
        for name, box in self._boxes.items():
            asked, names = getattr(read_options, name), choices[name]
            detected = names.get(getattr(found, name)) if asked is None else None
            box.clear()
            box.addItem(f"Automatic: {detected}" if detected else "Automatic")
            for value, text in names.items():
                box.addItem(str(text), value)
            if asked not in (None, *names):
                box.addItem(str(asked), asked)
            box.setCurrentIndex(0 if asked is None else box.findData(asked))
            box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + _SCROLL_BAR_ROOM)
            if edit := box.lineEdit():
                edit.setCursorPosition(0)  # or a long title shows only its end
        is_text = not found.sheets
        self._fields["sheet"].setVisible(not is_text)
        self._fields["encoding"].setVisible(is_text and not is_pasted)
        self._fields["separator"].setVisible(is_text)
        self._switches["skip_bad_lines"].setVisible(is_text)
        for name, switch in self._switches.items():
            switch.setChecked(getattr(read_options, name))

    def _on_toggled(self, name: str, on: Any) -> None:
        if on != getattr(self._read_options, name):
            self._read_options = replace(self._read_options, **{name: on})
            self.changed.emit(self._read_options)

    def _on_chosen(self, name: str, position: int) -> None:
        box = self._boxes[name]
        value = box.itemData(position)
        if position and value is None:  # an encoding that was typed
            value = box.itemText(position).strip()
        read_options = replace(self._read_options, **{name: value})
        if name in ("sheet", "separator"):  # these make other columns
            read_options = replace(read_options, kinds={}, roles={})
        self.changed.emit(read_options)


def _encoding_titles(word: bytes) -> dict[str, str]:
    """Each encoding's title, with the sample word as that encoding reads it."""
    previewed = ["utf-8", *LEGACY_ENCODINGS] if word else []
    return ENCODINGS | {
        name: f"{ENCODINGS[name]}: {quoted(decode_word(word, name), 20)}" for name in previewed
    }


class _PreviewModel(QAbstractTableModel):
    table: Table | None = None

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(_HEADINGS) + min(self.table.n_rows, _PREVIEW_ROWS) if self.table else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.table.columns) if self.table else 0

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if self.table is None or role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        if side == Qt.Orientation.Horizontal:
            text = self.table.columns[section].title
        else:
            text = _HEADINGS[section] if section <= MISSING else str(section - MISSING)
        return text if role == Role.DisplayRole else tooltip(text)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if self.table is None:
            return None
        row, column = index.row(), self.table.columns[index.column()]
        its_role = self.table.role(index.column())
        if role == Role.ToolTipRole and row <= MISSING:
            return tooltip(f"{column.name}: {about_values(column)}")
        if role == Role.BackgroundRole and row in _CHOICES:
            return QColor(theme().tint_border if its_role == "target" else theme().tint)
        if role == Role.ForegroundRole and row not in _CHOICES:
            return QColor(theme().muted) if row == MISSING or its_role == "ignored" else None
        if role != Role.DisplayRole:
            return None
        if row in _CHOICES:
            return f"{column.kind if row == KIND else _ROLE_TITLES.get(its_role, its_role)} ▾"
        if row == MISSING:
            return f"{column.n_missing:,}"
        column = column.as_written or column
        return column.text_of(column.values[row - len(_HEADINGS)])


class Preview(DataTable):
    """A table's first rows, under each column's kind, role and count of missing values."""

    chosen = Signal(int, int, str)  # KIND or ROLE, the column, and the choice

    def __init__(self) -> None:
        super().__init__()
        accessible(self, "Preview", "Click a kind or a role, or press Space on it, to change it")
        self._cells = _PreviewModel()
        self.setModel(self._cells)
        self.setSelectionMode(DataTable.SelectionMode.SingleSelection)
        self.clicked.connect(self._show_menu)

    def show_table(self, table: Table | None) -> None:
        at, scrolled = self.currentIndex(), self.horizontalScrollBar().value()
        place = at.row(), at.column()
        self._cells.beginResetModel()
        self._cells.table = table
        self._cells.endResetModel()
        self.fit_columns(90)
        self.setCurrentIndex(self._cells.index(*place))
        self.horizontalScrollBar().setValue(scrolled)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_F2):
            self._show_menu(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _show_menu(self, index: QModelIndex) -> None:
        row, column = index.row(), index.column()
        if row not in _CHOICES:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for choice in _CHOICES[row]:
            menu.addAction(_ROLE_TITLES.get(choice, choice)).setData(choice)
        menu.triggered.connect(lambda action: self.chosen.emit(row, column, action.data()))
        menu.popup(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft()))
