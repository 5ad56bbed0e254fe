"""Dialogs for choosing features and for adding one."""

from collections.abc import Collection, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialogButtonBox, QListWidget, QListWidgetItem, QWidget

from logreg_core.data import OPERATIONS, Formula

from ..widgets.basic import Dialog, accessible, button, combo
from ..widgets.layouts import column, row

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


class AddFeatureDialog(Dialog):
    """Asks for the operation and the columns that make a new feature."""

    def __init__(self, parent: QWidget, names: Mapping[int, str]) -> None:
        """`names` are the columns on offer, the likeliest two first."""
        super().__init__(parent, "Add a feature")
        self._columns = list(names)
        self._operation = combo("Operation", "How to make the feature", self._show_operands)
        for name, (template, _) in OPERATIONS.items():
            self._operation.addItem(f"{name.capitalize()}: {template.format('a', 'b')}", name)
        self._operands = [
            combo(f"Column {each}", f"The {each} of the formula", lambda _: None) for each in "ab"
        ]
        for n, box in enumerate(self._operands):
            box.addItems([f"{'ab'[n]} = {name}" for name in names.values()])
            box.setCurrentIndex(min(n, len(names) - 1))
        add = button("Add", "Add it to the features", self.accept, "primary")
        add.setDefault(True)
        answers = row(None, button("Cancel", "Add nothing", self.reject), add)
        boxes = self._operation, *self._operands
        self.setLayout(column(*boxes, answers, margins=(14, 14, 14, 12), spacing=9))
        self.setMinimumWidth(340)

    @property
    def formula(self) -> Formula:
        sources = (self._columns[box.currentIndex()] for box in self._operands if box.isEnabled())
        return Formula(self._operation.currentData(), tuple(sources))

    def _show_operands(self, _: int) -> None:
        template, _function = OPERATIONS[self._operation.currentData()]
        self._operands[1].setEnabled(template.count("{}") == 2)
