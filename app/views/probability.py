"""The Odds, Likelihood and Calibration views, which show what the probabilities mean."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from logreg_core.errors import ProgressCallback
from logreg_core.plotting import CaptionedChart, calibration_of, likelihood_chart, odds_charts

from ..controls.selection import ModelChoice
from ..state.jobs import LatestResult
from ..state.session import Session
from ..view import PlotView
from ..widgets.charts import FittedChartView

_QUICK_CELLS = 300_000  # below this size, the GUI thread makes the chart


class _LiveChartView(PlotView):
    """A chart that `make` builds from the current model, score and x axis, and any switches."""

    def __init__(self, session: Session, name: str, make: Callable[..., CaptionedChart]) -> None:
        super().__init__(session)
        self.chart = FittedChartView(f"{name} chart")

        def work(request: tuple[Any, ...], _: ProgressCallback) -> CaptionedChart:
            model, slice_values, *options = request
            return make(replace(model, slice_values=slice_values), *options)

        self._charts = LatestResult(session.jobs, work, self.refresh)

    def show_frame(self) -> None:
        session, selection, found = self.session, self.session.selection, None
        if evaluation := session.evaluation:
            model = evaluation.model
            switches = (each.isChecked() for each in self.switches.values())
            options = selection.score, session.plane.x, *switches
            quick = session.problem.train.x.size < _QUICK_CELLS
            request = model, selection.slice, *options
            found = self._charts.result((model.problem, options), request, quick)
        self.chart.show_chart(found.chart if found else "")
        if found:
            self.explain(found.caption)


class OddsView(_LiveChartView):
    """One feature on the probability, odds and log-odds scales, with the least-squares line."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Odds", odds_charts)
        boxes = {
            "least-squares": self.switch(
                "least squares", "Least squares", "Linear regression of the labels on this feature"
            ),
            "odds": self.switch("odds", "Odds and log-odds", "Show the other two scales as well"),
        }
        self.switches.update(boxes)
        for each in boxes.values():
            each.setChecked(True)
        self.lay_out([ModelChoice(session, "Odds of"), *boxes.values()], self.chart)


class LikelihoodView(_LiveChartView):
    """Each training row's probability of its own label, and their product."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Likelihood", likelihood_chart)
        self.lay_out([ModelChoice(session, "Likelihood of", under_softmax=False)], self.chart)


class CalibrationView(_LiveChartView):
    """The observed rate of a class against its predicted probability."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Calibration", calibration_of)
        self.lay_out([ModelChoice(session, "Calibration of")], self.chart)
