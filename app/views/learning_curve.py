"""The Learning curve view: the optimum's accuracy against the number of training rows."""

from functools import partial

from PySide6.QtGui import QHideEvent

from logreg_core.errors import InputError
from logreg_core.model import LearningCurve, compute_learning_curve
from logreg_core.plotting import learning_curve_chart

from ..state.session import Session
from ..view import PlotView
from ..widgets.charts import FittedChartView


class LearningCurveView(PlotView):
    """The learning curve of the current problem, which is computed in the background."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.chart = FittedChartView("Learning curve chart")
        self.curve: LearningCurve | None = None
        self._computed_for: object = None
        self.lay_out([], self.chart)

    def show_setup(self) -> None:
        problem, settings = self.session.problem, self.session.settings
        if self._computed_for == (inputs := (problem, settings.threshold, settings.seed)):
            return
        self._computed_for, self.curve = inputs, None
        self.chart.setEnabled(self.chart.chart is None)  # the earlier curve stays, dimmed
        if self.chart.chart is None:
            self.chart.show_chart("Fitting samples of each size…")
        self.session.jobs.submit(
            self,
            partial(compute_learning_curve, *inputs),
            self._show,
            self._refuse,
            title="Computing the learning curve",
            stopped=lambda: self._refuse(
                InputError("Cancelled. It starts again when a setting changes.")
            ),
        )

    def hideEvent(self, event: QHideEvent) -> None:
        if self.session.jobs.progress(self) is not None:
            self.session.jobs.cancel(self)
            self._computed_for = None
            self.invalidate()

    def _show(self, curve: LearningCurve) -> None:
        self.curve = curve
        self.chart.setEnabled(True)
        self.chart.show_chart(learning_curve_chart(curve, self.session.problem.noun))
        self.explain(
            f"Each point is the mean of {len(curve.training)} fits to the optimum, not this run. "
            "Each fit is validated on a fifth of the training rows, held out. Bands: ± one "
            "standard deviation."
        )

    def _refuse(self, error: InputError) -> None:
        self.chart.setEnabled(True)
        self.chart.show_chart(str(error))
        self.explain("")
