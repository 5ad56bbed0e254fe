"""The This step tab: the next update, worked out so that it can be checked by hand."""

from PySide6.QtGui import QHideEvent, QShowEvent

from app.layouts import aside, column, row, scrolling
from app.panels.whole_table import WholeTable
from app.plots.model_choice import ModelChoice
from app.state.lab import Lab
from app.text import label
from app.view import TextView
from app.widgets import described
from logreg_core.analysis.worked_step import first_rows, worked_step
from logreg_core.analysis.worked_text import MOST_TERMS, WorkedText
from logreg_core.arrays import Indices

_MOST_ROWS = 20


class ThisStepView(TextView):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.heading, self.outcome = label(name="heading", wrap=True), label(wrap=True)
        self.formulas = [label(wrap=True) for _ in range(3)]
        self.tables = [
            described(WholeTable(), name, tip)
            for name, tip in (
                (
                    "Scores and errors",
                    "Each row's terms as trained, and what the model makes of them",
                ),
                ("Shares of the gradient", "What each row adds to the gradient"),
                ("The update", "The weights before and after this step"),
            )
        ]
        self.caption = label(muted=True, wrap=True)
        pairs = (column(*each, spacing=3) for each in zip(self.formulas, self.tables, strict=True))
        body = scrolling(column(*pairs, self.outcome, None, spacing=9))
        top = row(self.heading, ModelChoice(lab, "Step of"), wide=0)
        self.setLayout(column(top, body, aside(self.caption), margins=(14, 9, 14, 8), tall=1))
        lab.focus.selection_changed.connect(self.refresh)

    def show_text(self) -> None:
        frame, problem = self.lab.frame, self.lab.scene.problem
        rows, which = self._rows()
        shortened = f" The first {MOST_TERMS} terms are shown." * (
            len(problem.term_names) > MOST_TERMS
        )
        self.caption.setText(f"The next update, on {which}, with terms as trained.{shortened}")
        if frame is None:
            self.heading.setText("No step yet")
            for each in (*self.formulas, self.outcome):
                each.clear()
            for table in self.tables:
                table.show_table([[]])
        elif frame.next_theta is not None:
            run, score = frame.lead.snapshot, self.lab.focus.score
            text = WorkedText(
                run,
                score,
                worked_step(run, frame.next_theta, score, rows, frame.lead.recording.jumps_next),
            )
            self.heading.setText(text.heading)
            for formula, table, (words, cells) in zip(
                self.formulas, self.tables, text.parts, strict=True
            ):
                formula.setText(words)
                table.show_table(cells)
            self.outcome.setText(text.outcome)

    def showEvent(self, event: QShowEvent) -> None:
        self.lab.playback.look_ahead(True)
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self.lab.playback.look_ahead(False)

    def _rows(self) -> tuple[Indices, str]:
        problem = self.lab.scene.problem
        places = problem.places[self.lab.focus.selection[:1000]]
        training = places[(places >= 0) & (places < problem.train.rows)][:_MOST_ROWS]
        if len(training):
            return training, "the selected training rows"
        first = first_rows(problem, self.lab.focus.score)
        if len(places):
            return first, "the first training rows, since those selected take no part in training"
        return first, "the first training rows of each y (select others on a plot)"
