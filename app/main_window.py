"""Puts the controls and views together."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QIcon
from PySide6.QtWidgets import QApplication, QMainWindow, QSplitter, QTabWidget, QWidget

from app.commands import DataCommands, file_in
from app.controls.probe import ProbeControls
from app.controls.sidebar import Sidebar
from app.controls.slices import SliceControls
from app.controls.threshold import ThresholdControl
from app.controls.toolbar import Toolbar
from app.controls.tools import Tools, editing_switch
from app.dialogs.messages import show_fault
from app.menus import add_menus
from app.panels.loading_bar import LoadingBar
from app.panels.notice_bar import NoticeBar
from app.panels.predict import PredictView
from app.panels.results import ResultsView
from app.panels.roc import RocView
from app.panels.rows import RowsView
from app.panels.runs import RunsView
from app.panels.statistics import StatisticsView
from app.panels.status import StatusStrip
from app.panels.this_step import ThisStepView
from app.panels.weights import WeightsView
from app.plots.boundary_view import BoundaryView
from app.plots.cost_view import CostView
from app.plots.editable_plot import EditablePlot
from app.plots.landscape_view import LandscapeView
from app.plots.pairs_view import PairsView
from app.plots.sigmoid_view import SigmoidView
from app.plots.zoomable_plot import ZoomablePlot
from app.preferences import Preferences
from app.state.hand import Hand
from app.state.lab import Lab
from app.theme import apply_theme, icon_path
from app.widgets import card, column, described, holding


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        QApplication.setStyle("Fusion")
        self.setWindowTitle("LogReg Lab")
        self.setWindowIcon(QIcon(icon_path("app.svg")))
        self.setAcceptDrops(True)
        self.lab = lab = Lab(self)
        self.hand = hand = Hand(lab)
        self.preferences = Preferences(self)
        self._apply_theme()

        self.data = DataCommands(self, lab, self.preferences)
        self.toolbar = Toolbar(lab, self.data.ask_for_file)
        plot = EditablePlot(hand)
        self.tools = Tools(hand, plot.flip)
        self.boundary = BoundaryView(plot, editing_switch(hand), self.tools, SliceControls(lab))
        self.pairs, self.sigmoid = PairsView(lab), SigmoidView(lab)
        self.landscape, self.this_step = LandscapeView(hand), ThisStepView(lab)
        self.runs = RunsView(lab)
        self.cost, self.results = CostView(lab), ResultsView(lab)
        self.notice, self.status = NoticeBar(lab, self.data.review), StatusStrip(lab)
        self.rows, self.loading = RowsView(lab), LoadingBar(lab)
        self.statistics = StatisticsView(lab)
        self.weights = WeightsView(hand, lambda: self.tabs.setCurrentWidget(self.statistics))
        self.roc = RocView(lab, ThresholdControl(lab))
        self.predict = PredictView(lab, ProbeControls(lab))
        views = {
            "Boundary": self.boundary,
            "All pairs": self.pairs,
            "Sigmoid": self.sigmoid,
            "Landscape": self.landscape,
            "This step": self.this_step,
            "Rows": _rows_tab(lab, self.rows),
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
        self.pairs.enlarged.connect(lambda: self.tabs.setCurrentWidget(self.boundary))
        lab.scene_changed.connect(self._show_tabs_that_apply)
        self._lay_out()
        add_menus(self, hand, self.data, [self.tabs, self.panels], self.preferences)

        lab.playback.failed.connect(self.report_fault)
        self.preferences.theme_changed.connect(self._apply_theme)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        # Loading the engine competes for the GIL, so it waits until the window has been drawn.
        QTimer.singleShot(50, self, lab.background.trainer.start)

    def report_fault(self, error: BaseException) -> None:
        # Deferred, so that the box comes up over the window even during start-up or a paint.
        QTimer.singleShot(100, self, lambda: show_fault(self, error))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(file_in(event.mimeData()) is not None)

    def dropEvent(self, event: QDropEvent) -> None:
        if path := file_in(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would delete the source
            event.accept()
            self.lab.open(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()
        self.lab.background.close()

    def _lay_out(self) -> None:
        right = _split(Qt.Orientation.Vertical, {card(self.cost): 290, card(self.panels): 440})
        cards: dict[QWidget, int] = {
            card(Sidebar(self.lab, self.data.review)): 250,
            card(self.tabs): 730,
            right: 420,
        }
        across = _split(Qt.Orientation.Horizontal, cards)
        across.setStretchFactor(0, 0)
        right.setMinimumWidth(390)
        body = column(
            across, self.loading, self.notice, self.status, margins=(9, 9, 9, 9), spacing=7, tall=0
        )
        page = holding(column(self.toolbar, body, spacing=0, tall=1))
        page.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # so a click anywhere commits typed text
        self.setCentralWidget(page)
        page.setFocus()
        screen = self.screen().availableSize()
        self.resize(min(1440, screen.width()), min(860, screen.height() - 30))

    def _show_tabs_that_apply(self) -> None:
        has_pairs = bool(self.lab.scene.pairs)
        if not has_pairs and self.tabs.currentWidget() is self.pairs:
            self.tabs.setCurrentWidget(self.boundary)
        self.tabs.setTabVisible(self.tabs.indexOf(self.pairs), has_pairs)

    def _apply_theme(self) -> None:
        apply_theme(self, self.preferences.theme)
        self.lab.theme_changed.emit()


def _tabs(name: str, pages: Mapping[str, QWidget]) -> QTabWidget:
    tabs = QTabWidget()
    described(tabs.tabBar(), name, "What to show. The View menu has a key for each.")
    for title, page in pages.items():
        tabs.addTab(page, title)
    return tabs


def _rows_tab(lab: Lab, rows: RowsView) -> QWidget:
    """The plot stays in sight above the table, so that a selection shows in both."""
    return _split(Qt.Orientation.Vertical, {BoundaryView(ZoomablePlot(lab)): 330, rows: 370})


def _split(direction: Qt.Orientation, sizes: dict[QWidget, int]) -> QSplitter:
    splitter = QSplitter(direction, childrenCollapsible=False, handleWidth=9)
    for position, widget in enumerate(sizes):
        splitter.addWidget(widget)
        splitter.setStretchFactor(position, 1)
    splitter.setSizes(list(sizes.values()))
    return splitter
