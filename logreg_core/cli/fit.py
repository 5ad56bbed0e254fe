"""The `logreg fit` and `logreg summary` commands, which share their options."""

import argparse
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from logreg_core.api import (
    SUMMARY_SETTINGS,
    TaskOptions,
    check_one_model,
    check_suffix,
    save_fit,
    split_tuned,
    with_best_lambda,
)
from logreg_core.cli.options import add_data_arguments, experiment_for, name_list, table_for
from logreg_core.cli.output import as_json, as_text, fit_as_dict, fit_as_lines, print_notes
from logreg_core.cli.summary import summary_as_dict, summary_as_lines
from logreg_core.data.problem import Problem, build_problem
from logreg_core.data.source import ColumnName
from logreg_core.data.table import Table
from logreg_core.errors import InputError
from logreg_core.formatting import quoted
from logreg_core.model.analysis import Analysis
from logreg_core.model.fit import Fit, solve_exactly, train
from logreg_core.model.validation import check_folds, default_folds
from logreg_core.project.experiment import is_experiment
from logreg_core.project.files import check_output_path
from logreg_core.project.setup import ExplainOptions, SavedRun, Setup, fit_of
from logreg_core.settings import OPTIONS, Settings, parse_number, parse_positive, parse_setting
from logreg_core.training.defaults import check_hessian_fits, settings_for
from logreg_core.training.timeline import Timeline

_BAR_WIDTH = 30
_DESCENT_OPTIONS = "alpha", "epsilon", "max_steps", "optimizer", "batch_size", "init"


def add_fit_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `logreg fit` to its parser."""
    parser.set_defaults(run=_fit)
    _add_model_arguments(parser, OPTIONS).add_argument(
        "--exact", action="store_true", help="solve for the optimum, and give its statistics"
    )


def add_summary_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `logreg summary` to its parser."""
    parser.set_defaults(run=_summary, exact=True)
    _add_model_arguments(
        parser, [name for name in OPTIONS if name not in _DESCENT_OPTIONS], SUMMARY_SETTINGS
    )
    shown = parser.add_argument_group("what to show")
    shown.add_argument(
        "--per", metavar="COL=N|sd", action="append", help="the step of a feature's odds ratio"
    )
    shown.add_argument(
        "--costs", metavar="MISS,FALSE_ALARM", type=name_list, help="find the cheapest threshold"
    )


def _add_model_arguments(
    parser: argparse.ArgumentParser,
    settings: Iterable[str],
    defaults: Mapping[str, Any] | None = None,
) -> Any:
    """Add the options that `fit` and `summary` share, and return the group of the settings."""
    add_data_arguments(parser)
    task = parser.add_argument_group("what to learn")
    task.add_argument("--features", metavar="A,B", type=name_list, help="default: all usable")
    task.add_argument(
        "--add",
        metavar="FORMULA",
        action="append",
        help="a further feature, such as a/10, log(a+1), a^2 or a>5, or an interaction a*b",
    )
    task.add_argument("--classes", metavar="A,B", type=name_list, help="keep only these classes")
    task.add_argument("--positive", metavar="CLASS", help="this class against the rest")
    task.add_argument("--cut", metavar="N", help="two classes from a number: target < N, and ≥ N")
    task.add_argument(
        "--reference",
        metavar="COL=LEVEL",
        action="append",
        help="the level of a category that the others are compared with",
    )
    task.add_argument(
        "--drop-repeats", action="store_true", default=None, help="use only the first of equal rows"
    )

    task.add_argument("--where", metavar="CONDITION", help="the rows to use, such as 'age >= 18'")
    task.add_argument(
        "--test-where", metavar="CONDITION", help="the rows to test on, such as 'Year == 2005'"
    )
    parser.add_argument(
        "--save", metavar="OUT.logreg", type=Path, help="keep the data and the model"
    )
    parser.add_argument("--force", action="store_true", help="replace OUT.logreg if it exists")

    training = parser.add_argument_group("training")
    training.add_argument(
        "--firth",
        action="store_true",
        help="use Firth's method, for two classes that are separated",
    )
    training.add_argument("--folds", metavar="K", help="cross-validate the optimum with K folds")
    for name in settings:
        default = (asdict(Settings()) | dict(defaults or {}))[name]
        option, flag = OPTIONS[name], name.replace("_", "-")
        if default is True:
            text = f"do not {option.help[0].lower()}{option.help[1:]}"
            training.add_argument(
                f"--no-{flag}", dest=name, action="store_false", default=None, help=text
            )
        else:
            text = f"{option.help} Default: {'follows the data' if default is None else default}."
            metavar = "|".join(option.choices or ["N", *(["cv"] if name in ("l1", "l2") else [])])
            training.add_argument(f"--{flag}", metavar=metavar, help=text)
    return training


