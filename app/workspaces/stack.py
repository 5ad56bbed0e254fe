"""The three workspaces, of which the window shows one at a time."""

from dataclasses import replace
from functools import cached_property

from PySide6.QtCore import QPoint, Signal
from PySide6.QtWidgets import QWidget

from logreg_core.errors import InputError
from logreg_core.project import ViewState

from ..state.explain import Explainer
from ..state.session import WORKSPACES
from ..widgets.figure import Figure
from ..widgets.layouts import LazyWidget, column, scrolling_if_needed
from .data import DataWorkspace
from .explain import ExplainWorkspace
from .learn import VIEW_TITLES, LearnWorkspace


class Workspaces(QWidget):
    """Shows the session's workspace. Data and Explain are made when they are first needed."""

    picture_menu_requested = Signal(QWidget, QPoint)  # a right click on a plot, to export it
    scoring_requested = Signal()  # a click on "Score a file…"

    def __init__(self, learn: LearnWorkspace, explainer: Explainer) -> None:
        super().__init__()
        self.learn, self.explainer, self.session = learn, explainer, learn.session
        self._pages = {
            "data": LazyWidget(lambda: scrolling_if_needed(self.data)),
            "learn": learn,
            "explain": LazyWidget(lambda: scrolling_if_needed(self.explain)),
        }
        self._relay(learn)
        learn.coefficients_requested.connect(lambda: self.show_tab("coefficients"))
        self.setLayout(column(*self._pages.values(), spacing=0))
        self._show_current()
        self.session.workspace_changed.connect(self._show_current)

    @cached_property
    def data(self) -> DataWorkspace:
        return DataWorkspace(self.session)

    @cached_property
    def explain(self) -> ExplainWorkspace:
        self._relay(explain := ExplainWorkspace(self.explainer))
        return explain

    def show_tab(self, key: str) -> None:
        """Show a tab of Learn or of Explain, and its workspace."""
        is_of_learn = key in VIEW_TITLES
        (self.learn if is_of_learn else self.explain).show_tab(key)
        self.session.show_workspace("learn" if is_of_learn else "explain")

    def view_state(self) -> ViewState:
        """What is on show, for a saved file or a scene."""
        state = replace(self.learn.view_state(), workspace=self.session.workspace)
        return self.explain.with_own_state(state) if state.workspace == "explain" else state

    def restore_view_state(self, view_state: ViewState) -> None:
        self.learn.restore_view_state(view_state)
        if view_state.workspace == "explain":
            self.explain.restore_view_state(view_state)
        self.session.show_workspace(
            view_state.workspace if view_state.workspace in WORKSPACES else "learn"
        )

    def figure_of(self, view: QWidget | None) -> Figure:
        """The exportable figure of a plot, or by default of the current view."""
        if self.session.workspace == "data":
            raise InputError("Data has no plot to export. Choose a view in Learn or Explain.")
        return (self.learn if self.session.workspace == "learn" else self.explain).figure_of(view)

    def _relay(self, workspace: LearnWorkspace | ExplainWorkspace) -> None:
        workspace.picture_menu_requested.connect(self.picture_menu_requested)
        workspace.scoring_requested.connect(self.scoring_requested)

    def _show_current(self) -> None:
        # Hidden first, or for a moment the window would need the room of two.
        for key in sorted(self._pages, key=self.session.workspace.__eq__):
            self._pages[key].setVisible(key == self.session.workspace)
