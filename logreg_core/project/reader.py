"""Reading a .logreg file. It may have come from anywhere, so each value is checked."""

import json
import math
import struct
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tokenize import TokenError
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from logreg_core.arrays import NamedArrays
from logreg_core.data.cases import check_counts
from logreg_core.data.features import MAX_FACTORS
from logreg_core.data.formula import COMPARISONS, OPERATIONS, Formula, Label, Operand, Variable
from logreg_core.data.formula_parser import MAX_PARTS
from logreg_core.data.preprocessing import Factor, Preprocessing, Term, Terms
from logreg_core.data.problem import Problem, build_problem
from logreg_core.data.source import MAX_TERMS
from logreg_core.data.table import Column, Counts, SplitKey, Table
from logreg_core.data.task import Task, class_column
from logreg_core.errors import InputError, ProgressCallback
from logreg_core.formatting import quoted
from logreg_core.project import format_1
from logreg_core.project.experiment import (
    FORMAT,
    INDEX,
    MAX_BYTES,
    MAX_INDEX_BYTES,
    MAX_KEPT_MODELS,
    MAX_PINS,
    RECORD_COLUMNS,
    VERSION,
    Experiment,
    Json,
    KeptModel,
    Pin,
)
from logreg_core.project.lessons import MAX_SCENES, Lesson, LessonScene, PublishedValue, ViewState
from logreg_core.project.setup import RACED_SYMBOLS, ExplainOptions, Race, SavedRun, Setup
from logreg_core.settings import Settings
from logreg_core.training.snapshot import Change, Checkpoint, Event, Jump, Recording, SettingsChange
from logreg_core.training.state import RECORDED_STEPS, History, history_for

_DAMAGE_ERRORS = (
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RuntimeError, EOFError),
    *(zipfile.BadZipFile, zlib.error, struct.error, TokenError, SyntaxError, MemoryError, OSError),
)

Value = TypeVar("Value")

# `Column.given` for each kind of NumPy dtype that labels from Python can have.
_GIVEN_BY_DTYPE_KIND = {
    "b": np.array([False, True]),
    **{kind: np.empty(0, f"{kind}8") for kind in "iuf"},
}


class _OpenError(InputError):
    """An error whose message `reporting_damage` passes on unchanged."""


@contextmanager
def reporting_damage(path: Path) -> Iterator[None]:
    """Turn errors raised inside the block into an `InputError` that says the file is damaged."""
    try:
        yield
    except _OpenError:
        raise
    except _DAMAGE_ERRORS:
        raise _OpenError(
            f"Cannot open {quoted(path.name)}: it is damaged, or is not a saved experiment. "
            "Try another copy."
        ) from None


