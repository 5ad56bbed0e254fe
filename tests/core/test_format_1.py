"""Files that version 0.1.0 saved, against the results that it gave for them."""

import csv
import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from logreg_core import InputError, reopen, save
from logreg_core.cli.main import main
from logreg_core.project.reader import open_experiment
from logreg_core.project.writer import save_experiment
from logreg_core.training.snapshot import SettingsChange
from logreg_core.training.timeline import Timeline

FOLDER = Path(__file__).parent.parent / "format_1"
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))


def assert_same(found, expected):
    np.testing.assert_allclose(np.array(found, float), np.array(expected, float), 1e-7, 1e-10)


def last_probability(text, fit):
    return [row[f"P({fit.classes[-1]})"] or None for row in csv.DictReader(io.StringIO(text))]


@pytest.mark.parametrize("is_saved_again", [False, True])
@pytest.mark.parametrize("name", EXPECTED)
def test_a_file_keeps_its_classes_levels_and_predictions(name, is_saved_again, tmp_path, capsys):
    path, expected = FOLDER / f"{name}.logreg", EXPECTED[name]
    if is_saved_again:
        save(reopen(path), path := tmp_path / "again.logreg")
    fit = reopen(path)
    assert [list(fit.classes), list(fit.terms)] == [expected["classes"], expected["terms"]]
    assert fit.test_accuracy == expected["test_accuracy"]
    assert_same(fit.models[-1].coefficients, expected["coefficients"])
    assert main(["export", str(path), str(tmp_path / "own.csv")]) == 0
    own = (tmp_path / "own.csv").read_text(encoding="utf-8-sig")
    assert_same(last_probability(own, fit), expected["own_rows"])
    if "new_rows" in expected:
        assert main(["predict", str(path), str(FOLDER / "rows.csv")]) == 0
        assert_same(last_probability(capsys.readouterr().out, fit), expected["new_rows"])


@pytest.mark.parametrize("is_saved_again", [False, True])
@pytest.mark.parametrize("name", EXPECTED)
def test_each_run_goes_on_with_its_optimizers_state(name, is_saved_again, tmp_path):
    experiment = open_experiment(FOLDER / f"{name}.logreg")
    if is_saved_again:
        save_experiment(experiment, tmp_path / "again.logreg")
        experiment = open_experiment(tmp_path / "again.logreg")
    assert [pin.name for pin in experiment.pins] == EXPECTED[name]["pins"]
    for saved_run, expected in zip(
        experiment.saved_runs, EXPECTED[name]["theta_10_steps_on"], strict=True
    ):
        timeline = Timeline.resumed(saved_run.recording)
        longer = replace(timeline.run.snapshot().settings, max_steps=50)
        timeline.schedule(SettingsChange(timeline.tick, longer))
        goal = timeline.tick + 10
        while not timeline.is_at(goal):
            timeline.move_towards(goal)
        assert_same(timeline.run.theta.ravel(), expected)


def test_scenes_of_the_statistics_and_rows_tabs_open_where_those_now_are():
    experiment = open_experiment(FOLDER / "tabs.logreg")
    on_pair, on_all, rows = experiment.lesson.scenes
    petals = ("petal length", "petal width")
    for scene, terms in [
        (on_pair, (*petals, "petal length / petal width")),
        (on_all, ("sepal length", "sepal width", *petals)),
    ]:
        assert (scene.view_state.workspace, scene.view_state.explain_view) == (
            "explain",
            "coefficients",
        )
        assert scene.saved_run.setup.analysis().fit.terms[1:] == terms
    shown = rows.view_state
    assert (shown.workspace, shown.view, shown.second_view) == ("learn", "boundary", "rows")
    # The file itself was saved on the Statistics tab, and must still predict with its own run.
    assert_same(
        reopen(FOLDER / "tabs.logreg").models[0].coefficients,
        [-3.6451618337725273, 0.4450397116958418, 1.1770979540209427],
    )


@pytest.mark.parametrize(("factor", "level"), [(0, 1), (2, None), (2, 9)])
def test_a_factor_whose_level_does_not_suit_its_column_is_refused(tmp_path, factor, level):
    with (
        zipfile.ZipFile(FOLDER / "exact.logreg") as old,
        zipfile.ZipFile(tmp_path / "edited.logreg", "w") as new,
    ):
        index = json.loads(old.read("experiment.json"))
        index["problems"][0]["factors"][factor]["level"] = level
        for name in old.namelist():
            new.writestr(name, json.dumps(index) if name == "experiment.json" else old.read(name))
    with pytest.raises(InputError, match="damaged"):
        reopen(tmp_path / "edited.logreg")
