"""`logreg fit`."""

import argparse
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from logreg_core.api import answered_target, check_name, save, with_typed_features
from logreg_core.cli.options import declare_data, experiment_for, name_list, table_for
from logreg_core.cli.output import as_json, as_lines, as_report, as_text, print_notes
from logreg_core.data.problem import build_problem
from logreg_core.data.source import ColumnName
from logreg_core.data.table import Table
from logreg_core.data.task import Task, task_from_names
from logreg_core.errors import InputError
from logreg_core.model.fit import Fit, solve_exactly, train
from logreg_core.model.metrics import check_folds
from logreg_core.project.experiment import is_experiment
from logreg_core.project.files import check_output_path
from logreg_core.project.setup import SavedRun, Setup, fit_of
from logreg_core.settings import OPTIONS, Settings, typed_number, typed_setting
from logreg_core.training.defaults import check_hessian_fits
from logreg_core.training.timeline import Timeline

_WIDTH = 30


def declare_fit(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=_fit)
    declare_data(parser)
    task = parser.add_argument_group("what to learn")
    task.add_argument("--features", metavar="A,B", type=name_list, help="default: all usable")
    task.add_argument(
        "--add",
        metavar="FORMULA",
        action="append",
        help="a further feature: a/b, a*b, a+b, a-b or log(a); a or b can be a number",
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
    parser.add_argument(
        "--save", metavar="OUT.logreg", type=Path, help="keep the data and the model"
    )
    parser.add_argument("--force", action="store_true", help="replace OUT.logreg if it exists")

    training = parser.add_argument_group("training")
    training.add_argument(
        "--exact", action="store_true", help="solve for the optimum, and give its statistics"
    )
    training.add_argument("--folds", metavar="K", help="also cross-validate the optimum")
    for name, default in asdict(Settings()).items():
        option, flag = OPTIONS[name], name.replace("_", "-")
        if default is True:
            text = f"do not {option.help[0].lower()}{option.help[1:]}"
            training.add_argument(
                f"--no-{flag}", dest=name, action="store_false", default=None, help=text
            )
        else:
            text = f"{option.help} Default: {'follows the data' if default is None else default}."
            shape = "|".join(option.choices or ["N"])
            training.add_argument(f"--{flag}", metavar=shape, help=text)


def _fit(parsed: argparse.Namespace) -> str:
    given = {name: value for name in OPTIONS if (value := getattr(parsed, name)) is not None}
    values: dict[str, Any] = {
        name: typed_setting(name, value) if OPTIONS[name].limits else value
        for name, value in given.items()
    }
    count = None if parsed.folds is None else typed_number(parsed.folds, "Folds")
    saved_run = (
        _saved_run(parsed, values)
        if is_experiment(parsed.data)
        else _new_run(parsed, Settings(**values))
    )
    if parsed.save:  # before the work, and not after it
        check_name(parsed.save)
        check_output_path(parsed.save, [saved_run.setup.table], parsed.force, Path(parsed.data))
    with progress_bar(saved_run.setup.settings.max_steps) as keep_going:
        result = _run(parsed, saved_run, count, keep_going)
    if parsed.save:
        print_notes([f"Saved {parsed.save}. {save(result, parsed.save, parsed.force)}"])
    folds = None if count is None else result.cross_validate(count)
    return as_json(as_report(result, folds)) if parsed.json else as_text(as_lines(result, folds))


def _run(
    parsed: argparse.Namespace,
    saved_run: SavedRun,
    folds: float | None,
    keep_going: Callable[[int], bool],
) -> Fit:
    setup, recording = saved_run.setup, saved_run.recording
    problem = (
        recording.problem
        if recording
        else build_problem(setup.table, setup.trained_task, setup.settings)
    )
    if folds is not None:  # before the training, and not after it
        check_folds(problem, folds)
        check_hessian_fits(problem, "Cross-validation uses the exact solver, which")
    if parsed.exact:
        return solve_exactly(problem, setup.settings)
    if recording:
        return fit_of(saved_run, keep_going)
    return train(Timeline(problem, setup.settings, setup.start, bool(parsed.save)), keep_going)


def _new_run(parsed: argparse.Namespace, settings: Settings) -> SavedRun:
    table = table_for(parsed)
    target = answered_target(table, None, parsed.features)
    table, features = with_typed_features(table, parsed.features, parsed.add or ())
    task = _task(parsed, table, target, features, _cut(parsed))
    return SavedRun(Setup(table, task, settings, on_pair=False))


def _saved_run(parsed: argparse.Namespace, values: dict[str, Any]) -> SavedRun:
    """With no option to change it, the saved run. Otherwise a new one, of what is not changed."""
    saved_run = experiment_for(parsed).saved_run
    setup, task = saved_run.setup, saved_run.setup.trained_task
    choices = (
        parsed.target,
        parsed.features,
        parsed.add,
        parsed.classes,
        parsed.positive,
        parsed.cut,
        parsed.reference,
        parsed.drop_repeats,
    )
    if not values and all(each is None for each in choices):
        return saved_run
    target = task.target if parsed.target is None else setup.table.find(parsed.target)
    kept = [n + 1 for n in task.features if target not in (n, *setup.table.sources_of(n))]
    table, features = with_typed_features(setup.table, parsed.features or kept, parsed.add or ())
    cut = task.cut if target == task.target and parsed.cut is None else _cut(parsed)
    new = _task(parsed, table, target + 1, features, cut)
    new = replace(
        new,
        references=tuple((dict(task.references) | dict(new.references)).items()),
        drop_repeats=task.drop_repeats or new.drop_repeats,
    )
    if (target, cut, parsed.classes) == (task.target, task.cut, None):
        positive = task.positive if parsed.positive is None else new.positive
        new = replace(new, classes=task.classes, positive=positive)
    changed = replace(setup.with_settings(values), table=table, task=new, on_pair=False)
    return SavedRun(changed if changed.keeps_the_start_of(setup) else replace(changed, start=None))


def _task(
    parsed: argparse.Namespace,
    table: Table,
    target: int,
    features: Sequence[ColumnName] | None,
    cut: float | None,
) -> Task:
    references = dict(_reference(table, text) for text in parsed.reference or ())
    return task_from_names(
        table,
        target,
        features,
        parsed.classes,
        parsed.positive,
        cut,
        references,
        parsed.drop_repeats,
    )


def _reference(table: Table, text: str) -> tuple[ColumnName, object]:
    """Split COL=LEVEL at the first = that ends a column's name, since either may hold one."""
    splits = [(text[:n], text[n + 1 :]) for n, char in enumerate(text) if char == "="]
    if not splits:
        raise InputError("--reference takes a column and its level, such as race=white.")
    names = {column.name.casefold() for column in table.columns}
    return next((each for each in splits if each[0].strip().casefold() in names), splits[0])


def _cut(parsed: argparse.Namespace) -> float | None:
    return None if parsed.cut is None else typed_number(parsed.cut, "The cut")


@contextmanager
def progress_bar(limit: int) -> Iterator[Callable[[int], bool]]:
    """Yields a function that shows a step, and says whether to keep going."""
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
            bar = "#" * (_WIDTH * step // limit)
            print(f"\r[{bar:<{_WIDTH}}] step {step:,} of {limit:,}", end="", file=sys.stderr)
            draw_at = time.monotonic() + 0.1
        return not interrupted

    earlier = signal.signal(signal.SIGINT, interrupt)
    try:
        yield keep_going
    finally:
        signal.signal(signal.SIGINT, earlier)
        if sys.stderr.isatty():
            print("\r" + " " * 72 + "\r", end="", file=sys.stderr, flush=True)
