"""Explain and Data, through their real controls."""

import csv
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit
from sklearn.metrics import confusion_matrix

from logreg_core import reopen, summary
from logreg_core.project import SavedRun
from logreg_lab.views.columns import KIND, NAME, ROLE
from logreg_lab.workspaces.explain import EXPLAIN_TITLES
from tests.app.user import LEFT
from tests.examples import columns_of, noisy_classes, samples_folder, write_csv

TRAPS = Path(__file__).parents[1] / "traps"
RANDOM = np.random.default_rng(5)
AGE, DOSE = RANDOM.integers(20, 80, 400), RANDOM.normal(5, 2, 400).round(2)
SITE = RANDOM.choice(["east", "north", "west"], 400)
SICK = (RANDOM.logistic(size=400) < 0.06 * (AGE - 50) + 1.2 * (SITE == "west") - 0.5).astype(int)
PATIENTS = {"id": np.arange(1, 401), "age": AGE, "dose": DOSE, "site": SITE, "outcome": SICK}


@pytest.fixture
def analyst(user, tmp_path):
    user.open(write_csv(tmp_path / "patients.csv", PATIENTS))
    user.click("Explain workspace")
    user.settle()
    return user


def peer(*columns, rows=slice(None)):
    x = sm.add_constant(np.column_stack(columns).astype(float))
    return sm.Logit(SICK[rows], x[rows]).fit(disp=0)


def forest(user, name="Forest plot"):
    return {each.name: list(each.cells) for each in user.control(name).chart.rows}


def cells(user, name):
    return {first: rest for first, *rest in user.control(name).texts.rows}


def words(user):
    QApplication.processEvents()  # new labels are shown once they are laid out
    labels = user.window.workspaces.findChildren(QLabel)
    return " ".join(each.text() for each in labels if each.isVisible())


def test_iris_has_a_useful_overview_and_a_control_picks_the_comparison(user):
    user.click("Explain workspace")
    user.settle()
    assert "strongest predictor of virginica rather than versicolor" in words(user)
    assert "Some rows of setosa are perfectly separated" in words(user)
    # R's glm on the two species gives 9.429 for a centimetre of petal length.
    assert forest(user, "Odds ratios")["petal length, per 0.1 cm"][0] == f"{np.exp(0.9429):.2f}"
    assert all(user.control(name).chart for name in ("ROC curve", "Calibration", "Main effects"))
    user.choose("Compared class", "versicolor")
    user.settle()
    assert user.control("Reference class").currentText() == "virginica"
    assert forest(user, "Odds ratios")["petal length, per 0.1 cm"][0] == f"{np.exp(-0.9429):.2f}"
    user.choose("Compared class", "setosa")
    user.settle()
    assert {each[1] for each in forest(user, "Odds ratios").values()} == {"unbounded"}
    assert user.control("Main effects").chart.charts[0].x.title.startswith("petal length")


def test_a_tick_refits_on_all_rows_without_training(analyst):
    analyst.show("Explain: Coefficients")
    analyst.tick("dose")
    best = peer(AGE, SITE == "north", SITE == "west")
    low, high = np.exp(10 * best.conf_int()[1])
    expected = [f"{np.exp(10 * best.params[1]):.2f}", f"{low:.2f} to {high:.2f}", "< 0.001"]
    assert forest(analyst)["age, per 10"] == expected
    assert list(forest(analyst)) == ["age, per 10", "site: north vs east", "site: west vs east"]
    chi2 = 2 * (best.llf - peer(AGE).llf)
    assert cells(analyst, "Likelihood-ratio tests")["site"][:2] == [f"{chi2:.2f}", "2"]
    assert (analyst.session.problem.task.features, analyst.snapshot.step) == ((1, 3), 0)

    analyst.click("None")
    assert "Tick a feature" in words(analyst)
    analyst.tick("dose")
    assert list(forest(analyst)) == ["dose, per 1"]


