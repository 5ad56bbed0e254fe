import csv
import io
import json
import runpy
import sys
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
import xlsxwriter

from logreg_core import Settings, fit, save
from logreg_core.cli.main import main
from logreg_core.optimizers import OPTIMIZERS
from logreg_core.project.setup import SavedRun, Setup
from logreg_core.reports.exports import export
from logreg_core.training.snapshot import Jump, SettingsChange
from logreg_core.training.solver import solve
from logreg_core.training.timeline import Timeline
from tests.core.test_timeline import go
from tests.examples import columns_of, noisy_classes, problem_of, write_csv
from tests.peers import scikit_learn

NASTY = ["=1+1", "<script>alert(1)</script>", '"""; raise SystemExit #', "@SUM(A1)"]


@pytest.fixture
def logreg(capsysbinary):
    def run(*arguments):
        code = main([str(each) for each in arguments])
        out, err = capsysbinary.readouterr()
        return code, out.decode(), err.decode()

    return run


@pytest.fixture
def penguins(tmp_path):
    fitted = fit("penguins", features=["bill length", "island"], l2=1)
    save(fitted, tmp_path / "model.logreg")
    return fitted, tmp_path / "model.logreg"


@pytest.fixture
def nasty(tmp_path):
    values, labels = noisy_classes(90, 1, 3)
    columns = {
        "id": [f"+cmd{n}" for n in range(90)],
        NASTY[1]: values[:, 0],
        NASTY[0]: np.resize(NASTY[:2], 90),
    }
    with (tmp_path / "own.csv").open("w", newline="") as file:
        rows = zip(*columns.values(), np.array(NASTY[1:])[labels], strict=True)
        csv.writer(file).writerows([[*columns, "y"], *rows])
    save(fit(tmp_path / "own.csv", max_steps=50), tmp_path / "own.logreg")
    return tmp_path / "own.logreg"


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def script_of(tmp_path, timeline, settings):
    problem = timeline.run.problem
    saved_run = SavedRun(
        Setup(problem.table, problem.task, settings, on_pair=False), timeline.recording()
    )
    export(saved_run, "script", tmp_path / "run.py")
    return runpy.run_path(str(tmp_path / "run.py"))


def scikit_learn_part(script, settings):
    data = script["data"]
    y, w = data["y"][0], data["sample_weight"][0]
    return script["with_scikit_learn"](data["X"], y, w, settings.l2, settings.l1)


# An adaptive rate can amplify rounding, so a new optimizer joins only the short runs.
@pytest.mark.parametrize(
    ("optimizer", "steps"),
    [(name, 40) for name in OPTIMIZERS]
    + [(name, 300) for name in ("gd", "minibatch", "momentum", "adam", "newton")],
)
@pytest.mark.parametrize(
    "more", [{}, {"l2": 0.5, "class_weight": "balanced", "degree": 2, "init": "normal"}]
)
def test_the_script_gives_the_same_weights_through_a_change_of_alpha(
    tmp_path, optimizer, steps, more
):
    uses_hessian = OPTIMIZERS[optimizer].uses_hessian
    more = more | {"l1": 0.3} if more and not uses_hessian else more
    settings = Settings(optimizer=optimizer, max_steps=steps, epsilon=1e-4, **more)
    timeline = Timeline(
        problem_of("blobs", **vars(settings)) if more else problem_of("moons"), settings
    )
    timeline.schedule(
        SettingsChange(3, settings := replace(settings, alpha=0.04 + uses_hessian / 2))
    )
    theta = go(timeline, steps).theta
    np.testing.assert_allclose(
        np.vstack(script_of(tmp_path, timeline, settings)["weights"]), theta, atol=1e-9, rtol=0
    )


