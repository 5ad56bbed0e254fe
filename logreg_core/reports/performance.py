"""The sentences, rates and charts of a model's held-out predictions."""

import math
from typing import NamedTuple

from logreg_core.formatting import counted, percent_text, short_number, shortened
from logreg_core.model.metrics import ConfusionMatrix, ScoredRows
from logreg_core.model.performance import cheapest_threshold, histogram
from logreg_core.plotting.chart import XYChart
from logreg_core.plotting.performance_charts import (
    calibration_chart,
    precision_recall_chart,
    roc_chart,
    scores_chart,
)
from logreg_core.plotting.row_charts import ConfusionChart
from logreg_core.reports.explanation import LONGEST_NAME, Explanation
from logreg_core.reports.tables import Cells, metric_text

NO_LOG_LOSS = (
    "The log loss is withheld: some predictions are from a fit to separable rows, whose "
    "confidence has no limit."
)
_HISTOGRAM_BINS = 40


class PerformanceCharts(NamedTuple):
    """The charts and rates of held-out predictions at a threshold."""

    curves: tuple[XYChart, XYChart, XYChart]  # ROC, precision-recall and calibration
    scores: XYChart
    confusion: ConfusionChart
    rates: Cells


def held_out_rows(explanation: Explanation) -> str:
    """A phrase for the rows that performance is measured on."""
    problem = explanation.problem
    if not problem.test.n_rows:
        n_cases = explanation.analysis.cross_validated.n_cases
        some = (
            ""
            if n_cases == problem.train.n_cases
            else f"{n_cases:,} of the {problem.train.n_cases:,} "
        )
        why = "; the rest have a level that no other fold has" if some else ""
        return (
            f"{some}{problem.noun}s it has not seen ({explanation.analysis.folds:.0f}-fold "
            f"cross-validation{why})"
        )
    rows = f"the {counted(problem.test.n_cases, f'test {problem.noun}')}"
    condition = problem.task.test_where
    return f"{rows} ({shortened(problem.table.text_of(condition), 60)})" if condition else rows


def describe_performance(explanation: Explanation) -> str:
    """A sentence on the accuracy of held-out predictions, against the majority class's."""
    scored, classes = explanation.analysis.held_out, explanation.problem.classes
    confusion = scored.confusion(explanation.threshold)
    if (
        explanation.threshold != 0.5 and len(classes.names) == 2
    ):  # which gives up accuracy on purpose
        precision, recall, _ = confusion.precision_recall_f1()[:, 1]
        flagged = (
            ""
            if math.isnan(precision)
            else f", and is correct in {percent_text(precision)} of those that it flags"
        )
        return (
            f"On {held_out_rows(explanation)}, at a threshold of "
            f"{short_number(explanation.threshold)}, the "
            f"model finds {percent_text(recall)} of the {explanation.problem.noun}s with "
            f"{explanation.outcome}{flagged}."
        )
    # Test rows can have another majority than the training rows, and it is the harder baseline.
    sizes = confusion.counts.sum(axis=1)
    majority = scored.majority if sizes[scored.majority] == sizes.max() else int(sizes.argmax())
    shares = confusion.correct / confusion.n_rows, sizes[majority] / confusion.n_rows
    decimals = int(abs(shares[0] - shares[1]) < 0.03 or max(shares) > 0.9)
    accuracy, baseline = (percent_text(each, decimals) for each in shares)
    return (
        f"On {held_out_rows(explanation)}, the model is correct {accuracy} of the time, against "
        f"{baseline} for always predicting "
        f"{shortened(classes.titles[majority], LONGEST_NAME)}."
    )


def about_performance(explanation: Explanation) -> str:
    """Sentences on the rows that performance is measured on, and on what it leaves out."""
    scored = explanation.analysis.held_out
    sentences = [f"Measured on {held_out_rows(explanation)}."]
    if len(titles := scored.classes.titles) > 2:
        positive = shortened(titles[explanation.comparison.positive], LONGEST_NAME)
        sentences.append(
            "The likeliest class is predicted, so there is no threshold. The rates are for "
            f"{positive} against the rest."
        )
    else:
        sentences.append(f"A positive is {explanation.outcome}.")
    return " ".join([*sentences, NO_LOG_LOSS] if scored.is_separated else sentences)


def performance_charts(explanation: Explanation) -> PerformanceCharts:
    """The charts and rates of the held-out predictions, at the explanation's threshold."""
    scored, label, threshold = (
        explanation.analysis.held_out,
        explanation.comparison.positive,
        explanation.threshold,
    )
    confusion, classes = scored.confusion(threshold), explanation.problem.classes
    curves = (
        roc_chart(scored, label, confusion, threshold),
        precision_recall_chart(scored, label, confusion, threshold),
        calibration_chart(scored, label),
    )
    return PerformanceCharts(
        curves=curves,
        scores=scores_chart(
            scored, label, histogram(scored, label, _HISTOGRAM_BINS), confusion, threshold
        ),
        confusion=ConfusionChart(
            "Confusion matrix", classes.names, confusion.counts, explanation.problem.noun
        ),
        rates=rates_table(explanation, confusion),
    )


def rates_table(explanation: Explanation, confusion: ConfusionMatrix) -> Cells:
    """Sensitivity, specificity and the rest, for the positive class of the comparison."""
    label, scored = explanation.comparison.positive, explanation.analysis.held_out
    precision, recall, _ = confusion.precision_recall_f1()[:, label]
    rates = {
        "Sensitivity (recall)": recall,
        "Specificity": 1 - confusion.false_positive_rates()[label],
        "Precision": precision,
        "Accuracy": confusion.correct / confusion.n_rows,
    }
    return [
        *([name, percent_text(rate, 1)] for name, rate in rates.items()),
        ["Log loss", "–" if scored.is_separated else metric_text(scored.log_loss)],
    ]


def cost_of_errors(explanation: Explanation, scored: ScoredRows) -> str:
    """A sentence on the cheapest threshold for the costs of a miss and of a false alarm."""
    miss, false_alarm = explanation.options.costs
    best = cheapest_threshold(scored, miss, false_alarm)

    def cost(threshold: float) -> str:
        (_, false_alarms), (misses, _) = scored.confusion(threshold).counts
        return f"{(miss * misses + false_alarm * false_alarms) / scored.n_cases:,.4g}"

    opening = (
        f"If a miss costs {short_number(miss)} and a false alarm {short_number(false_alarm)}, "
        "the best "
        f"threshold on these {explanation.problem.noun}s is {short_number(best)}, where errors "
        "cost "
        f"{cost(best)} a {explanation.problem.noun}"
    )
    other = 0.5 if best == explanation.threshold else explanation.threshold
    return (
        f"{opening}."
        if best == other
        else f"{opening}, against {cost(other)} at {short_number(other)}."
    )
