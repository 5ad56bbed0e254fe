"""`logreg fit`."""

import argparse
from dataclasses import asdict
from typing import Any

from logreg_core.analysis.wording import percent, why_stopped
from logreg_core.cli import data_options
from logreg_core.cli.data_options import name_list
from logreg_core.cli.output import aligned, as_json, as_text
from logreg_core.cli.progress import progress_bar
from logreg_core.fitting import Fit, fit
from logreg_core.messages import counted, quoted, short_number
from logreg_core.settings import OPTIONS, Settings, typed_number, typed_setting


def declare(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=run)
    data_options.declare(parser)
    task = parser.add_argument_group("what to learn")
    task.add_argument("--features", metavar="A,B", type=name_list, help="default: all usable")
    task.add_argument("--classes", metavar="A,B", type=name_list, help="keep only these classes")
    task.add_argument("--positive", metavar="CLASS", help="this class against the rest")
    task.add_argument("--cut", metavar="N", help="two classes from a number: target < N, and ≥ N")

    training = parser.add_argument_group("training")
    for name, default in asdict(Settings()).items():
        option, flag = OPTIONS[name], name.replace("_", "-")
        if default is True:
            text = f"do not {option.help[0].lower()}{option.help[1:]}"
            training.add_argument(f"--no-{flag}", dest=name, action="store_false", help=text)
        else:
            text = f"{option.help} Default: {'follows the data' if default is None else default}."
            shape = "|".join(option.choices or ["N"])
            training.add_argument(f"--{flag}", metavar=shape, help=text)


def run(parsed: argparse.Namespace) -> str:
    given = {name: value for name in OPTIONS if (value := getattr(parsed, name)) is not None}
    values: dict[str, Any] = {
        name: typed_setting(name, value) if OPTIONS[name].limits else value
        for name, value in given.items()
    }
    with progress_bar(Settings(**values).max_steps) as keep_going:
        result = fit(
            data_options.table_for(parsed),
            features=parsed.features,
            classes=parsed.classes,
            positive=parsed.positive,
            cut=None if parsed.cut is None else typed_number(parsed.cut, "The cut"),
            keep_going=keep_going,
            **values,
        )
    return as_json(_report(result)) if parsed.json else as_text(_lines(result))


def _report(result: Fit) -> dict[str, Any]:
    problem = result.problem
    classes = problem.classes
    return {
        "rows": problem.table.rows,
        "rows_used": len(problem.rows),
        "target": classes.column.name,
        "classes": dict(zip(classes.column.levels, classes.counts, strict=True)),
        "terms": result.terms,
        "alpha": result.snapshot.rule.alpha,
        "epsilon": result.snapshot.rule.epsilon,
        "train_accuracy": result.train_accuracy,
        "test_accuracy": result.test_accuracy,
        "seconds": result.seconds,
        "notes": result.notes,
        "models": [
            {
                "positive": model.positive,
                "steps": model.steps,
                "stopped": model.stopped,
                "verdict": None,
                "cost": model.cost,
                "theta": model.theta.tolist(),
                "coefficients": model.coefficients.tolist(),
                "unbounded_terms": None,
                "standard_errors": None,
            }
            for model in result.models
        ],
    }


def _lines(result: Fit) -> list[str]:
    problem, rule, models = result.problem, result.snapshot.rule, result.models
    train, test = result.evaluation.train, result.evaluation.test
    lines = [
        f"{problem.table.name}: predicting {quoted(problem.classes.column.name)} from "
        f"{counted(len(problem.task.features), 'feature')}, with "
        f"{counted(train.rows, 'training row')} and {counted(test.rows, 'test row')}.",
        *result.notes,
        "",
        f"α = {short_number(rule.alpha)}, ε = {short_number(rule.epsilon)}",
        *(f"{m.positive}: {why_stopped(m.stopped, m.steps)}, cost {m.cost:.6g}" for m in models),
        "",
    ]
    weights = [
        [term, *(f"{model.coefficients[n]:.6g}" for model in models)]
        for n, term in enumerate(result.terms)
    ]
    lines += aligned([["In the data's own units", *(m.positive for m in models)], *weights])
    lines.append("")
    for name, confusion in (("Training", train), ("Test", test)):
        if confusion.rows:
            tally = f"{confusion.right:,} of {confusion.rows:,}"
            lines.append(f"{name} accuracy: {percent(confusion)} ({tally})")

    name, confusion = ("Test", test) if test.rows else ("Training", train)
    counts = [
        [label, *(f"{count:,}" for count in row)]
        for label, row in zip(result.classes, confusion.counts, strict=True)
    ]
    header = [f"{name} rows: true ↓ predicted →", *result.classes]
    return [*lines, "", *aligned([header, *counts])]
