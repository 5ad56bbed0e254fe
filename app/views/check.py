"""The Check my code tab: what is wrong with the user's own code, and its race against ours."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QGridLayout

from logreg_core.checker import CONTRACT, STARTER, CodeReport, GradientRace, RaceChart, RaceRequest
from logreg_core.errors import InputError
from logreg_core.formatting import shortened
from logreg_core.project import atomic_write

from ..controls.selection import ModelChoice
from ..dialogs.messages import ask_to_open, ask_to_write, confirm_replacing
from ..state.session import Session
from ..state.watched_code import WatchedCode
from ..view import View
from ..widgets.basic import button, label, restyle, tooltip
from ..widgets.charts import ChartView
from ..widgets.layouts import clear_layout, column, framed, hidden_when_presenting, row, scrolling
from ..widgets.listing import monospace

_MARGINS = 14, 9, 14, 8


class CheckView(View):
    """The Check my code tab. Until a file is picked, it says what the file must define."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.code = WatchedCode(self, session.jobs)
        self._folder = Path()
        self._drawn: object = None
        self.file_name = label(muted=True, wrap=True)
        self.verdict, self.findings = label(name="heading", wrap=True), column(spacing=6)
        self.chart, self.caption = ChartView("Your gradient and ours"), label(muted=True, wrap=True)
        self._box = framed(
            column(self.verdict, self.findings, margins=(9, 5, 9, 6), spacing=3), "notice"
        )
        self._welcome, self._results = self._make_welcome(), self._make_results()
        self._results.hide()
        self.setLayout(column(self._welcome, self._results, margins=_MARGINS))
        self.code.changed.connect(self._show_findings)

    def ask_for_file(self) -> None:
        """Ask for a Python file, and check it now and whenever it is saved."""
        ask_to_open(
            self.window(), "Check my code", self._folder, "Python files (*.py)", self._watch
        )

    def show_setup(self) -> None:
        self._drawn = None

    def show_frame(self) -> None:
        code, run = self.code, self.session.snapshot
        if code.path is None:
            return
        if self.session.frame and run:
            score = self.session.selection.score
            start = tuple(self.session.frame.main.recording.start[score].tolist())
            code.race_on(RaceRequest(run.problem, score, start, run.rule))
        race = code.race
        if not (isinstance(race, GradientRace) and race.request.problem is self.session.problem):
            self._drawn = None
            self.chart.show_chart(self._why_no_race())
            self.chart.setEnabled(True)
            self.caption.clear()
            return
        step = run.step if run else 0
        self.chart.setEnabled(code.is_race_current)
        if self._drawn != (drawn := (race, race.record_at(step))):
            self._drawn = drawn
            self.chart.show_chart(RaceChart(race, self.session.plane, step))
            self.caption.setText(race.caption if step else f"Press Train. {race.caption}")

    def showEvent(self, event: QShowEvent) -> None:
        self.code.set_active(True)
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self.code.set_active(False)

    def _make_welcome(self) -> QFrame:
        terms = QGridLayout()
        terms.setHorizontalSpacing(14)
        terms.setVerticalSpacing(4)
        for n, (name, meaning) in enumerate(CONTRACT.items()):
            code = label(name)
            code.setStyleSheet(f'font-family: "{monospace(self.font()).family()}"')
            terms.addWidget(code, n, 0, Qt.AlignmentFlag.AlignTop)
            terms.addWidget(label(meaning, wrap=True), n, 1)
        terms.setColumnStretch(1, 1)
        buttons = row(
            button(
                "Choose my file…", "Run a Python file, and check it", self.ask_for_file, "primary"
            ),
            button(
                "Save a starter file…",
                "Write a file with two functions to fill in",
                self._ask_for_starter,
            ),
            None,
        )
        about = (
            "Both may take a fourth argument, the L2 penalty's λ. Each time you save the file, it "
            "is run on this computer, its mistakes are named, and your gradient races ours."
        )
        heading = label("Write the cost and its gradient yourself, in Python", "heading", wrap=True)
        return scrolling(
            column(heading, terms, buttons, label(about, muted=True, wrap=True), None, spacing=10)
        )

    def _make_results(self) -> QFrame:
        links = row(
            button("Change…", "Check another Python file", self.ask_for_file, "link"),
            button(
                "Stop watching", "Stop running the file", partial(self.code.watch, None), "link"
            ),
            spacing=2,
        )
        top = hidden_when_presenting(row(self.file_name, links, wide=0))
        bottom = row(self.caption, ModelChoice(self.session, "Race of"), wide=0)
        body = column(self._box, self.chart, hidden_when_presenting(bottom), tall=1)
        return framed(column(top, scrolling(body), tall=1))

    def _watch(self, path: Path) -> None:
        self._folder = path.parent
        self.code.watch(path)

    def _ask_for_starter(self) -> None:
        def write(path: Path) -> None:
            with self.session.reporting_errors():
                with atomic_write(path) as file:
                    file.write(STARTER.encode())
                self._watch(path)

        def chosen(path: Path) -> None:
            confirm_replacing(self.window(), [path], partial(write, path))

        proposed = self._folder / "my_logistic_regression.py"
        ask_to_write(self.window(), "Save a starter file", proposed, {".py": "Python file"}, chosen)

    def _show_findings(self) -> None:
        path, report = self.code.path, self.code.report
        self._welcome.setVisible(path is None)
        self._results.setVisible(path is not None)
        if path is None:
            return
        self.file_name.setText(shortened(path.name, 26))
        self.file_name.setToolTip(tooltip(f"{path}\nIt is checked again each time you save it."))
        if isinstance(report, CodeReport):
            verdict, lines = report.verdict, [each.message for each in report.mistakes]
        else:
            verdict, lines = "The file cannot be checked yet.", [str(report)] if report else []
        self.verdict.setText("Checking…" if self.code.is_checking else verdict)
        clear_layout(self.findings)
        for line in lines:
            finding = label(line.replace(" − ", "\N{NO-BREAK SPACE}−\N{NO-BREAK SPACE}"), wrap=True)
            finding.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self.findings.addWidget(finding)
        self._box.setEnabled(not self.code.is_checking)
        restyle(self._box, "warning", bool(lines))
        self.refresh()

    def _why_no_race(self) -> str:
        if isinstance(self.code.race, InputError) and self.code.is_race_current:
            return f"The race stopped. {self.code.race}"
        if self.code.report is None:
            return ""
        if not self.code.can_race:
            return "Once your gradient returns a number for each weight, it races ours here."
        if not self.session.problem.can_train:
            return "The race needs rows of two classes."
        return "Running the race…"
