import io
import json
import os
import subprocess
import sys
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logreg_core import InputError, Settings, fit, load, reopen, save
from logreg_core.api import TaskOptions
from logreg_core.data.edits import editable, with_rows_changed, without_rows
from logreg_core.data.task import task_from_names
from logreg_core.optimizers import OPTIMIZERS
from logreg_core.project import reader
from logreg_core.project.experiment import Experiment
from logreg_core.project.reader import open_experiment, reporting_damage
from logreg_core.project.setup import SavedRun, Setup
from logreg_core.project.writer import save_experiment
from logreg_core.reports.csv import predict_loaded_rows
from logreg_core.reports.exports import model_of
from logreg_core.training.snapshot import SettingsChange
from logreg_core.training.timeline import Timeline
from logreg_lab.state.prepared import prepare, prepare_edited, prepare_saved
from tests.core.test_timeline import assert_same_run, go
from tests.examples import cells_of, columns_of, noisy_classes, write_csv

VERSION_1 = Path(__file__).parent.parent / "format_1" / "lesson.logreg"


@settings(max_examples=25)
@given(
    chosen=st.fixed_dictionaries(
        {
            "optimizer": st.sampled_from(list(OPTIMIZERS)),
            "degree": st.integers(1, 2),
            "scale": st.booleans(),
            "missing": st.sampled_from(["drop", "fill"]),
            "l2": st.sampled_from([0, 0.5]),
            "init": st.sampled_from(["uniform", "normal"]),
            "seed": st.integers(0, 99),
            "threshold": st.floats(0.1, 0.9),
        }
    ),
    positive=st.sampled_from([None, "Adelie"]),
    is_edited=st.booleans(),
    ticks=st.lists(st.integers(0, 30), min_size=3, max_size=3),
)
def test_saving_and_opening_gives_the_same_state_predictions_past_and_future(
    tmp_path_factory, chosen, positive, is_edited, ticks
):
    table = load("penguins", roles={"island": "ignored"})
    table = TaskOptions(add=["bill length/bill depth"]).applied_to(table)[0]
    scene = prepare(
        Setup(table, task_from_names(table, positive=positive), Settings(**chosen), on_pair=False)
    )
    if is_edited:
        edited = without_rows(editable(table, scene.setup.task, scene.setup.settings), np.arange(9))
        scene = prepare_edited(
            scene,
            with_rows_changed(edited, np.array([5]), {table.find("bill depth"): np.array([30.0])}),
        )
    timeline, retuned = (
        Timeline(scene.problem, scene.setup.settings),
        Settings(**chosen, alpha=1e-3),
    )
    timeline.schedule(SettingsChange(ticks[0], retuned))
    go(timeline, 30)
    now = go(timeline, ticks[1])
    saved_run = SavedRun(replace(scene.setup, settings=now.settings), timeline.recording())

    path = tmp_path_factory.mktemp("saved") / "work.logreg"
    save_experiment(Experiment(saved_run), path)
    opened = open_experiment(path).saved_run
    expected = cells_of(saved_run.setup.table)
    del expected["island"]
    assert (cells_of(opened.setup.table), opened.setup.settings) == (expected, now.settings)
    assert predict_loaded_rows(model_of(opened)).sheet.equals(
        predict_loaded_rows(model_of(saved_run)).sheet.drop("island")
    )
    resumed = Timeline.resumed(opened.recording)
    assert_same_run(resumed.run.snapshot(), now)
    for tick in (ticks[2], 45):
        assert_same_run(go(resumed, tick), go(timeline, tick))


def test_a_version_1_file_opens_whole():
    experiment = open_experiment(VERSION_1)
    run = experiment.saved_run.state.snapshot
    assert (run.problem.table.name, run.problem.table.n_rows, run.step) == (
        "Iris (edited)",
        151,
        40,
    )
    assert [(each.setting, each.value, each.steps[0]) for each in run.changes] == [
        ("alpha", 0.5, 10)
    ]
    replayed = Timeline(
        run.problem, experiment.saved_run.recording.settings, experiment.saved_run.recording.start
    )
    replayed.events = list(experiment.saved_run.recording.events)
    np.testing.assert_allclose(go(replayed, 40).theta, run.theta)

    # Each optimizer's memory must still mean what it did, so each run goes on as an unbroken one.
    assert [pin.name for pin in experiment.pins] == [
        "A",
        "Mini-batch",
        "Momentum",
        "Adam",
        "Newton",
    ]
    for pin in experiment.pins:
        timeline = Timeline.resumed(pin.saved_run.recording)
        timeline.schedule(SettingsChange(30, replace(pin.saved_run.setup.settings, max_steps=60)))
        unbroken = fit(
            "iris", features=[3, 4], optimizer=pin.saved_run.setup.settings.optimizer, max_steps=60
        )
        np.testing.assert_allclose(
            go(timeline, 60).theta[1:], unbroken.snapshot.theta[1:], atol=1e-9
        )
    (scene,) = experiment.lesson.scenes
    assert (scene.caption, scene.controls, scene.view_state.view) == (
        "Penguins",
        ("alpha",),
        "sigmoid",
    )
    assert scene.saved_run.recording.problem.term_names[-1] == "body mass²"
    assert [each.table.n_rows for each in experiment.other_tables] == [2]


