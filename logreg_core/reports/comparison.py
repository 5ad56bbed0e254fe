"""Several models side by side: their fit, their cross-validated scores and tests between them."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from logreg_core.errors import InputError
from logreg_core.formatting import listed, p_text, short_number
from logreg_core.model.analysis import Analysis
from logreg_core.model.likelihood_ratio import has_same_cases, nested_test
from logreg_core.plotting.chart import XYChart
from logreg_core.plotting.model_charts import compared_forest_plot
from logreg_core.plotting.performance_charts import compared_roc_chart
from logreg_core.plotting.row_charts import RowChart
from logreg_core.reports.explanation import Explanation
from logreg_core.reports.performance import NO_LOG_LOSS
from logreg_core.reports.tables import Cells, metric_text

_HEADINGS = "Model", "Rows", "Parameters", "AIC", "CV log loss", "CV AUC", "Likelihood-ratio test"
_MAX_NAMED = 12


class ModelComparison(NamedTuple):
    """A table with a row for each model, remarks on it, and their odds ratios and ROC curves."""

    table: Cells
    remarks: list[str]
    forest: RowChart
    roc: XYChart


def _feature_names(analysis: Analysis) -> list[str]:
    task = analysis.task
    return list(map(analysis.table.name_of, (*((n,) for n in task.features), *task.interactions)))


def describe_model(analysis: Analysis, first: tuple[str, Analysis] | None = None) -> str:
    """A model's features, and whatever else about it is not the default.

    A long list of features is given by how it differs from that of the `first` of some models.
    """
    table, task, settings = analysis.table, analysis.task, analysis.settings
    names = _feature_names(analysis)
    features = listed(names, _MAX_NAMED)
    if first and first[1] is not analysis and len(names) > _MAX_NAMED:
        others = _feature_names(first[1])
        changes = {
            "with": [n for n in names if n not in others],
            "without": [n for n in others if n not in names],
        }
        features = ", ".join(
            [
                f"the features of {first[0]}",
                *(f"{word} {listed(each)}" for word, each in changes.items() if each),
            ]
        )
    parts = [f"{table.columns[task.target].name} on {features}"]
    if first:
        kinds = {each.name: each.kind for each in first[1].table.columns}
        columns = (table.columns[n] for n in task.features)
        parts += [f"{c.name} as a {c.kind}" for c in columns if kinds.get(c.name, c.kind) != c.kind]
    parts += [f"degree {settings.degree}"] if settings.degree > 1 else []
    parts += [
        f"{name} λ = {short_number(value)}"
        for name, value in (("L1", settings.l1), ("L2", settings.l2))
        if value
    ]
    parts += ["Firth's method"] if analysis.firth else []
    parts += ["class weights"] if settings.class_weight != "none" else []
    parts += ["missing values imputed"] if settings.missing == "fill" else []
    parts += [f"where {table.text_of(task.where)}"] if task.where else []
    parts += [f"tested where {table.text_of(task.test_where)}"] if task.test_where else []
    return "; ".join(parts)


def compare_models(models: Mapping[str, Explanation]) -> ModelComparison:
    """Compare named models. Each is tested against the largest other that is nested in it."""
    analyses = {name: each.analysis for name, each in models.items()}
    rows, remarks, curves = [list(_HEADINGS)], [], {}
    for name, analysis in analyses.items():
        statistics, problem, scores = analysis.statistics, analysis.problem, [math.nan] * 2
        try:
            scored = analysis.cross_validated
            scores = [math.nan if scored.is_separated else scored.log_loss, scored.auc]
            remarks += [NO_LOG_LOSS] if scored.is_separated and NO_LOG_LOSS not in remarks else []
            curves[name] = scored, problem.classes.positives.index(models[name].comparison.positive)
        except InputError as error:
            remarks.append(f"{name} has no cross-validation. {error}")
        has_aic = statistics.covariance is not None and not analysis.firth
        if not has_aic:
            remarks.append(
                f"{name} has no AIC or test, which need a finite maximum-likelihood fit."
            )
        sizes = (
            f"{problem.train.n_cases:,}",
            f"{statistics.parameters:,}" if statistics.parameters else "–",
        )
        aic = f"{statistics.aic:,.1f}" if has_aic else "–"
        rows.append(
            [name, *sizes, aic, *map(metric_text, scores), _test_against_others(analysis, analyses)]
        )
    first, *others = analyses.values()
    if not all(has_same_cases(first.problem, each.problem) for each in others):
        remarks.insert(
            0,
            "These models differ in their rows or classes, so their AICs cannot be compared, and "
            "their "
            "scores only roughly. If missing values are the cause, impute them or filter them out.",
        )
    outcomes = {each.outcome for each in models.values()}
    title = (
        f"Odds ratios of {outcomes.pop()}"
        if len(outcomes) == 1
        else "Odds ratios, of different outcomes"
    )
    forest = compared_forest_plot(title, {name: each.odds_ratios for name, each in models.items()})
    return ModelComparison(rows, remarks, forest, compared_roc_chart(curves, list(models)))


def _test_against_others(analysis: Analysis, analyses: Mapping[str, Analysis]) -> str:
    if analysis.is_separable:
        return "–"
    tests = {
        name: nested_test(each.fit.optimum, analysis.fit.optimum)
        for name, each in analyses.items()
        if each is not analysis
    }
    found = [(test, name) for name, test in tests.items() if test]
    if not found:
        return "–"
    test, name = min(found, key=lambda each: each[0].df)
    p = p_text(test.p)
    return (
        f"against {name}: χ² = {test.chi2:,.2f} on {test.df} df, p "
        f"{p if p.startswith('<') else f'= {p}'}"
    )
