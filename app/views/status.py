"""The status bar: what the run is doing, and each model's verdict with buttons for its remedies."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest

from PySide6.QtWidgets import QLabel, QWidget

from logreg_core.formatting import counted, listed, shortened
from logreg_core.model import BetterDegree, Remedy, Statistics, Verdict, remedies, verdict_of
from logreg_core.reports import model_subjects, separation_described, stops_described, why_stopped
from logreg_core.training import Optimum

from ..state.prepared import PreparedSetup
from ..state.run_group import Activity, Frame
from ..state.session import Session
from ..view import View
from ..widgets.basic import button, label, no_shortcut, tooltip
from ..widgets.drawing import marker
from ..widgets.layouts import column, framed, row

_LONGEST = 330
_PATIENCE_SECONDS = 0.4

_URGENCY = ("unstable", "short", "separable", "unknown", "converged")
_MOST_OWN_LINES = 3


@dataclass(frozen=True)
class StatusLine:
    text: str
    model: int | None = None  # whose marker to show
    remedies: tuple[Remedy, ...] = ()
    can_jump: bool = False


class _StatusRow(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._remedies: tuple[Remedy, ...] = ()
        self._icon, self.text = QLabel(), label(wrap=True)
        self.text.setAccessibleDescription("Status")
        tip = "Make this change, and train"
        self._buttons = [button("", tip, partial(self._apply_remedy, n), "link") for n in range(2)]
        self._jump = button(
            "Jump to the optimum", "Set the weights to the optimum (Ctrl+J)", session.jump, "link"
        )
        self.setLayout(row(self._icon, self.text, *self._buttons, self._jump, wide=1))

    def show_line(self, line: StatusLine) -> None:
        self.text.setText(shortened(line.text, _LONGEST))
        self.text.setToolTip(tooltip(line.text) if len(line.text) > _LONGEST else "")
        self._icon.setVisible(line.model is not None)
        if line.model is not None:
            self._icon.setPixmap(marker(self.session.problem.classes.levels[line.model]))
        self._remedies = line.remedies
        for link, remedy in zip_longest(self._buttons, line.remedies):
            link.setVisible(remedy is not None)
            if remedy:
                link.setText(no_shortcut(remedy.label))
                link.setAccessibleName(remedy.label)
        self._jump.setVisible(line.can_jump)

    def _apply_remedy(self, position: int) -> None:
        self.session.apply(self._remedies[position])


class StatusStrip(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._rows: list[_StatusRow] = []
        self._lines: list[StatusLine] = []
        self._column = column(margins=(12, 6, 10, 6), spacing=1)
        self.setLayout(column(framed(self._column, "status")))
        self._had_frame_at = 0.0
        session.jobs.ticked.connect(self._wait)

    @property
    def text(self) -> str:
        return "\n".join(each.text.text() for each in self._rows if each.isVisible())

    def show_setup(self) -> None:
        self._lines = []  # the markers may have changed colour

    def show_frame(self) -> None:
        lines = self._current_lines()
        if lines == self._lines:
            return
        self._lines = lines
        while len(self._rows) < len(lines):
            self._rows.append(_StatusRow(self.session))
            self._column.addWidget(self._rows[-1])
        for each, line in zip_longest(self._rows, lines):
            if line:
                each.show_line(line)
            each.setVisible(line is not None)

    def _wait(self) -> None:
        if self.session.frame or not self.session.problem.can_train:
            self._had_frame_at = time.monotonic()
        else:
            self.refresh()

    def _current_lines(self) -> list[StatusLine]:
        session, optimum_task = self.session, self.session.optimum_task
        if session.frame:
            known = optimum_task.optimum, optimum_task.statistics, optimum_task.better_degrees
            return status_lines(session.activity, session.frame, session.prepared, *known)
        if session.activity == "finished":
            return [StatusLine("The run could not start. Press Reset to try again.")]
        if session.problem.can_train and time.monotonic() > self._had_frame_at + _PATIENCE_SECONDS:
            return [
                StatusLine(
                    "Getting ready. Each kind of model is compiled once, which takes a few seconds."
                )
            ]
        return [starting_line(session.activity, session.prepared)]


def starting_line(activity: Activity, prepared: PreparedSetup) -> StatusLine:
    """For a run that has not yet taken a step."""
    if not prepared.problem.can_train:
        then = "training goes on" if activity == "training" else "you can train"
        return StatusLine(f"Once there are training points of two classes, {then}.")
    return StatusLine("Training." if activity == "training" else "Ready. Press Space to train.")


def status_lines(
    activity: Activity,
    frame: Frame,
    prepared: PreparedSetup,
    optimum: Optimum | None,
    statistics: tuple[Statistics, ...] | None,
    better_degrees: Mapping[int, BetterDegree | None],
) -> list[StatusLine]:
    run_state, settings = frame.main, prepared.setup.settings
    run, is_rewound = run_state.snapshot, frame.tick < frame.end
    if activity == "paused" and is_rewound:
        where = f"step {run.step:,} of {run_state.furthest.step:,}"
        return [
            StatusLine(
                f"Rewound to {where}. Train replays the rest. A new setting starts a branch here."
            )
        ]
    if activity == "paused" and not run.step and prepared.setup.start is not None:
        costs = listed((f"{cost:.4g}" for cost in run.costs), most=4)
        usual = Remedy("Use the initial weights setting", {"init": settings.init})
        return [
            StatusLine(
                f"With your weights the cost is {costs}. Space trains from there; Ctrl+Z undoes.",
                remedies=(usual,),
            )
        ]
    if activity != "finished" and not run.step:
        return [starting_line(activity, prepared)]
    names = model_subjects(run.problem)
    verdicts = [verdict_of(run, run_state.evaluation, optimum, n) for n in range(len(names))]

    def line(opening: str, model: int, marked: bool) -> StatusLine:
        verdict = verdicts[model]
        own = statistics[model] if statistics else None
        beside = separation_described(own, run.problem) if own else ""
        text = f"{opening} {verdict.sentence} {beside}".strip()
        if activity == "training":
            return StatusLine(text)
        can_jump = verdict.name in ("short", "unstable") and bool(
            optimum and optimum.attained[model]
        )
        better = better_degrees.get(model)
        found = tuple(remedies(verdict, run, settings, model, own, better, prepared.checks)[:2])
        text = " ".join([text, *(button_.reason for button_ in found if button_.reason)])
        return StatusLine(text, model if marked else None, found, can_jump)

    if activity != "finished":
        doing = "Training." if activity == "training" else "Paused."
        doing += f" So far, {stops_described(run)}" if any(run.stopped) else ""
        worth_saying = ("unstable", "separable") if activity == "training" else _URGENCY
        model = _most_urgent(verdicts, worth_saying)
        if model is None:
            return [StatusLine(doing)]
        return [line(f"{doing} {names[model]} –" if len(names) > 1 else doing, model, False)]

    if len(names) <= _MOST_OWN_LINES:
        openings = [
            f"{name if len(names) > 1 else 'The model'} {why_stopped(stopped or 'user', steps)}."
            for name, stopped, steps in zip(names, run.stopped, run.steps, strict=True)
        ]
        return [line(opening, n, len(names) > 1) for n, opening in enumerate(openings)]
    lines = [StatusLine(f"Training ended: {stops_described(run)}")]
    for kind in _URGENCY:
        if alike := [n for n, verdict in enumerate(verdicts) if verdict.name == kind]:
            more = counted(len(alike) - 1, "more model")
            others = f" (and {more} alike)" if len(alike) > 1 else ""
            first = next((n for n in alike if better_degrees.get(n)), alike[0])
            lines.append(line(f"{names[first]}{others} –", first, True))
    return lines


def _most_urgent(verdicts: list[Verdict], kinds: tuple[str, ...]) -> int | None:
    found = (n for kind in kinds for n, verdict in enumerate(verdicts) if verdict.name == kind)
    return next(found, None)
