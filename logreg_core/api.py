"""The Python interface: fit, summarise, save and reopen a model in one call."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Protocol, TypedDict, Unpack, get_args, overload

import numpy as np
from numpy.typing import ArrayLike

from logreg_core.data.checks import ask_first
from logreg_core.data.features import with_added
from logreg_core.data.formula_parser import parse_condition
from logreg_core.data.in_memory import is_frame
from logreg_core.data.loading import load, read, with_kinds_and_roles
from logreg_core.data.missing_codes import parse_missing_codes, with_missing_codes
from logreg_core.data.problem import Problem, build_problem
from logreg_core.data.roles import with_overrides
from logreg_core.data.source import ColumnName, CountRole, Kind, ReadOptions, Role
from logreg_core.data.table import Table
from logreg_core.data.target import guess_target
from logreg_core.data.task import Task, task_from_names
from logreg_core.errors import InputError
from logreg_core.formatting import listed, quoted
from logreg_core.model.fit import Fit, solve_exactly, train
from logreg_core.model.validation import default_folds, validate_path
from logreg_core.project.experiment import SUFFIX, Experiment, is_experiment
from logreg_core.project.files import check_output_path
from logreg_core.project.lessons import ViewState
from logreg_core.project.reader import open_experiment, reporting_damage
from logreg_core.project.setup import ExplainOptions, fit_of, recording_of, saved_run_of
from logreg_core.project.writer import describe_saved_data, save_experiment
from logreg_core.reports.notebook import NotebookFit
from logreg_core.settings import OPTIONS, Settings
from logreg_core.training.defaults import settings_for
from logreg_core.training.path import (
    Penalty,
    PenaltyPath,
    default_lambdas,
    no_optimum_error,
    solve_path,
)
from logreg_core.training.timeline import Timeline


class DataFrame(Protocol):
    """A data frame of pandas, Polars or the like."""

    @property
    def columns(self) -> Any: ...


Data = str | PathLike[str] | Table | DataFrame | Mapping[Any, Any] | Sequence[Any] | ArrayLike
Labels = Sequence[Any] | ArrayLike
SUMMARY_SETTINGS = {"test_share": 0, "multiclass": "softmax"}
CROSS_VALIDATED = "cv"  # in place of a number, for a penalty's λ


class FitOptions(TypedDict, total=False):
    """The keyword options that `fit`, `summary` and `penalty_path` share."""

    # How the columns are read
    kinds: Mapping[Any, Kind]
    roles: Mapping[Any, Role]
    missing_codes: str | float | Iterable[float] | None
    count: ColumnName | None
    successes: ColumnName | None
    trials: ColumnName | None
    failures: ColumnName | None
    # The fields of `TaskOptions`
    target: ColumnName | None
    features: Sequence[ColumnName] | None
    add: Sequence[str]
    classes: Sequence[object] | None
    positive: object
    cut: float | None
    reference: Mapping[Any, object] | None
    drop_repeats: bool
    where: str | None
    test_where: str | None
    # The fields of `Settings`
    alpha: float | None
    epsilon: float | None
    max_steps: int
    threshold: float
    multiclass: Literal["ovr", "softmax"]
    optimizer: str
    batch_size: int
    degree: int
    l2: float | Literal["cv"]
    l1: float | Literal["cv"]
    class_weight: Literal["none", "balanced"]
    init: Literal["zeros", "ones", "uniform", "normal"]
    seed: int
    scale: bool
    test_share: float
    split: Literal["stratified", "shuffled"]
    missing: Literal["drop", "fill"]


@dataclass(frozen=True)
class TaskOptions:
    """What to learn from a table, with columns and classes named as a user names them."""

    target: ColumnName | None = None
    features: Sequence[ColumnName] | None = None
    add: Sequence[str] = ()
    classes: Sequence[object] | None = None
    positive: object = None
    cut: float | None = None
    reference: Mapping[ColumnName, object] | None = None
    drop_repeats: bool = False
    where: str | None = None
    test_where: str | None = None

    def applied_to(self, table: Table) -> tuple[Table, Task]:
        """The table, ready to fit, and its task. Raises `Question` if the user must decide."""
        features = [self.features] if isinstance(self.features, str) else self.features
        named = [table.find(name) for name in features or ()]
        if self.target is not None:
            table = with_overrides(table, ReadOptions(roles={self.target: "target"}))
        table = ask_first(table, named, self.cut is not None)
        chosen = None if features is None else [n + 1 for n in named]
        task = task_from_names(
            table,
            None,
            chosen,
            self.classes,
            self.positive,
            self.cut,
            self.reference,
            self.drop_repeats,
        )
        for text in [self.add] if isinstance(self.add, str) else self.add:
            table, task = with_added(table, task, text)
        where, test_where = (
            parse_condition(table, text) if text else None for text in (self.where, self.test_where)
        )
        return table, replace(task, where=where, test_where=test_where)


def fit(
    data: Data,
    y: Labels | None = None,
    *,
    exact: bool = False,
    firth: bool = False,
    keep_going: Callable[[int], bool] = lambda step: True,
    **options: Unpack[FitOptions],
) -> NotebookFit:
    """Fit a logistic regression to `data`, by training or, with `exact`, by the exact solver.

    `data` is a path, a built-in name, a Table, a data frame, a dict of columns or rows. With `y`,
    which holds each row's label, it has only the features. `FitOptions` lists the options.
    `keep_going(step)` is called many times a second, and can end the training. Unusable input
    raises `InputError`.
    """
    if firth and not exact:
        raise InputError("Firth's method is not a descent, so it needs exact=True, or summary.")
    problem, settings = _problem_of(data, y, options)
    if exact:
        return NotebookFit.of(solve_exactly(problem, settings, firth))
    return NotebookFit.of(train(Timeline(problem, settings, follow_test=False), keep_going))


def summary(
    data: Data, y: Labels | None = None, *, firth: bool = False, **options: Unpack[FitOptions]
) -> NotebookFit:
    """Solve the model that Explain shows: on all rows, and with softmax for three or more classes.

    It takes the options of `fit`. The result's `tests` and `cross_validated` complete the summary.
    """
    given: dict[str, Any] = {**SUMMARY_SETTINGS, **options, "exact": True}
    result = fit(data, y, firth=firth, **given)
    check_one_model(result.problem)
    return result


@overload
def penalty_path(
    data: Data,
    penalty: Penalty = "l1",
    lambdas: ArrayLike | None = None,
    **options: Unpack[FitOptions],
) -> PenaltyPath: ...
@overload
def penalty_path(
    data: Data,
    y: Labels,
    penalty: Penalty = "l1",
    lambdas: ArrayLike | None = None,
    **options: Unpack[FitOptions],
) -> PenaltyPath: ...
def penalty_path(data: Data, *arguments: Any, **options: Any) -> PenaltyPath:
    """Solve the model of `summary` at each λ of a penalty, and return `lambdas`, `costs`, `theta`.

    The arguments are `data`, the labels `y` if they are apart, `penalty` and `lambdas`. By default
    there are up to 50 falling values. For L1, the first just zeroes every slope.
    """
    if arguments and isinstance(arguments[0], str):
        arguments = None, *arguments
    return _penalty_path(data, *arguments, **options)


def _penalty_path(
    data: Data,
    y: Labels | None = None,
    penalty: Penalty = "l1",
    lambdas: ArrayLike | None = None,
    **options: Any,
) -> PenaltyPath:
    if penalty not in get_args(Penalty):
        raise InputError(f'The penalty is "l1" or "l2", not {quoted(str(penalty))}.')
    problem, _ = _problem_of(data, y, {**SUMMARY_SETTINGS, **options, penalty: 0})
    if lambdas is None:
        return solve_path(problem, penalty, default_lambdas(problem, penalty))
    if not np.size(lambdas):
        raise InputError("Give at least one λ, or None for the default values.")
    checked = [getattr(Settings(**{penalty: each}), penalty) for each in np.ravel(lambdas).tolist()]
    path = solve_path(problem, penalty, checked)
    if unsolved := set(checked) - set(path.lambdas):
        raise no_optimum_error(max(unsolved))
    return path


def check_one_model(problem: Problem) -> None:
    """Raise `InputError` if a problem is one-vs-rest, which has no summary."""
    if problem.n_models > 1:
        raise InputError("A summary of three or more classes takes softmax, and not one-vs-rest.")


def _problem_of(
    data: Data, y: Labels | None, options: Mapping[str, Any]
) -> tuple[Problem, Settings]:
    task_names, roles = {each.name for each in fields(TaskOptions)}, get_args(CountRole)
    if unknown := sorted(options.keys() - FitOptions.__optional_keys__):
        similar = get_close_matches(unknown[0], FitOptions.__optional_keys__, 1, 0.75)
        way = f"Did you mean {similar[0]}?" if similar else "Options for reading go to load."
        raise InputError(f"fit has no option {quoted(unknown[0])}. {way}")
    if y is not None and options.get("target") is not None:
        raise InputError("y is the class, so give no target as well.")
    values, tuned = split_tuned({name: options[name] for name in options if name in OPTIONS})
    table = _table_of(data, y, options)
    settings = settings_for(table, **values)
    if any(options.get(role) is not None for role in roles):
        given = [role for role in ("target", *roles) if options.get(role) is not None]
        named: dict[Any, Any] = {table.find(options[role]) + 1: role for role in given}
        if len(named) < len(given):
            raise InputError(f"Give different columns for {listed(given)}.")
        table = with_overrides(table, ReadOptions(roles=named))
        is_guessed = table.target is None and table.count_column is not None
        table = replace(table, target=guess_target(table)) if is_guessed else table
    table, task = TaskOptions(
        **{name: options[name] for name in options if name in task_names}
    ).applied_to(table)
    is_named = y is not None or options.get("target") is not None or options.get("roles")
    if is_frame(data) and not (is_named or table.counts) and task.target + 1 < table.file_width:
        name = quoted(table.columns[task.target].name)
        note = f"Took {name} for the class, and not the last column. Give target to choose."
        table = replace(table, notes=(note, *table.notes))
    problem = build_problem(table, task, settings)
    return with_best_lambda(problem, settings, tuned) if tuned else (problem, settings)


def split_tuned(values: Mapping[str, Any]) -> tuple[dict[str, Any], Penalty | None]:
    """Take out of some settings the penalty whose λ is "cv", and return its name too."""
    tuned = [name for name in get_args(Penalty) if str(values.get(name)).lower() == CROSS_VALIDATED]
    if len(tuned) > 1:
        raise InputError("Only one of the two penalties can be chosen by cross-validation.")
    return {**values, **dict.fromkeys(tuned, 0)}, next(iter(tuned), None)


def with_best_lambda(
    problem: Problem, settings: Settings, penalty: Penalty, folds: float | None = None
) -> tuple[Problem, Settings]:
    """Set a penalty's λ to the one with the lowest log loss, cross-validated on training rows."""
    validation = validate_path(
        problem, settings, penalty, default_folds(problem) if folds is None else folds
    )
    chosen: dict[str, Any] = {penalty: float(validation.lambdas[validation.best])}
    note = (
        f"The {penalty.upper()} penalty's λ = {chosen[penalty]:.6g} was chosen by cross-validated "
        "log loss, so cross-validated scores at it are optimistic."
    )
    return replace(problem, notes=(*problem.notes, note), **chosen), replace(settings, **chosen)