def test_steps_and_reference_levels_change_the_odds_ratios(analyst):
    analyst.show("Explain: Coefficients")
    best = peer(AGE, DOSE, SITE == "east", SITE == "north")
    analyst.choose_for_feature("site", "vs west")
    analyst.choose_for_feature("age", "per another number…")
    analyst.type("Step", "0")
    assert "above 0" in analyst.dialog().error.text()
    analyst.type("Step", "5")
    analyst.settle()
    shown = forest(analyst)
    assert shown["age, per 5"][0] == f"{np.exp(5 * best.params[1]):.2f}"
    assert shown["site: east vs west"][0] == f"{np.exp(best.params[3]):.2f}"
    analyst.click("Per standard deviation")
    analyst.settle()
    deviation = AGE.std(ddof=1)
    expected = f"{np.exp(deviation * best.params[1]):.2f}"
    assert forest(analyst)[f"age, per SD ({deviation:.3g})"][0] == expected
    analyst.click("Copy")
    assert f"\t{expected}\t" in QGuiApplication.clipboard().text().splitlines()[1]


def test_an_interaction_gets_a_test_and_a_line_for_each_level(analyst):
    analyst.click("Add an interaction or formula")
    analyst.type("Formula", "age * sight")
    assert 'no column "sight"' in analyst.dialog().error.text()
    analyst.choose("Column b", "b = site")
    analyst.answer("Add")
    analyst.show("Explain: Coefficients")
    levels = SITE == "north", SITE == "west"
    without, full = peer(AGE, DOSE, *levels), peer(AGE, DOSE, *levels, *(AGE * x for x in levels))
    test = cells(analyst, "Likelihood-ratio tests")["age × site"]
    assert test[:2] == [f"{2 * (full.llf - without.llf):.2f}", "2"]
    analyst.show("Explain: Effects")
    analyst.choose("Effect of", "age")
    analyst.settle()
    (chart,) = analyst.control("Effects").chart.charts
    assert [name for name, _ in chart.legend] == ["site = east", "site = north", "site = west"]
    analyst.tick("age × site")
    assert not analyst.control("Effects").chart.charts[0].legend


def test_the_threshold_is_dragged_or_chosen_by_cost_on_the_test_rows(analyst):
    analyst.type("Test on rows where", "id > 250")
    analyst.show("Explain: Performance")
    columns = AGE, DOSE, SITE == "north", SITE == "west"
    p = peer(*columns, rows=slice(250)).predict(sm.add_constant(np.column_stack(columns))[250:])
    scores = analyst.control("Scores of each class")
    analyst.drag_chart(scores, 0.5, 0.3)
    threshold = analyst.session.settings.threshold
    assert 0.2 < threshold < 0.35
    expected = confusion_matrix(SICK[250:], p >= threshold)
    assert analyst.control("Confusion matrix chart").chart.counts.tolist() == expected.tolist()
    assert f"Sensitivity (recall) {expected[1, 1] / expected[1].sum():.1%}" in words(analyst)

    def cost(threshold):
        (_, false_alarms), (misses, _) = confusion_matrix(SICK[250:], p >= threshold)
        return 4 * misses + false_alarms

    analyst.type("Cost of a miss", "4")
    analyst.settle()
    analyst.click("Use the best threshold")
    assert cost(analyst.session.settings.threshold) == min(map(cost, np.floor(p * 1e4) / 1e4))


def test_a_click_on_a_point_finds_its_row_and_shows_the_fit_without_it(analyst):
    analyst.show("Explain: Diagnostics")
    columns = AGE, DOSE, SITE == "north", SITE == "west"
    row = int(peer(*columns).get_influence().cooks_distance[0].argmax())
    assert next(iter(cells(analyst, "Most influential rows"))) == str(row + 1)
    plot = analyst.control("Residual against leverage")
    plot.repaint()
    (targets,) = [each for each in plot.targets if row in each.keys]
    x, y = targets.pixels[targets.keys.index(row)]
    analyst.qtbot.mouseClick(plot, LEFT, pos=QPoint(round(x), round(y)))
    analyst.settle()
    without = peer(*columns, rows=np.arange(400) != row)
    shown = forest(analyst, "Fit without the row")["site: west vs east"]
    assert shown == [f"{np.exp(each.params[4]):.2f}" for each in (peer(*columns), without)]
    analyst.click("Show in Data")
    analyst.settle()
    assert analyst.control("Rows").selectionModel().selectedRows()[0].row() == row


