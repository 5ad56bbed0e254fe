"""Make a new feature from one or two number columns."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from logreg_core.data.formulas import OPERATIONS, Formula

from ..layouts import column, row
from ..widgets import button, combo


class AddFeatureDialog(QDialog):
    def __init__(self, parent: QWidget, names: Mapping[int, str]) -> None:
        """`names` are the columns on offer, the likeliest two first."""
        super().__init__(parent)
        self.setWindowTitle("Add a feature")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._columns = list(names)
        self._operation = combo("Operation", "How to make the feature", self._show_operands)
        for name, (written, _) in OPERATIONS.items():
            self._operation.addItem(f"{name.capitalize()}: {written.format('a', 'b')}", name)
        self._operands = [
            combo(f"Column {each}", f"The {each} of the formula", lambda _: None) for each in "ab"
        ]
        for n, box in enumerate(self._operands):
            box.addItems([f"{'ab'[n]} = {name}" for name in names.values()])
            box.setCurrentIndex(min(n, len(names) - 1))
        add = button("Add", "Add it to the features", self.accept, "primary")
        add.setDefault(True)
        answers = row(None, button("Cancel", "Add nothing", self.reject), add)
        self.setLayout(
            column(self._operation, *self._operands, answers, margins=(14, 14, 14, 12), spacing=9)
        )
        self.setMinimumWidth(340)

    @property
    def formula(self) -> Formula:
        sources = (self._columns[box.currentIndex()] for box in self._operands if box.isEnabled())
        return Formula(self._operation.currentData(), tuple(sources))

    def _show_operands(self, _: int) -> None:
        written, _function = OPERATIONS[self._operation.currentData()]
        self._operands[1].setEnabled(written.count("{}") == 2)
