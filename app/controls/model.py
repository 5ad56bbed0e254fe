"""Explain's controls: the outcome, the features with their steps, and the penalty."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QTreeWidget, QTreeWidgetItem

from logreg_core.data import REST
from logreg_core.errors import ProgressCallback
from logreg_core.formatting import short_number, shortened
from logreg_core.project import Setup
from logreg_core.settings import parse_positive

from ..dialogs.features import AddFeatureDialog, LevelsDialog, TextDialog
from ..state.explain import Computation, Explainer, reporting
from ..view import View
from ..widgets.basic import accessible, button, combo, escape_mnemonics, label, tooltip
from ..widgets.layouts import column, framed, row
from ..widgets.theme import theme
from .data import ConditionControls, TargetControl
from .settings import NumberSetting

_PENALTIES = "None", "L2 (ridge)", "L1 (lasso)", "Firth's method", "L1 and L2"
_NONE, _L2, _L1, _FIRTH, _BOTH = range(len(_PENALTIES))
_STATES = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}
_MAX_MENU_LEVELS, _MAX_CATEGORY_VALUES = 60, 30
Members = tuple[int, ...]  # one column, or those of an interaction


class _Choices(NamedTuple):
    """The choices in force, which follow from the data unless the user sets them."""

    comparison: tuple[int, int] | None = None  # levels of the class column
    units: dict[int, float] | None = None
    references: dict[int, int] | None = None
    levels: dict[int, list[int]] | None = None


class OutcomeControl(View):
    """Chooses the positive class or, with softmax, the two classes that the odds compare."""

    def __init__(self, explainer: Explainer) -> None:
        super().__init__(explainer.session)
        self.outcome = combo(
            "Outcome", "The class whose probability the model gives", self._choose_outcome
        )
        self.positive = combo(
            "Compared class", "The class whose odds are shown", partial(self._compare, 0)
        )
        self.against = combo(
            "Reference class", "The class that it is compared with", partial(self._compare, 1)
        )
        lines = (
            row(label(text, muted=True), box, wide=1)
            for text, box in (("Odds of", self.positive), ("against", self.against))
        )
        self._pair = framed(column(*lines, spacing=4))
        self.setLayout(column(self.outcome, self._pair, spacing=4))

    def show_setup(self) -> None:
        classes = self.session.problem.classes
        present = [level for level, count in enumerate(classes.counts) if count]
        titles = {level: classes.title_of(classes.column.levels[level]) for level in present}
        self.outcome.clear()
        if len(present) > 2:
            self.outcome.addItem("All classes (softmax)", None)
        for level, title in titles.items():
            self.outcome.addItem(f"{title}, against the rest" if len(present) > 2 else title, level)
        if len(present) > 2 and len(classes.kept) < len(present):
            self.outcome.addItem(
                " against ".join(classes.titles[::-1])
                if len(classes.names) == 2
                else f"{len(classes.kept)} classes (softmax)",
                REST,
            )
            self.outcome.setCurrentIndex(self.outcome.count() - 1)
        elif len(classes.names) == 2:
            self.outcome.setCurrentIndex(self.outcome.findData(classes.levels[1]))
        self._pair.setVisible(len(classes.names) > 2)
        for box in (self.positive, self.against):
            earlier = box.currentData()
            box.clear()
            for level in classes.kept:
                box.addItem(classes.column.levels[level], level)
            box.setCurrentIndex(box.findData(earlier))

    def show_comparison(self, levels: tuple[int, int]) -> None:
        for box, level in zip((self.positive, self.against), levels, strict=True):
            box.setCurrentIndex(box.findData(level))
        self._shown = levels

    def _choose_outcome(self, position: int) -> None:
        level, classes = self.outcome.itemData(position), self.session.problem.classes
        if level != REST:
            kept = classes.kept if self.outcome.count() == 2 else None
            self.session.change(lambda setup: setup.with_classes(kept, level))

    def _compare(self, changed: int, _: int) -> None:
        pair = [self.positive.currentData(), self.against.currentData()]
        if pair[0] == pair[1]:
            pair[1 - changed] = self._shown[changed]
        if None not in pair:
            self.session.change(lambda setup: setup.with_explain(comparison=tuple(pair)))


class _FeatureTree(QTreeWidget):
    """A checklist with a link beside each item. Enter opens the link's menu."""

    def __init__(self, open_menu: Callable[[QTreeWidgetItem], None]) -> None:
        super().__init__(columnCount=2)
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self._open_menu = open_menu
        self.setObjectName("checklist")
        self.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setMinimumSectionSize(10)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        item = self.currentItem()
        if item and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F2):
            self._open_menu(item)
        elif item and event.key() == Qt.Key.Key_Space:
            self.itemClicked.emit(item, 0)
        else:
            super().keyPressEvent(event)


