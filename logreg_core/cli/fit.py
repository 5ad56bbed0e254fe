"""The `logreg fit` command: its options, and training with a progress bar."""

import argparse
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from logreg_core.api import check_suffix, resolve_target, save, with_added_features
from logreg_core.cli.options import add_data_arguments, experiment_for, name_list, table_for
from logreg_core.cli.output import as_json, as_text, fit_as_dict, fit_as_lines, print_notes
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
from logreg_core.settings import OPTIONS, Settings, parse_number, parse_setting
from logreg_core.training.defaults import check_hessian_fits
from logreg_core.training.timeline import Timeline

_BAR_WIDTH = 30
_TASK_OPTIONS = (
    "target",
    "features",
    "add",
    "classes",
    "positive",
    "cut",
    "reference",
    "drop_repeats",
)


def add_fit_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `logreg fit` to its parser."""
    parser.set_defaults(run=_fit)
    add_data_arguments(parser)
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
            metavar = "|".join(option.choices or ["N"])
            training.add_argument(f"--{flag}", metavar=metavar, help=text)


def _fit(parsed: argparse.Namespace) -> str:
    given = {name: value for name in OPTIONS if (value := getattr(parsed, name)) is not None}
    values: dict[str, Any] = {
        name: parse_setting(name, value) if OPTIONS[name].limits else value
        for name, value in given.items()
    }
    n_folds = None if parsed.folds is None else parse_number(parsed.folds, "Folds")
    if is_experiment(parsed.data):
        saved_run = _run_from_experiment(parsed, values)
    else:
        saved_run = _run_from_data(parsed, Settings(**values))
    if parsed.save:  # so that a bad name fails before the training
        check_suffix(parsed.save)
        check_output_path(parsed.save, [saved_run.setup.table], parsed.force, Path(parsed.data))
    result = _train(parsed, saved_run, n_folds)
    if parsed.save:
        print_notes([f"Saved {parsed.save}. {save(result, parsed.save, parsed.force)}"])
    folds = None if n_folds is None else result.cross_validate(n_folds)
    return (
        as_json(fit_as_dict(result, folds)) if parsed.json else as_text(fit_as_lines(result, folds))
    )


def _train(parsed: argparse.Namespace, saved_run: SavedRun, n_folds: float | None) -> Fit:
    setup, recording = saved_run.setup, saved_run.recording
    if recording:
        problem = recording.problem
    else:
        problem = build_problem(setup.table, setup.trained_task, setup.settings)
    if n_folds is not None:  # so that bad folds fail before the training
        check_folds(problem, n_folds)
        check_hessian_fits(problem, "Cross-validation uses the exact solver, which")
    if parsed.exact:
        return solve_exactly(problem, setup.settings)
    with _progress_bar(setup.settings.max_steps) as keep_going:
        if recording:
            return fit_of(saved_run, keep_going)
        return train(Timeline(problem, setup.settings, setup.start, bool(parsed.save)), keep_going)


def _run_from_data(parsed: argparse.Namespace, settings: Settings) -> SavedRun:
    """An untrained run on a data file or a built-in table."""
    table = table_for(parsed)
    target = resolve_target(table, None, parsed.features)
    table, task = _table_and_task(parsed, table, target, parsed.features)
    return SavedRun(Setup(table, task, settings, on_pair=False))


def _run_from_experiment(parsed: argparse.Namespace, values: dict[str, Any]) -> SavedRun:
    """The experiment's run, or an untrained copy if options change its task or settings."""
    saved_run = experiment_for(parsed).saved_run
    setup, task = saved_run.setup, saved_run.setup.trained_task
    if not values and all(getattr(parsed, name) is None for name in _TASK_OPTIONS):
        return saved_run
    target = task.target if parsed.target is None else setup.table.find(parsed.target)
    kept = [n + 1 for n in task.features if target not in (n, *setup.table.sources_of(n))]
    saved_cut = task.cut if target == task.target else None
    table, new = _table_and_task(
        parsed, setup.table, target + 1, parsed.features or kept, saved_cut
    )
    references = tuple((dict(task.references) | dict(new.references)).items())
    new = replace(new, references=references, drop_repeats=task.drop_repeats or new.drop_repeats)
    if (target, new.cut, parsed.classes) == (task.target, task.cut, None):
        positive = task.positive if parsed.positive is None else new.positive
        new = replace(new, classes=task.classes, positive=positive)
    changed = replace(setup.with_settings(values), table=table, task=new, on_pair=False)
    return SavedRun(
        changed if changed.keeps_initial_weights(setup) else replace(changed, start=None)
    )


def _table_and_task(
    parsed: argparse.Namespace,
    table: Table,
    target: int,
    features: Sequence[ColumnName] | None,
    default_cut: float | None = None,
) -> tuple[Table, Task]:
    """The table with the features of --add, and the task that the options describe."""
    table, features = with_added_features(table, features, parsed.add or ())
    cut = default_cut if parsed.cut is None else parse_number(parsed.cut, "The cut")
    references = dict(_reference(table, text) for text in parsed.reference or ())
    classes, positive = parsed.classes, parsed.positive
    return table, task_from_names(
        table, target, features, classes, positive, cut, references, parsed.drop_repeats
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