@pytest.mark.parametrize("optimizer", ["gd", "newton"])
def test_the_script_repeats_softmax_and_its_scikit_learn_part_finds_the_optimum(
    tmp_path, optimizer, monkeypatch, capsys
):
    settings = Settings(
        multiclass="softmax", optimizer=optimizer, l2=2 * (optimizer == "gd"), max_steps=200
    )
    timeline = Timeline(
        problem_of("iris", {"features": [1, 2][: 1 + (optimizer == "gd")]}, **vars(settings)),
        settings,
    )
    theta = go(timeline, 200).theta
    monkeypatch.setattr(sys, "argv", ["run.py", "--scikit-learn"])
    script = script_of(tmp_path, timeline, settings)
    np.testing.assert_allclose(script["weights"][0], theta, atol=1e-9, rtol=0)
    assert "scikit-learn:" in capsys.readouterr().out
    theirs = scikit_learn_part(script, settings)
    np.testing.assert_allclose(theirs, solve(timeline.run.problem).theta, atol=1e-4)


@pytest.mark.parametrize("kind", ["units", "collinear", "constant", "unbounded"])
@pytest.mark.parametrize("seed", range(6))
def test_the_newton_script_gives_the_same_weights_on_awkward_terms(tmp_path, seed, kind):
    x, labels = noisy_classes(200, 3, 2 if kind == "unbounded" else 2 + seed % 2, seed)
    extra = {
        "units": x[:, 0] ** 2,
        "collinear": x[:, 0] + 2 * x[:, 1],
        "constant": np.full(200, 7.0),
        "unbounded": (labels == 1) & (np.arange(200) < 20),
    }
    units = np.array([1e-6, 1, 1e7, 30])
    settings = Settings(
        optimizer="newton",
        scale=False,
        multiclass="softmax",
        class_weight=["none", "balanced"][seed // 3],
        l2=float(seed == 5),
        alpha=[1, 0.5, 1.5][seed % 3],
        max_steps=[45, 2][seed in (1, 2)],
    )
    columns = columns_of(np.column_stack((x, extra[kind])) * units, labels)
    timeline = Timeline(problem_of(columns, **vars(settings)), settings)
    theta, sizes = go(timeline, 45).theta, np.r_[1, units]
    (weights,) = script_of(tmp_path, timeline, settings)["weights"]
    np.testing.assert_allclose(weights * sizes, theta * sizes, atol=1e-6)


@pytest.mark.parametrize("l2", [0, 4])
@pytest.mark.parametrize("is_old", [False, True])
def test_the_scripts_scikit_learn_part_fits_l1(tmp_path, monkeypatch, is_old, l2):
    class Before18:
        """Like scikit-learn before 1.8, it ignores l1_ratio unless the penalty is elasticnet."""

        def __init__(self, penalty="l2", C=1.0, l1_ratio=None, **options):
            self.get_params = lambda: {"penalty": penalty, "C": C}
            self.arguments = 1 / C, l1_ratio if penalty == "elasticnet" else 0, options

        def fit(self, *data, **weights):
            strength, l1_ratio, options = self.arguments
            fitted = scikit_learn(strength, l1_ratio=l1_ratio, **options).fit(*data, **weights)
            self.intercept_, self.coef_ = fitted.intercept_, fitted.coef_

    settings = Settings(l1=8, l2=l2, max_steps=1)
    problem = problem_of("iris", {"positive": "virginica"}, **vars(settings))
    script = script_of(tmp_path, Timeline(problem, settings), settings)
    if is_old:
        monkeypatch.setattr("sklearn.linear_model.LogisticRegression", Before18)
    theirs = scikit_learn_part(script, settings)
    np.testing.assert_allclose(theirs, solve(problem).theta, atol=1e-5)


def test_the_script_follows_a_jump_and_a_rewind(tmp_path):
    timeline = Timeline(problem := problem_of("iris", {"features": [3, 4]}), Settings())
    best = solve(problem)
    timeline.schedule(Jump(5, best.theta, best.attained))
    for tick in (20, 3):
        theta = go(timeline, tick).theta
        np.testing.assert_allclose(
            np.vstack(script_of(tmp_path, timeline, Settings())["weights"]), theta, atol=1e-9
        )


def test_new_rows_are_matched_by_name_stay_in_line_and_say_why_they_have_no_prediction(
    logreg, penguins, tmp_path
):
    fitted, model = penguins
    lines = [
        "Export of 3 May",
        "Island;id;Bill Length",
        "Mars;007;40",
        "dream;008;49,5",
        ";;",
        "Dream;;",
        "",
        "Biscoe;12345678901234567890;oops",
        "Biscoe;NA;47",
    ]
    (tmp_path / "new.csv").write_text("\n".join(lines), encoding="utf-8")
    code, out, err = logreg("predict", model, tmp_path / "new.csv")
    rows = rows_of(out)
    assert (code, [row["id"] for row in rows]) == (
        0,
        ["007", "008", "", "", "", "12345678901234567890", "NA"],
    )
    scored = {"bill length": [49.5, 47], "island": ["Dream", "Biscoe"]}
    assert [row["predicted"] for row in rows] == [
        "",
        fitted.predict(scored)[0],
        "",
        "",
        "",
        "",
        fitted.predict(scored)[1],
    ]
    assert [float(rows[n]["P(Gentoo)"]) for n in (1, 6)] == pytest.approx(
        fitted.probabilities(scored)[:, 2]
    )
    assert (rows[0]["note"], rows[3]["note"]) == (
        "unseen category in island",
        "no value for bill length",
    )
    assert all(words in err for words in ("5 rows of 7", '"Mars"', '"oops"'))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("petal width\n1.9\n", ["virginica"]),
        ("petal width (cm)\r\n0,2\r\n\r\n2,4\r\n", ["setosa", "", "virginica"]),
        ('"a\nb",petal width\nx,0.2\nTotal,2.4\n', ["setosa", "virginica"]),
        ("a,petal width\nx,0.2\ny,1,2\nz,2.4\n", ["setosa", "", "virginica"]),
        ("1,2,petal width\n1,2,0.2\n", ["setosa"]),
    ],
)
def test_tiny_and_odd_files_are_scored_row_for_row(logreg, tmp_path, text, expected):
    save(fit("iris", features=["petal width"], max_steps=500), tmp_path / "model.logreg")
    (tmp_path / "new.csv").write_bytes(text.encode())
    assert [
        row["predicted"]
        for row in rows_of(logreg("predict", tmp_path / "model.logreg", tmp_path / "new.csv")[1])
    ] == expected


