"""Pick the features that the model learns from."""

from collections.abc import Collection, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QListWidget, QListWidgetItem, QWidget

from ..layouts import column, row
from ..widgets import accessible, button

_STATES = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


class FeaturesDialog(QDialog):
    def __init__(self, parent: QWidget, names: Mapping[int, str], chosen: Collection[int]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Features to train on")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.list = accessible(QListWidget(), "Features", "Tick the features to train on")
        self._items = {feature: QListWidgetItem(name, self.list) for feature, name in names.items()}
        buttons = QDialogButtonBox.StandardButton
        answers = QDialogButtonBox(buttons.Ok | buttons.Cancel)
        answers.accepted.connect(self.accept)
        answers.rejected.connect(self.reject)
        self._tick(chosen)
        self.list.itemChanged.connect(
            lambda: answers.button(buttons.Ok).setEnabled(
                any(map(_is_ticked, self._items.values()))
            )
        )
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
