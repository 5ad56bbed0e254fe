"""Reading a .logreg file. It may have come from anywhere, so each value is checked."""

import json
import math
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tokenize import TokenError
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from logreg_core.arrays import NamedArrays
from logreg_core.data.preprocessing import Factor, Preprocessing, Term, Terms
from logreg_core.data.problem import Problem, build_problem
from logreg_core.data.source import MAX_TERMS
from logreg_core.data.table import OPERATIONS, Column, Formula, SplitKey, Table
from logreg_core.data.task import Task, class_column
from logreg_core.errors import InputError
from logreg_core.formatting import quoted
from logreg_core.project import format_1
from logreg_core.project.experiment import (
    FORMAT,
    INDEX,
    MAX_BYTES,
    MAX_INDEX_BYTES,
    MOST_PINS,
    RECORD_COLUMNS,
    VERSION,
    Experiment,
    Pin,
)
from logreg_core.project.lessons import MOST_SCENES, Lesson, LessonScene, PublishedValue, ViewState
from logreg_core.project.setup import Race, SavedRun, Setup
from logreg_core.settings import Settings
from logreg_core.training.snapshot import Change, Checkpoint, Event, Jump, Recording, SettingsChange
from logreg_core.training.state import RECORDED_STEPS, History, history_for

_FAULTS = (
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RuntimeError, EOFError),
    *(zipfile.BadZipFile, zlib.error, struct.error, TokenError, SyntaxError, MemoryError, OSError),
)

Json = dict[str, Any]
Arrays = Callable[[Any, type, int | None], NDArray[Any]]  # by its number, type and dimensions

Value = TypeVar("Value")


class _Refused(InputError):
    """For a reason other than damage."""


@contextmanager
def reporting_damage(path: Path) -> Iterator[None]:
    """Whatever does not fit together in here is damage."""
    try:
        yield
    except _Refused:
        raise
    except _FAULTS:
        raise _Refused(
            f"Cannot open {quoted(path.name)}: it is damaged, or is not a saved experiment. "
            "Try another copy."
        ) from None


def open_experiment(
    path: Path, on_progress: Callable[[float], None] = lambda _: None
) -> Experiment:
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot open {quoted(str(path), 200)}: {error.strerror}.") from None
    with file, reporting_damage(path), zipfile.ZipFile(file) as archive:
        size = sum(member.file_size for member in archive.infolist())
        if size > MAX_BYTES or archive.getinfo(INDEX).file_size > MAX_INDEX_BYTES:
            raise _Refused(
                f"Cannot open {quoted(path.name)}: it unpacks to more than the limit of 4 GB of "
                "data and 50 MB of text."
            )
        index = json.loads(archive.read(INDEX))
        require(index["format"] == FORMAT and count(index["version"]) > 0)
        if index["version"] > VERSION:
            raise _Refused(
                f"{quoted(path.name)} was saved by a newer LogReg Lab, in format "
                f"{index['version']}. This one reads up to format {VERSION}, so update it."
            )
        return _Reader(archive, index, on_progress).experiment()


