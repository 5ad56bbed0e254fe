"""Text and JSON for the terminal."""

import json
import sys
from collections.abc import Sequence
from itertools import starmap
from typing import Any

from logreg_core.data.checks import Check
from logreg_core.formatting import counted, printable, quoted, short_number
from logreg_core.model.fit import Fit, FittedModel
from logreg_core.model.inference import Statistics
from logreg_core.model.metrics import Metrics
from logreg_core.reports.sentences import (
    collinearity_described,
    contrast_described,
    fit_described,
    percent,
    references_described,
    remarks_on,
    rows_described,
    separation_described,
    why_stopped,
)
from logreg_core.reports.tables import (
    STATISTICS_HEADINGS,
    confusion_table,
    fit_metrics_table,
    give_every_weight,
    statistics_table,
    weights_table,
)


def aligned(rows: Sequence[Sequence[str]], left: Sequence[int] = (0,)) -> list[str]:
    """The lines of a table. Columns are set to the right, except those in `left`."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell.ljust(width) if n in left else cell.rjust(width)
            for n, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]


def as_text(lines: Sequence[str]) -> str:
    return "\n".join(map(printable, lines))


def as_json(report: dict[str, Any]) -> str:
    """Strict JSON: a number that overflowed becomes null."""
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
        lines += [
            f"  {remedy.label}: {remedy.option}" for remedy in check.remedies if remedy.option
        ]
    return lines


def print_notes(notes: Sequence[str]) -> None:
    """On standard error, where they do not mix with the results."""
    for note in notes:
        print(f"logreg: {printable(note)}", file=sys.stderr)


def as_report(result: Fit, folds: list[Metrics] | None) -> dict[str, Any]:
    problem, rule = result.problem, result.snapshot.rule
    classes = problem.classes
    cards = {"train": result.metrics(test=False), "test": result.metrics(test=True)}
    return {
        "rows": problem.table.n_rows,
        "rows_used": len(problem.table_rows),
        "target": classes.column.name,
        "classes": dict(zip(classes.column.levels, classes.counts, strict=True)),
        "terms": result.terms,
        "alpha": None if result.solved else rule.alpha,
        "epsilon": None if result.solved else rule.epsilon,
        "train_accuracy": result.train_accuracy,
        "test_accuracy": result.test_accuracy,
        "metrics": {name: card and card._asdict() for name, card in cards.items()},
        "folds": folds and [card._asdict() for card in folds],
        "seconds": result.seconds,
        "notes": [*result.notes, *_remarks(result)],
        "checks": checks_as_json(result.checks),
        "models": [_model_report(result, model) for model in result.models],
    }


def _model_report(result: Fit, model: FittedModel) -> dict[str, Any]:
    statistics, softmax = model.statistics, result.problem.family.is_joint
    own = [each for each in statistics.contrasts if each.positive == model.positive]
    contrast = own[0] if own and result.solved else None
    is_bounded = (
        softmax
        and statistics.separated_classes
        and model.positive not in statistics.separated_classes
    )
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
        "standard_errors": contrast.standard_errors.tolist() if contrast and not softmax else None,
        "statistics": contrast
        and {
            "against": contrast.against,
            "coefficients": contrast.coefficients.tolist(),
            "standard_errors": contrast.standard_errors.tolist(),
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
    problem = result.problem
    return [
        f"Model for {name}: {remark}"
        for name, each in zip(problem.model_titles, result.statistics, strict=True)
        for remark in (
            remarks_on(each, problem) if result.solved else [separation_described(each, problem)]
        )
        if remark
    ]


def as_lines(result: Fit, folds: list[Metrics] | None) -> list[str]:
    problem = result.problem
    opening = (
        f"{problem.table.name}: predicting {quoted(problem.classes.column.name)} from "
        f"{counted(len(problem.task.features), 'feature')}, with "
        f"{counted(problem.train.n_rows, 'training row')} and "
        f"{counted(problem.test.n_rows, 'test row')}."
    )
    parts = [
        [opening, *result.notes, *checks_as_lines(result.checks)],
        _verdicts(result) + _remarks(result),
    ]
    with_errors = [each for each in result.statistics if each.contrasts] if result.solved else []
    if not (result.solved and give_every_weight(result.statistics)):
        parts.append(_weights(result))
    parts += [_statistics(result, each) for each in with_errors]
    parts += [_measures(result, folds), aligned(confusion_table(result.evaluation))]
    return [line for part in parts for line in ("", *part)][1:]


def _verdicts(result: Fit) -> list[str]:
    run = result.snapshot
    lines = (
        []
        if result.solved
        else [f"α = {short_number(run.rule.alpha)}, ε = {short_number(run.rule.epsilon)}"]
    )
    for n, (name, verdict) in enumerate(
        zip(result.problem.model_titles, result.verdicts, strict=True)
    ):
        model = result.models[n]
        how = why_stopped(model.stopped, model.steps) if model.stopped else "solved exactly"
        lines += [f"Model for {name}: {how}.", f"  {verdict.sentence}"]
        found = result.remedies(n)
        for remedy in found[: 2 if found and found[0].data else 1]:
            if remedy.data:
                lines.append(f"  {remedy.label}: {remedy.data.option}")
                continue
            options = " ".join(starmap(_as_option, remedy.changes.items()))
            lines += [f"  {each}" for each in (remedy.reason, f"{remedy.label}: {options}") if each]
    return lines


def _as_option(name: str, value: float | str | None) -> str:
    flag = f"--{name.replace('_', '-')}"
    if value is None or value is True:
        return f"(without {flag if value is None else f'--no-{name}'})"
    return f"{flag} {value if isinstance(value, str) else short_number(value)}"


def _weights(result: Fit) -> list[str]:
    model = result.comparable_model if result.solved else result.evaluation.model
    remark = "" if result.solved else collinearity_described(result.statistics[0])
    return [*aligned(weights_table(model, "In original units")), *filter(None, [remark])]


def _statistics(result: Fit, statistics: Statistics) -> list[str]:
    lines, problem = [], result.problem
    for contrast in statistics.centred_contrasts:
        lines.append(f"{contrast_described(contrast, problem)}, on {rows_described(problem)}:")
        lines += aligned(
            [STATISTICS_HEADINGS, *statistics_table(contrast, statistics, result.problem)]
        )
    return [
        *lines,
        *filter(None, [references_described(result.problem)]),
        fit_described(statistics),
    ]


def _measures(result: Fit, folds: list[Metrics] | None) -> list[str]:
    parts = {"Training": result.evaluation.train, "Test": result.evaluation.test}
    lines = [
        f"{name} accuracy: {percent(each)} ({each.correct:,} of {each.n_rows:,})"
        for name, each in parts.items()
        if each.n_rows
    ]
    return [*lines, "", *aligned(fit_metrics_table(result, folds))]
