"""Cross-validation, on request."""

from logreg_core.analysis.scorecard import TITLES, Scorecard, cross_validate, spread_of
from logreg_core.messages import InputError

from ..layouts import column, reveal, row
from ..state.lab import Lab
from ..text import label
from ..view import View
from ..widgets import button, combo

_FOLDS = (3, 5, 10)


class Folds(View):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.count = combo(
            "Number of folds", "How many parts to split the rows into", lambda _: None
        )
        self.count.addItems([f"{count} folds" for count in _FOLDS])
        self.count.setCurrentIndex(1)
        start = button(
            "Cross-validate", "Score each stratified fold by the optimum of the others", self._start
        )
        self.result = label(wrap=True)
        self._asked_for: object = None
        self.setLayout(column(row(start, self.count, None), self.result))

    def show_scene(self) -> None:
        if self._asked_for != self._subject():
            self.lab.background.cancel(id(self))
            self.result.hide()

    def _subject(self) -> object:
        return self.lab.scene.problem, self.lab.scene.setup.settings.threshold

    def _start(self) -> None:
        scene, count = self.lab.scene, _FOLDS[self.count.currentIndex()]
        self._asked_for = self._subject()
        self.result.setText("Working…")
        self.result.show()
        self.lab.background.submit(
            id(self),
            lambda report: cross_validate(scene.problem, scene.setup.settings, count, report),
            self._show,
            self._refused,
        )

    def _show(self, cards: list[Scorecard]) -> None:
        lines = [
            f"{title}\t{spread}" for title, spread in zip(TITLES, spread_of(cards), strict=True)
        ]
        heading = f"Mean ± deviation over {len(cards)} folds, each at its optimum:"
        self.result.setText("\n".join([heading, *lines]))
        reveal(self.result)

    def _refused(self, error: InputError) -> None:
        self.result.setText(str(error))