class FeatureList(View):
    """The features and interactions to tick, each with its step or its reference level."""

    def __init__(self, explainer: Explainer) -> None:
        super().__init__(explainer.session)
        self._explainer, self._choices = explainer, _Choices()
        self._items: dict[Members, QTreeWidgetItem] = {}
        self._ticked: set[Members] = set()
        tip = (
            "Click a name to tick it. Click its step or reference level, or press Enter, to "
            "change that."
        )
        self.tree = accessible(_FeatureTree(self._show_menu), "Model features", tip)
        self.tree.itemClicked.connect(self._clicked)
        every = button("All", "Tick every feature", self._tick_all, "link")
        none = button("None", "Untick every feature", self._untick_all, "link")
        self._add = button(
            "Add an interaction or formula…",
            "Such as a * b, log(a) or a > 10",
            self._ask_for_formula,
            "link",
        )
        self._heading = row(label("Features", "heading"), None, every, none, spacing=2)
        self.setLayout(column(self._heading, self.tree, self._add, spacing=3, tall=1))

    def show_setup(self) -> None:
        setup = self.session.setup
        table, task = setup.table, setup.task
        listed = [
            *((n,) for n in sorted({*setup.usable_features, *task.features})),
            *task.interactions,
        ]
        names = [table.name_of(each) for each in listed]
        if listed != list(self._items) or names != [item.text(0) for item in self._items.values()]:
            self.tree.clear()
            self._items = {
                each: QTreeWidgetItem(self.tree, [name])
                for each, name in zip(listed, names, strict=True)
            }
            for name, item in zip(names, self._items.values(), strict=True):
                item.setFlags(Qt.ItemFlag.ItemIsEnabled)  # ticks follow the clicks on whole names
                item.setToolTip(0, tooltip(name))
                item.setTextAlignment(
                    1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                )
        self._show_ticks({*((n,) for n in task.features), *task.interactions})
        line = self.tree.sizeHintForRow(0)
        self.tree.setMinimumHeight(line * min(len(listed), 4) + 4)
        around = self._heading.sizeHint().height() + self._add.sizeHint().height() + 6
        self.setMaximumHeight(around + line * len(listed) + 4)

    def show_choices(self, choices: _Choices) -> None:
        self._choices = choices
        self._show_ticks(self._ticked)

    def _show_ticks(self, ticked: set[Members]) -> None:
        self._ticked, widest = ticked, 0
        for members, item in self._items.items():
            link = self._link_text(members[0]) if members in ticked and len(members) == 1 else ""
            item.setCheckState(0, _STATES[members in ticked])
            item.setText(1, link)
            item.setForeground(1, QColor(theme().accent))
            widest = max(widest, self.fontMetrics().horizontalAdvance(link))
        self.tree.setColumnWidth(1, widest + 12)

    def _link_text(self, feature: int) -> str:
        column_, choices = self.session.table.columns[feature], self._choices
        if column_.kind != "number":
            level = (choices.references or {}).get(feature, len(column_.levels))
            return (
                f"vs {shortened(column_.levels[level], 10)}" if level < len(column_.levels) else ""
            )
        if self.session.setup.explain.per_deviation and column_.n_distinct != 2:
            return "per SD"
        unit = (choices.units or {}).get(feature)
        return "" if unit is None else f"per {short_number(unit)}"

    def _members_of(self, item: QTreeWidgetItem) -> Members:
        return list(self._items)[self.tree.indexOfTopLevelItem(item)]

    def _clicked(self, item: QTreeWidgetItem, part: int) -> None:
        if part and item.text(1):
            self._show_menu(item)
        else:
            self._tick(self._ticked ^ {self._members_of(item)})

    def _tick_all(self) -> None:
        self._tick({*self._items})

    def _untick_all(self) -> None:
        self._tick(set())

    def _tick(self, ticked: set[Members]) -> None:
        features = sorted(each[0] for each in ticked if len(each) == 1)
        unticked = [each for each in self._items if len(each) > 1 and each not in ticked]
        self._show_ticks(ticked)
        if not features:
            self._explainer.untick_all()
            return

        def edit(setup: Setup) -> Setup:
            task = setup.task.with_features(features)
            for members in unticked:
                task = task.without_interaction(members)
            return setup.with_task(task)

        self.session.change(edit)

    def _show_menu(self, item: QTreeWidgetItem) -> None:
        if not item.text(1):
            return
        (feature,), session = self._members_of(item), self.session
        column_, menu = session.table.columns[feature], QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        def add(text: str, run: Callable[[], object]) -> None:
            menu.addAction(escape_mnemonics(text)).triggered.connect(lambda: run())

        if column_.kind != "number":
            for level in (self._choices.levels or {}).get(feature, [])[:_MAX_MENU_LEVELS]:
                edit = partial(Setup.with_reference, feature=feature, level=level)
                add(f"vs {shortened(column_.levels[level], 50)}", partial(session.change, edit))
            if column_.n_distinct:
                menu.addSeparator()
                add("Rename its levels…", lambda: LevelsDialog(self, session, feature).open())
        else:
            unit = (self._choices.units or {}).get(feature, 1.0)
            for each in sorted(
                {1.0, *(float(f"{unit * factor:.6g}") for factor in (0.1, 1, 5, 10))}
            ):
                add(f"per {short_number(each)}", partial(self._set_unit, feature, each))
            add("per another number…", partial(self._ask_for_unit, feature))
            if not column_.formula and 2 < (column_.n_distinct or 0) <= _MAX_CATEGORY_VALUES:
                menu.addSeparator()
                add(
                    "Make it a category",
                    partial(session.opener.change_columns, {"kinds": {feature + 1: "category"}}),
                )
        menu.popup(
            self.tree.viewport().mapToGlobal(
                self.tree.visualItemRect(item).bottomRight() - QPoint(90, 0)
            )
        )

    def _set_unit(self, feature: int, unit: float) -> None:
        self.session.change(
            lambda setup: setup.with_explain(
                units={**setup.explain.units, feature: unit}, per_deviation=False
            )
        )

    def _ask_for_unit(self, feature: int) -> None:
        def use(text: str) -> None:
            self._set_unit(feature, parse_positive(text, "The step"))

        name = shortened(self.session.table.columns[feature].name, 40)
        TextDialog(self, "Step", f"Give the odds ratio for this many units of {name}.", use).open()

    def _ask_for_formula(self) -> None:
        AddFeatureDialog(self, self.session, is_plotted=False).open()


