"""The HTML report of a model: one page with SVG plots, and no scripts or external resources."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from html import escape

import numpy as np

from logreg_core.data.summary import about_values
from logreg_core.errors import InputError
from logreg_core.formatting import counted, listed, quoted, short_number
from logreg_core.model.fit import Fit
from logreg_core.plotting.chart import ChartGrid
from logreg_core.plotting.plane import Plane
from logreg_core.project.setup import ExplainOptions
from logreg_core.reports.comparison import compare_models, describe_model
from logreg_core.reports.explanation import Explanation
from logreg_core.reports.headline import describe_predictors
from logreg_core.reports.performance import (
    about_performance,
    cost_of_errors,
    describe_performance,
    performance_charts,
)
from logreg_core.reports.run_plots import run_plots
from logreg_core.reports.sentences import (
    describe_collinearity,
    describe_contrast,
    describe_fit,
    describe_references,
    describe_rows,
    describe_split,
    remarks_on,
    why_stopped,
)
from logreg_core.reports.svg import as_svg
from logreg_core.reports.tables import (
    STATISTICS_HEADINGS,
    Cells,
    confusion_table,
    fit_metrics_table,
    has_every_coefficient,
    statistics_table,
    weights_table,
)
from logreg_core.settings import OPTIONS

_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; overflow-wrap: anywhere; }
body { max-width: 62em; margin: 2em auto; padding: 0 1em; }
h2 { margin: 1.6em 0 0.4em; border-bottom: 1px solid #d7dce3; }
table { border-collapse: collapse; margin: 0.6em 0; font-variant-numeric: tabular-nums; }
th, td { padding: 0.2em 0.8em; text-align: right; border-bottom: 1px solid #eceff3; }
th, figcaption { color: #616c7c; font-weight: normal; }
.words th, .words td, th:first-child, td:first-child { text-align: left; }
figure { display: inline-block; vertical-align: top; width: 30em; max-width: 100%; margin: 0; }
figcaption { margin: 0 1.5em 0 5.5em; font-size: 90%; }
figure svg { font-size: 12px; }
body > svg { display: block; margin: 1.2em 0; break-inside: avoid; }
.lead { font-size: 125%; font-weight: 600; margin-bottom: 0.3em; }
.note { color: #616c7c; }
</style>
"""

_WIDTH, _INFLUENTIAL_ROWS, _MAX_FOREST_ROWS = 900, 5, 200


def html_report(
    explanation: Explanation, run: tuple[Fit, Plane] | None, kept: Mapping[str, Explanation]
) -> str:
    """The HTML page of a model, of any models `kept` beside it, and of a training run if given."""
    analysis = explanation.analysis
    column = analysis.table.columns[analysis.task.target]
    title = f"Predicting {quoted(column.name)} in {analysis.table.name}"
    sections: dict[str, list[Callable[[Explanation], str]]] = {
        "Overview": [_sentences, _brief_forest, _overview_effects],
        "How well it predicts": [_performance],
        "The model in detail": [_details, _tests, _influence],
        "Models compared": [partial(_comparison, kept)] if kept else [],
        "Data": [_data],
    }
    body = ""
    for name, parts in sections.items():
        contents = dict.fromkeys(_or_reason(part, explanation) for part in parts)
        body += _tag("h2", name) + "".join(contents) if parts else ""
    if run:
        fit, plane = run
        body += _tag("h2", "The training run") + _tag(
            "p", f"It has {describe_split(fit.problem, ' and ')}."
        )
        body += (
            _verdicts(fit)
            + run_plots(fit, plane)
            + _coefficients(fit)
            + _tag("h3", "Settings")
            + _settings(fit)
        )
    return f"{_HEAD}{_tag('title', title)}{_tag('h1', title)}{body}</html>\n"


def html_of_model(explanation: Explanation) -> str:
    """The main parts of a model's report, to go inside another page."""
    parts = _sentences, _brief_forest, _overview_effects, _coefficient_tables, _tests
    return "".join(dict.fromkeys(_or_reason(part, explanation) for part in parts))


def html_of_run(fit: Fit, plane: Plane) -> str:
    """A run's verdicts, metrics, plots and coefficients, to go inside another page."""
    name, split = quoted(fit.problem.classes.column.name), describe_split(fit.problem, " and ")
    opening = f"Predicting {name}, with {split}"
    warnings = _notes(check.sentence for check in fit.checks if check.outcome != "note")
    plots = run_plots(fit, plane)
    return _tag("h3", opening) + warnings + _verdicts(fit) + plots + _coefficients(fit)