def open_experiment(path: Path, on_progress: ProgressCallback = lambda _: None) -> Experiment:
    """Read and validate a .logreg file. Raises `InputError` if it cannot be opened."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot open {quoted(str(path), 200)}: {error.strerror}.") from None
    with file, reporting_damage(path), zipfile.ZipFile(file) as archive:
        size = sum(member.file_size for member in archive.infolist())
        if size > MAX_BYTES or archive.getinfo(INDEX).file_size > MAX_INDEX_BYTES:
            raise _OpenError(
                f"Cannot open {quoted(path.name)}: it unpacks to more than the limit of 4 GB of "
                "data and 50 MB of text."
            )
        index = json.loads(archive.read(INDEX))
        require(index["format"] == FORMAT and integer(index["version"]) > 0)
        if index["version"] > VERSION:
            raise _OpenError(
                f"{quoted(path.name)} was saved by a newer LogReg Lab, in format "
                f"{index['version']}. This one reads up to format {VERSION}, so update it."
            )
        return _Reader(archive, index, on_progress).experiment()


class _Reader:
    """Builds an `Experiment` from a file's JSON index and arrays."""

    def __init__(
        self, archive: zipfile.ZipFile, index: Json, on_progress: ProgressCallback
    ) -> None:
        self._archive, self._index, self._on_progress = archive, index, on_progress
        self._unread = set(archive.namelist())
        if index["version"] == 1:
            format_1.upgrade(index, self._array)
        format_1.add_optional_keys(index)
        self._settings = [Settings(**each) for each in index["settings"]]
        self._columns: list[Column] = []
        for each in index["columns"]:  # one by one, since a column can refer to an earlier one
            self._columns.append(self._column(each))
        self._tables = [self._table(each) for each in index["tables"]]
        self._problems: dict[int, tuple[Setup, Problem]] = {}
        self._recordings: dict[int, Recording] = {}

    def experiment(self) -> Experiment:
        index = self._index
        require(len(index["pins"]) <= 3 * MAX_PINS and len(index["scenes"]) <= MAX_SCENES)
        require(len(index["kept_models"]) <= MAX_KEPT_MODELS)
        saved_run = self._saved_run(index["run"])
        pins, race = tuple(map(self._pin, index["pins"])), _race(index["race"], saved_run)
        racing = {pin.name: pin.saved_run.recording for pin in pins if pin.name in race}
        current = saved_run.recording
        require(all(run and current and _can_race(run, current) for run in racing.values()))
        return Experiment(
            saved_run=saved_run,
            view_state=_view_state(index["view_state"], saved_run),
            pins=pins,
            race={name: race[name] for name in racing},
            lesson=Lesson(text(index["title"]), tuple(map(self._scene, index["scenes"]))),
            other_tables=tuple(map(self._setup, index["other_tables"])),
            kept_models=tuple(
                KeptModel(text(each["name"]), self._setup(each["run"]))
                for each in index["kept_models"]
            ),
        )

    def _array(self, which: Any, kind: type, dimensions: int | None) -> NDArray[Any]:
        if isinstance(which, np.ndarray):  # from a migration
            return which
        name = f"{integer(which)}.npy"
        self._unread.remove(name)  # each is used once, which bounds memory
        self._on_progress(0.8 * (1 - len(self._unread) / len(self._archive.filelist)))
        with self._archive.open(name) as stream:
            array: NDArray[Any] = np.lib.format.read_array(stream, allow_pickle=False)
            require(dimensions in (None, array.ndim))
            require(not stream.read(1))  # reading to the end also checks the CRC
        return array.astype(kind, casting="equiv", order="C", copy=False)

    def _pin(self, saved: Json) -> Pin:
        saved_run, verdicts = self._saved_run(saved["run"]), tuple(map(text, saved["verdicts"]))
        require(saved_run.recording and len(verdicts) == saved_run.recording.problem.n_models)
        name, colour = text(saved["name"]), integer(saved["colour"])
        return Pin(name, colour, saved_run, verdicts, bool(saved["is_automatic"]))

    def _scene(self, saved: Json) -> LessonScene:
        saved_run, controls = self._saved_run(saved["run"]), saved["controls"]
        figures = [PublishedValue(text(f["what"]), text(f["published"])) for f in saved["figures"]]
        return LessonScene(
            saved_run=saved_run,
            view_state=_view_state(saved["view_state"], saved_run),
            caption=text(saved["caption"]),
            question=text(saved["question"]),
            answer=text(saved["answer"]),
            controls=None if controls is None else tuple(map(text, controls)),
            from_start=of_type(bool, saved["from_start"]),
            race=_race(saved["race"], saved_run),
            figures=tuple(figures),
        )

    def _saved_run(self, saved: Json) -> SavedRun:
        setup, which = self._setup(saved), saved["recording"]
        if which is None:
            return SavedRun(setup)
        run = item_at(self._index["recordings"], which)
        if run["problem"] not in self._problems:
            preprocessing = item_at(self._index["problems"], run["problem"])
            self._problems[run["problem"]] = setup, _problem(preprocessing, setup)
        first, problem = self._problems[run["problem"]]
        require(first.table is setup.table and problem.task == setup.trained_task)
        if which not in self._recordings:
            self._recordings[which] = self._recording(run, problem)
        recording = self._recordings[which]
        require(not setup.settings.needs_new_run(recording.settings))
        require(setup.start is None or setup.start.shape == recording.start.shape)
        return SavedRun(setup, recording)

    def _setup(self, saved: Json) -> Setup:
        table, axes, start = item_at(self._tables, saved["table"]), saved["axes"], saved["start"]
        task = _task(saved["task"], table)
        if axes is not None:
            x, y = (n if n is None else integer(n, len(table.columns)) for n in axes)
            require(x is not None and x != y and task.target not in (x, y))
            axes = x, y
        settings = item_at(self._settings, saved["settings"])
        on_pair = of_type(bool, saved["on_pair"])
        start = None if start is None else self._array(start, float, 2)
        return Setup(table, task, settings, axes, on_pair, start, _explain(saved["explain"], table))

    def _column(self, saved: Json) -> Column:
        values, levels = self._array(saved["values"], float, 1), tuple(map(text, saved["levels"]))
        kind, extent, written = saved["kind"], saved["extent"], saved["as_written"]
        require(kind in ("number", "category", "text") and not np.isinf(values).any())
        if kind != "number":
            require(np.isin(values[~np.isnan(values)], np.arange(len(levels))).all())
        formula = None if saved["formula"] is None else _formula(saved["formula"])
        as_written = None if written is None else item_at(self._columns, written)
        require(as_written is None or len(as_written.values) == len(values))
        name, unit, left_out = (text(saved[each]) for each in ("name", "unit", "left_out"))
        extent = extent and (number(extent[0]), number(extent[1]))
        require(as_written is None or as_written.kind != "number")
        original_levels = tuple(map(text, saved["original_levels"]))
        require(len(original_levels) in (0, len(levels)))
        ranges = saved.get("missing_ranges", ())
        return Column(
            *(name, kind, values, levels, unit, left_out, formula, as_written, extent),
            missing_codes={number(code): integer(rows) for code, rows in saved["missing_codes"]},
            missing_texts={text(cell): integer(n) for cell, n in saved["missing_texts"].items()},
            replacements={text(old): number(new) for old, new in saved["replacements"].items()},
            is_confirmed=of_type(bool, saved["is_confirmed"]),
            original_name=text(saved["original_name"]),
            original_levels=original_levels,
            coding={text(code): text(label) for code, label in saved.get("coding", {}).items()},
            missing_ranges=tuple((number(lo), number(hi)) for lo, hi in ranges),
            given=_GIVEN_BY_DTYPE_KIND[saved["dtype_kind"]] if "dtype_kind" in saved else None,
        )

    def _table(self, saved: Json) -> Table:
        columns = tuple(item_at(self._columns, n) for n in saved["columns"])
        counts, splits = _counts(saved["counts"], columns), {}
        for each in saved["splits"]:
            key = SplitKey(
                target=each["target"],
                classes=each["classes"] and tuple(each["classes"]),
                positive=each["positive"],
                cut=each["cut"],
                seed=each["seed"],
                test_share=each["test_share"],
                split=each["split"],
                where=_condition(each["where"], columns),
            )
            splits[key] = self._array(each["is_test"], np.int64 if counts else bool, 1)
            most = np.nan_to_num(columns[counts.columns[-1]].values) if counts else 1
            require(np.all((splits[key] >= 0) & (splits[key] <= most)))
        require(len({len(each) for each in (*splits.values(), *(c.values for c in columns))}) == 1)
        target, pair, width = saved["target"], saved["first_pair"], len(columns)
        for column in columns:
            require(column.formula is None or column.kind == "number")
            if column.formula:
                _check_formula(column.formula, columns)
        return Table(
            name=text(saved["name"]),
            columns=columns,
            target=None if target is None else integer(target, width),
            first_pair=pair and (integer(pair[0], width), integer(pair[1], width)),
            fixed_splits=splits,
            is_edited=of_type(bool, saved["is_edited"]),
            is_canvas=of_type(bool, saved["is_canvas"]),
            file_name=text(saved["file_name"]),
            file_width=integer(saved["file_width"]),
            counts=counts,
        )

    def _recording(self, saved: Json, problem: Problem) -> Recording:
        events = tuple(map(self._event, saved["events"]))
        arrays = {name: self._array(each, float, None) for name, each in saved["arrays"].items()}
        require({len(each) for each in arrays.values()} == {len(saved["checkpoints"])})
        *checkpoints, present = (
            self._checkpoint(each, {name: arrays[name][n] for name in arrays}, problem, len(events))
            for n, each in enumerate(saved["checkpoints"])
        )
        names = sorted(RECORD_COLUMNS, key=RECORD_COLUMNS.__getitem__)
        records = np.stack([self._array(saved["records"][name], float, 2) for name in names], 2)
        path = self._array(saved["path"], float, 3)
        history = History(records, path, history_for(problem.n_models, path.shape[2]).stride)
        run = Recording(problem, events, tuple(checkpoints), present, history)

        # The compiled loop trusts these, and would otherwise write outside its arrays.
        steps = arrays["steps"]
        require(steps.shape[1:] == (problem.n_models,) == (len(records),) == (len(path),))
        require(np.all((steps >= 0) & (steps < RECORDED_STEPS[-2])) and checkpoints[0].tick == 0)
        require(path.shape[2] * problem.n_models == run.theta.size and np.isfinite(run.theta).all())
        require(all(a.tick <= b.tick for each in (events, checkpoints) for a, b in pairwise(each)))
        for each in (*events, *checkpoints, present):
            if isinstance(each, Jump):
                require((each.theta.shape, len(each.models)) == (run.theta.shape, problem.n_models))
            else:
                require(not each.settings.needs_new_run(run.settings))
        return run

    def _event(self, saved: Json) -> Event:
        tick = integer(saved["tick"])
        if "theta" in saved:
            theta = self._array(saved["theta"], float, 2)
            return Jump(tick, theta, np.array(saved["models"], bool))
        return SettingsChange(tick, item_at(self._settings, saved["settings"]))

    def _checkpoint(
        self, saved: Json, arrays: NamedArrays, problem: Problem, events: int
    ) -> Checkpoint:
        changes = tuple(_change(each, problem.n_models) for each in saved["changes"])
        tick, taken = integer(saved["tick"]), integer(saved["events_taken"], events + 1)
        return Checkpoint(tick, taken, item_at(self._settings, saved["settings"]), changes, arrays)


