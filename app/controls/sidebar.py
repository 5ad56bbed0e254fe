"""The column of controls on the left, with the advanced settings in collapsible groups."""

from collections.abc import Callable, Collection
from functools import partial

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QWidget

from logreg_core.settings import OPTIONS

from ..state.session import Session
from ..widgets.basic import LogSlider, button, label
from ..widgets.layouts import LazyWidget, column, framed, scroll_into_view, scrolling
from ..widgets.theme import icon_path
from .data import ClassSection, DataSection
from .features import AddedFeatures, FeatureSection
from .settings import (
    AlphaSetting,
    AutoSetting,
    DegreeSetting,
    SliderSetting,
    TextbookSwitch,
    ThresholdControl,
    editor_for,
)

RESULTS, WEIGHTS = "panel", "weights"
_CARDS = {RESULTS: "Results, when presenting", WEIGHTS: "Weight sliders, when presenting"}
_SECTIONS = {"data": "Data", "classes": "Classes", "features": "Features"}
_TRAINING = "alpha", "epsilon", "l2", "textbook"
_FOLDS = {
    "Optimizer and step limit": ("optimizer", "batch_size", "max_steps", "init", "seed"),
    "Polynomial terms and L1": ("degree", "added", "l1"),
    "Scaling and test split": ("scale", "test_share", "split", "missing", "class_weight"),
}
_TITLES = {
    **_SECTIONS,
    "added": "Added features",
    "textbook": "Textbook",
    **{name: each.label for name, each in OPTIONS.items()},
}
# The controls that a lesson scene can show. Saved lessons name them by these keys.
CONTROLS = {
    **_CARDS,
    **{key: _TITLES[key] for keys in (_SECTIONS, _TRAINING, *_FOLDS.values()) for key in keys},
    "threshold": _TITLES["threshold"],  # which only a scene puts here, since ROC has it
}


def _make_control(session: Session, key: str) -> QWidget:
    special: dict[str, Callable[[Session], QWidget]] = {
        "data": DataSection,
        "classes": ClassSection,
        "features": FeatureSection,
        "alpha": AlphaSetting,
        "epsilon": lambda session: AutoSetting(session, key, LogSlider(-10, -1, with_zero=True)),
        "threshold": ThresholdControl,
        "added": AddedFeatures,
        "degree": DegreeSetting,
        "textbook": TextbookSwitch,
    }
    if key in special:
        return special[key](session)
    if key in ("l1", "l2"):
        return SliderSetting(session, key, LogSlider(-3, 3, with_zero=True))
    editor = editor_for(session, key)
    if key == "batch_size":
        editor.show_only_if(lambda: session.settings.optimizer_traits.uses_batches)
    return editor


class _FoldHeader(QWidget):
    """The button that expands and collapses a group of settings."""

    def __init__(self, title: str, toggled: Callable[[], None]) -> None:
        super().__init__()
        self.is_open, self._toggled = False, toggled
        self._header = button(title, "Show or hide these settings", self._toggle, "fold")
        self._header.setIcon(QIcon(icon_path("right.svg")))
        self.setLayout(column(self._header))

    def _toggle(self) -> None:
        self.is_open = not self.is_open
        self._header.setIcon(QIcon(icon_path("down.svg" if self.is_open else "right.svg")))
        self._toggled()


class Sidebar(QWidget):
    """The scrolling column of controls for the data, classes, features and settings."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._only: Collection[str] | None = None
        self._controls: dict[str, LazyWidget] = {}
        for key in CONTROLS:
            if key not in _CARDS:
                make = partial(_make_control, session, key)
                self._controls[key] = LazyWidget(make, (12, 0, 12, 10 if key in _SECTIONS else 2))
        self._folds = {title: _FoldHeader(title, partial(self._toggled, title)) for title in _FOLDS}
        self._heading = framed(column(label("Training", "heading"), margins=(12, 0, 12, 4)))
        self._gap = QWidget()
        parts: list[QWidget | None] = [
            *map(self._controls.get, _SECTIONS),
            self._heading,
            *map(self._controls.get, (*_TRAINING, "threshold")),
            self._gap,
        ]
        for title, keys in _FOLDS.items():
            parts += [self._folds[title], *map(self._controls.get, keys)]
        self._column = column(*parts, None, spacing=0, margins=(0, 10, 0, 0))
        self.setLayout(column(scrolling(self._column)))
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("n") * 31)
        self.show_only(None)

    @property
    def needed_height(self) -> int:
        """The height that the visible controls need without scrolling."""
        shown = (control for control in self._controls.values() if not control.isHidden())
        return 18 + sum(control.sizeHint().height() for control in shown)

    def show_only(self, keys: Collection[str] | None) -> None:
        """Show only the controls with these keys, or for None all that are not collapsed."""
        self._only = keys
        for each in (self._heading, *self._folds.values()):
            each.setVisible(keys is None)
        self._column.setStretchFactor(self._gap, keys is None)
        self._column.setStretch(self._column.count() - 1, keys is not None)
        unfolded = (key for title in _FOLDS if self._folds[title].is_open for key in _FOLDS[title])
        shown = {*_SECTIONS, *_TRAINING, *unfolded} if keys is None else keys
        for key, control in self._controls.items():
            control.setVisible(key in shown)

    def _toggled(self, title: str) -> None:
        self.show_only(self._only)
        if self._folds[title].is_open:
            scroll_into_view(self._controls[_FOLDS[title][-1]])