class _Reader:
    def __init__(
        self, archive: zipfile.ZipFile, index: Json, on_progress: Callable[[float], None]
    ) -> None:
        self._archive, self._index, self._on_progress = archive, index, on_progress
        self._unread = set(archive.namelist())
        if index["version"] == 1:
            format_1.upgrade(index, self._array)
        self._data = DataReader(index, self._array)
        self._problems: dict[int, tuple[Setup, Problem]] = {}
        self._runs: dict[int, Recording] = {}

    def experiment(self) -> Experiment:
        index = self._index
        require(len(index["pins"]) <= 3 * MOST_PINS and len(index["scenes"]) <= MOST_SCENES)
        saved_run = self._saved_run(index["run"])
        pins, race = tuple(map(self._pin, index["pins"])), _race(index["race"], saved_run)
        racing = {pin.name: pin.saved_run.recording for pin in pins if pin.name in race}
        require(
            all(
                run and saved_run.recording and run.problem is saved_run.recording.problem
                for run in racing.values()
            )
        )
        return Experiment(
            saved_run=saved_run,
            view_state=_view_state(index["view_state"], saved_run),
            pins=pins,
            race={name: race[name] for name in racing},
            lesson=Lesson(text(index["title"]), tuple(map(self._scene, index["scenes"]))),
            other_tables=tuple(map(self._data.setup, index["other_tables"])),
        )

    def _array(self, which: Any, kind: type, dimensions: int | None) -> NDArray[Any]:
        if isinstance(which, np.ndarray):  # from a migration
            return which
        self._unread.remove(name := f"{count(which)}.npy")  # each is used once, which bounds memory
        self._on_progress(0.8 * (1 - len(self._unread) / len(self._archive.filelist)))
        with self._archive.open(name) as stream:
            array: NDArray[Any] = np.lib.format.read_array(stream, allow_pickle=False)
            require(
                dimensions in (None, array.ndim) and not stream.read(1)
            )  # the end checks the CRC
        return array.astype(kind, casting="equiv", order="C", copy=False)

    def _pin(self, saved: Json) -> Pin:
        saved_run, verdicts = self._saved_run(saved["run"]), tuple(map(text, saved["verdicts"]))
        require(saved_run.recording and len(verdicts) == saved_run.recording.problem.n_models)
        name, colour = text(saved["name"]), count(saved["colour"])
        return Pin(name, colour, saved_run, verdicts, bool(saved["is_automatic"]))

    def _scene(self, saved: Json) -> LessonScene:
        saved_run, controls = self._saved_run(saved["run"]), saved["controls"]
        return LessonScene(
            saved_run=saved_run,
            view_state=_view_state(saved["view_state"], saved_run),
            caption=text(saved["caption"]),
            question=text(saved["question"]),
            answer=text(saved["answer"]),
            controls=None if controls is None else tuple(map(text, controls)),
            from_start=of_type(bool, saved["from_start"]),
            race=_race(saved["race"], saved_run),
            figures=tuple(
                PublishedValue(text(each["what"]), text(each["published"]))
                for each in saved["figures"]
            ),
        )

    def _saved_run(self, saved: Json) -> SavedRun:
        setup, which = self._data.setup(saved), saved["recording"]
        if which is None:
            return SavedRun(setup)
        run = item_at(self._index["recordings"], which)
        if run["problem"] not in self._problems:
            preprocessing = item_at(self._index["problems"], run["problem"])
            self._problems[run["problem"]] = setup, problem_from(preprocessing, setup)
        first, problem = self._problems[run["problem"]]
        require(first.table is setup.table and problem.task == setup.trained_task)
        if which not in self._runs:
            self._runs[which] = RunReader(self._data.settings, self._array).read(run, problem)
        recording = self._runs[which]
        require(not setup.settings.needs_new_run(recording.settings))
        require(setup.start is None or setup.start.shape == recording.start.shape)
        return SavedRun(setup, recording)


def _race(saved: Json, saved_run: SavedRun) -> Race:
    for rival in saved.values():
        require(len(saved) < MOST_PINS and rival.keys() <= {"alpha", "optimizer"})
        replace(saved_run.setup.settings, **rival)
    return {text(name): rival for name, rival in saved.items()}


def _view_state(saved: Json, saved_run: SavedRun) -> ViewState:
    width = len(saved_run.setup.table.columns)
    return ViewState(
        view=text(saved["view"]),
        panel=text(saved["panel"]),
        checked=tuple(map(text, saved["checked"])),
        speed=text(saved["speed"]),
        tool=text(saved["tool"]),
        score=None if saved["score"] is None else count(saved["score"]),
        slice={count(n, width): number(value) for n, value in saved["slice"]},
    )


