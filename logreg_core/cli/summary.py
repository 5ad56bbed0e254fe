"""The output of `logreg summary`: what Explain shows, as text or as JSON."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from logreg_core.cli.output import aligned, checks_as_lines, fit_as_dict, paragraphs
from logreg_core.errors import InputError
from logreg_core.formatting import counted, percent_text, quoted
from logreg_core.model.analysis import Analysis
from logreg_core.model.effects import MAX_ROWS
from logreg_core.model.metrics import Metrics
from logreg_core.model.performance import brier_score, cheapest_threshold
from logreg_core.project.setup import ExplainOptions
from logreg_core.reports.explanation import MAX_EFFECTS, Explanation
from logreg_core.reports.headline import describe_predictors
from logreg_core.reports.performance import (
    NO_LOG_LOSS,
    cost_of_errors,
    describe_performance,
    held_out_rows,
    rates_table,
)
from logreg_core.reports.sentences import describe_rows
from logreg_core.reports.tables import counts_table, metric_text
from logreg_core.training.firth import why_not_firth

_INFLUENTIAL_ROWS = 5


def summary_as_dict(
    analysis: Analysis, options: ExplainOptions, folds: list[Metrics] | None
) -> dict[str, Any]:
    """The keys of `logreg fit --exact`, and those that a summary adds."""
    explanation = Explanation(analysis, options, analysis.settings.threshold)
    report = fit_as_dict(analysis.fit, folds)

    def cross_validated() -> dict[str, Any]:
        scores = analysis.cross_validated.metrics(explanation.threshold)._asdict()
        if analysis.cross_validated.is_separated:
            scores["log_loss"] = None
            report["notes"].append(NO_LOG_LOSS)
        return scores

    parts: dict[str, Callable[[], object]] = {
        "overview": lambda: [describe_predictors(explanation), _accuracy(explanation)],
        "odds_ratios": lambda: _odds_ratios_as_json(explanation),
        "cross_validated": cross_validated,
        "tests": lambda: [
            dict(zip(each._fields[:4], each, strict=False)) for each in analysis.tests
        ],
        "model_test": lambda: dict(zip(("chi2", "df", "p"), analysis.model_test[1:4], strict=True)),
        "best_threshold": lambda: (
            None
            if analysis.problem.family.is_joint
            else cheapest_threshold(analysis.held_out, *options.costs)
        ),
    }
    for name, compute in parts.items():
        try:
            report[name] = compute()
        except InputError as error:
            report[name] = [] if name in ("tests", "odds_ratios") else None
            report["notes"] += [] if str(error) in report["notes"] else [str(error)]
    return report


def _odds_ratios_as_json(explanation: Explanation) -> list[dict[str, Any]]:
    """The odds ratios of the text, which are for the chosen step of each number."""
    if explanation.analysis.is_separable:
        return []
    names = explanation.problem.classes.names
    with np.errstate(over="ignore"):
        return [
            {
                "positive": names[each.comparison.positive],
                "against": names[each.comparison.against],
                "term": ratio.name,
                "odds_ratio": float(np.exp(ratio.log_odds)),
                "interval": np.exp(ratio.interval).tolist(),
            }
            for each in explanation.of_each_class()
            for ratio in each.odds_ratios
        ]


def summary_as_lines(
    analysis: Analysis, options: ExplainOptions, has_costs: bool = False
) -> list[str]:
    """The summary as lines of text. A part that is withheld gives its reason instead.

    With `has_costs`, it gives the cheapest threshold even if both errors cost the same.
    """
    explanation = Explanation(analysis, options, analysis.settings.threshold)
    problem = analysis.problem
    performance = partial(
        _performance, has_costs=has_costs or options.costs != ExplainOptions.costs
    )
    opening = (
        f"{problem.table.name}: predicting {quoted(problem.classes.column.name)} from "
        f"{counted(len(problem.task.features), 'feature')}, on {describe_rows(problem)}."
    )
    parts = [[opening, *analysis.fit.notes, *checks_as_lines(analysis.fit.checks)]]
    for section in (_overview, _odds_ratios, _tests, _effects, performance, _diagnostics):
        try:
            parts.append(section(explanation))
        except InputError as error:
            parts.append([] if [str(error)] in parts else [str(error)])
    return paragraphs(parts)


def _accuracy(explanation: Explanation) -> str:
    try:
        return describe_performance(explanation)
    except InputError:
        return "Its accuracy on new rows cannot be measured."


def _overview(explanation: Explanation) -> list[str]:
    lines = [describe_predictors(explanation), _accuracy(explanation), *explanation.remarks]
    if explanation.analysis.statistics.unbounded_terms:
        option = "--l2 1" if why_not_firth(explanation.problem) else "--firth"
        lines.append(f"For finite estimates, use {option}.")
    return lines


def _odds_ratios(explanation: Explanation) -> list[str]:
    if explanation.analysis.is_separable:
        return []
    parts = []
    for each in explanation.of_each_class():
        parts.append([f"Odds ratios of {each.outcome}:", *aligned(each.odds_ratio_table)])
        parts.append(["Coefficients, in log-odds for 1 unit:", *aligned(each.coefficient_table)])
    return paragraphs(
        [*parts, [*filter(None, (explanation.goodness_of_fit, explanation.collinearity))]]
    )


def _tests(explanation: Explanation) -> list[str]:
    return ["Likelihood-ratio tests:", *aligned(explanation.tests_table)]


def _effects(explanation: Explanation) -> list[str]:
    if not explanation.ranking:
        return []
    analysis, problem, labels = explanation.analysis, explanation.problem, explanation.comparison
    rows = [["Feature", "Value", "Probability", "95% interval"]]
    for feature in list(explanation.ranking)[:MAX_EFFECTS]:
        effect = analysis.effect(feature, labels[::-1])
        (curve,), last = effect.curves, len(effect.values) - 1
        for n in range(last + 1) if effect.is_discrete else (0, last // 2, last):
            p = percent_text(curve.probabilities[n], 1)
            ends = dict.fromkeys(percent_text(each, 1) for each in curve.interval[:, n])
            rows.append(["" if n else effect.column.name, effect.text_of(n), p, " to ".join(ends)])
    is_sampled = analysis.margins(labels[::-1]).is_sampled
    among = f"{MAX_ROWS:,} random rows" if is_sampled else f"the {problem.noun}s"
    among += " of these two classes" if len(problem.classes.names) > 2 else ""
    return [f"Probability of {explanation.outcome}, averaged over {among}:", *aligned(rows, (0, 1))]


def _performance(explanation: Explanation, has_costs: bool) -> list[str]:
    scored, names = explanation.analysis.held_out, explanation.problem.classes.names
    confusion = scored.confusion(explanation.threshold)
    rates = rates_table(explanation, confusion)[0 if len(names) == 2 else -2 :]
    rates += [["AUC", metric_text(scored.auc)], ["Brier score", metric_text(brier_score(scored))]]
    lines = [f"Performance on {held_out_rows(explanation)}:", *aligned(rates)]
    lines += [NO_LOG_LOSS, ""] if scored.is_separated else [""]
    lines += aligned(counts_table(confusion.counts, names, "true ↓ predicted →"))
    return [*lines, cost_of_errors(explanation, scored)] if has_costs and len(names) == 2 else lines


def _diagnostics(explanation: Explanation) -> list[str]:
    if explanation.analysis.statistics.covariance is None:
        return []
    return [
        f"Most influential rows for {explanation.outcome}:",
        *aligned(explanation.influence_table(_INFLUENTIAL_ROWS), (1,)),
    ]
