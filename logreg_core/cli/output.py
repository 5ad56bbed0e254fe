"""Text and JSON for the terminal."""

import json
import sys
from collections.abc import Iterable, Sequence
from itertools import starmap
from typing import Any

from logreg_core.data.checks import Check
from logreg_core.data.problem import Problem
from logreg_core.formatting import counted, printable, quoted, short_number
from logreg_core.model.fit import Fit, FittedModel
from logreg_core.model.inference import Statistics
from logreg_core.model.metrics import Metrics
from logreg_core.reports.sentences import (
    describe_collinearity,
    describe_contrast,
    describe_fit,
    describe_references,
    describe_rows,
    describe_separation,
    describe_split,
    percent,
    remarks_on,
    why_stopped,
)
from logreg_core.reports.tables import (
    STATISTICS_HEADINGS,
    confusion_table,
    fit_metrics_table,
    has_every_coefficient,
    statistics_table,
    weights_table,
)

_SLOW_SECONDS = 2.0


def aligned(rows: Sequence[Sequence[str]], left: Sequence[int] = (0,)) -> list[str]:
    """The lines of a text table, with columns right-aligned except for those in `left`."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell.ljust(width) if n in left else cell.rjust(width)
            for n, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]


def as_text(lines: Sequence[str]) -> str:
    """Join lines for the terminal, replacing any control characters."""
    return "\n".join(map(printable, lines))


def as_json(report: dict[str, Any]) -> str:
    """Format a report as strict JSON, in which infinity and NaN become null."""
    finite = json.loads(json.dumps(report), parse_constant=lambda _: None)
    return json.dumps(finite, indent=2, allow_nan=False)


def checks_as_json(checks: Sequence[Check]) -> list[dict[str, Any]]:
    """The kind, columns and message of each data check."""
    return [{"kind": c.kind, "columns": c.columns, "message": c.message} for c in checks]


def checks_as_lines(checks: Sequence[Check]) -> list[str]:
    """Each data check after an empty line, with a line for each remedy."""
    lines = []
    for check in checks:
        lines += ["", f"{check.outcome.capitalize()}: {check.sentence}"]
        lines += [f"  {each.label}: {each.option}" for each in check.remedies if each.option]
    return lines


def print_notes(notes: Sequence[str]) -> None:
    """Print notes to standard error, where they do not mix with the results."""
    for note in notes:
        print(f"logreg: {printable(note)}", file=sys.stderr)


def fit_as_dict(result: Fit, folds: list[Metrics] | None) -> dict[str, Any]:
    """The results of `logreg fit` as a dict, for --json."""
    problem, rule = result.problem, result.snapshot.rule
    classes = problem.classes
    metrics = {"train": result.metrics(test=False), "test": result.metrics(test=True)}
    return {
        "rows": problem.table.n_rows // problem.table.rows_per_group,
        "rows_used": problem.n_table_rows,
        "cases": problem.train.n_cases + problem.test.n_cases,
        "target": classes.column.name,
        "classes": dict(zip(classes.column.levels, classes.counts, strict=True)),
        "terms": result.terms,
        "alpha": None if result.solved else rule.alpha,
        "epsilon": None if result.solved else rule.epsilon,
        "l1": problem.l1,
        "l2": problem.l2,
        "train_accuracy": result.train_accuracy,
        "test_accuracy": result.test_accuracy,
        "metrics": {name: each and each._asdict() for name, each in metrics.items()},
        "folds": folds and [each._asdict() for each in folds],
        "seconds": result.seconds,
        "notes": [*result.notes, *_remarks(result)],
        "checks": checks_as_json(result.checks),
        "models": [_model_report(result, model) for model in result.models],
    }


def _model_report(result: Fit, model: FittedModel) -> dict[str, Any]:
    statistics, is_softmax = model.statistics, result.problem.family.is_joint
    contrasts = [each for each in statistics.contrasts if each.positive == model.positive]
    contrast = contrasts[0] if contrasts and result.solved else None
    separated = statistics.separated_classes
    is_bounded = is_softmax and separated and model.positive not in separated
    errors = contrast.standard_errors.tolist() if contrast else None
    return {
        "positive": model.positive,
        "steps": model.steps,
        "stopped": model.stopped,
        "verdict": model.verdict,
        "cost": model.cost,
        "theta": model.theta.tolist(),
        "coefficients": model.coefficients.tolist(),
        "unbounded_terms": () if is_bounded else statistics.unbounded_terms,
        "collinear_terms": statistics.collinear_terms,
        "standard_errors": None if is_softmax else errors,
        "statistics": contrast
        and {
            "against": contrast.against,
            "coefficients": contrast.coefficients.tolist(),
            "standard_errors": errors,
            "z": contrast.z.tolist(),
            "p": contrast.p.tolist(),
            "odds_ratios": contrast.odds_ratios[0].tolist(),
            "odds_ratio_intervals": contrast.odds_ratios[1:].T.tolist(),
            "deviance": statistics.deviance,
            "null_deviance": statistics.null_deviance,
            "aic": statistics.aic,
            "mcfadden_r2": statistics.mcfadden_r2,
        },
    }


def _remarks(result: Fit) -> list[str]:
    problem, lines = result.problem, []
    for name, statistics in zip(problem.model_titles, result.statistics, strict=True):
        if result.solved:
            lines += [f"Model for {name}: {each}" for each in remarks_on(statistics, problem)]
        elif separation := describe_separation(statistics, problem):
            lines.append(f"Model for {name}: {separation}")
    return lines


def fit_as_lines(result: Fit, folds: list[Metrics] | None) -> list[str]:
    """The results of `logreg fit` as lines of text."""
    problem = result.problem
    opening = (
        f"{problem.table.name}: predicting {quoted(problem.classes.column.name)} from "
        f"{counted(len(problem.task.features), 'feature')}, with "
        f"{describe_split(problem, ' and ')}."
    )
    parts = [[opening, *result.notes, *checks_as_lines(result.checks)]]
    parts.append(_verdicts(result) + _remarks(result))
    if not (result.solved and has_every_coefficient(result.statistics)):
        parts.append(_weights(result))
    if result.solved:
        parts += [
            statistics_as_lines(each, problem) for each in result.statistics if each.contrasts
        ]
    parts += [_metrics(result, folds), aligned(confusion_table(result.evaluation))]
    return paragraphs([*parts, _pointer_to_summary(result)])


def paragraphs(parts: Iterable[Sequence[str]]) -> list[str]:
    """The lines of each part that has any, with an empty line between parts."""
    return [line for part in parts if part for line in ("", *part)][1:]


def _pointer_to_summary(result: Fit) -> list[str]:
    problem, is_slow = result.problem, result.seconds > _SLOW_SECONDS
    if result.solved and problem.test.n_rows and not problem.task.test_where:
        return [
            f"These statistics cover only {describe_rows(problem)}. For all, use logreg summary."
        ]
    if not result.solved and (is_slow or any(each.name == "short" for each in result.verdicts)):
        return [
            "Descent is slow here. For the optimum at once, with odds ratios, use logreg summary."
        ]
    return []


def _verdicts(result: Fit) -> list[str]:
    rule, lines = result.snapshot.rule, []
    if not result.solved:
        lines.append(f"α = {short_number(rule.alpha)}, ε = {short_number(rule.epsilon)}")
    for n, name in enumerate(result.problem.model_titles):
        model = result.models[n]
        solved = "solved by Firth's method" if result.is_firth else "solved exactly"
        how = why_stopped(model.stopped, model.steps) if model.stopped else solved
        lines += [f"Model for {name}: {how}.", f"  {result.verdicts[n].sentence}"]
        remedies = [each for each in result.remedies(n) if result.solved or not each.is_firth]
        n_shown = 2 if remedies and remedies[0].data else 1
        for remedy in remedies[:n_shown]:
            if remedy.data:
                lines.append(f"  {remedy.label}: {remedy.data.option}")
                continue
            if remedy.is_firth:
                lines.append(f"  {remedy.label}: --firth")
                continue
            options = " ".join(starmap(_as_option, remedy.changes.items()))
            lines += [f"  {each}" for each in (remedy.reason, f"{remedy.label}: {options}") if each]
    return lines


def _as_option(name: str, value: float | str | None) -> str:
    """How to give a setting this value on the command line."""
    flag = f"--{name.replace('_', '-')}"
    if value is None or value is True:
        return f"(without {flag if value is None else f'--no-{name}'})"
    return f"{flag} {value if isinstance(value, str) else short_number(value)}"


def _weights(result: Fit) -> list[str]:
    model = result.comparable_model if result.solved else result.evaluation.model
    remark = "" if result.solved else describe_collinearity(result.statistics[0])
    return [*aligned(weights_table(model, "In original units")), *filter(None, [remark])]


def statistics_as_lines(statistics: Statistics, problem: Problem) -> list[str]:
    """The coefficient table of each contrast, the reference levels and the goodness of fit."""
    lines = []
    for contrast in statistics.centred_contrasts:
        lines.append(f"{describe_contrast(contrast, problem)}, on {describe_rows(problem)}:")
        lines += aligned([STATISTICS_HEADINGS, *statistics_table(contrast, statistics, problem)])
    if references := describe_references(problem):
        lines.append(references)
    return [*lines, describe_fit(statistics)]


def _metrics(result: Fit, folds: list[Metrics] | None) -> list[str]:
    parts = {"Training": result.evaluation.train, "Test": result.evaluation.test}
    lines = [
        f"{name} accuracy: {percent(each)} ({each.correct:,} of {each.n_rows:,})"
        for name, each in parts.items()
        if each.n_rows
    ]
    return [*lines, "", *aligned(fit_metrics_table(result, folds))]
