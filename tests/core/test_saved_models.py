"""What Explain adds to a saved file: counts, formulas, names, options and kept models."""

import csv
import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from logreg_core import InputError, Settings, fit, load, reopen, save, summary
from logreg_core.cli.main import main
from logreg_core.data.edits import editable, without_rows
from logreg_core.project.experiment import Experiment, KeptModel
from logreg_core.project.lessons import ViewState
from logreg_core.project.reader import open_experiment
from logreg_core.project.setup import ExplainOptions, SavedRun, default_setup
from logreg_core.project.writer import save_experiment
from tests.core.test_counts import LAYOUTS, grouped_and_expanded
from tests.examples import patients, write_csv

NEW = {name: cells for name, cells in patients(12, seed=5).items() if name != "y"}


def with_identifier(columns):
    """An ignored first column is not saved, so every other column's position changes."""
    return {"id": [f"p{n}" for n in range(len(columns["y"]))], **columns}


def predicted(capsys, path, new_file, column):
    assert main(["predict", str(path), str(new_file)]) == 0
    return [float(row[column]) for row in csv.DictReader(io.StringIO(capsys.readouterr().out))]


@pytest.mark.parametrize(
    ("layout", "options"),
    [
        *((layout, {"max_steps": 20, **names}) for layout, names in LAYOUTS.items()),
        ("trials", {"exact": True, "test_share": 0, "firth": True, **LAYOUTS["trials"]}),
        (None, {"exact": True, "firth": True}),
        (None, {"exact": True, "l1": "cv"}),
        (None, {"max_steps": 20, "add": ["dose*ward*sex", "(age > 50)*ward"], "degree": 2}),
        (None, {"exact": True, "add": "age*ward", "reference": {"ward": "c"}, "scale": False}),
        (None, {"exact": True, "features": ["age"], "add": ["log(dose+1)^2", "ward in (a, c)"]}),
        (None, {"max_steps": 20, "features": ["age"], "where": "ward != b and id != p7"}),
        (None, {"exact": True, "where": "dose < 8", "test_where": "age >= 70 or dose < 1"}),
    ],
)
def test_a_reopened_model_has_the_same_cases_and_predictions(tmp_path, capsys, layout, options):
    columns = grouped_and_expanded(layout)[0] if layout else patients()
    result = fit(write_csv(tmp_path / "t.csv", with_identifier(columns)), **options)
    save(result, path := tmp_path / "m.logreg")
    opened = reopen(path)

    def state(each):
        problem = each.problem
        cases = problem.table_rows, problem.labels, problem.counts, problem.train.n_cases
        return each.terms, each.classes, each.is_firth, problem.l1, each.metrics(False), cases

    np.testing.assert_equal(state(opened), state(result))
    expected = result.probabilities(NEW)
    np.testing.assert_array_equal(opened.probabilities(NEW), expected)
    new_file = write_csv(tmp_path / "new.csv", NEW)
    found = predicted(capsys, path, new_file, f"P({result.classes[1]})")
    np.testing.assert_allclose(found, expected[:, 1], rtol=1e-12)


def test_the_summary_of_a_saved_summary_is_the_same(tmp_path, capsys):
    source = write_csv(tmp_path / "t.csv", with_identifier(grouped_and_expanded("trials")[0]))
    options = (
        "--successes y --trials n --add age*sex --where age>25 --firth --per age=5 --costs 4,1"
    )
    saved = str(tmp_path / "m.logreg")
    assert main(["summary", str(source), *options.split(), "--save", saved]) == 0
    first = capsys.readouterr().out
    assert main(["summary", saved]) == 0
    assert capsys.readouterr().out == first.replace(
        'Left out column "id": it is an identifier.\n', ""
    )
    assert all(words in first for words in ("Firth's", "age, per 5", "a miss costs 4", "age × sex"))
    for strength in ("1", "cv"):  # a penalty takes the place of the saved Firth's method
        assert main(["summary", saved, "--l2", strength]) == 0
        assert "Firth" not in capsys.readouterr().out


@pytest.fixture
def experiment(tmp_path):
    table = load(write_csv(tmp_path / "t.csv", with_identifier(patients())))
    plain = default_setup(table, Settings())
    setup = plain.with_added("age*sex").with_added("log(dose)").with_name(1, "Age (years)")
    setup = setup.with_conditions(where="ward != c and y >= 0", test_where="dose > 6")
    setup = setup.with_level_names(setup.task.target, {0: "well", 1: "ill"})
    setup = replace(setup, explain=ExplainOptions(True, (1, 0), {1: 5.0}, True, (4.0, 0.5)))
    view = ViewState(
        workspace="explain", explain_view="effects", effect=2, row=17, new_row={1: 44.0, 3: 1.0}
    )
    kept = KeptModel("<A>", plain.with_features([2]).with_settings({"l2": 3}))
    return Experiment(SavedRun(setup), view, kept_models=(kept,))


