"""Controls for the table, its class column, its classes and its rows."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLabel, QSizePolicy

from logreg_core.data import (
    BUILT_IN,
    CANVAS,
    REST,
    Classes,
    Shape,
    Table,
    as_typed,
    middle_cut,
    needs_a_cut,
)
from logreg_core.formatting import counted, short_number, shortened
from logreg_core.project import SavedRun, Setup
from logreg_core.reports import describe_split, subject_of
from logreg_core.settings import parse_number

from ..dialogs.question import ClassDialog
from ..state.session import Session
from ..state.tables import built_in_name
from ..view import View
from ..widgets.basic import (
    NumberEdit,
    TextEdit,
    accessible,
    combo,
    escape_mnemonics,
    label,
    tooltip,
)
from ..widgets.drawing import marker
from ..widgets.layouts import clear_layout, column, framed, row, scrolling
from ..widgets.theme import theme

_MODES = ["All, one-vs-rest", "All, softmax", "One against the rest", "One against another"]
_ALL_OVR, _ALL_SOFTMAX, _ONE_AGAINST_REST, _ONE_AGAINST_ANOTHER = range(len(_MODES))
_VISIBLE_CLASSES = 6
_CONDITIONS = {
    "where": ("Use rows where", "all rows", "Age >= 18 and Sex == female"),
    "test_where": ("Test on rows where", "none set aside", "Year == 2005"),
}


class DataSection(View):
    """Learn's sidebar section for the table, its class column and the task."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.task, self.summary = label(wrap=True), label(muted=True, wrap=True)
        self.task.setAccessibleDescription("Task")
        target = TargetControl(session, "Predict")
        target.show_only_if(lambda: session.table.first_pair is None)
        self.setLayout(
            column(
                label("Data", "heading"),
                TableChoice(session),
                target,
                self.task,
                self.summary,
                spacing=5,
            )
        )

    def show_setup(self) -> None:
        problem = self.session.problem
        self.task.setText(subject_of(problem)[1])
        self.summary.setText("\n".join(problem.notes[:3]))
        self.summary.setVisible(bool(problem.notes))
        self.task.setToolTip(tooltip(describe_split(problem)))
        self.summary.setToolTip(tooltip("\n".join(problem.notes)) if problem.notes[3:] else "")


