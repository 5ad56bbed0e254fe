"""The strip that states what the data checks found in the user's table, with their remedies."""

from functools import partial

from PySide6.QtWidgets import QWidget

from logreg_core.data.checks import Check

from ..layouts import clear_layout, column, framed, row
from ..state.lab import Session
from ..text import label, no_shortcut
from ..theme import theme
from ..view import View
from ..widgets import button, restyle

_MOST_REMEDIES = 3


class ChecksBar(View):
    """Shows the most pressing check that has not been dismissed."""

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
        self._strip = framed(content, "notice")
        self.setLayout(column(self._strip))
        session.table_replaced.connect(self._dismissed.clear)
        session.theme_changed.connect(self._show_or_hide)
        self.show_only_if(self._applies)

    @property
    def _waiting(self) -> list[Check]:
        prepared = self.session.prepared
        checks = prepared.checks if prepared.setup.table.is_users_own else ()
        return [check for check in checks if (check.kind, check.columns) not in self._dismissed]

    def show_setup(self) -> None:
        waiting = self._waiting
        if not waiting or waiting == self._shown:
            return
        self._shown, (check, *others) = waiting, waiting
        self.text.setText(check.sentence)
        restyle(self._strip, "warning", check.outcome != "note")
        clear_layout(self._remedies)
        earlier: QWidget | None = None
        for remedy in check.remedies[:_MOST_REMEDIES]:
            apply = partial(self.session.apply_to_data, remedy)
            link = button(no_shortcut(remedy.label), "Make this change", apply, "link")
            link.setAccessibleName(remedy.label)
            self._remedies.addWidget(link)
            self.setTabOrder(earlier or self._dismiss.previousInFocusChain() or link, link)
            earlier = link
        self._dismiss.setText(f"Next ({len(others)} more)" if others else "Dismiss")

    def _applies(self) -> bool:
        return bool(self._waiting) and not theme().is_presenting

    def _show_or_hide(self) -> None:
        self.setVisible(self._applies())

    def _dismiss_first(self) -> None:
        self._dismissed.add((self._waiting[0].kind, self._waiting[0].columns))
        self._show_or_hide()
        self.invalidate()
