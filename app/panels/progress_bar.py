"""Progress and Cancel, for loading or writing that takes long enough to notice."""

import time

from PySide6.QtWidgets import QFrame, QProgressBar

from logreg_core.messages import shortened

from ..layouts import row
from ..state.lab import Session
from ..text import label
from ..widgets import button

_PATIENCE_SECONDS = 0.15


class ProgressBar(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.setObjectName("notice")
        self.text = label()
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName("Progress")
        cancel = button("Cancel", "Stop, and leave everything as it was", self._cancel, "link")
        self.setLayout(row(self.text, self.bar, cancel, margins=(12, 6, 8, 6), spacing=14, wide=1))
        self.hide()
        self._idle_at = time.monotonic()
        session.jobs.ticked.connect(self._show)

    def _cancel(self) -> None:
        if titled := self.session.jobs.titled:
            self.session.jobs.cancel(next(iter(titled)))

    def _show(self) -> None:
        jobs = self.session.jobs
        if not jobs.titled:
            self._idle_at = time.monotonic()
            self.hide()
        elif time.monotonic() > self._idle_at + _PATIENCE_SECONDS:
            channel, title = next(iter(jobs.titled.items()))
            self.text.setText(shortened(title, 70))
            self.bar.setValue(max(5, round(100 * (jobs.progress(channel) or 0))))
            self.show()
