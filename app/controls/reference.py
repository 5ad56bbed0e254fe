"""The reference level of each category in the model."""

from ..layouts import row
from ..state.lab import Session
from ..text import label
from ..view import View
from ..widgets import combo, refill


class ReferenceControl(View):
    """Chooses the level that a category's odds ratios compare its other levels with."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._category = combo("Category", "A category in the model", lambda _: self._show_levels())
        self._level = combo(
            "Reference level", "The level that the others are compared with", self._choose
        )
        for box in (self._category, self._level):
            box.setMinimumContentsLength(12)
        self.setLayout(
            row(label("Reference level of"), self._category, label("is"), self._level, None)
        )
        self.show_only_if(lambda: bool(session.prepared.problem.references))

    @property
    def _feature(self) -> int:
        return list(self.session.prepared.problem.references)[self._category.currentIndex()]

    def show_setup(self) -> None:
        problem = self.session.prepared.problem
        if problem.references:
            refill(self._category, [problem.table.columns[n].name for n in problem.references])
            self._show_levels()

    def _show_levels(self) -> None:
        problem, feature = self.session.prepared.problem, self._feature
        self._level.clear()
        for level in problem.training_levels[feature]:
            self._level.addItem(problem.table.columns[feature].levels[level], level)
        self._level.setCurrentIndex(self._level.findData(problem.references[feature]))

    def _choose(self, position: int) -> None:
        feature, level = self._feature, self._level.itemData(position)
        self.session.change(lambda setup: setup.with_reference(feature, level))