def _coefficient_tables(explanation: Explanation) -> str:
    return "".join(map(_coefficient_table, explanation.of_each_class()))


def _coefficient_table(explanation: Explanation) -> str:
    title = f"Coefficients of {explanation.outcome}, in log-odds for 1 unit"
    return _tag("h3", title) + _cells(explanation.coefficient_table)


def _or_reason(part: Callable[[Explanation], str], explanation: Explanation) -> str:
    try:
        return part(explanation)
    except InputError as error:
        return _notes([str(error)])


def _sentences(explanation: Explanation) -> str:
    lead = f'<p class="lead">{escape(describe_predictors(explanation))}</p>'
    performance = _or_reason(lambda each: _tag("p", describe_performance(each)), explanation)
    warnings = (
        check.sentence for check in explanation.analysis.fit.checks if check.outcome != "note"
    )
    return lead + performance + _notes([*warnings, *explanation.remarks])


def _brief_forest(explanation: Explanation) -> str:
    forest = explanation.forest(is_brief=True)
    forest = replace(forest, overflow="and {:,} more, in the details below")
    meaning = (
        "An odds ratio above 1 goes with higher odds, and one below 1 with lower odds. These are "
        "associations, and need not be causes."
    )
    return as_svg(forest, _WIDTH, 75 + 26 * min(len(forest.rows), 12)) + _notes([meaning])


def _overview_effects(explanation: Explanation) -> str:
    effects = explanation.overview_effects(is_brief=False)
    return as_svg(replace(effects, narrowest=_WIDTH / 3.5, shortest=210), _WIDTH)


def _performance(explanation: Explanation) -> str:
    view = performance_charts(explanation)
    curves = ChartGrid("", view.curves, narrowest=_WIDTH / 3.5, shortest=270)
    rows = ChartGrid("", [view.scores, view.confusion], narrowest=_WIDTH / 2.5, shortest=270)
    costs = explanation.options.costs != ExplainOptions().costs and len(view.confusion.names) == 2
    sentences = [about_performance(explanation)]
    sentences += [cost_of_errors(explanation, explanation.analysis.held_out)] if costs else []
    names, figures = zip(*view.rates, strict=True)
    return (
        _paragraphs(sentences)
        + _table(names, [figures])
        + as_svg(rows, _WIDTH)
        + as_svg(curves, _WIDTH)
    )


def _details(explanation: Explanation) -> str:
    html = ""
    for each in explanation.of_each_class():
        is_short = len(each.odds_ratios) <= _MAX_FOREST_ROWS
        html += as_svg(each.forest(), _WIDTH) if is_short else _cells(each.odds_ratio_table)
        html += _coefficient_table(each)
    return html + _paragraphs(
        [
            describe_references(explanation.problem),
            explanation.goodness_of_fit,
            explanation.collinearity,
        ]
    )


def _tests(explanation: Explanation) -> str:
    return _tag("h3", "Likelihood-ratio tests") + _cells(explanation.tests_table)


def _influence(explanation: Explanation) -> str:
    if explanation.analysis.statistics.covariance is None:
        return ""
    return _tag("h3", "Most influential rows") + _cells(
        explanation.influence_table(_INFLUENTIAL_ROWS)
    )


def _comparison(kept: Mapping[str, Explanation], explanation: Explanation) -> str:
    models = {**kept, "This model": explanation}
    compared = compare_models(models)
    first = next((name, each.analysis) for name, each in models.items())
    described = [
        f"{name}: {describe_model(each.analysis, first)}." for name, each in models.items()
    ]
    return (
        _paragraphs(described)
        + _cells(compared.table)
        + _notes(compared.remarks)
        + as_svg(compared.forest, _WIDTH)
    )


def _verdicts(fit: Fit) -> str:
    run = fit.snapshot
    names = fit.problem.model_titles if fit.problem.n_models > 1 else ["The model"]
    lines = []
    for n, name in enumerate(names):
        why = (
            "was solved exactly"
            if fit.solved
            else why_stopped(run.stopped[n] or "user", run.steps[n])
        )
        lines.append(f"{name} {why}. {fit.verdicts[n].sentence}")
    tables = fit_metrics_table(fit), confusion_table(fit.evaluation)
    return _paragraphs(lines) + "".join(map(_cells, tables))


