"""The Python interface: fit, save and reopen a model in one call."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from logreg_core.data.checks import ask_first
from logreg_core.data.edits import parse_formula, with_feature
from logreg_core.data.in_memory import table_from
from logreg_core.data.loading import load, read
from logreg_core.data.missing_codes import parse_missing_codes, with_missing_codes
from logreg_core.data.problem import build_problem
from logreg_core.data.source import ColumnName, MissingCodes
from logreg_core.data.table import Table
from logreg_core.data.target import guess_target
from logreg_core.data.task import task_from_names
from logreg_core.errors import InputError
from logreg_core.formatting import quoted
from logreg_core.model.fit import Fit, solve_exactly, train
from logreg_core.project.experiment import SUFFIX, Experiment, is_experiment
from logreg_core.project.files import check_output_path
from logreg_core.project.reader import open_experiment, reporting_damage
from logreg_core.project.setup import fit_of, recording_of, saved_run_of
from logreg_core.project.writer import describe_saved_data, save_experiment
from logreg_core.settings import OPTIONS, Settings
from logreg_core.training.timeline import Timeline


def fit(
    data: str | PathLike[str] | Table | Mapping[str, Any],
    *,
    target: ColumnName | None = None,
    features: Sequence[ColumnName] | None = None,
    add: Sequence[str] = (),
    classes: Sequence[object] | None = None,
    positive: object = None,
    cut: float | None = None,
    reference: Mapping[ColumnName, object] | None = None,
    missing_codes: str | Sequence[float] | None = None,
    drop_repeats: bool = False,
    exact: bool = False,
    keep_going: Callable[[int], bool] = lambda step: True,
    **settings: Any,
) -> Fit:
    """Fit a logistic regression to `data`, by training or, with `exact`, by the exact solver.

    `data` is a path, a built-in name, a Table, a dict of columns or a data frame. `add` lists
    further features, such as "a/b". `settings` are the fields of `Settings`. `keep_going(step)` is
    called many times a second, and can end the training. Unusable input raises `InputError`.
    """
    if unknown := sorted(settings.keys() - OPTIONS.keys()):
        raise InputError(f"fit has no option {quoted(unknown[0])}. Options for reading go to load.")
    chosen = Settings(**settings)
    features = [features] if isinstance(features, str) else features
    table = _table_of(data, parse_missing_codes(missing_codes))
    target = resolve_target(table, target, features)
    table, features = with_added_features(table, features, add)
    task = task_from_names(table, target, features, classes, positive, cut, reference, drop_repeats)
    problem = build_problem(table, task, chosen)
    if exact:
        return solve_exactly(problem, chosen)
    return train(Timeline(problem, chosen, follow_test=False), keep_going)


def save(fit: Fit, path: str | PathLike[str], force: bool = False) -> str:
    """Save a fit as a .logreg file, and return a sentence that says which data the file holds.

    An existing file is replaced only with `force`.
    """
    check_suffix(path)
    check_output_path(Path(path), [fit.problem.table], force)
    experiment = Experiment(saved_run_of(fit))
    save_experiment(experiment, Path(path))
    return describe_saved_data(experiment)


def reopen(path: str | PathLike[str]) -> Fit:
    """Open a .logreg file, and return its fit at the step that it was saved at."""
    saved_run = open_experiment(Path(path)).saved_run
    recording_of(saved_run)  # so that a file with no model is not reported as damaged
    with reporting_damage(Path(path)):
        return fit_of(saved_run)


def _table_of(data: object, codes: MissingCodes) -> Table:
    if isinstance(data, str | PathLike):
        return load(data, missing_codes=codes)
    if not isinstance(data, Table):
        return with_missing_codes(table_from(data), codes)
    if codes is None:
        return data
    if data.origin is None:
        return with_missing_codes(data, codes)
    return read(data.origin.source, replace(data.origin.read_options, missing_codes=codes))


def resolve_target(
    table: Table, target: ColumnName | None, features: Sequence[ColumnName] | None
) -> int:
    """The class column's position, counted from 1. Raises `Question` if the user must decide."""
    named = [table.find(name) for name in features or ()]
    index = table.target if target is None else table.find(target)
    if index is None and named:
        index = guess_target(table, named)
    return ask_first(table, index, named) + 1


def with_added_features(
    table: Table, features: Sequence[ColumnName] | None, add: Sequence[str]
) -> tuple[Table, Sequence[ColumnName] | None]:
    """Add a column for each formula in `add`, and return the new table and list of features."""
    for text in [add] if isinstance(add, str) else add:
        table = with_feature(table, parse_formula(table, text))
        features = None if features is None else [*features, len(table.columns)]
    return table, features


def check_suffix(path: str | PathLike[str]) -> None:
    """Raise `InputError` unless the file name ends in .logreg."""
    if not is_experiment(path):
        raise InputError(f"The name of a saved experiment must end in {SUFFIX}.")