def test_a_workbook_is_scored_and_a_model_that_fills_in_says_where(logreg, tmp_path):
    fitted = fit(
        "penguins", features=["bill length", "sex"], add=["log(bill length)"], missing="fill", l2=1
    )
    save(fitted, tmp_path / "model.logreg")
    with xlsxwriter.Workbook(tmp_path / "new.xlsx") as book:
        sheet = book.add_worksheet()
        for n, row in enumerate([["sex", "bill length"], ["female", 50], [None, 35]]):
            sheet.write_row(n, 0, row)
    rows = rows_of(logreg("predict", tmp_path / "model.logreg", tmp_path / "new.xlsx")[1])
    expected = fitted.probabilities({"sex": ["female", None], "bill length": [50, 35]})[:, 0]
    assert [float(row["P(Adelie)"]) for row in rows] == pytest.approx(expected)
    assert [row["note"] for row in rows] == ["", "filled in sex"]


def test_a_missing_column_is_named(logreg, penguins, tmp_path):
    code, out, err = logreg(
        "predict", penguins[1], write_csv(tmp_path / "new.csv", {"island": ["Dream"], "x": [1]})
    )
    assert (code, out, 'needs "bill length"' in err) == (2, "", True)


def test_the_three_tables_hold_the_runs_own_figures(logreg, penguins, tmp_path):
    def sheet(what):
        assert logreg("export", path, tmp_path / "out.csv", "--what", what, "--force")[0] == 0
        return rows_of((tmp_path / "out.csv").read_text(encoding="utf-8"))

    fitted, path = penguins
    predicted = sheet("predictions")
    tested = [row["predicted"] == row["species"] for row in predicted if row["used for"] == "test"]
    assert (len(predicted), np.mean(tested)) == (344, fitted.test_accuracy)
    assert [
        float(row["cost"]) for row in sheet("history") if row["model"] == "Gentoo"
    ] == fitted.models[2].history.cost.tolist()
    assert [float(row["coefficient"]) for row in sheet("coefficients")] == [
        b for m in fitted.models for b in m.coefficients
    ]