def test_ignored_columns_and_paths_are_not_in_the_file_and_saving_says_so(tmp_path):
    names = [f"Secret Person {n}" for n in range(50)]
    source = write_csv(tmp_path / "own.csv", {"patient": names, **columns_of(*noisy_classes(50))})
    said = save(fit(source, features=["x1"]), tmp_path / "work.logreg")
    with zipfile.ZipFile(tmp_path / "work.logreg") as archive:
        contents = b"".join(map(archive.read, archive.namelist()))
    assert [
        word for word in (b"Secret", b"patient", tmp_path.name.encode()) if word in contents
    ] == []
    assert '"patient"' in said
    assert list(cells_of(reopen(tmp_path / "work.logreg").problem.table)) == ["x1", "x2", "x3", "y"]


@pytest.mark.parametrize(
    "more", [{"exact": True}, {"exact": True, "multiclass": "softmax"}, {"max_steps": 70}]
)
def test_a_reopened_fit_predicts_as_it_did(tmp_path, more):
    fitted, rows = fit("iris", **more), [[5, 3, 4.8, 1.7], [6, 3, 1, 0.1]]
    save(fitted, tmp_path / "work.logreg")
    np.testing.assert_array_equal(
        reopen(tmp_path / "work.logreg").probabilities(rows), fitted.probabilities(rows)
    )


def test_a_full_disk_leaves_the_old_file_whole_and_no_draft(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "work.logreg"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        save(fit("iris", max_steps=1), path, force=True)
    assert [(each, each.read_bytes()) for each in tmp_path.iterdir()] == [(path, b"old")]


def test_a_kill_in_the_middle_of_writing_leaves_the_old_file_whole(tmp_path):
    program = """
import os, pathlib, sys
from logreg_core.project.files import atomic_write
with atomic_write(pathlib.Path(sys.argv[1])) as file:
    file.write(b"new" * 100_000)
    os._exit(9)
"""
    (path := tmp_path / "work.logreg").write_bytes(b"old")
    assert subprocess.run([sys.executable, "-c", program, path]).returncode == 9
    assert path.read_bytes() == b"old"


def rewritten(path, **members):
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, members.get(name) or old.read(name))
    return path


def index_of_version_1():
    with zipfile.ZipFile(VERSION_1) as archive:
        return json.loads(archive.read("experiment.json"))


def test_a_newer_an_oversized_and_a_pickled_file_are_each_refused_by_name(tmp_path, monkeypatch):
    path, pickled = tmp_path / "work.logreg", io.BytesIO()
    with pytest.raises(InputError, match="newer LogReg Lab, in format 3"):
        open_experiment(
            rewritten(
                path, **{"experiment.json": json.dumps(index_of_version_1() | {"version": 3})}
            )
        )
    np.save(pickled, np.array([print], object))
    with pytest.raises(InputError, match="damaged"):
        open_experiment(rewritten(path, **{"0.npy": pickled.getvalue()}))
    monkeypatch.setattr(reader, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="limit of 4 GB"):
        open_experiment(VERSION_1)


def test_a_file_cut_short_or_with_a_byte_changed_is_refused_or_reads_the_same(tmp_path):
    whole, path, random = VERSION_1.read_bytes(), tmp_path / "work.logreg", np.random.default_rng(0)
    theta, refused = open_experiment(VERSION_1).saved_run.recording.theta, 0
    for n, at in enumerate(random.integers(len(whole), size=60)):
        path.write_bytes(whole[:at] + (bytes([whole[at] ^ 0x55]) + whole[at + 1 :]) * (n % 4 > 0))
        with suppress(InputError):
            refused += 1
            np.testing.assert_array_equal(open_experiment(path).saved_run.recording.theta, theta)
            refused -= 1
    assert refused > 40


def test_no_wrong_value_in_the_index_gets_further_than_a_message(tmp_path):
    def leaves(node):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield node, key
            if isinstance(child, dict | list):
                yield from leaves(child)

    random, path, refused = np.random.default_rng(0), tmp_path / "work.logreg", 0
    for _ in range(int(os.environ.get("LOGREG_TRIALS", 60))):
        index = index_of_version_1()
        places = list(leaves(index))
        node, key = places[random.integers(len(places))]
        node[key] = [None, -1, 0, 1, 3, 10**9, 0.5, "x", [], {}, True][random.integers(11)]
        try:
            experiment = open_experiment(rewritten(path, **{"experiment.json": json.dumps(index)}))
            with reporting_damage(path):
                resumed = [
                    Timeline.resumed(each.recording)
                    for each in experiment.saved_runs
                    if each.recording
                ]
                prepare_saved(experiment.saved_run)
        except InputError:
            refused += 1
        else:
            assert all(go(each, 3).step >= 0 for each in resumed)
    assert refused > 20
