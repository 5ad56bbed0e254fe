"""The Predict view: the probability for values that the user gives, and what each one adds."""

from collections.abc import Callable

from logreg_core.model import FeatureInput
from logreg_core.reports import Explanation, PredictionReport

from ...controls.selection import RowEditor
from ...state.explain import Explainer
from ...widgets.basic import button, label
from ...widgets.charts import ChartView
from ...widgets.layouts import column, framed, hidden_when_presenting, row
from .page import ExplainView


class PredictionView(ExplainView):
    """An editor for one row, beside its probabilities and its waterfall."""

    def __init__(self, explainer: Explainer, score_a_file: Callable[[], None]) -> None:
        super().__init__(explainer)
        self._inputs: object = None
        self.editor = RowEditor(self.session, self._set)
        self.sentence = label(name="lead", wrap=True)
        self.probabilities, self.waterfall = (
            ChartView("Predicted probabilities"),
            ChartView("Waterfall"),
        )
        score = button("Score a file…", "Predict every row of another file", score_a_file)
        form = framed(column(label("Values", "heading"), self.editor, None))
        form.setFixedWidth(self.fontMetrics().horizontalAdvance("n") * 42)
        charts = column(self.probabilities, self.waterfall, spacing=14)
        charts.setStretch(1, 1)
        top = row(self.sentence, hidden_when_presenting(score), wide=0)
        self.lay_out(
            top, row(form, charts, spacing=28, margins=(0, 8, 0, 0), wide=1), stretches=(0, 1)
        )
        self._form = self.section("Fitting the model", (form,), self._show_form)
        self._prediction = self.section(
            "Fitting the model", (self.sentence, self.probabilities, self.waterfall), self._show
        )

    def request(self) -> None:
        given = self.explainer.new_row

        def predict(explanation: Explanation) -> PredictionReport:
            inputs = explanation.analysis.inputs
            return explanation.predict({each.feature: each.chosen(given) for each in inputs})

        self.compute(self._form, lambda explanation: explanation.analysis.inputs)
        self.compute(self._prediction, predict, given)
        self.editor.show_values(given)

    def _show_form(self, inputs: list[FeatureInput]) -> None:
        if inputs is not self._inputs:
            self._inputs = inputs
            self.editor.show_inputs(inputs)
            self.editor.show_values(self.explainer.new_row)

    def _show(self, report: PredictionReport) -> None:
        self.sentence.setText(report.sentence)
        self.probabilities.show_chart(report.probabilities)
        self.waterfall.show_chart(report.waterfall)

    def _set(self, feature: int, value: float) -> None:
        if self.session.notice and self.session.notice.is_error:  # of an earlier value
            self.session.notify(None)
        self.explainer.set_new_row({**self.explainer.new_row, feature: value})
