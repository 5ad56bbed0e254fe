"""The strip above the status line, for a caption, a file's summary, or why input was refused."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from logreg_core.data.source import ReadOptions, Source

from ..layouts import row
from ..state.lab import Session
from ..text import label
from ..widgets import button, restyle


class NoticeBar(QFrame):
    def __init__(self, session: Session, review: Callable[[Source, ReadOptions], None]) -> None:
        super().__init__()
        self.session = session
        self.setObjectName("notice")
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        dismiss = button("Dismiss", "Hide this message", lambda: session.notify(None), "link")
        self._open_review = review
        self._review = button("Review…", "See and change how the table is read", self._ask, "link")
        self._review.setAccessibleName("Review this file")
        self.setLayout(row(self.text, self._review, dismiss, margins=(12, 6, 8, 6), wide=0))
        self.hide()
        session.notice_changed.connect(self._show)

    def _ask(self) -> None:
        if self.session.notice and self.session.notice.review:
            self._open_review(*self.session.notice.review)

    def _show(self) -> None:
        notice = self.session.notice
        if notice:
            self.text.setText(notice.text)
            self._review.setVisible(notice.review is not None)
            restyle(self, "error", notice.is_error)
        self.setVisible(notice is not None)
