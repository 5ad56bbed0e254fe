"""Grids of small boundary plots: of pairs of features, and of runs that are compared."""

from collections.abc import Callable
from math import ceil, comb
from typing import Generic, TypeVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QHideEvent, QMouseEvent, QPainter, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from logreg_core.data import Problem
from logreg_core.model import Evaluation, RunState
from logreg_core.plotting import Axes, Pair, Plane, plane_of
from logreg_core.project import Pin
from logreg_core.reports import percent

from ..state.pins import describe_differences, lowest_cost, name_among, place_in_race
from ..state.session import Session
from ..view import PlotView
from ..widgets.basic import button, escape_mnemonics, tooltip
from ..widgets.drawing import LabelPlacer
from ..widgets.figure import class_entries
from ..widgets.layouts import column, row
from ..widgets.theme import theme
from .boundary_plot import BoundaryPlot, ModelLayers

_MAX_PANELS = 9


class _SmallPlot(BoundaryPlot):
    """A boundary plot with no readout, which acts as a button."""

    clicked = Signal()
    title = ""  # for an exported picture, which has no room for the panel's own

    def draw_into(self, painter: QPainter, place: QRectF) -> None:
        super().draw_into(painter, place.adjusted(0, 16 * bool(self.title), 0, 0))
        if self.title:
            corner = place.topLeft() + QPointF(4, 10)
            painter.save()
            needed = painter.fontMetrics().horizontalAdvance(self.title) + 24
            if needed > place.width():  # a label that does not fit would be left out
                font = painter.font()
                font.setPointSizeF(font.pointSizeF() * place.width() / needed)
                painter.setFont(font)
            LabelPlacer(painter, place).write(self.title, np.array(corner.toTuple()), theme().text)
            painter.restore()

    def readout_lines(self, pointer: QPointF) -> list[str]:
        return []

    def click_at(self, pixel: QPointF, event: QMouseEvent) -> None:
        self.clicked.emit()


class _Panel(QWidget):
    """A small boundary plot under a title. A click on either chooses the panel."""

    chosen = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._drawn: tuple[Problem | None, Axes] | None = None
        self.title = button("Enlarge", "Enlarge this", self.chosen.emit, "link")
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.plot = _SmallPlot(session.jobs, small=True)
        self.plot.box.setMouseEnabled(False, False)
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.plot.clicked.connect(self.chosen)
        self._layers = ModelLayers()
        self.setLayout(column(row(self.title, margins=(10, 0, 0, 0)), self.plot, spacing=0, tall=1))

    def show_model(self, problem: Problem | None, axes: Axes, layers: ModelLayers) -> None:
        """Draw a problem's rows on these axes, with a model of it."""
        jobs, self._layers = self.session.jobs, layers
        if self._drawn != (problem, axes):
            self._drawn = problem, axes
            jobs.cancel(id(self))
            self.plot.show_plane(None)
            if problem:
                quick = len(problem.table_rows) < 50_000
                jobs.submit(
                    id(self), lambda _: plane_of(problem, axes), self._show_plane, quick=quick
                )
        model, drawn = layers.model, self.plot.layers
        # Six plots take longer than a frame, and late in a run they hardly move.
        may_skip = self.session.activity == "training" and layers.slice_values == drawn.slice_values
        if not (may_skip and model and drawn.model and model.looks_like(drawn.model)):
            self.plot.show_layers(layers)

    def _show_plane(self, plane: Plane) -> None:
        self.plot.show_plane(plane)
        self.plot.show_layers(self._layers)


Panel = TypeVar("Panel", bound=_Panel)


class _PanelGrid(PlotView, Generic[Panel]):
    """A view with a grid of small plots."""

    def __init__(self, session: Session, make_panel: Callable[[], Panel]) -> None:
        super().__init__(session)
        self.panels: list[Panel] = []
        self._make_panel, self._count = make_panel, 0
        self._grid = QGridLayout()
        self._grid.setSpacing(4)
        self._arrangement: object = None
        self.lay_out([], self._grid)

    def show_setup(self) -> None:
        self.legend.show_entries(class_entries(self.session.problem))
        for panel in self.panels:
            panel.plot.show_plane(panel.plot.plane)  # the theme may have changed

    def shown_panels(self, count: int) -> list[Panel]:
        """Those of `count` panels that exist. Others are added one at a time, so nothing stalls."""
        self._count, jobs = count, self.session.jobs
        if len(self.panels) < count and jobs.progress(self) is None:
            self.panels.append(self._make_panel())
            jobs.submit(self, lambda _: None, lambda _: self.refresh())
        self._arrange()
        return self.panels[:count]

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _arrange(self) -> None:
        count = max(self._count, 1)

        def side(across: int) -> float:
            return min(self.width() / across / 1.25, self.height() / ceil(count / across))

        across = max(range(1, count + 1), key=side)
        if self._arrangement == (arrangement := (across, self._count, len(self.panels))):
            return
        self._arrangement = arrangement
        for n in range(_MAX_PANELS):  # so that each has its final size from the start
            self._grid.setColumnStretch(n, n < across)
            self._grid.setRowStretch(n, n * across < count)
        for n, panel in enumerate(self.panels):
            self._grid.addWidget(panel, *divmod(n, across))
            panel.setVisible(n < self._count)


