"""File → Experiment."""

import json
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logreg_core.data.problem import Problem
from logreg_core.lessons import MOST_SCENES, Lesson, LessonScene, PublishedValue, ViewState
from logreg_core.live.frame import Race
from logreg_core.live.setup import Setup
from logreg_core.live.takes import MOST_PINS, SavedRun
from logreg_core.messages import InputError, quoted
from logreg_core.saved import format_1
from logreg_core.saved.checking import count, item_at, number, of_type, require, text
from logreg_core.saved.data_reader import DataReader, Json, problem_from
from logreg_core.saved.experiment import (
    FORMAT,
    INDEX,
    MAX_BYTES,
    MAX_INDEX_BYTES,
    VERSION,
    Experiment,
    SavedPin,
)
from logreg_core.saved.run_reader import RunReader
from logreg_core.training.recording import Recording

_FAULTS = (
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RuntimeError, EOFError),
    *(zipfile.BadZipFile, zlib.error, struct.error, TokenError, SyntaxError, MemoryError, OSError),
)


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

    def _pin(self, saved: Json) -> SavedPin:
        saved_run, verdicts = self._saved_run(saved["run"]), tuple(map(text, saved["verdicts"]))
        require(saved_run.recording and len(verdicts) == saved_run.recording.problem.n_models)
        return SavedPin(
            text(saved["name"]),
            count(saved["colour"]),
            verdicts,
            bool(saved["is_automatic"]),
            saved_run,
        )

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