class PenaltyControl(View):
    """Chooses no penalty, L2, L1 or Firth's method, and a penalty's λ."""

    def __init__(self, explainer: Explainer) -> None:
        super().__init__(session := explainer.session)
        tip = "L1 and L2 shrink the weights, and withhold intervals. Firth's method keeps them."
        self.kind = combo("Penalty", tip, self._choose)
        self._strengths = {name: NumberSetting(session, name) for name in ("l1", "l2")}
        self.setLayout(
            column(label("Penalty", "heading"), self.kind, *self._strengths.values(), spacing=4)
        )

    def show_setup(self) -> None:
        settings = self.session.settings
        has_both = settings.l1 and settings.l2
        self.kind.clear()
        self.kind.addItems(_PENALTIES if has_both else _PENALTIES[:_BOTH])
        penalty = _BOTH if has_both else _L1 if settings.l1 else _L2 if settings.l2 else _NONE
        self.kind.setCurrentIndex(_FIRTH if self.session.setup.explain.firth else penalty)
        for name, editor in self._strengths.items():
            editor.setVisible(bool(getattr(settings, name)))

    def _choose(self, kind: int) -> None:
        settings = self.session.settings
        if kind == _FIRTH and len(self.session.problem.classes.names) > 2:
            self.session.show_error(
                "Firth's method takes two classes. Choose one against the rest as the outcome."
            )
        elif kind == _FIRTH:
            self.session.change(Setup.with_firth)
        elif kind != _BOTH:
            strength = settings.l1 or settings.l2 or 1.0
            values = {"l1": strength * (kind == _L1), "l2": strength * (kind == _L2)}
            self.session.change(lambda setup: setup.with_settings(values).with_explain(firth=False))


class ModelSidebar(View):
    """The column of controls that say which model Explain shows."""

    def __init__(self, explainer: Explainer) -> None:
        super().__init__(session := explainer.session)
        self._explainer = explainer
        self.outcome, self.features = OutcomeControl(explainer), FeatureList(explainer)
        outcome = column(
            label("Outcome", "heading"), TargetControl(session, ""), self.outcome, spacing=4
        )
        parts = outcome, self.features, ConditionControls(session), PenaltyControl(explainer), None
        body = column(*parts, margins=(12, 10, 10, 10), spacing=14)
        body.setStretch(1, 1000)
        self.setLayout(body)
        self._choices: Computation[_Choices] = Computation(
            session.jobs, "", self._show, lambda _: self._show(_Choices())
        )

    def show_setup(self) -> None:
        explanation = self._explainer.explanation()

        def work(on_progress: ProgressCallback) -> _Choices:
            own = reporting(explanation, on_progress)
            problem, (positive, against) = own.problem, own.comparison
            levels = problem.classes.levels
            return _Choices(
                (levels[positive], levels[against]),
                own.units,
                problem.references,
                problem.training_levels,
            )

        self._choices.update(explanation.analysis, explanation.options, work)

    def _show(self, choices: _Choices) -> None:
        self.features.show_choices(choices)
        if choices.comparison:
            self.outcome.show_comparison(choices.comparison)
