"""The This step tab: the next update, worked out so that it can be checked by hand."""

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox

from logreg_core.arrays import Indices
from logreg_core.reports import MAX_SHOWN_TERMS, WorkedText, compute_step, first_rows
from logreg_core.training import Recording, Snapshot, previous_step

from ..controls.selection import ModelChoice
from ..state.jobs import LatestResult
from ..state.run_group import Frame
from ..state.session import Session
from ..view import TextView
from ..widgets.basic import accessible, label
from ..widgets.layouts import column, hidden_when_presenting, row, scrolling
from ..widgets.tables import FittedTable

_MAX_ROWS = 20
_TABLE_TIPS = {
    "Scores and errors": "Each row's terms as trained, and what the model makes of them",
    "Contributions to the gradient": "What each row adds to the gradient",
    "The update": "The weights before and after this step",
}


class ThisStepView(TextView):
    """The This step tab: the scores, gradient and update of one step, for a few rows."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.heading, self.outcome = label(name="heading", wrap=True), label(wrap=True)
        self.formulas = [label(wrap=True) for _ in range(3)]
        self.tables = [accessible(FittedTable(), name, tip) for name, tip in _TABLE_TIPS.items()]
        self.caption = label(muted=True, wrap=True)
        pairs = (column(*each, spacing=3) for each in zip(self.formulas, self.tables, strict=True))
        body = scrolling(column(*pairs, self.outcome, None, spacing=9))
        tip = "Work out the step just taken, not the next. At step 0 the results are left blank."
        self.last_step = accessible(QCheckBox("last step"), "Show the last step", tip)
        self.last_step.setProperty("muted", True)
        self.last_step.toggled.connect(self.refresh)
        self.switches = {"last-step": self.last_step}
        self._previous: LatestResult[Recording, tuple[Recording, Snapshot, bool]] = LatestResult(
            session.jobs, lambda run, _: (run, *previous_step(run)), self.refresh
        )
        last_step = hidden_when_presenting(self.last_step)
        top = row(self.heading, last_step, ModelChoice(session, "Step of"), wide=0)
        caption = hidden_when_presenting(self.caption)
        self.setLayout(column(top, body, caption, margins=(14, 9, 14, 8), tall=1))
        session.selection.rows_changed.connect(self.refresh)

    def show_text(self) -> None:
        frame, problem = self.session.frame, self.session.problem
        rows, which = self._example_rows()
        is_truncated = len(problem.term_names) > MAX_SHOWN_TERMS
        note = f" The first {MAX_SHOWN_TERMS} terms are shown." if is_truncated else ""
        update = "last" if self._shows_last_step else "next"
        self.caption.setText(f"The {update} update, on {which}, with terms as trained.{note}")
        if frame is None:
            self.heading.setText("No step yet")
            for each in (*self.formulas, self.outcome):
                each.clear()
            for table in self.tables:
                table.show_table([[]])
        elif text := self._worked_text(frame, rows):
            self.heading.setText(text.heading)
            parts = zip(self.formulas, self.tables, text.parts, strict=True)
            for formula, table, (words, cells) in parts:
                formula.setText(words)
                table.show_table(cells)
            self.outcome.setText(text.outcome)

    def showEvent(self, event: QShowEvent) -> None:
        self.session.trainer.look_ahead(True)
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self.session.trainer.look_ahead(False)

    @property
    def _shows_last_step(self) -> bool:
        snapshot = self.session.snapshot
        return self.last_step.isChecked() and bool(snapshot and snapshot.step)

    def _worked_text(self, frame: Frame, rows: Indices) -> WorkedText | None:
        """The worked step, or None while the weights before or after it are being computed."""
        recording, score = frame.main.recording, self.session.selection.score
        run, theta, is_jump = frame.main.snapshot, frame.next_theta, recording.jumps_next
        if self._shows_last_step:
            if (found := self._previous.result(recording.checkpoints[0], recording)) is None:
                return None
            recording, run, is_jump = found
            theta = recording.theta
        if theta is None:
            return None
        is_exercise = self.last_step.isChecked() and not self._shows_last_step
        return WorkedText(run, score, compute_step(run, theta, score, rows, is_jump), is_exercise)

    def _example_rows(self) -> tuple[Indices, str]:
        """The training rows to work through, and the words for them in the caption."""
        problem = self.session.problem
        places = problem.positions[self.session.selection.rows[:1000]]
        training = places[(places >= 0) & (places < problem.train.n_rows)][:_MAX_ROWS]
        if len(training):
            return training, "the selected training rows"
        first = first_rows(problem, self.session.selection.score)
        if len(places):
            return first, "the first training rows, since those selected take no part in training"
        return first, "the first training rows of each y (select others on a plot)"