class PairPanel(_Panel):
    """The panel of one pair of features."""

    pair: Pair = (0, 0)
    has_lowest_cost = False

    def show_pair(self, pair: Pair) -> None:
        self.pair = pair
        x, y = (self.session.table.columns[feature].name for feature in pair)
        self.title.setAccessibleName(f"Enlarge {x} against {y}")
        self.title.setToolTip(tooltip(f"Enlarge {x} against {y}"))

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
        problem: Problem | None = session.problem
        slice_values = session.selection.slice
        if session.setup.on_pair:
            problem, slice_values = run_state.snapshot.problem if run_state else None, {}
        layers = ModelLayers(run_state.evaluation if run_state else None, slice_values=slice_values)
        self.show_model(problem, self.pair, layers)

    def _title_text(self, run_state: RunState | None) -> str:
        setup, frame = self.session.setup, self.session.frame
        if run_state and setup.on_pair and run_state.snapshot.step:
            return f"{'★ ' if self.has_lowest_cost else ''}{_accuracies(run_state.evaluation)}"
        if frame and setup.features_for(self.pair) in frame.refused:
            return "Cannot train: click for why"
        return "Enlarge"


def _accuracies(evaluation: Evaluation) -> str:
    tested = f", test {percent(evaluation.test)}" if evaluation.test.n_rows else ""
    return f"train {percent(evaluation.train)}{tested}"


class PairsView(_PanelGrid[PairPanel]):
    """The All pairs view: a panel for each of the most informative pairs of features."""

    def __init__(self, session: Session, enlarged: Callable[[], None]) -> None:
        super().__init__(session, self._new_panel)
        self._enlarged = enlarged

    def show_frame(self) -> None:
        setup = self.session.setup
        shown, possible = len(self.session.prepared.pairs), comb(len(setup.task.features), 2)
        which = f"The {shown} most informative of {possible:,} pairs. " if possible > shown else ""
        where = "held as for the boundary" if self.session.selection.slice else "at their means"
        what = f"Each panel is a slice of the one model, with the other features {where}."
        if setup.on_pair:
            what = "Each pair trains a model of its own."
        panels = self.shown_panels(shown)
        for panel, pair in zip(panels, self.session.prepared.pairs, strict=False):
            panel.show_pair(pair)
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

    def _new_panel(self) -> PairPanel:
        panel = PairPanel(self.session)
        panel.chosen.connect(lambda: self._enlarge(panel.pair))
        return panel

    def _enlarge(self, pair: Pair) -> None:
        self.session.enlarge(pair)
        self._enlarged()


class RunPanelsView(_PanelGrid[_Panel]):
    """The Small multiples view: a labelled panel for the current run and each one compared."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, self._new_panel)
        self._runs: list[Pin] = []

    def show_frame(self) -> None:
        pins = self.session.pins
        if (current := pins.current) is None:
            return
        runs = [current, *pins.others]
        names = [pin.name for pin in runs]
        if pins.race:
            names[0] = name_among(pins.race, current.snapshot)
        differences = describe_differences(runs)
        order = sorted(range(len(runs)), key=lambda n: place_in_race(pins.race, runs[n]))
        self._runs = [runs[n] for n in order[:_MAX_PANELS]]
        for panel, n in zip(self.shown_panels(len(self._runs)), order, strict=False):
            pin, name = runs[n], names[n]
            if not pins.race and len(runs) > 1:
                name = f"{name} ({differences[n]})"
            scores = f": {_accuracies(pin.evaluation)}" if pin.snapshot.step else ""
            panel.plot.title = name + scores
            panel.title.setText(escape_mnemonics(panel.plot.title))
            panel.title.setAccessibleName(f"Restore {names[n]}")
            is_same_table = pin.problem.table is self.session.table
            axes = self.session.prepared.axes if is_same_table else pin.saved_run.setup.axes
            panel.show_model(
                pin.problem,
                axes or (pin.problem.task.features[0], None),
                ModelLayers(pin.evaluation),
            )
        if len(runs) == 1:
            self.explain("", "Pin a run, or start a race in Runs, to see each one's boundary here.")
        else:
            axes_titles = " and ".join(axis.column.name for axis in self.session.plane.axes)
            self.explain(
                f"Each run's decision boundary, over {axes_titles}.",
                "Click one to go back to that run.",
            )

    def _new_panel(self) -> _Panel:
        panel, place = _Panel(self.session), len(self.panels)
        for axis in panel.plot.axes.values():  # the caption names them, which leaves more room
            axis.hide()
        panel.chosen.connect(lambda: self._restore(self._runs[place]))
        return panel

    def _restore(self, pin: Pin) -> None:
        if not pin.is_current:
            self.session.restore(pin.saved_run)