def _run_coefficients(fit: Fit) -> str:
    """The run's own coefficients, unless the tables of statistics already give just those."""
    if fit.is_at_optimum and has_every_coefficient(fit.statistics):
        return ""
    sentences = ["Of this run, in original units."]
    if with_contrasts := next((each for each in fit.statistics if each.contrasts), None):
        model, names = fit.comparable_model, np.array(fit.terms)
        if fit.problem.family.is_joint:
            reference = fit.problem.classes.title_of(with_contrasts.contrasts[0].against)
            sentences.append(f"Each class is measured from {reference}.")
        if model.theta[:, np.isin(names, with_contrasts.collinear_terms)].any():
            sentences.append(describe_collinearity(with_contrasts))
        elif with_contrasts.collinear_terms:
            sentences.append("A collinear term's weight is added to the terms that make it.")
        if not fit.is_at_optimum:
            sentences.append("They differ from the optimum's below by what the run had left to go.")
    headings, *rows = weights_table(fit.comparable_model, "Term")
    return _tag("p", " ".join(sentences)) + _table(headings, rows)


def _coefficients(fit: Fit) -> str:
    problem, html = fit.problem, _run_coefficients(fit)
    for name, statistics in zip(problem.model_titles, fit.statistics, strict=True):
        for contrast in statistics.centred_contrasts:
            pair = describe_contrast(contrast, problem)
            html += _tag("h3", f"{pair}, at the optimum on {describe_rows(problem)}")
            html += _table(STATISTICS_HEADINGS, statistics_table(contrast, statistics, problem))
        if statistics.contrasts:
            html += _tag("p", describe_fit(statistics))
        html += _paragraphs(f"{name}: {each}" for each in remarks_on(statistics, problem))
    return html + _paragraphs([describe_references(problem)])


def _data(explanation: Explanation) -> str:
    fit = explanation.analysis.fit
    problem = fit.problem
    table, classes = problem.table, problem.classes
    rows_in_file = counted(table.n_rows // table.rows_per_group, "row")
    sizes = f"The table has {rows_in_file}, and the model is fitted on {describe_rows(problem)}."
    class_sizes = zip(classes.column.levels, classes.counts, strict=True)
    counts = listed((f"{name} ({n:,})" for name, n in class_sizes), 100)
    columns = (table.columns[feature] for feature in problem.task.features)
    rows = [[each.name, each.kind, f"{each.n_missing:,}", about_values(each)] for each in columns]
    notes = (check.sentence for check in fit.checks if check.outcome == "note")
    opening = _paragraphs([sizes, f"The classes are {counts}.", *problem.notes, *notes])
    return opening + _table(
        ["Feature", "Kind", "Missing", "Values, in all rows"], rows, is_text=True
    )


def _settings(fit: Fit) -> str:
    run = fit.snapshot
    values = vars(fit.settings) | {"alpha": run.rule.alpha, "epsilon": run.rule.epsilon}
    rows = [[OPTIONS[name].label, OPTIONS[name].format(value)] for name, value in values.items()]
    notes = []
    if fit.recording and fit.recording.has_own_start:
        notes.append("The run started from weights set by hand, or carried over an edit.")
    for change in run.changes:
        when = f"At step {max(change.steps):,}"
        if change.value is None:
            notes.append(f"{when}, the run jumped to the optimum.")
        else:
            notes.append(f"{when}, {change.setting} became {short_number(change.value)}.")
    return _table(["Setting", "Value"], rows, is_text=True) + _paragraphs(notes)


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>\n"


def _notes(texts: Iterable[str]) -> str:
    return "".join(f'<p class="note">{escape(each)}</p>\n' for each in texts if each)


def _cells(table: Cells) -> str:
    return _table(table[0], table[1:])


def _paragraphs(texts: Iterable[str]) -> str:
    return "".join(_tag("p", each) for each in texts if each)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]], is_text: bool = False) -> str:
    lines = [("th", headings), *(("td", row) for row in rows)]
    cells = "".join(f"<tr>{''.join(_tag(tag, cell) for cell in row)}</tr>" for tag, row in lines)
    return f'<table class="{"words" if is_text else "figures"}">{cells}</table>'
