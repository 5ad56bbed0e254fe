"""A fit as one HTML page, which loads nothing and runs nothing."""

from collections.abc import Iterable, Sequence
from html import escape

import numpy as np

from logreg_core.analysis.plane import Plane
from logreg_core.analysis.run_weights import give_every_weight, weights_table
from logreg_core.analysis.scorecard import METRIC_TITLES
from logreg_core.analysis.statistics_text import (
    STATISTICS_HEADINGS,
    collinearity_described,
    contrast_described,
    fit_described,
    references_described,
    remarks_on,
    rows_described,
    statistics_table,
)
from logreg_core.analysis.wording import model_subjects, model_titles, why_stopped
from logreg_core.data.summary import about_values
from logreg_core.export.charts import MOST_POINTS, boundary_chart, cost_chart, marker
from logreg_core.fitted import Fit
from logreg_core.messages import counted, listed, quoted, short_number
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
svg { font-size: 12px; }
</style>
"""


def html_report(fit: Fit, plane: Plane) -> str:
    problem = fit.problem
    title = f"Predicting {quoted(problem.classes.column.name)} in {problem.table.name}"
    sections = {
        "Verdict": _verdicts(fit),
        "Plots": _plots(fit, plane),
        "Coefficients": _coefficients(fit),
        "Data": _data(fit),
        "Settings": _settings(fit),
    }
    body = "".join(f"<h2>{name}</h2>\n{content}\n" for name, content in sections.items())
    return f"{_HEAD}{_tag('title', title)}{_tag('h1', title)}{body}</html>\n"


def _tag(name: str, words: str) -> str:
    return f"<{name}>{escape(words)}</{name}>\n"


def _paragraphs(texts: Iterable[str]) -> str:
    return "".join(_tag("p", each) for each in texts)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]], words: bool = False) -> str:
    lines = [("th", headings), *(("td", row) for row in rows)]
    cells = "".join(f"<tr>{''.join(_tag(tag, cell) for cell in row)}</tr>" for tag, row in lines)
    return f'<table class="{"words" if words else "figures"}">{cells}</table>'


def _verdicts(fit: Fit) -> str:
    run = fit.snapshot
    names = model_subjects(fit.problem) if fit.problem.n_models > 1 else ["The model"]
    lines = [check.sentence for check in fit.checks if check.outcome != "note"]
    lines += [
        f"{name} {why_stopped(stopped or 'user', steps)}. {verdict.sentence}"
        for name, stopped, steps, verdict in zip(
            names, run.stopped, run.steps, fit.verdicts, strict=True
        )
    ]
    cards = {name: fit.metrics(test=name == "Test") for name in ("Training", "Test")}
    measures = [
        [name, *(f"{each:.3f}".replace("nan", "–") for each in card)]
        for name, card in cards.items()
        if card
    ]
    name, confusion = (
        ("Test", fit.evaluation.test) if cards["Test"] else ("Training", fit.evaluation.train)
    )
    counts = [
        [true, *(f"{n:,}" for n in row)]
        for true, row in zip(fit.classes, confusion.counts, strict=True)
    ]
    return (
        _paragraphs(lines)
        + _table(["Rows", *METRIC_TITLES], measures)
        + _table([f"{name} rows: true ↓ predicted →", *fit.classes], counts)
    )


def _plots(fit: Fit, plane: Plane) -> str:
    problem = fit.problem
    key = " ".join(
        f'<svg width="14" height="12">{marker(level, 7, 7)}</svg>&nbsp;{escape(name)}'
        for level, name in zip(problem.classes.levels, problem.classes.titles, strict=True)
    )
    caption = "The predicted class." + " Test rows are hollow." * (problem.test.n_rows > 0)
    caption += " This is a slice, with the other features at their training means." * bool(
        plane.off_axis
    )
    caption += f" {MOST_POINTS:,} of the rows are drawn." * (len(problem.table_rows) > MOST_POINTS)
    figures = {
        boundary_chart(plane, fit.evaluation): caption,
        cost_chart(fit.snapshot): "The cost at each step, with the steps on a log axis.",
    }
    drawn = (
        f"<figure>{chart}{_tag('figcaption', words)}</figure>" for chart, words in figures.items()
    )
    return f"<p>{key}</p>{''.join(drawn)}"


def _run_weights(fit: Fit) -> str:
    """The run's own coefficients, unless the tables of statistics already give just those."""
    if fit.is_at_optimum and give_every_weight(fit.statistics):
        return ""
    sentences = ["Of this run, in the data's own units."]
    if with_contrasts := next((each for each in fit.statistics if each.contrasts), None):
        model, names = fit.comparable_model, np.array(fit.terms)
        if fit.problem.softmax:
            reference = fit.problem.classes.title_of(with_contrasts.contrasts[0].against)
            sentences.append(f"Each class is measured from {reference}.")
        if model.theta[:, np.isin(names, with_contrasts.collinear_terms)].any():
            sentences.append(collinearity_described(with_contrasts))
        elif with_contrasts.collinear_terms:
            sentences.append("A collinear term's weight is added to the terms that make it.")
        if not fit.is_at_optimum:
            sentences.append("They differ from the optimum's below by what the run had left to go.")
    headings, *rows = weights_table(fit.comparable_model, "Term")
    return _tag("p", " ".join(sentences)) + _table(headings, rows)