def save(fit: Fit, path: str | PathLike[str], force: bool = False) -> str:
    """Save a fit as a .logreg file, and return a sentence that says which data the file holds.

    An existing file is replaced only with `force`.
    """
    return save_fit(fit, path, force, ExplainOptions())


def save_fit(fit: Fit, path: str | PathLike[str], force: bool, options: ExplainOptions) -> str:
    """Save a fit as `save` does, with the options that Explain is to show it with."""
    check_suffix(path)
    check_output_path(Path(path), [fit.problem.table], force)
    problem = fit.problem
    # Such a fit is the one that Explain shows, so the file opens there.
    is_summary = fit.solved and problem.n_models == 1 and not fit.settings.test_share
    view_state = ViewState(workspace="explain" if is_summary else "learn")
    experiment = Experiment(saved_run_of(fit, options), view_state)
    save_experiment(experiment, Path(path))
    return describe_saved_data(experiment)


def reopen(path: str | PathLike[str]) -> NotebookFit:
    """Open a .logreg file, and return its fit at the step that it was saved at."""
    saved_run = open_experiment(Path(path)).shown_run
    recording_of(saved_run)  # so that a file with no model is not reported as damaged
    with reporting_damage(Path(path)):
        return NotebookFit.of(fit_of(saved_run))


def _table_of(data: Data, y: Labels | None, options: Mapping[str, Any]) -> Table:
    overrides = {name: options[name] for name in ("kinds", "roles") if options.get(name)}
    codes = parse_missing_codes(options.get("missing_codes"))
    if not isinstance(data, Table):
        return load(data, y, missing_codes=codes, **overrides)
    if y is not None:
        raise InputError("A Table has its own class column, so it takes no y.")
    if codes is not None and data.origin:
        data = read(data.origin.source, replace(data.origin.read_options, missing_codes=codes))
    elif codes is not None:
        data = with_missing_codes(data, codes)
    return with_kinds_and_roles(data, overrides) if overrides else data


def check_suffix(path: str | PathLike[str]) -> None:
    """Raise `InputError` unless the file name ends in .logreg."""
    if not is_experiment(path):
        raise InputError(f"The name of a saved experiment must end in {SUFFIX}.")