def _can_race(rival: Recording, main: Recording) -> bool:
    """Whether two runs differ in their problems by no more than the penalties."""
    one, other = rival.problem, main.problem
    same_cost = replace(rival.settings, l1=other.l1, l2=other.l2)
    is_same_task = (one.table, one.task) == (other.table, other.task)
    return is_same_task and not same_cost.needs_new_problem(main.settings)


def _race(saved: Json, saved_run: SavedRun) -> Race:
    for rival in saved.values():
        require(len(saved) < MAX_PINS and rival.keys() <= {"optimizer", *RACED_SYMBOLS})
        replace(saved_run.setup.settings, **rival)
    return {text(name): rival for name, rival in saved.items()}


def _view_state(saved: Json, saved_run: SavedRun) -> ViewState:
    width = len(saved_run.setup.table.columns)
    return ViewState(
        view=text(saved["view"]),
        second_view=text(saved["panel"]),
        checked=tuple(map(text, saved["checked"])),
        speed=text(saved["speed"]),
        tool=text(saved["tool"]),
        score=None if saved["score"] is None else integer(saved["score"]),
        slice=_by_column(saved["slice"], width),
        workspace=text(saved["workspace"]),
        explain_view=text(saved["explain_view"]),
        effect=None if saved["effect"] is None else integer(saved["effect"], width),
        row=None if saved["row"] is None else integer(saved["row"], saved_run.setup.table.n_rows),
        new_row=_by_column(saved["new_row"], width),
    )