class TableChoice(View):
    """Chooses a built-in table, or one that was open before."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.source = combo("Data", "A built-in table. Open data… reads your own.", self._open)
        self.setLayout(column(self.source, ShapeControls(session), spacing=5))

    def show_setup(self) -> None:
        table = self.session.table
        self.source.clear()
        built_in = built_in_name(table)
        if not built_in:
            self.source.addItem(table.name)
        for position, setup in enumerate(self.session.open_tables.setups):
            self.source.addItem(_table_title(setup.table), position)
        for name, title in {**BUILT_IN, CANVAS: "Empty canvas"}.items():
            self.source.addItem(title, name)
        self.source.setCurrentIndex(self.source.findData(built_in) if built_in else 0)

    def _open(self, position: int) -> None:
        chosen = self.source.itemData(position)
        if isinstance(chosen, str):
            self.session.opener.open(chosen)
        elif chosen is not None:
            self.session.restore(SavedRun(self.session.open_tables.setups[chosen]))
        self.show_setup()  # the box names the current table until the new one has loaded


class TargetControl(View):
    """Chooses the class column, and where to cut one of numbers."""

    def __init__(self, session: Session, title: str) -> None:
        super().__init__(session)
        self.target = combo("Class column", "The column to predict", self._choose_target)
        tip = "Make two classes: below a value, and from it up"
        self.cut = accessible(QCheckBox("Cut in two at"), "Cut in two", tip)
        self.cut.clicked.connect(self._toggle_cut)
        self.cut_at = accessible(NumberEdit(), "Cut value", "The lowest value of the upper class")
        self.cut_at.typed.connect(self._cut_typed)
        self._cut_row = framed(row(self.cut, None, self.cut_at))
        chooser = row(label(title), self.target, wide=1) if title else self.target
        self.setLayout(column(chooser, self._cut_row, spacing=5))

    def show_setup(self) -> None:
        problem = self.session.problem
        table, task = problem.table, problem.task
        self.target.clear()
        for n, each in enumerate(table.columns):
            can_be = (
                each.kind != "text" and each.n_missing < table.n_rows and n != table.count_column
            )
            if n == task.target or can_be:
                self.target.addItem(each.name, n)
        self.target.setCurrentIndex(self.target.findData(task.target))
        is_number = table.columns[task.target].kind == "number"
        can_cut = is_number and len(problem.classes.counts) > 2
        self._cut_row.setVisible(task.cut is not None or can_cut)
        self.cut.setChecked(task.cut is not None)
        self.cut_at.setEnabled(task.cut is not None)
        self.cut_at.show_text("" if task.cut is None else short_number(task.cut))

    def _choose_target(self, position: int) -> None:
        target = self.target.itemData(position)
        if target != self.session.setup.task.target:
            table = self.session.table
            if needs_a_cut(table.columns[target]):
                ClassDialog(self, table, self._set_target, to_cut=target).open()
                self.show_setup()  # the box names the class column, until the cut is chosen
            else:
                self._set_target(target, None)

    def _set_target(self, target: int, cut: float | None) -> None:
        self.session.change(lambda setup: setup.with_target(target, cut))

    def _toggle_cut(self, is_on: bool) -> None:
        def edit(setup: Setup) -> Setup:
            target = setup.task.target
            cut = middle_cut(setup.table.columns[target]) if is_on else None
            return setup.with_target(target, cut)

        self.session.change(edit)

    def _cut_typed(self, text: str) -> None:
        self.session.change(
            lambda setup: setup.with_target(setup.task.target, parse_number(text, "The cut"))
        )


def _table_title(table: Table) -> str:
    return f"{table.name}, {counted(table.n_rows, 'row')}" if table.is_edited else table.name


class ShapeControls(View):
    """The number of rows and the noise of a generated table, shown only for such a table."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.rows = accessible(NumberEdit(), "Number of rows", "How many rows to generate")
        tip = "The standard deviation of the noise added to each row"
        self.noise = accessible(NumberEdit(), "Noise", tip)
        self.rows.typed.connect(lambda text: self._regenerate("rows", text))
        self.noise.typed.connect(lambda text: self._regenerate("noise", text))
        rows = row(label("Rows"), None, self.rows), row(label("Noise"), None, self.noise)
        self.setLayout(column(*rows, spacing=4))
        self.show_only_if(lambda: self._shape is not None)

    @property
    def _shape(self) -> Shape | None:
        table = self.session.table
        origin = None if table.is_edited else table.origin
        return origin.source if origin and isinstance(origin.source, Shape) else None

    def show_setup(self) -> None:
        if shape := self._shape:
            self.rows.show_text(f"{shape.rows:,.0f}")
            self.noise.show_text(short_number(shape.noise))

    def _regenerate(self, name: str, text: str) -> None:
        with self.session.reporting_errors():
            value: Any = parse_number(text, name.capitalize(), whole=name == "rows")
            if shape := self._shape:
                self.session.opener.open(replace(shape, **{name: value}))


