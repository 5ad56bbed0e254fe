"""The views and panels, in their tabs, and how they are turned."""

from collections.abc import Mapping

from PySide6.QtWidgets import QCheckBox, QSplitter, QTabWidget, QWidget

from app.controls.probe import ProbeControls
from app.controls.slices import SliceControls
from app.controls.threshold import ThresholdControl
from app.controls.tools import TOOLS, Tools, editing_switch
from app.panels.predict import PredictView
from app.panels.results import ResultsView
from app.panels.roc import RocView
from app.panels.rows import RowsView
from app.panels.runs import RunsView
from app.panels.statistics import StatisticsView
from app.panels.this_step import ThisStepView
from app.panels.weights import WeightsView
from app.plots.boundary_view import BoundaryView
from app.plots.cost_view import CostView
from app.plots.editable_plot import EditablePlot
from app.plots.figure import Figure
from app.plots.landscape_view import LandscapeView
from app.plots.pairs_view import PairsView
from app.plots.plot_view import PlotView
from app.plots.sigmoid_view import SigmoidView
from app.plots.zoomable_plot import ZoomablePlot
from app.state.hand import Hand
from app.widgets import card, described, split
from logreg_core.lessons import Outlook
from logreg_core.live.pace import AUTO, PACES
from logreg_core.messages import InputError


class Views(QSplitter):
    def __init__(self, hand: Hand, sidebar: QWidget) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=9)
        self.hand, self.lab = hand, (lab := hand.lab)
        plot = EditablePlot(hand)
        self.tools = Tools(hand, plot.flip)
        self.boundary = BoundaryView(plot, editing_switch(hand), self.tools, SliceControls(lab))
        self.pairs, self.sigmoid = PairsView(lab), SigmoidView(lab)
        self.landscape, self.this_step = LandscapeView(hand), ThisStepView(lab)
        self.rows, self.statistics = RowsView(lab), StatisticsView(lab)
        self.cost, self.results, self.runs = CostView(lab), ResultsView(lab), RunsView(lab)
        self.weights = WeightsView(hand, lambda: self.tabs.setCurrentWidget(self.statistics))
        self.roc = RocView(lab, ThresholdControl(lab))
        self.predict = PredictView(lab, ProbeControls(lab))
        # The plot stays in sight above the table, so that a selection shows in both.
        rows = split({BoundaryView(ZoomablePlot(lab)): 330, self.rows: 370})
        views = {
            "Boundary": self.boundary,
            "All pairs": self.pairs,
            "Sigmoid": self.sigmoid,
            "Landscape": self.landscape,
            "This step": self.this_step,
            "Rows": rows,
            "Statistics": self.statistics,
        }
        panels = {
            "Results": self.results,
            "Weights": self.weights,
            "ROC": self.roc,
            "Predict": self.predict,
            "Runs": self.runs,
        }
        self.tabs, self.panels = _tabs("Views", views), _tabs("Panels", panels)
        self.sidebar_card, self.panel_card = card(sidebar), card(self.panels)
        self.right = split({card(self.cost): 290, self.panel_card: 440})
        self.right.setMinimumWidth(390)
        self.tabs.setMinimumWidth(320)
        for part in (self.sidebar_card, card(self.tabs), self.right):
            self.addWidget(part)
        self.setStretchFactor(1, 1)
        self.setStretchFactor(2, 1)
        self.setSizes([250, 730, 420])
        self.pairs.enlarged.connect(lambda: self.tabs.setCurrentWidget(self.boundary))
        lab.scene_changed.connect(self._show_tabs_that_apply)

    def outlook(self) -> Outlook:
        lab = self.lab
        ticked = [name for name, box in self._switches().items() if box.isChecked()]
        return Outlook(
            view=self.tabs.tabText(self.tabs.currentIndex()),
            panel=self.panels.tabText(self.panels.currentIndex()),
            ticked=(*ticked, *["optimum"] * lab.answers.is_drawn),
            pace=lab.playback.pace.label,
            tool=self.hand.tool or "",
            score=lab.focus.score,
            slice=lab.focus.slice,
        )

    def turn_to(self, outlook: Outlook) -> None:
        lab, scores = self.lab, len(self.lab.scene.problem.classes.positives)
        self.hand.pick(next((tool for tool in TOOLS if tool == outlook.tool), None))
        lab.playback.set_pace(next((pace for pace in PACES if pace.label == outlook.pace), AUTO))
        lab.focus.set_score(scores - 1 if outlook.score is None else min(outlook.score, scores - 1))
        lab.focus.set_slice(outlook.slice)
        self.show_tab(outlook.view)
        self.show_tab(outlook.panel)
        for name, box in self._switches().items():
            box.setChecked(name in outlook.ticked)
        self.landscape.reframe()
        lab.answers.set_drawn("optimum" in outlook.ticked)

    def show_tab(self, title: str) -> None:
        for tabs in (self.tabs, self.panels):
            for n in range(tabs.count()):
                if tabs.tabText(n) == title and tabs.isTabVisible(n):
                    tabs.setCurrentIndex(n)

    def figure_of(self, view: QWidget | None) -> Figure:
        """Of a view with a plot, or by default of the one in the middle."""
        view = view or self.tabs.currentWidget()
        if view is self.roc:
            self.panels.setCurrentWidget(view)
        plotted = view if isinstance(view, PlotView | RocView) else view.findChild(PlotView)
        if plotted is None or not plotted.isVisible():
            raise InputError("This view has no plot in sight. Choose another, such as Boundary.")
        frame, name = self.lab.frame, self.lab.scene.setup.table.name
        step = frame.lead.snapshot.step if frame else 0
        return Figure(plotted, plotted.key, f"{name}, step {step:,}. {plotted.explanation}")

    def _switches(self) -> dict[str, QCheckBox]:
        cost = self.cost
        boxes = (
            cost.log_steps,
            cost.log_cost,
            cost.test,
            self.boundary.own_lines,
            self.landscape.close_up,
        )
        return {box.text(): box for box in boxes}

    def _show_tabs_that_apply(self) -> None:
        has_pairs = bool(self.lab.scene.pairs)
        if not has_pairs and self.tabs.currentWidget() is self.pairs:
            self.tabs.setCurrentWidget(self.boundary)
        self.tabs.setTabVisible(self.tabs.indexOf(self.pairs), has_pairs)


def _tabs(name: str, pages: Mapping[str, QWidget]) -> QTabWidget:
    tabs = QTabWidget()
    described(tabs.tabBar(), name, "What to show. The View menu has a key for each.")
    for title, page in pages.items():
        tabs.addTab(page, title)
    return tabs
