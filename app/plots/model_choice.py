"""Which class's weights to look at. Every view that shows one follows the same choice."""

from logreg_core.analysis.wording import score_titles

from ..layouts import row
from ..state.lab import Session
from ..text import label
from ..view import View
from ..widgets import combo


class ModelChoice(View):
    def __init__(self, session: Session, name: str, under_softmax: bool = True) -> None:
        super().__init__(session)
        self.box = combo(name, "Each class has weights of its own", session.selection.set_score)
        self.box.setMinimumContentsLength(8)
        self.box.setMinimumWidth(95)
        self.setLayout(row(label("For", muted=True), self.box, wide=1, spacing=5))

        def applies() -> bool:
            problem = session.prepared.problem
            return len(problem.classes.positives) > 1 and (under_softmax or not problem.softmax)

        self.show_only_if(applies)

    def show_setup(self) -> None:
        self.box.clear()
        self.box.addItems(score_titles(self.session.prepared.problem))

    def show_frame(self) -> None:
        self.box.setCurrentIndex(self.session.selection.score)
