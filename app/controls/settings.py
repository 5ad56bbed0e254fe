"""One editor for each kind of setting, built from its declaration."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QSlider

from logreg_core.formatting import short_number
from logreg_core.settings import OPTIONS, Settings, parse_setting
from logreg_core.training import safe_alpha, step_rule

from ..state.session import Session
from ..view import View
from ..widgets.basic import (
    LogSlider,
    NumberEdit,
    accessible,
    combo,
    label,
    set_value_silently,
    tooltip,
)
from ..widgets.layouts import column, row


class NumberSetting(View):
    """A labelled text box for a numeric setting."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__(session)
        self.name, option = name, OPTIONS[name]
        tip = f"{option.help} Leave it empty for the default."
        self.edit = accessible(NumberEdit(), option.label, tip)
        self.edit.typed.connect(self._typed)
        self.top_row = row(label(option.label), None, self.edit, spacing=5)
        self.rows = column(self.top_row, spacing=1)
        self.setLayout(self.rows)

    @property
    def value(self) -> float:
        return float(getattr(self.session.settings, self.name))

    def show_setup(self) -> None:
        whole = OPTIONS[self.name].whole
        self.edit.show_text(f"{self.value:,.0f}" if whole else short_number(self.value))

    def _typed(self, text: str) -> None:
        with self.session.reporting_errors():
            self.session.set(**{self.name: parse_setting(self.name, text)})


class SliderSetting(NumberSetting):
    """A numeric setting with a logarithmic slider below its text box."""

    def __init__(self, session: Session, name: str, slider: LogSlider) -> None:
        super().__init__(session, name)
        option = OPTIONS[name]
        self.slider = accessible(slider, f"{option.label} slider", option.help)
        self.slider.value_chosen.connect(lambda value: session.set(**{name: value}))
        self.rows.addWidget(self.slider)

    def show_setup(self) -> None:
        super().show_setup()
        self.slider.show_value(self.value)


class AutoSetting(SliderSetting):
    """A setting (α or ε) that is chosen automatically for the problem until the user sets it."""

    def __init__(self, session: Session, name: str, slider: LogSlider) -> None:
        super().__init__(session, name, slider)
        self.automatic = label("auto", "fine", muted=True)
        self.top_row.insertWidget(2, self.automatic)

    @property
    def value(self) -> float:
        return float(getattr(step_rule(self.session.problem, self.session.settings), self.name))

    def show_setup(self) -> None:
        super().show_setup()
        self.automatic.setVisible(getattr(self.session.settings, self.name) is None)


class AlphaSetting(AutoSetting):
    """The learning rate α, with a mark at the value up to which the cost is sure to fall."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "alpha", LogSlider(-5, 3))

    def show_setup(self) -> None:
        super().show_setup()
        is_monotone = self.session.settings.optimizer_traits.is_monotone
        safe = safe_alpha(self.session.problem) if is_monotone else None
        self.slider.show_value(self.value, mark=safe)
        mark = f" Up to the mark, at {short_number(safe)}, the cost always falls." if safe else ""
        self.slider.setToolTip(tooltip(OPTIONS["alpha"].help + mark))


class DegreeSetting(NumberSetting):
    """The polynomial degree, with a slider."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "degree")
        option = OPTIONS["degree"]
        self.slider = accessible(QSlider(Qt.Orientation.Horizontal), "Degree slider", option.help)
        self.slider.setRange(*map(int, option.limits or ()))
        self.slider.setPageStep(1)
        self.slider.valueChanged.connect(lambda degree: session.set(degree=degree))
        self.rows.addWidget(self.slider)

    def show_setup(self) -> None:
        super().show_setup()
        if not self.slider.isSliderDown():
            set_value_silently(self.slider, int(self.value))


class TextbookSwitch(View):
    """A check box that trains on all the rows, unscaled, as a course exercise does."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        tip = "Train on all the rows, in their own units, to get the numbers of a course exercise"
        self.box = accessible(QCheckBox("Textbook: all rows, unscaled"), "Textbook", tip)
        self.box.clicked.connect(self._switch)
        self.setLayout(row(self.box))

    def show_setup(self) -> None:
        self.box.setChecked(self.session.settings.is_textbook)

    def _switch(self, is_on: bool) -> None:
        self.session.set(scale=not is_on, test_share=0 if is_on else Settings.test_share)


class _ChoiceSetting(View):
    def __init__(self, session: Session, name: str) -> None:
        super().__init__(session)
        self.name, option = name, OPTIONS[name]
        choices = option.choices or {}
        self._values = values = list(choices)
        self.box = combo(option.label, option.help, lambda n: session.set(**{name: values[n]}))
        self.box.addItems(list(choices.values()))
        self.setLayout(row(label(option.label), self.box, wide=1))

    def show_setup(self) -> None:
        value = getattr(self.session.settings, self.name)
        self.box.setCurrentIndex(self._values.index(value))


class _InitialWeightsSetting(_ChoiceSetting):
    def show_setup(self) -> None:
        super().show_setup()
        if self.session.setup.start is not None:
            self.box.setPlaceholderText("Set by hand")
            self.box.setCurrentIndex(-1)


class _CheckBoxSetting(View):
    def __init__(self, session: Session, name: str) -> None:
        super().__init__(session)
        self.name, option = name, OPTIONS[name]
        self.box = accessible(QCheckBox(option.label), option.label, option.help)
        self.box.clicked.connect(lambda checked: session.set(**{name: checked}))
        self.setLayout(row(self.box))

    def show_setup(self) -> None:
        self.box.setChecked(getattr(self.session.settings, self.name))


class ThresholdControl(NumberSetting):
    """The decision threshold, with a slider, shown only when there are two classes."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "threshold")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        accessible(self.slider, "Threshold slider", OPTIONS["threshold"].help)
        self.slider.setRange(1, 99)
        self.slider.valueChanged.connect(lambda percent: session.set(threshold=percent / 100))
        self.top_row.insertWidget(1, self.slider, 100)
        self.show_only_if(lambda: len(session.problem.classes.names) == 2)

    def show_setup(self) -> None:
        super().show_setup()
        set_value_silently(self.slider, round(100 * self.value))


def editor_for(session: Session, name: str) -> View:
    """Make the combo box, text box or check box that suits a setting's declaration."""
    option = OPTIONS[name]
    if name == "init":
        return _InitialWeightsSetting(session, name)
    if option.choices:
        return _ChoiceSetting(session, name)
    return NumberSetting(session, name) if option.limits else _CheckBoxSetting(session, name)