def test_lambda_is_dragged_or_taken_from_the_path(analyst):
    analyst.show("Explain: Penalty path")
    assert "optimistic" in words(analyst)
    analyst.drag_chart(analyst.control("Coefficient path"), 0.5, 0.8)
    assert analyst.session.settings.l1 > 1
    assert analyst.control("Penalty").currentText() == "L1 (lasso)"
    analyst.choose("Path of", "L2 (ridge)")
    analyst.settle()
    analyst.click("Use the best λ")
    analyst.settle()
    settings, best = analyst.session.settings, summary(analyst.session.table, l2="cv").settings.l2
    assert (settings.l1, settings.l2) == (0, best)
    analyst.click("Use the one-standard-error λ")
    assert analyst.session.settings.l2 > best
    analyst.show("Explain: Coefficients")
    assert "no likelihood-ratio test" in words(analyst)
    assert {len(each) for each in forest(analyst).values()} == {1}


def test_kept_models_are_compared_saved_and_gone_back_to(analyst, launch, tmp_path):
    analyst.show("Explain: Compare")
    analyst.click("Keep this model")
    analyst.tick("site")
    small, large = peer(AGE, DOSE), peer(AGE, DOSE, SITE == "north", SITE == "west")
    table = cells(analyst, "Models")
    assert [table[name][2] for name in table] == [f"{large.aic:.1f}", f"{small.aic:.1f}"]
    assert f"χ² = {2 * (large.llf - small.llf):.2f} on 2 df" in table["Model A"][-1]
    assert analyst.window.document.unsaved == ["kept models"]
    analyst.menu("Save")
    analyst.give_file(tmp_path / "m.logreg")
    np.testing.assert_allclose(reopen(tmp_path / "m.logreg").models[0].coefficients, small.params)

    again = launch()
    again.window.files.open(tmp_path / "m.logreg")
    again.settle()
    assert cells(again, "Models") == table
    again.click("Go back to Model A")
    again.settle()
    again.click("Remove Model B")
    again.type("Use rows where", "age > 30")
    again.settle()
    assert "differ in their rows" in words(again)
    assert cells(again, "Models")["Model A"][-1] == "–"


def test_a_prediction_has_its_interval_and_a_waterfall_that_adds_up(analyst):
    analyst.show("Explain: Predict")
    analyst.type("Value of age", "70")
    analyst.type("Value of dose", "2")
    analyst.choose("Value of site", "west")
    analyst.settle()
    found = peer(AGE, DOSE, SITE == "north", SITE == "west").get_prediction([[1, 70, 2, 0, 1]])
    (p,), ((low, high),) = found.predicted, found.conf_int()
    assert f"is {p:.1%} (95% interval {low:.1%} to {high:.1%})" in words(analyst)
    average, *steps, total = (
        float(each[0].replace("−", "-")) for each in forest(analyst, "Waterfall").values()
    )
    assert total == pytest.approx(np.log(p / (1 - p)), abs=0.005)
    assert average + sum(steps) == pytest.approx(total, abs=0.02)


def test_a_file_is_scored_into_a_submission_with_its_missing_values_imputed(analyst, tmp_path):
    new = {name: values[:60].astype(object) for name, values in PATIENTS.items()}
    new["age"][3] = ""
    analyst.show("Explain: Predict")
    analyst.click("Score a file")
    analyst.give_file(write_csv(tmp_path / "known.csv", new))
    analyst.settle()
    expected = summary(analyst.session.table).predict({name: PATIENTS[name][:60] for name in new})
    correct = np.delete(expected.astype(int) == SICK[:60], 3).sum()
    assert f"({correct} of 59), AUC" in analyst.dialog().summary.text()
    assert analyst.control("Confusion matrix of the file").chart.counts.trace() == correct
    analyst.answer("Close")

    del new["outcome"]
    analyst.click("Score a file")
    analyst.give_file(write_csv(tmp_path / "test.csv", new))
    analyst.answer("Impute missing values")
    analyst.settle()
    analyst.click("ID and prediction only")
    analyst.click("Save")
    analyst.give_file(tmp_path / "submission.csv")
    header, *rows = csv.reader(
        (tmp_path / "submission.csv").read_text(encoding="utf-8").splitlines()
    )
    assert header == ["id", "outcome"]
    assert rows[3][1] in ("0", "1")
    assert rows[4:] == [[str(n + 1), expected[n]] for n in range(4, 60)]


