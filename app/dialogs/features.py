"""Dialogs for choosing features, adding one, and naming the levels of one."""

from collections.abc import Callable, Collection, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialogButtonBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from logreg_core.data import FUNCTIONS, Variable, as_typed
from logreg_core.errors import InputError
from logreg_core.formatting import listed, shortened

from ..state.session import Session
from ..widgets.basic import Dialog, accessible, as_wide_as, button, combo, label, restyle
from ..widgets.layouts import column, row, scrolling

_TEMPLATES = {
    "Interaction or product": "{} * {}",
    "Ratio": "{} / {}",
    "Sum": "{} + {}",
    "Difference": "{} - {}",
    "Logarithm": "log({})",
    "Square": "{}^2",
}
_STATES = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


class FeaturesDialog(Dialog):
    """A checklist of the features to train on."""

    def __init__(self, parent: QWidget, names: Mapping[int, str], chosen: Collection[int]) -> None:
        super().__init__(parent, "Features to train on")
        self.list = accessible(QListWidget(), "Features", "Tick the features to train on")
        self._items = {feature: QListWidgetItem(name, self.list) for feature, name in names.items()}
        buttons = QDialogButtonBox.StandardButton
        answers = QDialogButtonBox(buttons.Ok | buttons.Cancel)
        answers.accepted.connect(self.accept)
        answers.rejected.connect(self.reject)
        self._tick(chosen)
        ok = answers.button(buttons.Ok)
        self.list.itemChanged.connect(lambda: ok.setEnabled(bool(self.chosen)))
        every = button("All", "Tick every feature", lambda: self._tick(names), "link")
        none = button("None", "Untick every feature", lambda: self._tick(()), "link")
        self.setLayout(column(self.list, row(every, none, None, answers), margins=(12, 12, 12, 12)))
        self.resize(360, 380)

    @property
    def chosen(self) -> tuple[int, ...]:
        return tuple(feature for feature, item in self._items.items() if _is_ticked(item))

    def _tick(self, chosen: Collection[int]) -> None:
        for feature, item in self._items.items():
            item.setCheckState(_STATES[feature in chosen])


def _is_ticked(item: QListWidgetItem) -> bool:
    return item.checkState() == Qt.CheckState.Checked


class TextDialog(Dialog):
    """Asks for a line of text, and stays open to show an `InputError` that `use` raises."""

    def __init__(
        self, parent: QWidget, title: str, prompt: str, use: Callable[[str], None], verb: str = "OK"
    ) -> None:
        super().__init__(parent, title)
        self._use = use
        self.edit = accessible(QLineEdit(), title, prompt)
        self.error = label(wrap=True)
        restyle(self.error, "error", True)
        self.error.hide()
        self.edit.textChanged.connect(self.error.hide)
        confirm = button(verb, "Use this", self._confirm, "primary")
        confirm.setDefault(True)
        answers = row(None, button("Cancel", "Change nothing", self.reject), confirm)
        self.body = column(
            label(prompt, wrap=True),
            self.edit,
            self.error,
            answers,
            margins=(16, 14, 16, 12),
            spacing=9,
        )
        self.setLayout(self.body)
        self.setMinimumWidth(380)

    def _confirm(self) -> None:
        try:
            self._use(self.edit.text())
        except InputError as error:
            self.error.setText(str(error))
            self.error.show()
            self.resize(
                self.width(), max(self.height(), self.body.totalHeightForWidth(self.width()))
            )
        else:
            self.accept()


class AddFeatureDialog(TextDialog):
    """Asks for a formula. Choosing an operation and its columns writes one."""

    def __init__(self, parent: QWidget, session: Session, is_plotted: bool) -> None:
        """With `is_plotted`, the feature is for the run in Learn."""
        prompt = f"Or type it, with + - * / ^, comparisons, and {listed(FUNCTIONS, last='or')}."
        super().__init__(parent, "Formula", prompt, self._add, "Add")
        self.setWindowTitle("Add an interaction or formula")
        self._session, self._is_plotted = session, is_plotted
        table, setup = session.table, session.setup
        first = (
            (*session.prepared.axes, *setup.task.features) if is_plotted else setup.task.features
        )
        offered = dict.fromkeys(n for n in (*first, *setup.usable_features) if n is not None)
        self._columns = [n for n in offered if not table.columns[n].formula]
        self._operation = combo("Operation", "How to make the feature", self._write)
        for title, template in _TEMPLATES.items():
            self._operation.addItem(f"{title}: {template.format('a', 'b')}", template)
        self._operands = [
            combo(f"Column {each}", f"The {each} of the formula", self._write) for each in "ab"
        ]
        for n, box in enumerate(self._operands):
            box.addItems([f"{'ab'[n]} = {table.columns[each].name}" for each in self._columns])
            box.setCurrentIndex(min(n, len(self._columns) - 1))
        self.body.insertLayout(0, column(self._operation, row(*self._operands)))
        self.setMinimumWidth(480)
        self._write(0)
        self.edit.selectAll()
        self.edit.setFocus()

    def _write(self, _: int) -> None:
        template, table = self._operation.currentData(), self._session.table
        self._operands[1].setEnabled(template.count("{}") == 2)
        names = (
            as_typed(Variable(self._columns[box.currentIndex()]), table)
            for box in self._operands
            if self._columns
        )
        self.edit.setText(template.format(*names, "", ""))

    def _add(self, text: str) -> None:
        added = self._session.setup.with_added(text, self._is_plotted)
        self._session.change(lambda _: added)


class LevelsDialog(Dialog):
    """An editable name for each level of a category."""

    def __init__(self, parent: QWidget, session: Session, feature: int) -> None:
        own = session.table.columns[feature]
        super().__init__(parent, f"Levels of {own.name}")
        self._session, self._feature = session, feature
        self._edits = [
            accessible(QLineEdit(level), f"Name of level {level}", "Type a new name")
            for level in own.levels
        ]
        lines = (
            row(as_wide_as("n" * 16, label(shortened(level, 16), muted=True)), edit)
            for level, edit in zip(own.original_levels or own.levels, self._edits, strict=True)
        )
        rename = button("Rename", "Use these names", self._rename, "primary")
        rename.setDefault(True)
        self.error = label(wrap=True)
        restyle(self.error, "error", True)
        answers = row(None, button("Cancel", "Change nothing", self.reject), rename)
        self.setLayout(
            column(
                scrolling(column(*lines, None)),
                self.error,
                answers,
                margins=(16, 14, 16, 12),
                tall=0,
            )
        )
        self.resize(440, min(100 + 34 * len(self._edits), 520))

    def _rename(self) -> None:
        names = {n: edit.text() for n, edit in enumerate(self._edits)}
        try:
            renamed = self._session.setup.with_level_names(self._feature, names)
        except InputError as error:
            self.error.setText(str(error))
        else:
            self._session.change(lambda _: renamed)
            self.accept()
