"""A table's columns: each one's name, kind, role, missing count and distribution by class."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import QMenu, QStyledItemDelegate, QStyleOptionViewItem

from logreg_core.data import Table, Task, about_values
from logreg_core.formatting import shortened
from logreg_core.plotting import Box, Distribution, Distributions

from ..state.jobs import BackgroundJobs
from ..widgets.basic import accessible, escape_mnemonics, tooltip
from ..widgets.charts import QtCanvas
from ..widgets.tables import LEFT, RIGHT, ROOT, DataTable, Index, Role
from ..widgets.theme import theme

_HEADINGS = "Column", "Kind", "Role", "Missing", "Distribution by class", "Values, in all rows"
NAME, KIND, ROLE, MISSING, DISTRIBUTION, VALUES = range(len(_HEADINGS))
_ROLE_TITLES = {"target": "class"}
_QUICK_ROWS = 30_000  # with more, the columns are summarised in the background
_MAX_PARTNERS = 30


class _Summary(NamedTuple):
    missing: str
    distribution: Distribution
    values: str


class _ColumnsModel(QAbstractTableModel):
    renamed = Signal(int, str)

    def __init__(self) -> None:
        super().__init__()
        self.table: Table | None = None
        self.can_rename = False
        self.summary_of: Callable[[int], _Summary | None] = lambda _: None

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.table.columns) if self.table else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return RIGHT if section == MISSING else LEFT
        is_title = role == Role.DisplayRole and side == Qt.Orientation.Horizontal
        return ("    " * (section == DISTRIBUTION) + _HEADINGS[section]) if is_title else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        is_editable = index.column() == NAME and self.can_rename
        return super().flags(index) | (
            Qt.ItemFlag.ItemIsEditable if is_editable else Qt.ItemFlag.NoItemFlags
        )

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != self.data(index, Role.EditRole):
            self.renamed.emit(index.row(), value)
        return True

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if self.table is None:
            return None
        part, column = index.column(), self.table.columns[index.row()]
        its_role = self.table.role(index.row())
        if role == Role.EditRole:
            return column.name
        if role == Role.TextAlignmentRole:
            return RIGHT if part == MISSING else LEFT
        if role == Role.BackgroundRole:
            return QColor(theme().tint) if its_role == "target" else None
        if role == Role.ForegroundRole:
            is_link = part == ROLE or (part == KIND and not column.formula)
            return QColor(
                theme().accent
                if is_link
                else theme().muted
                if its_role == "ignored" or part == VALUES
                else theme().text
            )
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        summary = self.summary_of(index.row()) if part >= MISSING else None
        kind = "formula" if column.formula else f"{column.kind} ▾"
        figures = (summary.missing, "", summary.values) if summary else ("", "", "")
        text = (column.title, kind, f"{_ROLE_TITLES.get(its_role, its_role)} ▾", *figures)[part]
        return (
            text if role == Role.DisplayRole else tooltip(text) if part in (NAME, VALUES) else None
        )


class _DistributionDelegate(QStyledItemDelegate):
    def __init__(self, model: _ColumnsModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if summary := self._model.summary_of(index.row()):
            cell = option.rect
            painter.save()
            box = Box(cell.left() + 20, cell.top() + 4, cell.right() - 12, cell.bottom() - 2)
            summary.distribution.draw(QtCanvas(painter), box)
            painter.restore()


class ColumnsTable(DataTable):
    """A row for each column. Its name can be edited, and its kind and role open menus."""

    changed = Signal(object)  # carries `kinds` or `roles`, as `ReadOptions` has them
    levels_requested = Signal(int)  # to rename those of this column

    def __init__(self, jobs: BackgroundJobs, rename: Callable[[int, str], None]) -> None:
        super().__init__()
        tip = "Double-click a name to change it. Click a kind or a role, or press Space on it."
        accessible(self, "Columns", tip)
        self._jobs, self._columns = jobs, _ColumnsModel()
        self._shown: object = None
        self.setModel(self._columns)
        self.setItemDelegateForColumn(DISTRIBUTION, _DistributionDelegate(self._columns))
        self.setShowGrid(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setSelectionMode(DataTable.SelectionMode.SingleSelection)
        self.setEditTriggers(
            DataTable.EditTrigger.DoubleClicked | DataTable.EditTrigger.EditKeyPressed
        )
        self.verticalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        # Queued, since the new table resets the model that the editor is still open in.
        self._columns.renamed.connect(rename, Qt.ConnectionType.QueuedConnection)
        self.clicked.connect(self._show_menu)

    def show_table(self, table: Table | None, task: Task | None) -> None:
        """Show a table's columns. With no task it has no class yet, and cannot be renamed."""
        self._fit(table)
        key = table and (table.columns, table.target, task and (task.cut, task.where))
        if key == self._shown:
            return
        self._shown, at, scrolled = key, self.currentIndex(), self.verticalScrollBar().value()
        place = at.row(), at.column()
        self._columns.beginResetModel()
        self._columns.table, self._columns.can_rename = table, task is not None
        self._summarise(table, task)
        self._columns.endResetModel()
        self.setCurrentIndex(self._columns.index(*place))
        self.verticalScrollBar().setValue(scrolled)

    def _fit(self, table: Table | None) -> None:
        metrics = self.fontMetrics()
        letter = metrics.horizontalAdvance("n")
        longest = max((each.title for each in table.columns), key=len) if table else ""
        names = min(max(metrics.horizontalAdvance(longest[:60]) + 24, 13 * letter), 30 * letter)
        for part, width in enumerate((names, 12 * letter, 13 * letter, 9 * letter, 30 * letter)):
            self.setColumnWidth(part, width)
        self.verticalHeader().setDefaultSectionSize(2 * metrics.height())

    def _summarise(self, table: Table | None, task: Task | None) -> None:
        summaries: dict[int, _Summary] = {}
        self._jobs.cancel(id(self))
        self._columns.summary_of = summaries.get
        if table is None:
            return

        def summary(distributions: Distributions, n: int) -> _Summary:
            if n not in summaries:
                column = table.columns[n]
                summaries[n] = _Summary(
                    f"{column.n_missing:,}", distributions.of(column), about_values(column)
                )
            return summaries[n]

        def work(on_progress: Callable[[float], None]) -> None:
            distributions = Distributions(table, task)
            for n in range(len(table.columns)):
                on_progress(n / len(table.columns))
                summary(distributions, n)

        if table.n_rows <= _QUICK_ROWS:
            self._columns.summary_of = partial(summary, Distributions(table, task))
        else:
            self._jobs.submit(id(self), work, lambda _: self.viewport().update())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        opens = event.key() in (Qt.Key.Key_Space, Qt.Key.Key_F2, Qt.Key.Key_Return)
        if opens and self.currentIndex().column() in (KIND, ROLE):
            self._show_menu(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _show_menu(self, index: QModelIndex) -> None:
        table, n = self._columns.table, index.row()
        if table is None or index.column() not in (KIND, ROLE) or table.columns[n].formula:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        def add(to: QMenu, text: str, **changes: dict[int, str]) -> None:
            to.addAction(escape_mnemonics(text)).triggered.connect(
                lambda: self.changed.emit(changes)
            )

        if index.column() == KIND:
            for kind in ("number", "category", "text"):
                add(menu, kind, kinds={n + 1: kind})
            if self._columns.can_rename:
                menu.addSeparator()
                rename = menu.addAction("Rename the column")
                rename.triggered.connect(lambda: self.edit(index.siblingAtColumn(NAME)))
            if (
                self._columns.can_rename
                and table.columns[n].kind == "category"
                and table.columns[n].n_distinct
            ):
                menu.addAction("Rename its levels…").triggered.connect(
                    lambda: self.levels_requested.emit(n)
                )
        else:
            for role in ("feature", "target", "ignored"):
                add(menu, _ROLE_TITLES.get(role, role), roles={n + 1: role})
            numbers = [
                k
                for k, each in enumerate(table.columns)
                if each.kind == "number" and not each.formula
            ]
            if n in numbers:
                menu.addSeparator()
                add(menu, "count of cases", roles={n + 1: "count"})
                for role, title in (
                    ("trials", "successes, out of"),
                    ("failures", "successes, with failures in"),
                ):
                    partners = menu.addMenu(title)
                    for k in sorted(numbers, key=lambda k: abs(k - n))[1:_MAX_PARTNERS]:
                        add(
                            partners,
                            shortened(table.columns[k].name, 40),
                            roles={n + 1: "successes", k + 1: role},
                        )
        menu.popup(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft()))
