"""Writing a .logreg file: a zip of one JSON index and plain .npy arrays. See docs/saving.md."""

import json
import zipfile
from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logreg_core.data.edits import with_fixed_split
from logreg_core.data.formula import Formula, Label, Operand, Variable
from logreg_core.data.preprocessing import Factor
from logreg_core.data.problem import Problem
from logreg_core.data.table import Column, Table
from logreg_core.data.target import level_counts
from logreg_core.data.task import Task
from logreg_core.errors import InputError
from logreg_core.formatting import listed, quoted
from logreg_core.project.experiment import (
    FORMAT,
    INDEX,
    MAX_BYTES,
    MAX_INDEX_BYTES,
    RECORD_COLUMNS,
    VERSION,
    Experiment,
    Json,
    Pin,
)
from logreg_core.project.files import atomic_write
from logreg_core.project.lessons import LessonScene, ViewState
from logreg_core.project.setup import SavedRun, Setup
from logreg_core.settings import OPTIONS, Settings
from logreg_core.training.snapshot import Checkpoint, Event, Jump, Recording

_MAX_CHECKPOINTS, _CHECKPOINT_BYTES = 400, 8 * 10**6
# Larger arrays hold measurements, which are slow to compress and barely shrink.
_MAX_COMPRESSED_BYTES = 10**6


def save_experiment(experiment: Experiment, path: Path) -> None:
    """Write an experiment to a .logreg file atomically."""
    writer = _Writer(experiment)
    index = json.dumps(writer.index(), allow_nan=False).encode()
    array_bytes = sum(each.nbytes for each in writer.arrays)
    if len(index) > MAX_INDEX_BYTES or array_bytes > 0.99 * MAX_BYTES:
        raise InputError("This is more than the 4 GB that a saved file can hold. Remove some runs.")
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(INDEX), index, zipfile.ZIP_DEFLATED)
        for n, array in enumerate(writer.arrays):
            member = zipfile.ZipInfo(f"{n}.npy")
            if array.nbytes < _MAX_COMPRESSED_BYTES:
                member.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(member, "w") as stream:
                np.save(stream, array, allow_pickle=False)


def describe_saved_data(experiment: Experiment) -> str:
    """A sentence that says which tables a saved file holds and which columns it leaves out."""
    tables, kept = experiment.tables, _kept_columns(experiment)
    names = dict.fromkeys(quoted(table.name) for table in tables)
    ignored = dict.fromkeys(
        quoted(column.name)
        for table in tables
        for n, column in enumerate(table.columns)
        if n not in kept[table]
    )
    noun = "columns" if len(ignored) > 1 else "column"
    without = f", without the ignored {noun} {listed(ignored, 30)}" if ignored else ""
    return f"It holds the rows of {listed(names, 30)}{without}."


def _kept_columns(experiment: Experiment) -> dict[Table, dict[int, int]]:
    """For each table, a map from each saved column's index to its position in the file."""
    used: dict[Table, set[int | None]] = {table: set() for table in experiment.tables}
    for setup in (saved_run.setup for saved_run in experiment.saved_runs):
        used[setup.table] |= {setup.task.target, *setup.task.features, *(setup.axes or ())}
        conditions = filter(None, (setup.task.where, setup.task.test_where))
        used[setup.table] |= {n for each in conditions for n in each.sources}
        used[setup.table] |= {*(setup.table.counts.columns if setup.table.counts else ())}
    kept = {}
    for table, in_use in used.items():
        wanted = (n for n, each in enumerate(table.columns) if n in in_use or not each.left_out)
        with_sources = {each for n in wanted for each in (n, *table.sources_of(n))}
        kept[table] = {n: position for position, n in enumerate(sorted(with_sources))}
    return kept


