"""One editor for each kind of setting, built from its declaration."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtWidgets import QCheckBox

from logreg_core.messages import InputError, short_number
from logreg_core.settings import OPTIONS, typed_setting
from logreg_core.training.defaults import rule_for, safe_alpha

from ..layouts import column, row
from ..number_edit import NumberEdit
from ..state.lab import Lab
from ..text import label
from ..view import View
from ..widgets import combo, described
from .log_slider import LogSlider


class NumberSetting(View):
    def __init__(self, lab: Lab, name: str) -> None:
        super().__init__(lab)
        self.name, option = name, OPTIONS[name]
        tip = f"{option.help} Leave it empty for the default."
        self.edit = described(NumberEdit(), option.label, tip)
        self.edit.typed.connect(self._typed)
        self.top_row = row(label(option.label), None, self.edit, spacing=5)
        self.rows = column(self.top_row, spacing=1)
        self.setLayout(self.rows)

    @property
    def value(self) -> float:
        return float(getattr(self.lab.scene.setup.settings, self.name))

    def show_scene(self) -> None:
        whole = OPTIONS[self.name].whole
        self.edit.show_text(f"{self.value:,.0f}" if whole else short_number(self.value))

    def _typed(self, text: str) -> None:
        try:
            value = typed_setting(self.name, text)
        except InputError as error:
            self.lab.refuse(error)
        else:
            self.lab.set(**{self.name: value})


class SlidSetting(NumberSetting):
    def __init__(self, lab: Lab, name: str, slider: LogSlider) -> None:
        super().__init__(lab, name)
        option = OPTIONS[name]
        self.slider = described(slider, f"{option.label} slider", option.help)
        self.slider.slid.connect(lambda value: lab.set(**{name: value}))
        self.rows.addWidget(self.slider)

    def show_scene(self) -> None:
        super().show_scene()
        self.slider.show_value(self.value)


class RateSetting(SlidSetting):
    """Alpha or epsilon, which follow the problem until they are set."""

    def __init__(self, lab: Lab, name: str, slider: LogSlider) -> None:
        super().__init__(lab, name, slider)
        self.automatic = label("auto", "fine", muted=True)
        self.top_row.insertWidget(2, self.automatic)

    @property
    def value(self) -> float:
        scene = self.lab.scene
        return float(getattr(rule_for(scene.problem, scene.setup.settings), self.name))

    def show_scene(self) -> None:
        super().show_scene()
        self.automatic.setVisible(getattr(self.lab.scene.setup.settings, self.name) is None)


class AlphaSetting(RateSetting):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab, "alpha", LogSlider(-5, 3))
        self.hint = label(name="fine", muted=True)
        self.rows.addLayout(row(None, self.hint))

    def show_scene(self) -> None:
        super().show_scene()
        scene = self.lab.scene
        safe = safe_alpha(scene.problem) if scene.setup.settings.optimizer == "gd" else None
        self.slider.show_value(self.value, mark=safe)
        self.hint.setText(f"always descends up to {short_number(safe)}" if safe else " ")


class _ChoiceSetting(View):
    def __init__(self, lab: Lab, name: str) -> None:
        super().__init__(lab)
        self.name, option = name, OPTIONS[name]
        low, high = map(int, option.limits or (0, 0))
        choices: Mapping[Any, str] = option.choices or {n: str(n) for n in range(low, high + 1)}
        self._values = list(choices)
        self.box = combo(option.label, option.help, lambda n: lab.set(**{name: self._values[n]}))
        self.box.addItems(list(choices.values()))
        self.setLayout(row(label(option.label), self.box, wide=1))

    def show_scene(self) -> None:
        value = getattr(self.lab.scene.setup.settings, self.name)
        self.box.setCurrentIndex(self._values.index(value))


class _StartSetting(_ChoiceSetting):
    def show_scene(self) -> None:
        super().show_scene()
        if self.lab.scene.setup.start is not None:
            self.box.setPlaceholderText("Set by hand")
            self.box.setCurrentIndex(-1)


class _SwitchSetting(View):
    def __init__(self, lab: Lab, name: str) -> None:
        super().__init__(lab)
        self.name, option = name, OPTIONS[name]
        self.box = described(QCheckBox(option.label), option.label, option.help)
        self.box.clicked.connect(lambda checked: lab.set(**{name: checked}))
        self.setLayout(row(self.box))

    def show_scene(self) -> None:
        self.box.setChecked(getattr(self.lab.scene.setup.settings, self.name))


def editor_for(lab: Lab, name: str) -> View:
    option = OPTIONS[name]
    if name == "init":
        return _StartSetting(lab, name)
    if option.choices or (option.whole and option.limits and option.limits[1] < 10):
        return _ChoiceSetting(lab, name)
    return NumberSetting(lab, name) if option.limits else _SwitchSetting(lab, name)