def _fit(parsed: argparse.Namespace) -> str:
    if parsed.firth and not parsed.exact:
        raise InputError("Firth's method is not a descent, so it needs --exact, or logreg summary.")
    result, _ = _fitted(parsed)
    folds = (
        None if parsed.folds is None else result.cross_validate(_folds_of(parsed, result.problem))
    )
    return (
        as_json(fit_as_dict(result, folds)) if parsed.json else as_text(fit_as_lines(result, folds))
    )


def _summary(parsed: argparse.Namespace) -> str:
    result, options = _fitted(parsed, SUMMARY_SETTINGS)
    analysis = Analysis.of(result, _folds_of(parsed, result.problem))
    if parsed.json:
        folds = None if parsed.folds is None else result.cross_validate(analysis.folds)
        return as_json(summary_as_dict(analysis, options, folds))
    return as_text(summary_as_lines(analysis, options, has_costs=bool(parsed.costs)))


def _folds_of(parsed: argparse.Namespace, problem: Problem) -> float:
    return default_folds(problem) if parsed.folds is None else parse_number(parsed.folds, "Folds")


def _fitted(
    parsed: argparse.Namespace, defaults: Mapping[str, Any] | None = None
) -> tuple[Fit, ExplainOptions]:
    """Train or solve the model that the command line describes, and save it if it says so."""
    given = {name: value for name in OPTIONS if (value := getattr(parsed, name, None)) is not None}
    given, tuned = split_tuned(given)
    values: dict[str, Any] = dict(defaults or {}) | {
        name: parse_setting(name, str(value)) if OPTIONS[name].limits else value
        for name, value in given.items()
    }
    if is_experiment(parsed.data):
        saved_run = _run_from_experiment(parsed, values, is_explained=defaults is not None)
    else:
        table = table_for(parsed)
        settings = settings_for(table, **values)
        options = replace(_task_options(parsed, table), target=None)
        saved_run = SavedRun(Setup(*options.applied_to(table), settings, on_pair=False))
    setup, recording = _with_explain_options(parsed, saved_run.setup), saved_run.recording
    if parsed.save:  # so that a bad name fails before the training
        check_suffix(parsed.save)
        check_output_path(parsed.save, [setup.table], parsed.force, Path(parsed.data))

    settings = setup.settings
    problem = (
        recording.problem if recording else build_problem(setup.table, setup.trained_task, settings)
    )
    if defaults is not None:
        check_one_model(problem)
    if getattr(parsed, "costs", None) and len(problem.classes.names) > 2:
        raise InputError("--costs takes two classes. Choose them with --classes or --positive.")
    if parsed.folds is not None:  # so that bad folds fail before the training
        check_folds(problem, _folds_of(parsed, problem))
        check_hessian_fits(problem, "Cross-validation uses the exact solver, which")
    if tuned:
        problem, settings = with_best_lambda(problem, settings, tuned, _folds_of(parsed, problem))
    if parsed.exact:
        firth = parsed.firth or (setup.explain.firth and not tuned)
        result = solve_exactly(problem, settings, firth)
    else:
        with _progress_bar(settings.max_steps) as keep_going:
            if recording:
                result = fit_of(saved_run, keep_going)
            else:
                result = train(
                    Timeline(problem, settings, setup.start, bool(parsed.save)), keep_going
                )
    if parsed.save:
        saved = save_fit(result, parsed.save, parsed.force, setup.explain)
        print_notes([f"Saved {parsed.save}. {saved}"])
    return result, setup.explain


def _with_explain_options(parsed: argparse.Namespace, setup: Setup) -> Setup:
    for text in getattr(parsed, "per", None) or ():
        name, _, unit = text.rpartition("=")
        if text.lower() == "sd":
            setup = setup.with_explain(per_deviation=True)
        elif name:
            step = parse_positive(unit, "The step of an odds ratio")
            units = {_number_feature(setup, name): step}
            setup = setup.with_explain(units={**setup.explain.units, **units})
        else:
            raise InputError("--per takes a column and its step, such as age=10, or else sd.")
    if costs := getattr(parsed, "costs", None):
        if len(costs) != 2:
            raise InputError("--costs takes the cost of a miss and of a false alarm, such as 5,1.")
        setup = setup.with_explain(costs=tuple(parse_positive(each, "A cost") for each in costs))
    return setup