def test_separation_offers_firths_method_in_explain_and_in_learn(user, tmp_path):
    path = write_csv(tmp_path / "t.csv", {"treated": [0] * 12 + [1] * 8, "y": [0] * 12 + [1] * 8})
    for workspace in ("Explain", "Learn"):
        user.open(path)
        user.click(f"{workspace} workspace")
        user.settle()
        if workspace == "Learn":
            user.train_for(50)
            user.click("Details")
        else:
            assert "separate the classes completely" in words(user)
        user.click("Use Firth's method")
        user.settle()
        # For a 2 × 2 table, Firth's method adds ½ to each cell.
        assert forest(user, "Odds ratios")["treated"][0] == f"{12.5 * 8.5 / 0.25:.0f}"


def test_separable_classes_get_histograms_of_the_numbers_that_differ_most(user, tmp_path):
    is_old = AGE > 50
    data = {"dose": DOSE, "site": SITE, "age": AGE, "outcome": is_old.astype(int)}
    user.open(write_csv(tmp_path / "t.csv", data))
    user.click("Explain workspace")
    user.settle()
    age, dose = user.control("Main effects").chart.charts
    assert (age.x.title, dose.x.title) == ("age", "dose")
    for bars, sign, rows in zip(age.marks, (-1, 1), (~is_old, is_old), strict=True):
        counts = np.histogram(AGE[rows], bars.edges)[0]
        assert counts.sum() == rows.sum()
        np.testing.assert_allclose(bars.heights, sign * counts / counts.max())


def test_each_view_exports_and_comes_back_as_a_scene(analyst, tmp_path):
    titles = "Overview", "Coefficients", "Effects", "Performance", "Diagnostics", "Penalty path"
    for title, suffix in zip(
        (*titles, "Compare", "Predict"), ("png", "svg", "pdf") * 3, strict=False
    ):
        analyst.show(f"Explain: {title}")
        analyst.menu("This view as a picture")
        analyst.give_file(path := tmp_path / f"{title}.{suffix}")
        assert path.stat().st_size > 5000
    assert ">age, per 10</text>" in (tmp_path / "Coefficients.svg").read_text(encoding="utf-8")
    assert QImage(str(tmp_path / "Overview.png")).width() > 2000

    analyst.type("Value of age", "33")
    analyst.settle()
    shown = words(analyst)
    analyst.menu("Add this as a scene")
    analyst.dialog().close()
    analyst.open("wine")
    analyst.menu("Learn workspace")
    analyst.menu("Give my lesson")
    analyst.settle()
    assert words(analyst) == shown


def test_the_report_opens_with_the_overview_on_show(analyst, tmp_path):
    analyst.tick("dose")
    headline = analyst.window.workspaces.explain.view("overview").headline.text()
    analyst.click("Export report")
    analyst.give_file(tmp_path / "report.html")
    opening = (tmp_path / "report.html").read_text(encoding="utf-8").partition("<svg")[0]
    assert headline in opening
    assert (
        "dose"
        not in (tmp_path / "report.html").read_text(encoding="utf-8").partition("<h2>Data")[0]
    )


def test_slow_work_can_be_cancelled_and_started_again(user, tmp_path):
    user.open(write_csv(tmp_path / "t.csv", columns_of(*noisy_classes(6000, 12, 6))))
    user.menu("Explain: Penalty path")
    user.wait(lambda: user.has("Cancel"))
    user.click("Cancel")
    assert user.session.jobs.titled == {}
    assert user.control("Cross-validated log loss").message == "Cancelled."
    user.click("Compute again")
    assert user.session.jobs.titled


def test_data_renames_columns_and_classes_and_new_files_still_match(analyst, tmp_path):
    analyst.click("Add an interaction or formula")
    analyst.type("Formula", "log(age)")
    analyst.type("Use rows where", "site != north and outcome >= 0")
    analyst.click("Data workspace")
    columns = analyst.control("Columns")
    columns.edit(columns.model().index(1, NAME))
    analyst.qtbot.keyClicks(columns.findChild(QLineEdit), "Age in years\r")
    analyst.wait(lambda: analyst.session.table.columns[1].name == "Age in years")
    analyst.type("Name of class 1", "ill")
    analyst.show("Explain: Coefficients")
    assert "log(Age in years), per 0.1" in forest(analyst)
    assert analyst.control("Forest plot").chart.title.startswith("Odds ratios of ill")
    assert (
        f"{np.sum(SITE != 'north')} rows used"
        in analyst.window.toolbar.findChild(QLabel, "rows").text()
    )

    analyst.show("Explain: Predict")
    analyst.click("Score a file")
    analyst.give_file(tmp_path / "patients.csv")
    analyst.settle()
    assert "accuracy" in analyst.dialog().summary.text()


