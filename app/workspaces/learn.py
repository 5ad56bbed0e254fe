"""The Learn workspace: its views and panels in their tabs."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial

from PySide6.QtCore import QPoint, Signal
from PySide6.QtWidgets import QCheckBox, QSplitter, QTabWidget, QWidget

from logreg_core.errors import InputError
from logreg_core.project import ViewState

from ..controls.selection import PredictionInputs, SliceControls
from ..controls.settings import ThresholdControl
from ..controls.tools import TOOLS, Tools, editing_switch
from ..state.editing import EditController
from ..state.worker import AUTO, SPEEDS
from ..view import PlotView
from ..views.boundary import BoundaryView, EditablePlot
from ..views.coefficients import WeightsView
from ..views.cost import CostView
from ..views.landscape import LandscapeView
from ..views.metrics import ResultsView, RocView
from ..views.pairs import PairsView
from ..views.predict import PredictView
from ..views.rows import RowsView
from ..views.runs import RunsView
from ..views.sigmoid import SigmoidView
from ..views.worked_step import ThisStepView
from ..widgets.figure import Figure, add_picture_menu
from ..widgets.layouts import card, lazy_tabs, split

# Saved files and lessons name a tab by its key.
TAB_TITLES = {
    "boundary": "Boundary",
    "all-pairs": "All pairs",
    "sigmoid": "Sigmoid",
    "landscape": "Landscape",
    "this-step": "This step",
    "results": "Results",
    "weights": "Weights",
    "roc": "ROC",
    "predict": "Predict",
    "runs": "Runs",
    "rows": "Rows",
}


class LearnWorkspace(QSplitter):
    """The window's three columns: the sidebar, the view tabs, and the cost above the panel tabs.

    Each tab is made when it is first needed, so that the window opens sooner.
    """

    picture_menu_requested = Signal(QWidget, QPoint)  # a right click on a plot, to export it
    scoring_requested = Signal()  # a click on "Score a file…"
    coefficients_requested = Signal()

    def __init__(self, editor: EditController, sidebar: QWidget) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=9)
        self.editor, self.session = editor, (session := editor.session)
        plot = EditablePlot(editor)
        self.tools = Tools(editor, plot.flip)
        extras = editing_switch(editor), self.tools, SliceControls(session)
        self.boundary = BoundaryView(plot, *extras)
        editor.changed.connect(self.boundary.refresh)
        self.cost, self.results = CostView(session), ResultsView(session)
        views: dict[str, Callable[[], QWidget]] = {
            "boundary": lambda: self.boundary,
            "all-pairs": lambda: self.pairs,
            "sigmoid": lambda: self.sigmoid,
            "landscape": lambda: self.landscape,
            "this-step": lambda: self.this_step,
        }
        panels: dict[str, Callable[[], QWidget]] = {
            "results": lambda: self.results,
            "weights": lambda: self.weights,
            "roc": lambda: self.roc,
            "predict": lambda: self.predict,
            "runs": lambda: self.runs,
            "rows": lambda: self.rows,
        }
        self.tabs, self.panels = self._make_tabs("Views", views), self._make_tabs("Panels", panels)
        self.view_keys, self.panel_keys = list(views), list(panels)
        add_picture_menu(self.cost, self.picture_menu_requested.emit)
        self.sidebar_card, self.panel_card = card(sidebar), card(self.panels)
        self.right = split({card(self.cost): 290, self.panel_card: 440})
        self.right.setMinimumWidth(420)
        self.tabs.setMinimumWidth(320)
        for part in (self.sidebar_card, card(self.tabs), self.right):
            self.addWidget(part)
        self.setStretchFactor(1, 1)
        self.setStretchFactor(2, 1)
        self.setSizes([250, 730, 420])
        session.setup_changed.connect(self._show_tabs_that_apply)

    @cached_property
    def pairs(self) -> PairsView:
        return PairsView(self.session, partial(self.show_tab, "boundary"))

    @cached_property
    def sigmoid(self) -> SigmoidView:
        return SigmoidView(self.session)

    @cached_property
    def landscape(self) -> LandscapeView:
        return LandscapeView(self.editor)

    @cached_property
    def this_step(self) -> ThisStepView:
        return ThisStepView(self.session)

    @cached_property
    def rows(self) -> RowsView:
        return RowsView(self.session)

    @cached_property
    def weights(self) -> WeightsView:
        return WeightsView(self.editor, self.coefficients_requested.emit)

    @cached_property
    def roc(self) -> RocView:
        return RocView(self.session, ThresholdControl(self.session))

    @cached_property
    def predict(self) -> PredictView:
        return PredictView(
            self.session, PredictionInputs(self.session), self.scoring_requested.emit
        )

    @cached_property
    def runs(self) -> RunsView:
        return RunsView(self.session)

    @property
    def view_key(self) -> str:
        return self.view_keys[self.tabs.currentIndex()]

    @property
    def panel_key(self) -> str:
        return self.panel_keys[self.panels.currentIndex()]

    def view_state(self) -> ViewState:
        """The current tabs, check boxes, speed, tool and slice, for a saved file or a scene."""
        session = self.session
        checked = [name for name, box in self._check_boxes().items() if box.isChecked()]
        return ViewState(
            view=self.view_key,
            panel=self.panel_key,
            checked=(*checked, "optimum") if session.optimum_task.is_drawn else tuple(checked),
            speed=session.trainer.speed.key,
            tool=self.editor.tool or "",
            score=session.selection.score,
            slice=session.selection.slice,
        )

    def restore_view_state(self, view_state: ViewState) -> None:
        session = self.session
        self.editor.pick(next((tool for tool in TOOLS if tool == view_state.tool), None))
        speed = next((speed for speed in SPEEDS if speed.key == view_state.speed), AUTO)
        session.trainer.set_speed(speed)
        last = len(session.problem.classes.positives) - 1
        score = last if view_state.score is None else min(view_state.score, last)
        session.selection.set_score(score)
        session.selection.set_slice(view_state.slice)
        self.show_tab(view_state.view)
        self.show_tab(view_state.panel)
        for name, box in self._check_boxes().items():
            box.setChecked(name in view_state.checked)
        if self.view_key == "landscape":
            self.landscape.reframe()
        session.optimum_task.set_drawn("optimum" in view_state.checked)

    def show_tab(self, key: str) -> None:
        for tabs, keys in ((self.tabs, self.view_keys), (self.panels, self.panel_keys)):
            if key in keys and tabs.isTabVisible(keys.index(key)):
                tabs.setCurrentIndex(keys.index(key))

    def figure_of(self, view: QWidget | None) -> Figure:
        """The exportable figure of `view`, or by default of the current view tab."""
        if isinstance(view, RocView):
            self.show_tab("roc")
        plotted = view or self.tabs.currentWidget().findChild(PlotView)
        if not (isinstance(plotted, PlotView | RocView) and plotted.isVisible()):
            raise InputError("This view has no plot in sight. Choose another, such as Boundary.")
        step = self.session.snapshot.step if self.session.snapshot else 0
        caption = f"{self.session.table.name}, step {step:,}. {plotted.explanation}"
        return Figure(plotted, plotted.legend_entries, caption)

    def _make_tabs(self, name: str, makers: Mapping[str, Callable[[], QWidget]]) -> QTabWidget:
        return lazy_tabs(
            name, {TAB_TITLES[key]: partial(self._make_view, make) for key, make in makers.items()}
        )

    def _make_view(self, make: Callable[[], QWidget]) -> QWidget:
        view = make()
        for each in (view, *view.findChildren(PlotView)):
            if isinstance(each, PlotView | RocView):
                add_picture_menu(each, self.picture_menu_requested.emit)
        return view

    def _check_boxes(self) -> dict[str, QCheckBox]:
        """The check boxes that a `ViewState` records, by their keys in saved files."""
        boxes = {
            "log-steps": self.cost.log_steps,
            "log-cost": self.cost.log_cost,
            "test-cost": self.cost.test,
            "class-boundaries": self.boundary.own_lines,
        }
        if self.view_key == "landscape":
            boxes["close-up"] = self.landscape.close_up
        if self.view_key == "this-step":
            boxes["last-step"] = self.this_step.last_step
        return boxes

    def _show_tabs_that_apply(self) -> None:
        has_pairs = bool(self.session.prepared.pairs)
        if not has_pairs and self.view_key == "all-pairs":
            self.show_tab("boundary")
        self.tabs.setTabVisible(self.view_keys.index("all-pairs"), has_pairs)
