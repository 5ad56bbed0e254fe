"""The base classes of views. A view follows the session while visible, and is idle while hidden."""

import time
from collections.abc import Callable

from PySide6.QtGui import QAction, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from .state.session import Session
from .widgets.basic import accessible, label
from .widgets.figure import Legend, LegendEntry
from .widgets.layouts import Part, column, hidden_when_presenting, row

Switch = QCheckBox | QAction

_TEXT_REFRESH_SECONDS = 0.1
_MIN_HEIGHT_FOR_CAPTION = 220  # pixels


class View(QWidget):
    """A widget that shows the session. Subclasses fill in `show_setup` and `show_frame`."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.switches: dict[str, Switch] = {}  # those that a saved view keeps, by stable keys
        self._setup_is_stale, self._setup_shown = True, 0
        session.setup_changed.connect(self.invalidate)
        session.theme_changed.connect(self.invalidate)
        session.frame_changed.connect(self.refresh)

    def show_setup(self) -> None:
        """Redraw what depends on the setup or the theme. `show_frame` is called next."""

    def show_frame(self) -> None:
        """Redraw what depends on the run, which may have no frame yet."""

    def reset_view(self) -> None:
        """Undo any zooming or turning, as a new scene does."""

    def show_only_if(self, applies: Callable[[], bool]) -> None:
        """Hide the view for each setup for which `applies()` is false."""
        self.session.setup_changed.connect(lambda: self.setHidden(not applies()))
        if not applies():
            self.hide()

    def refresh(self) -> None:
        """Bring the view up to date, if it is visible."""
        if self.isVisible():
            # Another signal may come first, in the middle of a change of setup.
            if self._setup_is_stale or self._setup_shown != self.session.setups_shown:
                self._setup_is_stale, self._setup_shown = False, self.session.setups_shown
                self.show_setup()
            self.show_frame()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def invalidate(self) -> None:
        """Refresh the view, starting with `show_setup`."""
        self._setup_is_stale = True
        self.refresh()


class TextView(View):
    """A view of numbers, updated at most ten times a second in training so they can be read."""

    _shown_at = 0.0

    def show_text(self) -> None:
        """Show the numbers of the current frame."""

    def show_frame(self) -> None:
        evaluation = self.session.evaluation
        is_training = self.session.activity == "training" and evaluation is not None
        if evaluation and not evaluation.is_current:
            return  # its metrics are from an earlier step than its weights
        if not is_training or time.monotonic() > self._shown_at + _TEXT_REFRESH_SECONDS:
            self._shown_at = time.monotonic()
            self.show_text()


class PlotView(View):
    """A view with a legend above its plot and a caption below."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.legend = Legend(self)
        self.legend.hide()
        self.caption = label(muted=True, wrap=True)
        self.explanation = ""

    @property
    def legend_entries(self) -> list[LegendEntry]:
        return self.legend.entries

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.legend.isVisibleTo(self):  # so the caption is laid out below the plot
            self.caption.setVisible(self.height() >= _MIN_HEIGHT_FOR_CAPTION)

    def explain(self, explanation: str, hint: str = "") -> None:
        """Set the caption. The `hint` says how to use the view, and exports leave it out."""
        self.explanation = explanation
        self.caption.setText(f"{explanation} {hint}".strip())

    def lay_out(self, top: list[Part], *parts: Part, tall: int = 0) -> None:
        """Stack the legend (beside `top`), `parts` and the caption. `parts[tall]` stretches."""
        self.legend.show()
        inset = (8, 0, 0, 0)
        header = row(self.legend, hidden_when_presenting(row(*top)), wide=0, margins=inset)
        caption = row(self.caption, margins=inset)
        self.setLayout(
            column(header, *parts, caption, margins=(6, 9, 14, 8), spacing=4, tall=1 + tall)
        )

    def switch(self, text: str, name: str, tip: str) -> QCheckBox:
        """A check box that refreshes this view when it changes."""
        box = accessible(QCheckBox(text), name, tip)
        box.setProperty("muted", True)
        box.toggled.connect(self.refresh)
        return box
