"""The base classes of views. A view follows the session while visible, and is idle while hidden."""

import time
from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from .state.session import Session
from .widgets.basic import accessible, label
from .widgets.figure import Legend, LegendEntry
from .widgets.layouts import Part, column, hidden_when_presenting, row

_READABLE_SECONDS = 0.1


class View(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._setup_is_stale, self._setup_shown = True, 0
        session.setup_changed.connect(self.invalidate)
        session.theme_changed.connect(self.invalidate)
        session.frame_changed.connect(self.refresh)

    def show_setup(self) -> None:
        """The setup or the theme has changed. `show_frame` follows."""

    def show_frame(self) -> None:
        """The run has moved on, or has been replaced and has no frame yet."""

    def show_only_if(self, applies: Callable[[], bool]) -> None:
        self.session.setup_changed.connect(lambda: self.setHidden(not applies()))
        if not applies():
            self.hide()

    def refresh(self) -> None:
        if self.isVisible():
            # Another signal may come first, in the middle of a change of scene.
            if self._setup_is_stale or self._setup_shown != self.session.setups_shown:
                self._setup_is_stale, self._setup_shown = False, self.session.setups_shown
                self.show_setup()
            self.show_frame()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def invalidate(self) -> None:
        self._setup_is_stale = True
        self.refresh()


class TextView(View):
    """Of figures. Digits that change every frame are a blur, so these change less often."""

    _shown_at = 0.0

    def show_text(self) -> None:
        """Show the figures of the current frame."""

    def show_frame(self) -> None:
        frame = self.session.frame
        in_flight = self.session.activity == "training" and frame is not None
        if frame and not frame.main.evaluation.is_current:
            return  # its counts are of another step than its weights
        if not in_flight or time.monotonic() > self._shown_at + _READABLE_SECONDS:
            self._shown_at = time.monotonic()
            self.show_text()


class PlotView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.legend = Legend(self)
        self.legend.hide()
        self.caption = label(muted=True, wrap=True)
        self.explanation = ""

    @property
    def legend_entries(self) -> list[LegendEntry]:
        return self.legend.entries

    def explain(self, explanation: str, hint: str = "") -> None:
        """A `hint` is on how to use the view, so an exported picture leaves it out."""
        self.explanation = explanation
        self.caption.setText(f"{explanation} {hint}".strip())

    def lay_out(self, top: list[Part], *parts: Part, tall: int = 0) -> None:
        """`top` goes beside the key. `tall` is the one of `parts` that takes the spare room."""
        self.legend.show()
        inset = (8, 0, 0, 0)
        header = row(self.legend, hidden_when_presenting(row(*top)), wide=0, margins=inset)
        caption = row(self.caption, margins=inset)
        self.setLayout(
            column(header, *parts, caption, margins=(6, 9, 14, 8), spacing=4, tall=1 + tall)
        )

    def switch(self, text: str, name: str, tip: str) -> QCheckBox:
        box = accessible(QCheckBox(text), name, tip)
        box.setProperty("muted", True)
        box.clicked.connect(self.refresh)
        return box