class ClassSection(View):
    """The sidebar section that chooses which classes to tell apart, and how."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.mode = combo("Classes", "Which classes to tell apart", self._choose_mode)
        self.mode.addItems(_MODES)
        tip = "The class whose probability the model gives"
        self.positive = combo("Positive class", tip, self._choose_positive)
        self.negative = combo("Other class", "The class to tell it from", self._choose_negative)
        self.check_boxes: list[QCheckBox] = []
        self._listed: tuple[tuple[str, ...], tuple[int, ...]] = ((), ())
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 2, 0)
        self._grid.setVerticalSpacing(1)
        self._grid.setColumnStretch(0, 1)
        self._list = scrolling(self._grid)
        self._positive_row = framed(row(label("Positive"), self.positive, wide=1))
        self._negative_row = framed(row(label("Against"), self.negative, wide=1))
        rows = self.mode, self._positive_row, self._negative_row, self._list
        self.setLayout(column(label("Classes", "heading"), *rows, spacing=5))

    @property
    def _classes(self) -> Classes:
        return self.session.problem.classes

    def show_setup(self) -> None:
        classes = self._classes
        if self._listed != (tuple(classes.column.levels), classes.counts):
            self._list_classes(classes)
        for level, box in enumerate(self.check_boxes):
            box.setChecked(level in classes.kept)
            in_rest = level in classes.kept and level not in classes.levels
            box.setIcon(QIcon(marker(REST if in_rest else level, size=10)))

        is_binary = len(classes.names) == 2
        if is_binary:
            mode = _ONE_AGAINST_REST if classes.levels[0] == REST else _ONE_AGAINST_ANOTHER
        else:
            mode = _ALL_SOFTMAX if self.session.problem.family.is_joint else _ALL_OVR
        self.mode.setCurrentIndex(mode)
        self.mode.setVisible(len(self.check_boxes) > 2)
        self._positive_row.setVisible(is_binary)
        self._negative_row.setVisible(len(classes.kept) == 2 < len(self.check_boxes))
        self.positive.setCurrentIndex(classes.levels[1])
        self.negative.setCurrentIndex(classes.levels[0])

    def _list_classes(self, classes: Classes) -> None:
        names = tuple(classes.column.levels)
        self._listed = names, classes.counts
        for choice in (self.positive, self.negative):
            choice.clear()
            choice.addItems(names)
        clear_layout(self._grid)
        self.check_boxes = []
        for level, (name, count) in enumerate(zip(names, classes.counts, strict=True)):
            box = QCheckBox(escape_mnemonics(shortened(name, 21)))
            box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            box.clicked.connect(self._boxes_changed)
            self._grid.addWidget(accessible(box, name, f"Untick to leave out {name}"), level, 0)
            count_label = label(f"{count:,}", muted=True)
            self._grid.addWidget(count_label, level, 1, Qt.AlignmentFlag.AlignRight)
            self.setTabOrder(self.check_boxes[-1] if self.check_boxes else self.negative, box)
            self.check_boxes.append(box)
        lines = min(len(names), _VISIBLE_CLASSES)
        self._list.setFixedHeight(lines * (self.fontMetrics().height() + 7))

    def _choose(self, kept: tuple[int, ...], positive: int | None) -> None:
        self.session.change(lambda setup: setup.with_classes(tuple(sorted(kept)), positive))

    def _boxes_changed(self) -> None:
        kept = tuple(level for level, box in enumerate(self.check_boxes) if box.isChecked())
        self._choose(kept, self.session.setup.task.positive)

    def _choose_mode(self, mode: int) -> None:
        classes = self._classes
        kept = classes.kept if len(classes.kept) > 2 else tuple(range(len(self.check_boxes)))
        positive = classes.levels[-1]
        if mode == _ONE_AGAINST_ANOTHER:
            other = [level for level in classes.kept if level != positive][-1]
            self._choose((other, positive), positive if positive < other else None)
        elif mode == _ONE_AGAINST_REST:
            self._choose(kept, positive)
        else:
            multiclass = {"multiclass": "softmax" if mode == _ALL_SOFTMAX else "ovr"}
            self.session.change(
                lambda setup: setup.with_classes(kept, None).with_settings(multiclass)
            )

    def _choose_positive(self, level: int) -> None:
        kept, (other, positive) = self._classes.kept, self._classes.levels
        if other == REST:
            self._choose(tuple({*kept, level}), level)
        else:
            self._choose((positive if level == other else other, level), level)

    def _choose_negative(self, level: int) -> None:
        other, positive = self._classes.levels
        positive = other if level == positive else positive
        self._choose((level, positive), positive)


class ClassNames(View):
    """Each class's marker, its name, which can be edited, and its size."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._listed: object = None
        self._lines = column(spacing=3)
        self._edits: list[TextEdit] = []
        self.setLayout(column(label("Classes", "heading"), self._lines, spacing=4))

    def show_setup(self) -> None:
        classes = self.session.problem.classes
        key = tuple(classes.column.levels), classes.counts, theme()
        if key != self._listed:
            self._listed = key
            clear_layout(self._lines)
            self._edits = []
            for level, (name, count) in enumerate(zip(*key[:2], strict=True)):
                edit = accessible(TextEdit(), f"Name of class {name}", "Type to rename this class")
                edit.typed.connect(partial(self._rename, level))
                self._edits.append(edit)
                line = row(
                    QLabel(pixmap=marker(level, size=10)),
                    edit,
                    label(f"{count:,}", muted=True),
                    spacing=4,
                    wide=1,
                )
                self._lines.addWidget(framed(line))
        for edit, name in zip(self._edits, classes.column.levels, strict=True):
            edit.show_text(name)

    def _rename(self, level: int, name: str) -> None:
        self.session.change(lambda setup: setup.with_level_names(setup.task.target, {level: name}))


class ConditionControls(View):
    """The conditions for the rows to use and for the rows to test on."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._edits: dict[str, TextEdit] = {}
        parts = []
        for name, (title, otherwise, example) in _CONDITIONS.items():
            tip = f"A condition such as {example}. Join several with and, or and not."
            edit = self._edits[name] = accessible(TextEdit(), title, tip)
            edit.setPlaceholderText(otherwise)
            edit.setClearButtonEnabled(True)
            edit.typed.connect(partial(self._typed, name))
            parts += [label(title, muted=True), edit]
        self.setLayout(column(label("Rows", "heading"), *parts, spacing=3))

    def show_setup(self) -> None:
        for name, edit in self._edits.items():
            condition = getattr(self.session.setup.task, name)
            edit.show_text(as_typed(condition, self.session.table) if condition else "")

    def _typed(self, name: str, text: str) -> None:
        self.session.change(lambda setup: setup.with_conditions(**{name: text}))
        if self.session.notice and self.session.notice.is_error:
            self._edits[name].setText(text)  # so that a slip can be corrected