def test_names_options_kept_models_and_the_view_survive(experiment, tmp_path, capsys):
    save_experiment(experiment, path := tmp_path / "m.logreg")
    opened = open_experiment(path)
    setup = opened.saved_run.setup
    assert setup.explain == ExplainOptions(True, (1, 0), {0: 5.0}, True, (4.0, 0.5))
    assert opened.view_state == replace(experiment.view_state, effect=1, new_row={0: 44, 2: 1})
    (kept,) = opened.kept_models
    expected = summary(patients(), features=["dose"], l2=3).models[0].theta
    assert kept.name == "<A>"
    np.testing.assert_allclose(kept.setup.analysis().fit.models[0].theta, expected)

    result = reopen(path)
    assert (result.classes, result.terms[1], result.is_firth) == (
        ("well", "ill"),
        "Age (years)",
        True,
    )
    rows = {"where": "ward != c", "test_where": "dose > 6"}
    expected = summary(patients(), add=["age*sex", "log(dose)"], firth=True, **rows)
    new = {**NEW, "ward": ["a", "b"] * 6}
    for name in ("age", "Age (years)"):
        columns = {name if each == "age" else each: cells for each, cells in new.items()}
        found = predicted(capsys, path, write_csv(tmp_path / "new.csv", columns), "P(ill)")
        np.testing.assert_allclose(found, expected.probabilities(new)[:, 1], rtol=1e-6)


def test_the_earlier_name_of_an_erased_class_is_not_saved(tmp_path):
    data = patients(classes=3)
    table = load({**data, "y": np.array(["a", "b", "Secret"])[data["y"]]})
    setup = default_setup(table, Settings()).with_level_names(table.target, {0: "first"})
    table = editable(setup.table, setup.task, setup.settings)
    setup = replace(setup, table=without_rows(table, np.flatnonzero(data["y"] == 2)))
    save_experiment(Experiment(SavedRun(setup)), tmp_path / "m.logreg")
    with zipfile.ZipFile(tmp_path / "m.logreg") as archive:
        assert b"Secret" not in archive.read("experiment.json")


def with_value(path, keys, value):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(path.with_stem("edited"), "w") as new:
        node = index = json.loads(old.read("experiment.json"))
        *parents, last = (int(key) if key.isdigit() else key for key in keys.split("."))
        for key in parents:
            node = node[key]
        assert node[last] != value
        node[last] = value
        for name in old.namelist():
            new.writestr(name, json.dumps(index) if name == "experiment.json" else old.read(name))
    return path.with_stem("edited")


def nested(depth):
    formula = {"operation": "missing", "operands": [{"column": 0}]}
    for _ in range(depth):
        formula = {"operation": "not", "operands": [formula]}
    return formula


WARD = "run.task.where.operands.0"  # ward != c


@pytest.mark.parametrize(
    ("keys", "value"),
    [
        ("run.task.interactions", [[0, 4]]),
        ("run.task.interactions", [[0]]),
        ("run.task.interactions", [[0, 2, 3]]),
        ("run.task.where.operation", "eval"),
        ("run.task.where.operation", "+"),
        ("run.task.where", nested(250)),
        ("run.task.test_where.operands", [{"column": 1}]),
        ("run.task.test_where.operands.0.column", 99),
        ("run.task.test_where.operands.1.number", "6"),
        (f"{WARD}.operands.1.levels", []),
        (f"{WARD}.operands.1.levels", [3]),
        (f"{WARD}.operands.0.column", 0),
        (f"{WARD}.operands.0", {"label": "a", "levels": [0]}),
        (f"{WARD}.operation", "*"),
        ("run.explain.firth", "yes"),
        ("run.explain.costs", [0, 1]),
        ("run.explain.costs", [1]),
        ("run.explain.units", [[0, -5]]),
        ("run.explain.units", [[99, 5]]),
        ("run.explain.comparison", [1]),
        ("view_state.workspace", 3),
        ("view_state.effect", 99),
        ("view_state.row", 400),
        ("view_state.new_row", [[0, None]]),
        ("kept_models.0.name", None),
        ("kept_models.0.run.table", 9),
        ("columns.0.original_name", 1),
        ("columns.4.original_levels", ["0"]),
        ("tables.0.counts", 0),
        ("tables.0.counts", {"kind": "weights", "columns": [0], "is_stacked": False}),
        ("tables.0.counts", {"kind": "cases", "columns": [1], "is_stacked": False}),
        ("tables.0.counts", {"kind": "cases", "columns": [0], "is_stacked": True}),
        ("tables.0.counts", {"kind": "trials", "columns": [4, 0], "is_stacked": False}),
        ("tables.0.counts", {"kind": "trials", "columns": [1, 0], "is_stacked": True}),
    ],
    ids=lambda each: str(each)[:40],
)
def test_a_damaged_new_key_is_refused(experiment, tmp_path, keys, value):
    save_experiment(experiment, path := tmp_path / "m.logreg")
    with pytest.raises(InputError, match="it is damaged"):
        open_experiment(with_value(path, keys, value))