def _by_column(saved: list[list[Any]], width: int) -> dict[int, float]:
    return {integer(n, width): number(value) for n, value in saved}


def _explain(saved: Json, table: Table) -> ExplainOptions:
    pair, (miss, false_alarm) = saved["comparison"], map(number, saved["costs"])
    units = _by_column(saved["units"], len(table.columns))
    require(min(miss, false_alarm, *units.values()) > 0)
    return ExplainOptions(
        firth=of_type(bool, saved["firth"]),
        comparison=None if pair is None else (integer(pair[0]), integer(pair[1])),
        units=units,
        per_deviation=of_type(bool, saved["per_deviation"]),
        costs=(miss, false_alarm),
    )


def _counts(saved: Json | None, columns: Sequence[Column]) -> Counts | None:
    if saved is None:
        return None
    kind, positions = saved["kind"], tuple(integer(n, len(columns)) for n in saved["columns"])
    require(len({*positions}) == len(positions) == {"cases": 1, "trials": 2, "failures": 2}[kind])
    check_counts(columns[positions[-1]])
    require(of_type(bool, saved["is_stacked"]) == (kind != "cases"))
    require(kind == "cases" or len(columns[positions[0]].levels) == 2)
    return Counts(kind, positions, saved["is_stacked"])


def _formula(saved: Json, depth: int = 0) -> Formula:
    def operand(each: Json) -> Operand:
        if "operation" in each:
            return _formula(each, depth + 1)
        if "label" in each:
            return Label(text(each["label"]), tuple(map(integer, each["levels"])))
        return Variable(integer(each["column"])) if "column" in each else number(each["number"])

    require(depth <= MAX_PARTS)
    require(OPERATIONS[saved["operation"]].template.count("{}") == len(saved["operands"]))
    return Formula(saved["operation"], tuple(map(operand, saved["operands"])))


def _check_formula(formula: Formula, columns: Sequence[Column]) -> None:
    def check(operand: Operand, parent: Formula) -> Operand:
        if isinstance(operand, Label):
            compared, label = parent.operands
            require(parent.operation in COMPARISONS and label is operand)
            levels = columns[of_type(Variable, compared).column].levels
            require(levels and all(level < len(levels) for level in operand.levels))
            require(parent.operation not in ("==", "!=") or len(operand.levels) == 1)
        return operand

    require(formula.sources and not any(item_at(columns, n).formula for n in formula.sources))
    formula.mapped(check)


