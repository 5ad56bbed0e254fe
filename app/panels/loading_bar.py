"""Progress and Cancel, for a file that takes long enough to notice."""

import time

from PySide6.QtWidgets import QFrame, QProgressBar

from app.state.lab import Lab
from app.text import label, shortened
from app.widgets import button, row
from logreg_core.data.source import name_of

_PATIENCE_SECONDS = 0.15


class LoadingBar(QFrame):
    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self.lab = lab
        self.setObjectName("notice")
        self.text = label()
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName("Loading progress")
        cancel = button(
            "Cancel", "Stop loading, and keep the current work", lab.cancel_loading, "link"
        )
        self.setLayout(row(self.text, self.bar, cancel, margins=(12, 6, 8, 6), spacing=14, wide=1))
        self.hide()
        self._idle_at = time.monotonic()
        lab.background.ticked.connect(self._show)

    def _show(self) -> None:
        progress = self.lab.load_progress
        if progress is None:
            self._idle_at = time.monotonic()
            self.hide()
        elif time.monotonic() > self._idle_at + _PATIENCE_SECONDS:
            self.text.setText(f"Loading {shortened(name_of(self.lab.loading), 60)}")
            self.bar.setValue(max(5, round(100 * progress)))
            self.show()
