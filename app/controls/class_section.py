"""Which classes to tell apart. The mode is never stored: it follows from the classes in use."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QCheckBox, QGridLayout, QSizePolicy

from logreg_core.data.classes import REST, Classes
from logreg_core.messages import shortened

from ..layouts import clear_layout, column, framed, row, scrolling
from ..markers import marker
from ..state.lab import Session
from ..text import label, no_shortcut
from ..view import View
from ..widgets import accessible, combo

_ALL, _SOFTMAX, _ONE_AGAINST_REST, _ONE_AGAINST_ANOTHER = range(4)
_IN_SIGHT = 6


class ClassSection(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.mode = combo("Classes", "Which classes to tell apart", self._choose_mode)
        self.mode.addItems(
            ["All, one-vs-rest", "All, softmax", "One against the rest", "One against another"]
        )
        self.positive = combo(
            "Positive class", "The class whose probability the model gives", self._choose_positive
        )
        self.negative = combo("Other class", "The class to tell it from", self._choose_negative)
        self.ticks: list[QCheckBox] = []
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
        return self.session.prepared.problem.classes

    def show_setup(self) -> None:
        classes = self._classes
        if self._listed != (tuple(classes.column.levels), classes.counts):
            self._list_classes(classes)
        for level, tick in enumerate(self.ticks):
            tick.setChecked(level in classes.kept)
            in_rest = level in classes.kept and level not in classes.levels
            tick.setIcon(QIcon(marker(REST if in_rest else level, size=10)))

        two = len(classes.names) == 2
        mode = _ONE_AGAINST_REST if classes.levels[0] == REST else _ONE_AGAINST_ANOTHER
        self.mode.setCurrentIndex(
            mode if two else _SOFTMAX if self.session.prepared.problem.softmax else _ALL
        )
        self.mode.setVisible(len(self.ticks) > 2)
        self._positive_row.setVisible(two)
        self._negative_row.setVisible(len(classes.kept) == 2 < len(self.ticks))
        self.positive.setCurrentIndex(classes.levels[1])
        self.negative.setCurrentIndex(classes.levels[0])

    def _list_classes(self, classes: Classes) -> None:
        names = tuple(classes.column.levels)
        self._listed = names, classes.counts
        for box in (self.positive, self.negative):
            box.clear()
            box.addItems(names)
        clear_layout(self._grid)
        self.ticks = []
        for level, (name, count) in enumerate(zip(names, classes.counts, strict=True)):
            tick = QCheckBox(no_shortcut(shortened(name, 21)))
            tick.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            tick.clicked.connect(self._ticked)
            self._grid.addWidget(accessible(tick, name, f"Untick to leave out {name}"), level, 0)
            self._grid.addWidget(
                label(f"{count:,}", muted=True), level, 1, Qt.AlignmentFlag.AlignRight
            )
            self.setTabOrder(self.ticks[-1] if self.ticks else self.negative, tick)
            self.ticks.append(tick)
        self._list.setFixedHeight(min(len(names), _IN_SIGHT) * (self.fontMetrics().height() + 7))

    def _choose(self, kept: tuple[int, ...], positive: int | None) -> None:
        self.session.change(lambda setup: setup.with_classes(tuple(sorted(kept)), positive))

    def _ticked(self) -> None:
        kept = tuple(level for level, tick in enumerate(self.ticks) if tick.isChecked())
        self._choose(kept, self.session.prepared.setup.task.positive)

    def _choose_mode(self, mode: int) -> None:
        classes = self._classes
        kept = classes.kept if len(classes.kept) > 2 else tuple(range(len(self.ticks)))
        positive = classes.levels[-1]
        if mode == _ONE_AGAINST_ANOTHER:
            other = [level for level in classes.kept if level != positive][-1]
            self._choose((other, positive), positive if positive < other else None)
        elif mode == _ONE_AGAINST_REST:
            self._choose(kept, positive)
        else:
            multiclass = {"multiclass": "softmax" if mode == _SOFTMAX else "ovr"}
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