def test_users_text_stays_text_in_every_export(logreg, nasty, tmp_path, capsysbinary):
    texts = [logreg("predict", nasty, tmp_path / "own.csv")[1]]
    for what in ("predictions", "history", "coefficients"):
        logreg("export", nasty, tmp_path / f"{what}.csv", "--what", what)
        texts.append((tmp_path / f"{what}.csv").read_text(encoding="utf-8"))
    cells = {cell for text in texts for row in csv.reader(io.StringIO(text)) for cell in row}
    assert {"'@SUM(A1)", "'+cmd7"} <= cells
    assert [cell for cell in cells if cell[:1] in ("=", "@", "+")] == []

    class Page(HTMLParser):
        tags, words = set(), []

        def handle_starttag(self, tag, attributes):
            self.tags.add(tag)

        def handle_data(self, data):
            self.words.append(data)

    logreg("export", nasty, tmp_path / "report.html")
    Page().feed((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert ("script" in Page.tags, "svg" in Page.tags, NASTY[1] in Page.words) == (
        False,
        True,
        True,
    )
    sections = "Overview", "How well it predicts", "The model in detail", "Data", "The training run"
    assert [word for word in Page.words if word in sections] == list(sections)
    assert "Settings" in Page.words

    logreg("export", nasty, tmp_path / "run.py")
    assert not any(text in (tmp_path / "run.py").read_text(encoding="utf-8") for text in NASTY)
    runpy.run_path(str(tmp_path / "run.py"))
    assert NASTY[2].encode() in capsysbinary.readouterr().out


def test_no_export_replaces_the_source_and_none_replaces_another_file_unasked(
    logreg, nasty, tmp_path
):
    source, written = tmp_path / "own.csv", (tmp_path / "own.csv").read_bytes()
    (tmp_path / "link.logreg").hardlink_to(source)
    (tmp_path / "run.data.npz").write_text("mine")
    for arguments, why in [
        (("export", nasty, source, "--force"), "where the data came from"),
        (
            ("fit", source, "--save", tmp_path / "link.logreg", "--force"),
            "where the data came from",
        ),
        (("export", nasty, tmp_path / "run.py"), "already exists"),
        (("fit", source, "--save", nasty), "already exists"),
        (("export", nasty, tmp_path / "nowhere" / "a.csv"), "Cannot write"),
    ]:
        code, _, err = logreg(*arguments)
        assert (code, why in err) == (2, True), err
    assert (source.read_bytes(), (tmp_path / "run.data.npz").read_text(encoding="utf-8")) == (
        written,
        "mine",
    )


@pytest.mark.skipif(sys.platform == "win32", reason="making a symlink needs a privilege there")
def test_no_export_replaces_the_source_through_a_symlink(logreg, nasty, tmp_path):
    (tmp_path / "link.csv").symlink_to(tmp_path / "own.csv")
    code, _, err = logreg("export", nasty, tmp_path / "link.csv", "--force")
    assert (code, "where the data came from" in err) == (2, True)


def test_fit_takes_an_experiment_as_it_is_or_with_changes(logreg, tmp_path):
    def theta(*arguments):
        return json.loads(logreg("fit", *arguments, "--json")[1])["models"][0]["theta"]

    first = "--features", "3,4", "--positive", "virginica", "--no-scale", "--max-steps", "40"
    saved = theta("iris", *first, "--save", tmp_path / "work.logreg")
    assert theta(tmp_path / "work.logreg") == saved
    assert theta(tmp_path / "work.logreg", "--l2", "3") == theta("iris", *first, "--l2", "3")
    assert theta(tmp_path / "work.logreg", "--features", "1") == theta(
        "iris", *first, "--features", "1"
    )
