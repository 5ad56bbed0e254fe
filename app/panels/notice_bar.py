"""The strip above the status line, for a lesson's caption or the reason that input was refused."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from app.state import Lab
from app.text import label
from app.widgets import button, restyle, row


class NoticeBar(QFrame):
    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self.lab = lab
        self.setObjectName("notice")
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        dismiss = button("Dismiss", "Hide this message", lambda: lab.tell(None), "link")
        self.setLayout(row(self.text, dismiss, margins=(12, 6, 8, 6), wide=0))
        self.hide()
        lab.notice_changed.connect(self._show)

    def _show(self) -> None:
        notice = self.lab.notice
        if notice:
            self.text.setText(notice.text)
            restyle(self, "error", notice.is_error)
        self.setVisible(notice is not None)