def test_a_change_of_kind_or_of_reading_keeps_the_model_that_was_built(user, tmp_path):
    user.open(write_csv(tmp_path / "t.csv", {**PATIENTS, "dose": AGE % 3 + 1}))
    user.click("Explain workspace")
    user.click("Add an interaction or formula")
    user.type("Formula", "age * dose")
    user.type("Use rows where", "dose < 3 or age > 50")
    user.tick("site")
    user.click("Data workspace")
    for choice, terms in (("category", 2), ("number", 1)):
        user.choose_for_column(2, KIND, choice)
        problem = user.window.explainer.explanation().problem
        assert len(problem.term_names) == 2 + 2 * terms
        assert problem.train.n_rows == np.sum((AGE % 3 < 2) | (AGE > 50))


def test_a_bad_condition_names_its_fault_and_keeps_the_text(analyst):
    analyst.type("Use rows where", "site == wets")
    assert 'no level "wets"' in analyst.message
    assert analyst.control("Use rows where").text() == "site == wets"
    assert analyst.session.setup.task.where is None


def test_counts_are_taken_in_learn_and_can_be_chosen_in_data(user, tmp_path):
    user.open(TRAPS / "successes-trials.csv")
    user.train_to_the_end()
    assert user.snapshot.problem.train.n_cases + user.snapshot.problem.test.n_cases == 600
    for title in ("Sigmoid", "Landscape", "This step", "Rows", "ROC"):
        user.show(title)
        user.window.grab()

    user.click("Data workspace")
    groups = {"a": np.arange(1, 30, 1.5), "b": np.arange(20) * 3 + 5, "c": 80 - np.arange(20) * 2}
    user.open(write_csv(tmp_path / "t.csv", groups))
    assert user.session.table.name == "successes-trials.csv"
    user.choose_for_column(1, ROLE, "successes, with failures in", "c")
    user.show("Explain: Coefficients")
    model = sm.GLM(
        np.column_stack((groups["b"], groups["c"])),
        sm.add_constant(groups["a"]),
        sm.families.Binomial(),
    ).fit(tol=1e-12)
    assert cells(user, "Coefficients")["a"][:2] == [f"{model.params[1]:.6g}", f"{model.bse[1]:.6g}"]


def open_sample(user, name, target=None):
    user.open(samples_folder() / name)
    if user.has(f"Predict {target}"):
        user.answer(f"Predict {target}")
    user.click("Explain workspace")
    user.settle()


def tick_only(user, *names):
    user.click("None")
    for name in names:
        user.tick(name)


def test_hosmer_and_lemeshows_birth_weight_model(user):
    open_sample(user, "outcomes/MASS_birthwt.csv", "low")
    tick_only(user, "age", "lwt", "race", "smoke", "ht", "ui")
    user.choose_for_feature("race", "Make it a category")
    user.show("Explain: Coefficients")
    assert forest(user)["lwt, per 10"][:2] == ["0.85", "0.74 to 0.97"]
    assert cells(user, "Likelihood-ratio tests")["race"] == ["7.83", "2", "0.020"]


def test_simpsons_paradox_in_the_berkeley_admissions(user):
    open_sample(user, "outcomes/datasets_UCBAdmissions.csv", "Admit")
    user.choose("Outcome", "Admitted")
    user.show("Explain: Compare")
    user.click("Keep this model")
    user.tick("Dept")
    shown = forest(user, "Odds ratios of each model")["Gender: Male vs Female"]
    assert shown == [f"{np.exp(-0.099870):.2f}", f"{np.exp(0.610352):.2f}"]


def test_islrs_stock_market_lab(user):
    open_sample(user, "outcomes/ISLR_Smarket.csv", "Direction")
    tick_only(user, "Lag1", "Lag2")
    user.type("Test on rows where", "Year == 2005")
    user.settle()
    assert "no clear evidence" in words(user)
    user.show("Explain: Performance")
    assert user.control("Confusion matrix chart").chart.counts.tolist() == [[35, 76], [35, 106]]


