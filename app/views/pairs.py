"""The All pairs tab: small boundary plots of up to six pairs of features."""

from collections.abc import Callable
from math import comb

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QHideEvent, QMouseEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from logreg_core.data import Problem
from logreg_core.model import RunState
from logreg_core.plotting import Pair, Plane, plane_of
from logreg_core.reports import percent

from ..state.pins import lowest_cost
from ..state.prepared import PANELS
from ..state.session import Session
from ..view import PlotView
from ..widgets.basic import button, tooltip
from ..widgets.figure import class_entries
from ..widgets.layouts import column, row
from .boundary_plot import BoundaryPlot, ModelLayers


class _SmallPlot(BoundaryPlot):
    """A boundary plot with no readout, which acts as a button."""

    clicked = Signal()

    def readout_lines(self, pointer: QPointF) -> list[str]:
        return []

    def click_at(self, pixel: QPointF, event: QMouseEvent) -> None:
        self.clicked.emit()


class PairPanel(QWidget):
    """A small boundary plot of one pair of features, under a button that enlarges it."""

    chosen = Signal(object)  # the pair to enlarge

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.pair: Pair = (0, 0)
        self.has_lowest_cost = False
        self._drawn: tuple[Problem | None, Pair] | None = None
        self.title = button("Enlarge", "Enlarge this pair", self._choose, "link")
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.plot = _SmallPlot(session.jobs, small=True)
        self.plot.box.setMouseEnabled(False, False)
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.plot.clicked.connect(self._choose)
        self.setLayout(column(row(self.title, margins=(10, 0, 0, 0)), self.plot, spacing=0, tall=1))

    def show_pair(self, pair: Pair) -> None:
        self.pair = pair
        x, y = (self.session.table.columns[feature].name for feature in pair)
        self.title.setAccessibleName(f"Enlarge {x} against {y}")
        self.title.setToolTip(tooltip(f"Enlarge {x} against {y}"))
        self.plot.show_plane(self.plot.plane)  # the theme may have changed

    @property
    def run_state(self) -> RunState | None:
        """The pair's own run when training on pairs, and otherwise the main run."""
        setup, frame = self.session.setup, self.session.frame
        if frame and setup.on_pair:
            return frame.runs.get(setup.features_for(self.pair))
        return frame.main if frame else None

    def show_frame(self) -> None:
        session, run_state = self.session, self.run_state
        self.title.setText(self._title_text(run_state))
        if session.setup.on_pair:
            self._show_problem(run_state.snapshot.problem if run_state else None)
        else:
            self._show_problem(session.problem)
        slice_values = {} if session.setup.on_pair else session.selection.slice
        layers = ModelLayers(run_state.evaluation if run_state else None, slice_values=slice_values)
        model, drawn = layers.model, self.plot.layers
        # Six plots take longer than a frame, and late in a run they hardly move.
        may_skip = session.activity == "training" and slice_values == drawn.slice_values
        if not (may_skip and model and drawn.model and model.looks_like(drawn.model)):
            self.plot.show_layers(layers)

    def _title_text(self, run_state: RunState | None) -> str:
        setup, frame = self.session.setup, self.session.frame
        if run_state and setup.on_pair:
            train, test = run_state.evaluation.train, run_state.evaluation.test
            star = "★ " if self.has_lowest_cost else ""
            tested = f", test {percent(test)}" if test.n_rows else ""
            return f"{star}train {percent(train)}{tested}"
        if frame and setup.features_for(self.pair) in frame.refused:
            return "Cannot train: click for why"
        return "…" if setup.on_pair else "Enlarge"

    def _show_problem(self, problem: Problem | None) -> None:
        pair = self.pair
        if self._drawn == (problem, pair):
            return
        self._drawn = problem, pair
        self.session.jobs.cancel(id(self))
        self.plot.show_plane(None)
        if problem:
            jobs, quick = self.session.jobs, len(problem.table_rows) < 50_000
            jobs.submit(id(self), lambda _: plane_of(problem, pair), self._show_plane, quick=quick)

    def _show_plane(self, plane: Plane) -> None:
        self.plot.show_plane(plane)
        self.show_frame()

    def _choose(self) -> None:
        self.chosen.emit(self.pair)


class PairsView(PlotView):
    """The All pairs tab: a grid with a panel for each of the most informative pairs."""

    def __init__(self, session: Session, enlarged: Callable[[], None]) -> None:
        super().__init__(session)
        self._enlarged = enlarged
        self.panels: list[PairPanel] = []
        self._grid = QGridLayout()
        self._grid.setSpacing(4)
        self.lay_out([], self._grid)

    def show_setup(self) -> None:
        for panel, pair in zip(self.panels, self.session.prepared.pairs, strict=False):
            panel.show_pair(pair)
        self._add_panel()
        self.legend.show_entries(class_entries(self.session.problem))

    def _add_panel(self, _: None = None) -> None:
        """Add one missing panel and queue the next, so that the window never stalls."""
        if wanted := self.session.prepared.pairs[len(self.panels) :]:
            self.panels.append(panel := PairPanel(self.session))
            panel.chosen.connect(self._enlarge)
            panel.show_pair(wanted[0])
            panel.show_frame()
            self.session.jobs.submit(self, lambda _: None, self._add_panel)
        self._arrange()

    def show_frame(self) -> None:
        setup = self.session.setup
        shown, possible = len(self.session.prepared.pairs), comb(len(setup.task.features), 2)
        which = f"The {shown} most informative of {possible:,} pairs. " if possible > shown else ""
        where = "held as for the boundary" if self.session.selection.slice else "at their means"
        what = f"Each panel is a slice of the one model, with the other features {where}."
        if setup.on_pair:
            what = "Each pair trains a model of its own."
        panels = self.panels[:shown]
        runs = [run.snapshot for each in panels if (run := each.run_state)]
        lowest = lowest_cost(runs) if setup.on_pair and len(runs) == shown else None
        if lowest is not None:
            what += " ★ has the lowest cost."
        self.explain(f"{which}{what}", "Click one to enlarge it.")
        for n, panel in enumerate(panels):
            panel.has_lowest_cost = n == lowest
            panel.show_frame()

    def showEvent(self, event: QShowEvent) -> None:
        self.session.follow_pairs(True)
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self.session.follow_pairs(False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        shown = len(self.session.prepared.pairs)
        across = 3 if shown > 4 and self.width() > 1.15 * self.height() else min(2, max(shown, 1))
        for n in range(PANELS):  # so that each has its final size from the start
            self._grid.setColumnStretch(n, n < across)
            self._grid.setRowStretch(n, n * across < shown)
        for n, panel in enumerate(self.panels):
            self._grid.addWidget(panel, *divmod(n, across))
            panel.setVisible(n < shown)

    def _enlarge(self, pair: Pair) -> None:
        self.session.enlarge(pair)
        self._enlarged()