class DataReader:
    def __init__(self, index: Json, array: Arrays) -> None:
        self._array = array
        self.settings = [Settings(**each) for each in index["settings"]]
        self._columns: list[Column] = []
        for each in index["columns"]:
            self._columns.append(self._column(each))
        self._tables = [self._table(each) for each in index["tables"]]

    def setup(self, saved: Json) -> Setup:
        table, axes, start = item_at(self._tables, saved["table"]), saved["axes"], saved["start"]
        task = _task(saved["task"], table)
        if axes is not None:
            x, y = (n if n is None else count(n, len(table.columns)) for n in axes)
            require(x is not None and x != y and task.target not in (x, y))
            axes = x, y
        settings = item_at(self.settings, saved["settings"])
        on_pair = of_type(bool, saved["on_pair"])
        start = None if start is None else self._array(start, float, 2)
        return Setup(table, task, settings, axes, on_pair, start)

    def _column(self, saved: Json) -> Column:
        values, levels = self._array(saved["values"], float, 1), tuple(map(text, saved["levels"]))
        kind, formula, extent, written = (
            saved[n] for n in ("kind", "formula", "extent", "as_written")
        )
        require(kind in ("number", "category", "text") and not np.isinf(values).any())
        if kind != "number":
            require(np.isin(values[~np.isnan(values)], np.arange(len(levels))).all())
        if formula is not None:
            operation, sources, constant = (
                formula[n] for n in ("operation", "sources", "constant")
            )
            constant = constant and (count(constant[0], 2), number(constant[1]))
            formula = Formula(operation, tuple(map(count, sources)), constant or None)
            operands = len(formula.sources) + bool(constant)
            require(sources and OPERATIONS[operation][0].count("{}") == operands)
        as_written = None if written is None else item_at(self._columns, written)
        require(as_written is None or len(as_written.values) == len(values))
        name, unit, left_out = (text(saved[each]) for each in ("name", "unit", "left_out"))
        extent = extent and (number(extent[0]), number(extent[1]))
        require(as_written is None or as_written.kind != "number")
        return Column(
            *(name, kind, values, levels, unit, left_out, formula, as_written, extent),
            missing_codes={number(code): count(rows) for code, rows in saved["missing_codes"]},
            replacements={text(old): number(new) for old, new in saved["replacements"].items()},
            is_confirmed=of_type(bool, saved["is_confirmed"]),
        )

    def _table(self, saved: Json) -> Table:
        columns = tuple(item_at(self._columns, n) for n in saved["columns"])
        splits = {}
        for each in saved["splits"]:
            key = SplitKey(
                target=each["target"],
                classes=each["classes"] and tuple(each["classes"]),
                positive=each["positive"],
                cut=each["cut"],
                seed=each["seed"],
                test_share=each["test_share"],
                split=each["split"],
            )
            splits[key] = self._array(each["is_test"], bool, 1)
        require(len({len(each) for each in (*splits.values(), *(c.values for c in columns))}) == 1)
        target, pair, width = saved["target"], saved["first_pair"], len(columns)
        for column in columns:
            require(column.formula is None or column.kind == "number")
            for source in column.formula.sources if column.formula else ():
                require(item_at(columns, source).kind == "number" and not columns[source].formula)
        return Table(
            name=text(saved["name"]),
            columns=columns,
            target=None if target is None else count(target, width),
            first_pair=pair and (count(pair[0], width), count(pair[1], width)),
            fixed_splits=splits,
            is_edited=of_type(bool, saved["is_edited"]),
            is_canvas=of_type(bool, saved["is_canvas"]),
            file_name=text(saved["file_name"]),
            file_width=count(saved["file_width"]),
        )