def _number_feature(setup: Setup, name: str) -> int:
    column = setup.table.columns[n := setup.table.find(name)]
    if n not in setup.task.features or column.kind != "number":
        raise InputError(
            f"--per takes a number in the model, and {quoted(column.name)} is not one."
        )
    return n


def _task_options(parsed: argparse.Namespace, table: Table) -> TaskOptions:
    return TaskOptions(
        target=parsed.target,
        features=parsed.features,
        add=parsed.add or (),
        classes=parsed.classes,
        positive=parsed.positive,
        cut=None if parsed.cut is None else parse_number(parsed.cut, "The cut"),
        reference=dict(_reference(table, text) for text in parsed.reference or ()) or None,
        drop_repeats=bool(parsed.drop_repeats),
        where=parsed.where,
        test_where=parsed.test_where,
    )


def _run_from_experiment(
    parsed: argparse.Namespace, values: dict[str, Any], is_explained: bool
) -> SavedRun:
    """The experiment's run, or an untrained copy if options change its task or settings."""
    experiment = experiment_for(parsed)
    setup = experiment.saved_run.setup
    options = _task_options(parsed, setup.table)
    if not values and options == TaskOptions():
        return experiment.saved_run
    task = setup.task if is_explained else setup.trained_task
    target = task.target if options.target is None else setup.table.find(options.target)
    kept = [n + 1 for n in task.features if target not in (n, *setup.table.sources_of(n))]
    cut = task.cut if options.cut is None and target == task.target else options.cut
    filled = replace(options, target=None, features=options.features or kept, cut=cut)
    table, new = filled.applied_to(replace(setup.table, target=target))
    new = replace(
        new,
        references=tuple((dict(task.references) | dict(new.references)).items()),
        drop_repeats=task.drop_repeats or new.drop_repeats,
        interactions=tuple(dict.fromkeys((*task.interactions, *new.interactions))),
        where=task.where if options.where is None else new.where,
        test_where=task.test_where if options.test_where is None else new.test_where,
    ).with_features(new.features)
    if (target, new.cut, options.classes) == (task.target, task.cut, None):
        positive = task.positive if options.positive is None else new.positive
        new = replace(new, classes=task.classes, positive=positive)
    changed = replace(setup.with_settings(values), table=table, task=new, on_pair=False)
    return SavedRun(
        changed if changed.keeps_initial_weights(setup) else replace(changed, start=None)
    )


def _reference(table: Table, text: str) -> tuple[ColumnName, object]:
    """Split COL=LEVEL at the first = that ends a column's name, since both parts may contain =."""
    splits = [(text[:n], text[n + 1 :]) for n, char in enumerate(text) if char == "="]
    if not splits:
        raise InputError("--reference takes a column and its level, such as race=white.")
    names = {column.name.casefold() for column in table.columns}
    return next((each for each in splits if each[0].strip().casefold() in names), splits[0])


@contextmanager
def _progress_bar(limit: int) -> Iterator[Callable[[int], bool]]:
    """Yield a `keep_going(step)` that draws the progress bar, and returns False after Ctrl+C."""
    interrupted = training = False
    draw_at = time.monotonic() + 0.2

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        if not training:
            raise KeyboardInterrupt
        interrupted = True

    def keep_going(step: int) -> bool:
        nonlocal draw_at, training
        training = True
        if sys.stderr.isatty() and time.monotonic() > draw_at:
            bar = "#" * (_BAR_WIDTH * step // limit)
            print(f"\r[{bar:<{_BAR_WIDTH}}] step {step:,} of {limit:,}", end="", file=sys.stderr)
            draw_at = time.monotonic() + 0.1
        return not interrupted

    old_handler = signal.signal(signal.SIGINT, interrupt)
    try:
        yield keep_going
    finally:
        signal.signal(signal.SIGINT, old_handler)
        if sys.stderr.isatty():
            print("\r" + " " * 72 + "\r", end="", file=sys.stderr, flush=True)