class _Writer:
    """Converts an experiment to a JSON index and a list of arrays."""

    def __init__(self, experiment: Experiment) -> None:
        self.arrays: list[NDArray[Any]] = []
        self._experiment, self._kept = experiment, _kept_columns(experiment)
        self._lists: dict[str, list[Json]] = {
            name: [] for name in ("columns", "tables", "settings", "problems", "recordings")
        }
        self._indices: dict[Hashable, int] = {}

    def index(self) -> Json:
        experiment = self._experiment
        return {
            "format": FORMAT,
            "version": VERSION,
            "run": self._saved_run(experiment.saved_run),
            "view_state": self._view_state(experiment.view_state, experiment.saved_run),
            "pins": [self._pin(pin) for pin in experiment.pins],
            "race": experiment.race,
            "title": experiment.lesson.title,
            "scenes": [self._scene(scene) for scene in experiment.lesson.scenes],
            "other_tables": [self._saved_run(SavedRun(setup)) for setup in experiment.other_tables],
            "kept_models": [
                {"name": each.name, "run": self._saved_run(SavedRun(each.setup))}
                for each in experiment.kept_models
            ],
            **self._lists,
        }

    def _shared(self, name: str, key: Hashable, describe: Callable[[], Json]) -> int:
        """The index of an object in the list `name`, where it is written on first use only."""
        if key not in self._indices:
            self._lists[name].append(describe())
            self._indices[key] = len(self._lists[name]) - 1
        return self._indices[key]

    def _array(self, array: NDArray[Any]) -> int:
        self.arrays.append(array)
        return len(self.arrays) - 1

    def _settings(self, settings: Settings) -> int:
        values = {name: getattr(settings, name) for name in OPTIONS}  # by their public names
        return self._shared("settings", settings, lambda: values)

    def _pin(self, pin: Pin) -> Json:
        return {
            "name": pin.name,
            "colour": pin.colour,
            "verdicts": pin.verdicts,
            "is_automatic": pin.is_automatic,
            "run": self._saved_run(pin.saved_run),
        }

    def _scene(self, scene: LessonScene) -> Json:
        return {
            "run": self._saved_run(scene.saved_run),
            "view_state": self._view_state(scene.view_state, scene.saved_run),
            "caption": scene.caption,
            "question": scene.question,
            "answer": scene.answer,
            "controls": scene.controls,
            "from_start": scene.from_start,
            "race": scene.race,
            "figures": [{"what": each.what, "published": each.published} for each in scene.figures],
        }

    def _view_state(self, view_state: ViewState, saved_run: SavedRun) -> Json:
        position = self._kept[saved_run.setup.table]
        return {
            "view": view_state.view,
            "panel": view_state.second_view,
            "checked": view_state.checked,
            "speed": view_state.speed,
            "tool": view_state.tool,
            "score": view_state.score,
            "slice": _by_position(view_state.slice, position),
            "workspace": view_state.workspace,
            "explain_view": view_state.explain_view,
            "effect": None if view_state.effect is None else position.get(view_state.effect),
            "row": view_state.row,
            "new_row": _by_position(view_state.new_row, position),
        }

    def _saved_run(self, saved_run: SavedRun) -> Json:
        setup, run = saved_run.setup, saved_run.recording
        position = self._kept[setup.table]
        return {
            "table": self._shared("tables", setup.table, lambda: self._table(setup.table)),
            "task": _task(setup.task, position),
            "settings": self._settings(setup.settings),
            "axes": setup.axes and [None if n is None else position[n] for n in setup.axes],
            "on_pair": setup.on_pair,
            "start": None if setup.start is None else self._array(setup.start),
            "explain": {
                "firth": setup.explain.firth,
                "comparison": setup.explain.comparison,
                "units": _by_position(setup.explain.units, position),
                "per_deviation": setup.explain.per_deviation,
                "costs": setup.explain.costs,
            },
            "recording": run and self._shared("recordings", run, lambda: self._run(run, setup)),
        }

    def _table(self, table: Table) -> Json:
        position, with_splits = self._kept[table], table
        # Another version of NumPy might draw other test rows from the same seed.
        for setup in (saved_run.setup for saved_run in self._experiment.saved_runs):
            if setup.table is table:
                with_splits = with_fixed_split(with_splits, setup.task, setup.settings)
        pair = [position[n] for n in table.first_pair or () if n in position]
        return {
            "name": table.name,
            "file_name": table.file_name,
            "columns": [self._column(table.columns[n], table) for n in position],
            "target": None if table.target is None else position.get(table.target),
            "first_pair": pair if len(pair) == 2 else None,
            "is_edited": table.is_edited,
            "is_canvas": table.is_canvas,
            "file_width": table.file_width,
            "counts": table.counts
            and {
                "kind": table.counts.kind,
                "columns": [position[n] for n in table.counts.columns],
                "is_stacked": table.counts.is_stacked,
            },
            "splits": [
                {
                    "target": position[key.target],
                    "classes": key.classes,
                    "positive": key.positive,
                    "cut": key.cut,
                    "seed": key.seed,
                    "test_share": key.test_share,
                    "split": key.split,
                    "where": key.where and _operand(key.where, position),
                    "is_test": self._array(tested),
                }
                for key, tested in with_splits.fixed_splits.items()
                if {key.target, *(key.where.sources if key.where else ())} <= position.keys()
            ],
        }

    def _column(self, column: Column, table: Table) -> int:
        formula = column.formula
        sources = tuple(self._kept[table][n] for n in formula.sources) if formula else ()
        dtype = None if column.given is None else column.given.dtype
        optional = {
            "coding": dict(column.coding),
            "missing_ranges": column.missing_ranges,
            "dtype_kind": dtype.kind if dtype is not None and dtype.kind in "biuf" else None,
        }

        def describe() -> Json:
            return {
                "name": column.name,
                "kind": column.kind,
                "unit": column.unit,
                "left_out": column.left_out,
                "extent": column.extent,
                "values": self._array(column.values),
                "levels": _saved_levels(column, table, column.levels),
                "missing_codes": list(column.missing_codes.items()),
                # After an edit these may be the words of erased rows.
                "missing_texts": {} if table.is_edited else dict(column.missing_texts),
                "replacements": dict(column.replacements),
                "is_confirmed": column.is_confirmed,
                "original_name": column.original_name,
                "original_levels": _saved_levels(column, table, column.original_levels),
                **{key: value for key, value in optional.items() if value},
                "formula": formula and _operand(formula, self._kept[table]),
                "as_written": column.as_written and self._column(column.as_written, table),
            }

        return self._shared("columns", (column, sources), describe)

    def _problem(self, problem: Problem, setup: Setup) -> Json:
        position = self._kept[setup.table]
        factors = [term.powers[0][0] for term in problem.terms if term.is_linear]
        factor_index = {factor: n for n, factor in enumerate(factors)}
        columns = problem.table.columns
        levels = {
            n: _saved_levels(columns[n], problem.table, columns[n].levels)
            for n in problem.task.features
        }

        def describe(factor: Factor) -> Json:
            name, n = factor.name, factor.feature
            if factor.level is not None:
                name = f"{columns[n].name} = {levels[n][factor.level]}"
            return {
                "name": name,
                "feature": position[n],
                "level": factor.level,
                "mean": factor.mean,
                "centre": factor.centre,
                "spread": factor.spread,
            }

        return {
            "factors": [describe(factor) for factor in factors],
            "keep_unseen": problem.has_unseen_levels,
            "products": [
                {
                    "powers": [[factor_index[factor], power] for factor, power in term.powers],
                    "centre": term.centre,
                    "spread": term.spread,
                }
                for term in problem.terms
                if not term.is_linear
            ],
            "fills": [[position[feature], value] for feature, value in problem.fills.items()],
        }

    def _run(self, run: Recording, setup: Setup) -> Json:
        count = len(run.checkpoints)
        most = max(2, min(_MAX_CHECKPOINTS, _CHECKPOINT_BYTES // run.present.nbytes))
        chosen = np.linspace(0, count - 1, min(most, count)).round()
        checkpoints = [*(run.checkpoints[int(n)] for n in chosen), run.present]
        problem = run.problem
        return {
            "problem": self._shared("problems", problem, lambda: self._problem(problem, setup)),
            "events": [self._event(event) for event in run.events],
            "checkpoints": [self._checkpoint(each) for each in checkpoints],
            "arrays": {
                name: self._array(np.array([each.arrays[name] for each in checkpoints], float))
                for name in run.present.arrays
            },
            "records": {
                name: self._array(run.history.records[..., column].copy())
                for name, column in RECORD_COLUMNS.items()
            },
            "path": self._array(run.history.path.copy()),
        }

    def _event(self, event: Event) -> Json:
        if isinstance(event, Jump):
            theta = self._array(event.theta)
            return {"tick": event.tick, "theta": theta, "models": event.models.tolist()}
        return {"tick": event.tick, "settings": self._settings(event.settings)}

    def _checkpoint(self, checkpoint: Checkpoint) -> Json:
        return {
            "tick": checkpoint.tick,
            "events_taken": checkpoint.events_taken,
            "settings": self._settings(checkpoint.settings),
            "changes": [
                {"setting": each.setting, "value": each.value, "steps": each.steps}
                for each in checkpoint.changes
            ],
        }


def _task(task: Task, position: dict[int, int]) -> Json:
    return {
        "target": position[task.target],
        "features": [position[n] for n in task.features],
        "classes": task.classes,
        "positive": task.positive,
        "cut": task.cut,
        "drop_repeats": task.drop_repeats,
        "references": _by_position(dict(task.references), position),
        "interactions": [[position[n] for n in members] for members in task.interactions],
        "where": task.where and _operand(task.where, position),
        "test_where": task.test_where and _operand(task.test_where, position),
    }


def _by_position(values: Mapping[int, float], position: dict[int, int]) -> list[list[float]]:
    return [[position[n], value] for n, value in values.items() if n in position]


def _operand(operand: Operand, position: dict[int, int]) -> Json:
    if isinstance(operand, Formula):
        operands = [_operand(each, position) for each in operand.operands]
        return {"operation": operand.operation, "operands": operands}
    if isinstance(operand, Label):
        return {"label": operand.text, "levels": operand.levels}
    return (
        {"column": position[operand.column]}
        if isinstance(operand, Variable)
        else {"number": operand}
    )


def _saved_levels(column: Column, table: Table, names: Sequence[str]) -> list[str]:
    """Names for a column's levels, with a placeholder for each whose rows have all been erased."""
    if not table.is_edited or table.is_canvas or table.first_pair or not names:
        return list(names)  # nothing was erased, or the labels are not private
    counts = level_counts(column)
    return [name if counts[n] else f"(erased {n + 1})" for n, name in enumerate(names)]