def problem_from(saved: Json, setup: Setup) -> Problem:
    """With the scaling that it was trained with, which after an edit is not the rows' own."""
    features = setup.trained_task.features
    factors = [
        Factor(
            text(each["name"]),
            features[features.index(each["feature"])],
            None if each["level"] is None else count(each["level"]),
            *(number(each[name]) for name in ("mean", "centre", "spread")),
        )
        for each in saved["factors"]
    ]
    columns = setup.table.columns
    for factor in factors:
        column = columns[factor.feature]
        require(factor.level in ([None] if column.kind == "number" else range(len(column.levels))))
    terms = [Term(((factor, 1),)) for factor in factors]
    for each in saved["products"]:
        powers = tuple((item_at(factors, n), count(power, 7)) for n, power in each["powers"])
        require(1 < sum(power for _, power in powers) <= setup.settings.degree)
        terms.append(Term(powers, number(each["centre"]), number(each["spread"])))
    require(
        len(terms) < MAX_TERMS
        and all(each.spread > 0 for group in (factors, terms) for each in group)
    )
    preprocessing = Preprocessing(
        Terms(terms), {count(n): number(value) for n, value in saved["fills"]}
    )
    for feature, fill in preprocessing.fills.items():
        require(columns[feature].kind == "number" or fill in range(len(columns[feature].levels)))
    keep_unseen = of_type(bool, saved["keep_unseen"])
    problem = build_problem(
        setup.table,
        setup.trained_task,
        setup.settings,
        preprocessing=preprocessing,
        keep_unseen=keep_unseen,
    )
    require(problem.can_train and len(problem.terms.to_own_units))
    return problem


def _task(saved: Json, table: Table) -> Task:
    width = len(table.columns)
    kept = saved["classes"]
    positive = saved["positive"]
    cut = saved["cut"]
    target, cut = count(saved["target"], width), None if cut is None else number(cut)
    levels = len(class_column(table, target, cut).levels)
    return Task(
        target=target,
        features=tuple(count(n, width) for n in saved["features"]),
        classes=None if kept is None else tuple(count(n, levels) for n in kept),
        positive=None if positive is None else count(positive, levels),
        cut=cut,
        references=tuple(
            (count(n, width), count(level, len(table.columns[n].levels)))
            for n, level in saved["references"]
        ),
        drop_repeats=of_type(bool, saved["drop_repeats"]),
    )


class RunReader:
    def __init__(self, settings: list[Settings], array: Arrays) -> None:
        self._settings, self._array = settings, array

    def read(self, saved: Json, problem: Problem) -> Recording:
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
        tick = count(saved["tick"])
        if "theta" in saved:
            return Jump(
                tick, self._array(saved["theta"], float, 2), np.array(saved["models"], bool)
            )
        return SettingsChange(tick, item_at(self._settings, saved["settings"]))

    def _checkpoint(
        self, saved: Json, arrays: NamedArrays, problem: Problem, events: int
    ) -> Checkpoint:
        changes = tuple(
            Change(
                each["setting"],
                each["value"] and number(each["value"]),
                tuple(map(count, each["steps"])),
            )
            for each in saved["changes"]
        )
        for change in changes:
            require(
                change.setting in ("alpha", "epsilon", "jump")
                and len(change.steps) == problem.n_models
            )
        tick, taken = count(saved["tick"]), count(saved["events_taken"], events + 1)
        return Checkpoint(tick, taken, item_at(self._settings, saved["settings"]), changes, arrays)


def require(condition: object) -> None:
    if not condition:
        raise ValueError("not what a saved experiment holds")


def of_type(kind: type[Value], value: Any) -> Value:
    require(type(value) is kind)
    result: Value = value
    return result


def text(value: Any) -> str:
    return of_type(str, value).encode().decode()  # which half of a surrogate pair fails


def number(value: Any) -> float:
    require(type(value) in (int, float) and math.isfinite(value))
    return float(value)


def count(value: Any, below: float = 2**53) -> int:
    require(0 <= of_type(int, value) < below)
    return int(value)


def item_at(items: Sequence[Value], place: Any) -> Value:
    return items[count(place, len(items))]
