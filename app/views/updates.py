"""The Stochastic updates view: one mini-batch at a time, within an epoch."""

import time
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSlider

from logreg_core.arrays import Indices
from logreg_core.formatting import counted, plain_number
from logreg_core.optimizers import OPTIMIZERS
from logreg_core.training import Epoch, Snapshot, next_epoch

from ..controls.selection import ModelChoice
from ..state.jobs import LatestResult
from ..state.session import Session
from ..view import PlotView
from ..widgets.basic import accessible, button, label, set_value_silently
from ..widgets.drawing import draw_markers, draw_rows, faded
from ..widgets.figure import LegendEntry, class_entries
from ..widgets.layouts import hidden_when_presenting, row
from ..widgets.theme import theme
from .boundary_plot import BoundaryPlot, ComparedModel, ModelLayers

_QUICK_ROWS = 2000  # with fewer, the GUI thread works out an epoch
_MAX_MARKED = 500
_BATCHED = next(each for each in OPTIMIZERS.values() if each.uses_batches)


class BatchPlot(BoundaryPlot):
    """A boundary plot that marks the rows of one batch, and fades the others."""

    def __init__(self, session: Session) -> None:
        super().__init__(session.jobs, is_annotated=False)
        self.setAccessibleName("Batch plot")
        self.batch: Indices = np.empty(0, int)
        self.reset_requested.connect(self.show_everything)

    def draw_over_rows(self, painter: QPainter) -> None:
        if self.plane and len(rows := self.batch[:_MAX_MARKED]):
            painter.fillRect(self.box.rect(), faded(theme().card, 0.5))
            pixels, size = self.pixels_of(rows), 12 if len(rows) < 50 else 8
            draw_rows(painter, self.plane.problem, rows, pixels, size)
            draw_markers(painter, pixels, 0, "selected", 0.85 * size)


class UpdatesView(PlotView):
    """The boundary after each update of the next epoch, with that update's batch marked."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot = BatchPlot(session)
        self.epoch: Epoch | None = None
        self._position = 0  # the number of the epoch's updates that are applied
        self._first_position = 0  # in the epoch to come
        self._shown: tuple[object, int] | None = None  # the problem and its step
        self._began_at = 0.0
        self._epochs: LatestResult[tuple[Snapshot, int], Epoch] = LatestResult(
            session.jobs, lambda request, _: next_epoch(*request), self.refresh
        )
        tip = "Train on a few rows at a time"
        self._start = button(f"Use {_BATCHED.label.lower()} descent", tip, self._use_batches)
        self._next = button("Next update", "Update the weights from the next batch", self._advance)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        accessible(self.slider, "Update", "How many of this epoch's updates to apply")
        self.slider.valueChanged.connect(self._go_to)
        self.counter = label()
        buttons = hidden_when_presenting(row(self._start, self._next))
        controls = row(buttons, self.slider, self.counter, margins=(8, 0, 0, 0), wide=1)
        self.lay_out([ModelChoice(session, "Updates of", under_softmax=False)], self.plot, controls)
        session.jobs.ticked.connect(self._follow_the_clock)

    def show_setup(self) -> None:
        entries = class_entries(self.session.problem, with_rings=False)
        self.legend.show_entries([*entries, LegendEntry("in the batch", 0, "selected")])
        self.plot.show_plane(self.session.plane)

    def show_frame(self) -> None:
        session, run, model = self.session, self.session.snapshot, self.session.selection.model
        uses_batches, self.epoch = session.settings.optimizer_traits.uses_batches, None
        if run and uses_batches and not run.stopped[model]:
            quick = run.problem.train.n_rows * run.problem.n_models < _QUICK_ROWS
            self.epoch = self._epochs.result((run.problem, model), (run, model), quick)
        self._start.setVisible(not uses_batches)
        for each in (self._next, self.slider):
            each.setEnabled(self.epoch is not None)
        if self.epoch:
            self._show_update(self.epoch)
            return
        self.plot.batch, self._shown = np.empty(0, int), None
        self.plot.show_layers(ModelLayers(session.evaluation, slice_values=session.selection.slice))
        self.counter.clear()
        if run and uses_batches and run.stopped[model]:
            epochs, cost = counted(run.steps[model], "epoch"), plain_number(run.costs[model], 3)
            self.explain(f"After {epochs} the cost is {cost}.", "Reset goes back to the first.")
        else:
            self.explain(
                "" if uses_batches else "This optimizer uses all the rows for every update."
            )

    def _show_update(self, epoch: Epoch) -> None:
        session, number = self.session, epoch.run.steps[self.session.selection.model]
        if self._shown != (epoch.run.problem, number):
            self._shown, self._began_at = (epoch.run.problem, number), time.monotonic()
            self._position, self._first_position = self._first_position, 0
        at = self._position = min(self._position, len(epoch.batches))
        assert session.evaluation is not None
        before, after = (
            replace(session.evaluation.model, theta=epoch.thetas[n]) for n in (max(at - 1, 0), at)
        )
        evaluation = replace(session.evaluation, model=after, is_current=False)
        earlier = (ComparedModel("before", 0, before),) if at else ()
        self.plot.batch = epoch.batches[at - 1] if at else np.empty(0, int)
        self.plot.show_layers(ModelLayers(evaluation, None, session.selection.slice, earlier))
        self.slider.setMaximum(len(epoch.batches))
        set_value_silently(self.slider, at)
        self.counter.setText(f"epoch {number + 1:,}, update {at:,} of {epoch.n_updates:,}")
        if at:
            costs = (plain_number(cost, 3) for cost in epoch.costs[at - 1 : at + 1])
            batch = counted(len(self.plot.batch), "marked row")
            self.explain(f"An update from the {batch} takes the cost from {' to '.join(costs)}.")
        else:
            self.explain(
                f"One step of the run is an epoch of {counted(epoch.n_updates, 'update')}."
            )

    def _go_to(self, position: int) -> None:
        if position != self._position:
            self._position = position
            self.refresh()

    def _advance(self) -> None:
        if self.session.activity == "training":
            self.session.trainer.play(False)
        if self.epoch and self._position < len(self.epoch.batches):
            self._go_to(self._position + 1)
        else:
            self._first_position = 1
            self.session.trainer.step()

    def _use_batches(self) -> None:
        self.session.set(optimizer=_BATCHED.name, alpha=None)

    def _follow_the_clock(self) -> None:
        """During training, spread an epoch's updates over the time that the speed gives it."""
        if not (self.isVisible() and self.epoch and self.session.activity == "training"):
            self._began_at = time.monotonic()
            return
        share = (time.monotonic() - self._began_at) * self.session.trainer.speed.rate(
            self.epoch.run.step
        )
        self._go_to(int(min(1 + share * self.epoch.n_updates, len(self.epoch.batches))))
