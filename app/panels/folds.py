"""Cross-validation, on request."""

from logreg_core.analysis.scorecard import (
    METRIC_TITLES,
    Metrics,
    cross_validate,
    mean_and_deviation,
)
from logreg_core.messages import InputError

from ..layouts import column, row, scroll_into_view
from ..state.lab import Session
from ..text import label
from ..view import View
from ..widgets import button, combo

_FOLDS = (3, 5, 10)


class Folds(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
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

    def show_setup(self) -> None:
        if self._asked_for != self._subject():
            self.session.jobs.cancel(id(self))
            self.result.hide()

    def _subject(self) -> object:
        return self.session.prepared.problem, self.session.prepared.setup.settings.threshold

    def _start(self) -> None:
        prepared, count = self.session.prepared, _FOLDS[self.count.currentIndex()]
        self._asked_for = self._subject()
        self.result.setText("Working…")
        self.result.show()
        self.session.jobs.submit(
            id(self),
            lambda on_progress: cross_validate(
                prepared.problem, prepared.setup.settings, count, on_progress
            ),
            self._show,
            self._refused,
        )

    def _show(self, cards: list[Metrics]) -> None:
        lines = [
            f"{title}\t{spread}"
            for title, spread in zip(METRIC_TITLES, mean_and_deviation(cards), strict=True)
        ]
        heading = f"Mean ± deviation over {len(cards)} folds, each at its optimum:"
        self.result.setText("\n".join([heading, *lines]))
        scroll_into_view(self.result)

    def _refused(self, error: InputError) -> None:
        self.result.setText(str(error))
