"""The bars that appear when they are needed: messages, progress and data checks."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from logreg_core.data import Check, DataRemedy
from logreg_core.formatting import shortened

from ..state.session import Session
from ..view import View
from ..widgets.basic import button, escape_mnemonics, label, restyle
from ..widgets.layouts import clear_layout, column, framed, row
from ..widgets.theme import theme

_PROGRESS_DELAY_SECONDS = 0.15  # so that the bar does not flash up for a quick job
_MAX_REMEDIES = 3


class NoticeBar(QFrame):
    """A bar that shows the session's current message or error until it is dismissed."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.setObjectName("notice")
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        dismiss = button("Dismiss", "Hide this message", lambda: session.notify(None), "link")
        show_data = partial(session.show_workspace, "data")
        self._review = button(
            "Review", "See and change how the table is read, in Data", show_data, "link"
        )
        self._review.setAccessibleName("Review this file")
        self.setLayout(row(self.text, self._review, dismiss, margins=(12, 6, 8, 6), wide=0))
        self.hide()
        session.notice_changed.connect(self._show)
        session.workspace_changed.connect(self._drop_if_about_data)

    def _drop_if_about_data(self) -> None:
        if self.session.notice and self.session.notice.is_about_data:
            self.session.notify(None)

    def _show(self) -> None:
        notice = self.session.notice
        if notice:
            self.text.setText(notice.text)
            self._review.setVisible(notice.is_about_data)
            restyle(self, "error", notice.is_error)
        self.setVisible(notice is not None)


class ProgressBar(QFrame):
    """A bar with the title and progress of a slow background job, and a button to cancel it."""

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
            self.session.jobs.stop(next(iter(titled)))

    def _show(self) -> None:
        jobs = self.session.jobs
        if not jobs.titled:
            self._idle_at = time.monotonic()
            self.hide()
        elif time.monotonic() > self._idle_at + _PROGRESS_DELAY_SECONDS:
            channel, title = next(iter(jobs.titled.items()))
            self.text.setText(shortened(title, 70))
            self.bar.setValue(max(5, round(100 * (jobs.progress(channel) or 0))))
            self.show()


def remedy_links(
    remedies: Sequence[DataRemedy], apply: Callable[[DataRemedy], None]
) -> list[QWidget]:
    """A link for each remedy that changes something."""
    links: list[QWidget] = []
    for remedy in (each for each in remedies if each.read_options or each.task):
        links.append(
            button(
                escape_mnemonics(remedy.label), "Make this change", partial(apply, remedy), "link"
            )
        )
        links[-1].setAccessibleName(remedy.label)
    return links


class ChecksBar(View):
    """A bar with the first data check that has not been dismissed, and its remedies."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._dismissed: set[tuple[str, tuple[str, ...]]] = set()
        self._shown: object = None
        self.text = label(wrap=True)
        self.text.setAccessibleDescription("Data check")
        self._remedies = row(spacing=4)
        self._dismiss = button("Dismiss", "Hide this finding", self._dismiss_first, "link")
        self._dismiss.setAccessibleName("Dismiss this check")
        content = row(self.text, self._remedies, self._dismiss, margins=(12, 6, 8, 6), wide=0)
        self._frame = framed(content, "notice")
        self.setLayout(column(self._frame))
        session.table_replaced.connect(self._dismissed.clear)
        session.theme_changed.connect(self._show_or_hide)
        session.workspace_changed.connect(self._show_or_hide)
        self.show_only_if(self._applies)

    @property
    def _pending(self) -> list[Check]:
        checks = self.session.prepared.checks if self.session.table.is_users_own else ()
        return [check for check in checks if (check.kind, check.columns) not in self._dismissed]

    def show_setup(self) -> None:
        pending = self._pending
        if not pending or pending == self._shown:
            return
        self._shown = pending
        check, *others = pending
        self.text.setText(check.sentence)
        restyle(self._frame, "warning", check.outcome != "note")
        clear_layout(self._remedies)
        links = remedy_links(check.remedies[:_MAX_REMEDIES], self._apply)
        for link in links:
            self._remedies.addWidget(link)
        for earlier, later in pairwise([self._dismiss, *links, self._dismiss] if links else ()):
            self.setTabOrder(earlier, later)
        self._dismiss.setText(f"Next ({len(others)} more)" if others else "Dismiss")

    def _apply(self, remedy: DataRemedy) -> None:
        self.session.opener.forget_unopened()  # the remedy is for the open table
        self.session.opener.apply_to_data(remedy)

    def _applies(self) -> bool:
        is_listed = self.session.workspace == "data"
        return bool(self._pending) and not (theme().is_presenting or is_listed)

    def _show_or_hide(self) -> None:
        self.setVisible(self._applies())

    def _dismiss_first(self) -> None:
        self._dismissed.add((self._pending[0].kind, self._pending[0].columns))
        self._show_or_hide()
        self.invalidate()
