"""The status strip: a line for the run or for each model, with buttons for its remedies."""

import time
from functools import partial
from itertools import zip_longest

from PySide6.QtWidgets import QLabel, QWidget

from logreg_core.analysis.remedies import Remedy
from logreg_core.live.status import StatusLine, starting_line, status_lines
from logreg_core.messages import shortened

from ..layouts import column, framed, row
from ..markers import marker
from ..state.lab import Session
from ..text import label, no_shortcut, tooltip
from ..view import View
from ..widgets import button

_LONGEST = 330
_PATIENCE_SECONDS = 0.4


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
            "Jump to the optimum", "Adopt the best weights (Ctrl+J)", session.jump, "link"
        )
        self.setLayout(row(self._icon, self.text, *self._buttons, self._jump, wide=1))

    def show_line(self, line: StatusLine) -> None:
        self.text.setText(shortened(line.text, _LONGEST))
        self.text.setToolTip(tooltip(line.text) if len(line.text) > _LONGEST else "")
        self._icon.setVisible(line.model is not None)
        if line.model is not None:
            self._icon.setPixmap(marker(self.session.prepared.problem.classes.levels[line.model]))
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
        if self.session.frame or not self.session.prepared.problem.can_train:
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
        if (
            session.prepared.problem.can_train
            and time.monotonic() > self._had_frame_at + _PATIENCE_SECONDS
        ):
            return [
                StatusLine(
                    "Getting ready. Each kind of model is compiled once, which takes a few seconds."
                )
            ]
        return [starting_line(session.activity, session.prepared)]