def test_exports_are_at_the_threshold_on_show(analyst, tmp_path):
    analyst.show("Explain: Performance")
    for threshold in (0.8, 0.3):
        analyst.type("Threshold", str(threshold))
        analyst.settle()
        for what, name in (("report", "r.html"), ("predictions", "p.csv")):
            analyst.window.exports.write_export(what, tmp_path / name)
            analyst.settle()
        assert f"at a threshold of {threshold}, the model" in (tmp_path / "r.html").read_text(
            "utf-8"
        )
        with (tmp_path / "p.csv").open(encoding="utf-8") as file:
            predicted = [int(each["predicted"]) for each in csv.DictReader(file)]
        expected = peer(AGE, DOSE, SITE == "north", SITE == "west").predict() >= threshold
        assert predicted == expected.tolist()


def test_going_back_to_a_kept_model_keeps_the_one_that_it_replaces(analyst):
    analyst.show("Explain: Compare")
    analyst.click("Keep this model")
    analyst.tick("dose")
    analyst.click("Go back to Model A")
    analyst.settle()
    table = cells(analyst, "Models")
    assert list(table) == ["Model A", "Model B"]
    assert table["Model B"][2] == f"{peer(AGE, SITE == 'north', SITE == 'west').aic:.1f}"


def test_a_prediction_outside_the_data_is_called_an_extrapolation(analyst):
    analyst.show("Explain: Predict")
    for end in (0, 1):
        analyst.slide(analyst.control("Value slider for dose"), 0.5, end)
        assert "extrapolation" not in words(analyst)
    analyst.type("Value of age", "300")
    analyst.settle()
    assert "extrapolation: in the data, age runs from 20 to 79." in words(analyst)


def test_no_view_opens_a_window_of_its_own(analyst):
    for title in EXPLAIN_TITLES.values():
        analyst.show(f"Explain: {title}")
    assert [each for each in QApplication.topLevelWidgets() if each.isVisible()] == [analyst.window]


def test_new_names_reach_the_kept_models_and_count_as_unsaved(analyst):
    analyst.show("Explain: Compare")
    analyst.click("Keep this model")
    analyst.tick("dose")
    analyst.choose_for_feature("site", "Rename its levels…")
    analyst.type("Name of level west", "coast")
    analyst.settle()
    assert list(forest(analyst, "Odds ratios of each model"))[-1] == "site: coast vs east"
    assert len(forest(analyst, "Odds ratios of each model")) == 4
    analyst.click("Go back to Model A")
    assert analyst.session.table.columns[3].levels == ("east", "north", "coast")
    assert analyst.window.document.unsaved == ["kept models", "new names"]


def test_a_saved_file_has_no_rows_of_a_table_that_other_models_were_kept_on(analyst):
    analyst.window.explainer.keep()
    patients = analyst.session.setup
    analyst.open("wine")
    assert [each.name for each in analyst.window.document.experiment.tables] == ["Wine"]
    analyst.session.restore(SavedRun(patients))
    assert [each.name for each in analyst.window.explainer.kept] == ["Model A"]


def test_a_main_effect_says_where_it_holds_once_it_has_an_interaction(analyst):
    analyst.session.change(lambda setup: setup.with_added("age * site").with_added("age * dose"))
    analyst.show("Explain: Coefficients")
    assert list(forest(analyst))[:3] == [
        "age, per 10, at dose = 0, site = east",
        "dose, per 1, at age = 0",
        "site: north vs east, at age = 0",
    ]


def test_separated_rows_get_a_class_but_no_confident_probability(user):
    user.open("wine")
    user.show("Explain: Predict")
    assert "perfectly separated" in words(user)
    assert "%" not in user.window.workspaces.explain.view("prediction").sentence.text()
    assert user.control("Waterfall").chart is None


def test_a_scene_of_explain_reveals_its_answer_on_a_click(analyst):
    analyst.menu("Add this as a scene")
    analyst.qtbot.keyClicks(analyst.control("Question"), "Which matters?")
    analyst.qtbot.keyClicks(analyst.control("Answer"), "Age.")
    analyst.dialog().close()
    analyst.menu("Give my lesson")
    analyst.settle()
    bar = analyst.window.lesson
    assert (bar.question.text(), bar.answer.isVisible()) == ("Which matters?", False)
    analyst.click("Reveal the answer (R)")
    assert (bar.answer.text(), bar.answer.isVisible()) == ("Age.", True)