def _coefficients(fit: Fit) -> str:
    parts = [_run_weights(fit)]
    for name, statistics in zip(model_titles(fit.problem), fit.statistics, strict=True):
        for contrast in statistics.centred_contrasts:
            pair = contrast_described(contrast, fit.problem)
            heading = f"{pair}, at the optimum on {rows_described(fit.problem)}"
            parts += [
                _tag("h3", heading),
                _table(STATISTICS_HEADINGS, statistics_table(contrast, statistics, fit.problem)),
            ]
        parts.append(_paragraphs([fit_described(statistics)] if statistics.contrasts else []))
        parts.append(_paragraphs(f"{name}: {each}" for each in remarks_on(statistics, fit.problem)))
    parts.append(_paragraphs(filter(None, [references_described(fit.problem)])))
    return "".join(parts)


def _data(fit: Fit) -> str:
    problem = fit.problem
    table, classes = problem.table, problem.classes
    parts = f"{problem.train.n_rows:,} for training and {problem.test.n_rows:,} for testing"
    sizes = f"{counted(table.n_rows, 'row')}: {parts}."
    counts = listed(
        (f"{name} ({n:,})" for name, n in zip(classes.column.levels, classes.counts, strict=True)),
        100,
    )
    columns = (table.columns[feature] for feature in problem.task.features)
    rows = [[each.name, each.kind, f"{each.n_missing:,}", about_values(each)] for each in columns]
    notes = (check.sentence for check in fit.checks if check.outcome == "note")
    opening = _paragraphs([sizes, f"The classes are {counts}.", *problem.notes, *notes])
    return opening + _table(["Feature", "Kind", "Missing", "Values"], rows, words=True)


def _settings(fit: Fit) -> str:
    run = fit.snapshot
    in_force = vars(fit.settings) | {"alpha": run.rule.alpha, "epsilon": run.rule.epsilon}
    rows = [[OPTIONS[name].label, OPTIONS[name].format(value)] for name, value in in_force.items()]
    changes = [
        f"At step {max(change.steps):,}, "
        + (
            "the run jumped to the optimum."
            if change.value is None
            else f"{change.setting} became {short_number(change.value)}."
        )
        for change in run.changes
    ]
    by_hand = ["The run started from weights set by hand, or carried over an edit."] * bool(
        fit.recording and fit.recording.has_own_start
    )
    return _table(["Setting", "Value"], rows, words=True) + _paragraphs([*by_hand, *changes])