def _condition(saved: Json | None, columns: Sequence[Column]) -> Formula | None:
    if saved is None:
        return None
    _check_formula(condition := _formula(saved), columns)
    require(condition.is_condition)
    return condition


def _problem(saved: Json, setup: Setup) -> Problem:
    """Rebuild a problem with its saved preprocessing, which after an edit differs from a refit."""
    columns = setup.table.columns
    factors = [_factor(each, setup) for each in saved["factors"]]
    terms = [Term(((factor, 1),)) for factor in factors]
    for each in saved["products"]:
        powers = tuple((item_at(factors, n), integer(power, 7)) for n, power in each["powers"])
        require(1 < sum(power for _, power in powers) <= max(setup.settings.degree, MAX_FACTORS))
        terms.append(Term(powers, number(each["centre"]), number(each["spread"])))
    require(len(terms) < MAX_TERMS)
    require(all(each.spread > 0 for group in (factors, terms) for each in group))
    fills = {integer(n): number(value) for n, value in saved["fills"]}
    for feature, fill in fills.items():
        require(columns[feature].kind == "number" or fill in range(len(columns[feature].levels)))
    problem = build_problem(
        setup.table,
        setup.trained_task,
        setup.settings,
        preprocessing=Preprocessing(Terms(terms), fills),
        keep_unseen=of_type(bool, saved["keep_unseen"]),
    )
    require(problem.can_train and len(problem.terms.to_own_units))
    return problem


def _factor(saved: Json, setup: Setup) -> Factor:
    features = setup.trained_task.features
    feature = features[features.index(saved["feature"])]  # fails unless the task uses it
    column = setup.table.columns[feature]
    level = None if saved["level"] is None else integer(saved["level"], len(column.levels))
    require((level is None) == (column.kind == "number"))
    mean, centre, spread = (number(saved[key]) for key in ("mean", "centre", "spread"))
    return Factor(text(saved["name"]), feature, level, mean, centre, spread)


def _task(saved: Json, table: Table) -> Task:
    width = len(table.columns)
    target, kept, positive = integer(saved["target"], width), saved["classes"], saved["positive"]
    cut = None if saved["cut"] is None else number(saved["cut"])
    levels = len(class_column(table, target, cut).levels)
    features = tuple(integer(n, width) for n in saved["features"])
    interactions = tuple(tuple(sorted({*map(integer, each)})) for each in saved["interactions"])
    require(all(1 < len(each) <= MAX_FACTORS and {*each} <= {*features} for each in interactions))
    task = Task(
        target=target,
        features=features,
        classes=None if kept is None else tuple(integer(n, levels) for n in kept),
        positive=None if positive is None else integer(positive, levels),
        cut=cut,
        references=tuple(
            (integer(n, width), integer(level, len(table.columns[n].levels)))
            for n, level in saved["references"]
        ),
        drop_repeats=of_type(bool, saved["drop_repeats"]),
        interactions=interactions,
        where=_condition(saved["where"], table.columns),
        test_where=_condition(saved["test_where"], table.columns),
    )
    require(all(task.with_interaction(each) == task for each in interactions))
    return task


def _change(saved: Json, n_models: int) -> Change:
    setting, value, steps = saved["setting"], saved["value"], tuple(map(integer, saved["steps"]))
    require(setting in ("alpha", "epsilon", "jump") and len(steps) == n_models)
    return Change(setting, value and number(value), steps)


def require(condition: object) -> None:
    """Raise `ValueError` unless the condition is true."""
    if not condition:
        raise ValueError("not what a saved experiment holds")


def of_type(kind: type[Value], value: Any) -> Value:
    """Return `value`, checking that its type is exactly `kind`."""
    require(type(value) is kind)
    result: Value = value
    return result


def text(value: Any) -> str:
    """Return `value`, checking that it is a valid Unicode string."""
    return of_type(str, value).encode().decode()  # encoding fails on an unpaired surrogate


def number(value: Any) -> float:
    """Return `value` as a float, checking that it is a finite number."""
    require(type(value) in (int, float) and math.isfinite(value))
    return float(value)


def integer(value: Any, below: float = 2**53) -> int:
    """Return `value`, checking that it is an integer with 0 ≤ value < `below`."""
    require(0 <= of_type(int, value) < below)
    return int(value)


def item_at(items: Sequence[Value], index: Any) -> Value:
    """Return `items[index]`, checking that the index is in range and not negative."""
    return items[integer(index, len(items))]
