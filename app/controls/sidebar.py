"""The column of controls on the left. What a newcomer does not need is folded away."""

from collections.abc import Callable

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QWidget

from app.controls.added_features import AddedFeatures
from app.controls.class_section import ClassSection
from app.controls.data_section import DataSection
from app.controls.feature_section import FeatureSection
from app.controls.log_slider import LogSlider
from app.controls.setting_editors import AlphaSetting, RateSetting, SlidSetting, editor_for
from app.state.lab import Lab
from app.text import label
from app.theme import icon_path
from app.widgets import button, column, holding, reveal, scrolling


def _folded(lab: Lab) -> dict[str, list[QWidget]]:
    def editors(*names: str) -> list[QWidget]:
        return [editor_for(lab, name) for name in names]

    optimizer, batch_size = editor_for(lab, "optimizer"), editor_for(lab, "batch_size")
    batch_size.show_only_if(lambda: lab.scene.setup.settings.optimizer == "minibatch")
    penalties = [SlidSetting(lab, name, LogSlider(-3, 3, with_zero=True)) for name in ("l2", "l1")]
    return {
        "Optimizer and start": [optimizer, batch_size, *editors("init", "seed")],
        "Curves and penalty": [
            *editors("degree"),
            AddedFeatures(lab),
            *penalties,
            *editors("class_weight"),
        ],
        "Scaling and test split": editors("scale", "test_share", "split", "missing"),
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
        reveal(self)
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
        folds = [_Fold(title, editors) for title, editors in _folded(lab).items()]
        top = column(*sections, spacing=10, margins=(12, 10, 12, 8))
        self.setLayout(column(scrolling(column(top, None, *folds, spacing=0))))
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("n") * 31)
