"""The column of controls on the left. What a newcomer does not need is folded away."""

from collections.abc import Callable

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QWidget

from app.controls.class_section import ClassSection
from app.controls.data_section import DataSection
from app.controls.feature_section import FeatureSection
from app.controls.log_slider import LogSlider
from app.controls.setting_editors import AlphaSetting, RateSetting, editor_for
from app.state import Lab
from app.text import label
from app.theme import icon_path
from app.widgets import button, column, holding, scrolling

_FOLDS = {
    "Start and seed": ("init", "seed"),
    "Scaling and test split": ("scale", "test_share", "split", "missing"),
}


class _Fold(QWidget):
    def __init__(self, title: str, editors: list[QWidget]) -> None:
        super().__init__()
        self._header = button(title, "Show or hide these settings", self._toggle, "fold")
        self._header.setIcon(QIcon(icon_path("right.svg")))
        self._body = holding(column(*editors, margins=(12, 2, 12, 10)))
        self._body.hide()
        self.setLayout(column(self._header, self._body, spacing=0))

    def _toggle(self) -> None:
        opening = self._body.isHidden()
        self._body.setVisible(opening)
        self._header.setIcon(QIcon(icon_path("down.svg" if opening else "right.svg")))


class Sidebar(QWidget):
    def __init__(self, lab: Lab, review: Callable[[], None]) -> None:
        super().__init__()
        training = column(
            label("Training", "heading"),
            AlphaSetting(lab),
            RateSetting(lab, "epsilon", LogSlider(-10, -1, with_zero=True)),
            editor_for(lab, "max_steps"),
            spacing=4,
        )
        sections = DataSection(lab, review), ClassSection(lab), FeatureSection(lab), training
        folds = [
            _Fold(title, [editor_for(lab, name) for name in names])
            for title, names in _FOLDS.items()
        ]
        top = column(*sections, spacing=14, margins=(12, 10, 12, 8))
        self.setLayout(column(scrolling(column(top, None, *folds, spacing=0))))
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("n") * 31)
