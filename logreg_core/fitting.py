"""Train in one call, from Python or the command line."""

import math
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

from logreg_core.analysis.scorecard import check_folds
from logreg_core.data.added import typed_formula, with_feature
from logreg_core.data.building import build_problem
from logreg_core.data.checks import ask_first
from logreg_core.data.in_memory import table_from
from logreg_core.data.loading import load, read
from logreg_core.data.missing_codes import parse_missing_codes, with_missing_codes
from logreg_core.data.problem import Problem
from logreg_core.data.source import ColumnName, MissingCodes
from logreg_core.data.table import Table
from logreg_core.data.target import guess_target
from logreg_core.data.task import task_from_names
from logreg_core.fitted import Fit
from logreg_core.live.setup import Setup
from logreg_core.live.takes import SavedRun
from logreg_core.messages import InputError, quoted
from logreg_core.settings import OPTIONS, Settings
from logreg_core.training.defaults import check_hessian_fits
from logreg_core.training.optimum import solve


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
    """Train until every model stops or `keep_going(step)` is false, or with `exact`, solve.

    `data` is a path, a built-in name, a Table, a dict of columns or a data frame. `add` lists
    further features, such as "a/b". `settings` are the fields of `Settings`. Anything that cannot
    be used raises `InputError`.
    """
    if unknown := sorted(settings.keys() - OPTIONS.keys()):
        raise InputError(f"fit has no option {quoted(unknown[0])}. Options for reading go to load.")
    chosen = Settings(**settings)
    features = [features] if isinstance(features, str) else features
    table = _table_of(data, parse_missing_codes(missing_codes))
    target = answered_target(table, target, features)
    table, features = with_typed_features(table, features, add)
    task = task_from_names(table, target, features, classes, positive, cut, reference, drop_repeats)
    return fit_take(SavedRun(Setup(table, task, chosen, on_pair=False)), exact, keep_going)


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


def answered_target(
    table: Table, target: ColumnName | None, features: Sequence[ColumnName] | None
) -> int:
    """The class column's position from 1. Raises a `Question` where the table poses one."""
    named = [table.find(name) for name in features or ()]
    index = table.target if target is None else table.find(target)
    if index is None and named:
        index = guess_target(table, named)
    return ask_first(table, index, named) + 1


def with_typed_features(
    table: Table, features: Sequence[ColumnName] | None, add: Sequence[str]
) -> tuple[Table, Sequence[ColumnName] | None]:
    for text in [add] if isinstance(add, str) else add:
        table = with_feature(table, typed_formula(table, text))
        features = None if features is None else [*features, len(table.columns)]
    return table, features


def fit_take(
    saved_run: SavedRun,
    exact: bool,
    keep_going: Callable[[int], bool],
    follow_test: bool = False,
    folds: float | None = None,
) -> Fit:
    """Solve a take's problem, or carry its run on to the end.

    `folds` are those of a cross-validation to follow, which are checked before any training.
    """
    setup, recording = saved_run.setup, saved_run.recording
    problem = (
        recording.problem
        if recording
        else build_problem(setup.table, setup.trained_task, setup.settings)
    )
    if folds is not None:
        check_folds(problem, folds)
        check_hessian_fits(problem, "Cross-validation uses the exact solver, which")
    if exact:
        return _solved(problem, setup.settings)
    from logreg_core.training.timeline import Timeline  # bad input need not wait for Numba

    timeline = (
        Timeline.resumed(recording)
        if recording
        else Timeline(problem, setup.settings, setup.start, follow_test)
    )
    started = time.perf_counter()
    while not timeline.finished and keep_going(timeline.run.step):
        timeline.move_towards(sys.maxsize, batches=10)
    seconds = time.perf_counter() - started
    run = timeline.run.snapshot()
    return Fit(run, setup.as_of(run).settings, seconds, recording=timeline.recording())


def _solved(problem: Problem, settings: Settings) -> Fit:
    check_hessian_fits(problem, "The exact solver")
    from logreg_core.analysis.basis import without_collinear
    from logreg_core.training.run import snapshot_at

    started = time.perf_counter()
    optimum = solve(problem, math.inf)
    seconds = time.perf_counter() - started
    if None in optimum.costs:
        raise InputError(
            "The exact solver cannot take this model: its terms are too nearly alike. "
            "Standardise, or use fewer terms or an L2 penalty."
        )
    optimum = without_collinear(optimum)
    return Fit(snapshot_at(optimum, settings), settings, seconds, solved=optimum)
