"""The status bar: what the run is doing or has done, and each model's verdict and remedies."""

import time
from dataclasses import dataclass
from functools import partial
from itertools import product, zip_longest

from PySide6.QtWidgets import QLabel, QWidget

from logreg_core.formatting import counted, listed, plain_number, shortened
from logreg_core.model import Remedy, RunState, Verdict, remedies, verdict_of
from logreg_core.reports import (
    describe_separation,
    describe_stops,
    model_subjects,
    summarise_run,
    why_stopped,
)

from ..state.run_group import Frame
from ..state.session import Session
from ..view import View
from ..widgets.basic import button, escape_mnemonics, label, tooltip
from ..widgets.drawing import marker
from ..widgets.keys import with_keys
from ..widgets.layouts import column, framed, hidden_when_presenting, row

_LONGEST_LINE = 330
_COMPILING_DELAY_SECONDS = 0.4
_VERDICTS_BY_URGENCY = ("unstable", "short", "separable", "unknown", "converged")
_MAX_LISTED_MODELS = 3


@dataclass(frozen=True)
class StatusLine:
    """The contents of one line of the status bar."""

    text: str
    model: int | None = None  # whose marker to show
    remedies: tuple[Remedy, ...] = ()
    can_jump: bool = False


class _StatusRow(QWidget):
    """The widgets that show one `StatusLine`."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._remedies: tuple[Remedy, ...] = ()
        self._icon, self.text = QLabel(), label(wrap=True)
        self.text.setAccessibleDescription("Status")
        tip = "Make this change, and train"
        self._buttons = [button("", tip, partial(self._apply_remedy, n), "link") for n in range(3)]
        tip = with_keys("Set the weights to the optimum ({Ctrl+J})")
        self._jump = button("Jump to the optimum", tip, session.jump, "link")
        self.setLayout(row(self._icon, self.text, *self._buttons, self._jump, wide=1))

    def show_line(self, line: StatusLine) -> None:
        self.text.setText(shortened(line.text, _LONGEST_LINE))
        self.text.setToolTip(tooltip(line.text) if len(line.text) > _LONGEST_LINE else "")
        self._icon.setVisible(line.model is not None)
        if line.model is not None:
            self._icon.setPixmap(marker(self.session.problem.classes.levels[line.model]))
        self._remedies = line.remedies
        for link, remedy in zip_longest(self._buttons, line.remedies):
            link.setVisible(remedy is not None)
            if remedy:
                link.setText(escape_mnemonics(remedy.label))
                link.setAccessibleName(remedy.label)
        self._jump.setVisible(line.can_jump)

    def _apply_remedy(self, position: int) -> None:
        self.session.apply(self._remedies[position])


class StatusBar(View):
    """The status bar: one sentence, and under Details a line for each model."""

    def __init__(self, session: Session, offer: QWidget) -> None:
        super().__init__(session)
        self.summary = _StatusRow(session)
        self._rows: list[_StatusRow] = []
        self._lines: list[StatusLine] = []
        self.details = button("Details", "Each model's verdict and remedies", self.refresh, "link")
        self.details.setCheckable(True)
        top = row(self.summary, hidden_when_presenting(offer), self.details, wide=0)
        top.addStrut(offer.sizeHint().height())  # so that the bar keeps its height
        self._column = column(top, margins=(12, 3, 8, 3), spacing=2)
        self.setLayout(column(framed(self._column, "status")))
        self._had_frame_at = 0.0
        session.jobs.ticked.connect(self._refresh_while_waiting)

    @property
    def text(self) -> str:
        rows = self.summary, *self._rows
        return "\n".join(each.text.text() for each in rows if each.isVisible())

    def show_setup(self) -> None:
        self._lines = []  # the markers may have changed colour

    def show_frame(self) -> None:
        summary, *details = self._current_lines()
        self.details.setVisible(bool(details))
        lines = [summary]
        if details and self.details.isChecked():
            lines = [StatusLine(summary.text), *details]
        if lines == self._lines:
            return
        self._lines = lines
        while len(self._rows) < len(lines) - 1:
            self._rows.append(_StatusRow(self.session))
            self._column.addWidget(self._rows[-1])
        for each, line in zip_longest([self.summary, *self._rows], lines):
            if line:
                each.show_line(line)
            each.setVisible(line is not None)

    def _refresh_while_waiting(self) -> None:
        if self.session.frame or not self.session.problem.can_train:
            self._had_frame_at = time.monotonic()
        else:
            self.refresh()

    def _current_lines(self) -> list[StatusLine]:
        session = self.session
        if session.frame:
            return _status_lines(session, session.frame)
        if session.activity == "finished":
            return [StatusLine("The run could not start. Press Reset to try again.")]
        is_slow = time.monotonic() > self._had_frame_at + _COMPILING_DELAY_SECONDS
        if session.problem.can_train and is_slow:
            text = "Getting ready. Each kind of model is compiled once, which takes a few seconds."
            return [StatusLine(text)]
        return [_starting_line(session)]


def _starting_line(session: Session) -> StatusLine:
    """The status of a run that has not yet taken a step."""
    is_training = session.activity == "training"
    if not session.problem.can_train:
        then = "training goes on" if is_training else "you can train"
        return StatusLine(f"Once there are training points of two classes, {then}.")
    return StatusLine(
        "Training." if is_training else "Press Space, or Train, to watch the model learn."
    )


def _status_lines(session: Session, frame: Frame) -> list[StatusLine]:
    """The status of a run that is rewound, not yet started, under way or finished."""
    activity, run = session.activity, frame.main.snapshot
    if activity == "paused" and frame.tick < frame.end:
        where = f"step {run.step:,} of {frame.main.furthest.step:,}"
        text = f"Rewound to {where}. Train replays the rest. A new setting starts a branch here."
        return [StatusLine(text)]
    costs = listed((plain_number(cost, 5) for cost in run.costs), most=4)
    if not run.step and session.setup.start is not None and not run.rule.max_steps:
        return [StatusLine(f"With these weights the cost is {costs}.")]
    if activity == "paused" and not run.step and session.setup.start is not None:
        text = f"With your weights the cost is {costs}. "
        text += with_keys("Space trains from there; {Ctrl+Z} undoes.")
        usual = Remedy("Discard my weights", {"init": session.settings.init})
        return [StatusLine(text, remedies=(usual,))]
    if activity == "paused" and not run.step and run.theta.any():
        return [StatusLine(f"At the initial weights the cost is {costs}. Press Space to train.")]
    if activity != "finished" and not run.step:
        return [_starting_line(session)]
    return _verdict_lines(session, frame.main)


def _verdict_lines(session: Session, run_state: RunState) -> list[StatusLine]:
    """The summary, and then the details: the most urgent verdict, or at the end each model's."""
    activity, optimum, run = session.activity, session.optimum, run_state.snapshot
    statistics = session.optimum_task.statistics
    better_degrees = session.optimum_task.better_degrees
    names = model_subjects(run.problem)
    verdicts = [verdict_of(run, run_state.evaluation, optimum, n) for n in range(len(names))]

    def line(opening: str, model: int, marked: bool) -> StatusLine:
        verdict = verdicts[model]
        own = statistics[model] if statistics else None
        separation = describe_separation(own, run.problem) if own else ""
        text = f"{opening} {verdict.sentence} {separation}".strip()
        if activity == "training":
            return StatusLine(text)
        has_optimum = bool(optimum and optimum.attained[model])
        can_jump = has_optimum and verdict.name in ("short", "unstable")
        better, checks = better_degrees.get(model), session.prepared.checks
        found = tuple(remedies(verdict, run, session.settings, model, own, better, checks)[:3])
        text = " ".join([text, *(remedy.reason for remedy in found if remedy.reason)])
        return StatusLine(text, model if marked else None, found, can_jump)

    text, at_fault = summarise_run(run_state, verdicts, optimum, activity)
    summary = StatusLine(text)
    if at_fault is not None:
        fuller = line("", at_fault, False)
        # Standardising would undo the very thing that the Textbook switch was asked for.
        kept = (
            each
            for each in fuller.remedies
            if not (session.settings.is_textbook and "scale" in each.changes)
        )
        summary = StatusLine(text, None, tuple(kept)[:1], fuller.can_jump)

    if activity != "finished":
        doing = f"So far, {describe_stops(run)}" if any(run.stopped) else ""
        kinds = ("unstable", "separable") if activity == "training" else _VERDICTS_BY_URGENCY
        model = _most_urgent(verdicts, kinds)
        if model is None:
            return [summary, StatusLine(doing or "No model has stopped yet.")]
        opening = f"{doing} {names[model]} –" if len(names) > 1 else doing
        return [summary, line(opening, model, False)]

    if len(names) <= _MAX_LISTED_MODELS:
        openings = [
            f"{name if len(names) > 1 else 'The model'} {why_stopped(stopped or 'user', steps)}."
            for name, stopped, steps in zip(names, run.stopped, run.steps, strict=True)
        ]
        return [summary, *(line(each, n, len(names) > 1) for n, each in enumerate(openings))]
    lines = [summary, StatusLine(f"Training ended: {describe_stops(run)}")]
    kinds_of_models = [(each.name, each.is_weak, each.is_separable) for each in verdicts]
    for kind in product(_VERDICTS_BY_URGENCY, (True, False), (True, False)):
        if alike := [n for n, each in enumerate(kinds_of_models) if each == kind]:
            more = counted(len(alike) - 1, "more model")
            others = f" (and {more} alike)" if len(alike) > 1 else ""
            first = next((n for n in alike if better_degrees.get(n)), alike[0])
            lines.append(line(f"{names[first]}{others} –", first, True))
    return lines


def _most_urgent(verdicts: list[Verdict], kinds: tuple[str, ...]) -> int | None:
    found = (n for kind in kinds for n, verdict in enumerate(verdicts) if verdict.name == kind)
    return next(found, None)
