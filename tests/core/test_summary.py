"""The `logreg summary` command, the report that goes with it, and scoring a file."""

import csv
import io
import json
import re
import shlex
from html.parser import HTMLParser

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn import metrics

from logreg_core import save, summary
from logreg_core.cli.main import main
from tests.core.test_counts import LAYOUTS, grouped_and_expanded
from tests.examples import patients, samples_folder, write_csv

DATA = patients(150)
AGE, DOSE, Y = DATA["age"], DATA["dose"], DATA["y"]


@pytest.fixture
def logreg(capsysbinary, tmp_path, monkeypatch):
    """Run a command with some tables written as files, for its output and its notes."""
    monkeypatch.chdir(tmp_path)

    def logreg(line, code=0, **tables):
        for name, columns in tables.items():
            write_csv(tmp_path / f"{name}.csv", columns)
        found = main(shlex.split(line))
        out, err = (each.decode() for each in capsysbinary.readouterr())
        assert found == code, err
        return out, err

    return logreg


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_a_summary_has_the_keys_of_an_exact_fit_on_all_rows_and_its_own(logreg):
    options = "t.csv --features age,dose --json"
    exact = json.loads(logreg(f"fit {options} --exact --test-share 0", t=DATA)[0])
    report = json.loads(logreg(f"summary {options} --per age=10")[0])
    del exact["seconds"]
    assert {key: report[key] for key in exact} == exact
    full, smaller = (sm.Logit(Y, sm.add_constant(x)).fit(disp=0) for x in (np.c_[AGE, DOSE], DOSE))
    assert list(report["tests"][0]) == ["feature", "chi2", "df", "p"]
    assert report["tests"][0]["chi2"] == pytest.approx(2 * (full.llf - smaller.llf))
    assert [*report["model_test"].values()] == pytest.approx([full.llr, 2, full.llr_pvalue])
    ratio = report["odds_ratios"][0]
    assert (ratio["term"], ratio["positive"]) == ("age, per 10", "1")
    assert [ratio["odds_ratio"], *ratio["interval"]] == pytest.approx(
        np.exp(10 * np.r_[full.params[1], full.conf_int()[1]])
    )
    folds = json.loads(logreg(f"fit {options} --folds 5")[0])["folds"]
    assert report["cross_validated"]["log_loss"] == pytest.approx(
        np.mean([each["log_loss"] for each in folds])
    )


AWKWARD = {  # the table, the options, words that must be there, and words that must not
    "separable": (
        {"age": AGE, "dose": DOSE, "y": 1 * (AGE > 50)},
        "",
        ["separate the classes completely", "use --firth"],
        ["Odds ratio ", "Likelihood-ratio tests", "Cook"],
    ),
    "firth": (
        {"age": AGE, "dose": DOSE, "y": 1 * (AGE > 50)},
        "--firth",
        ["by Firth's method", "Likelihood-ratio tests"],
        ["unbounded", "0.1% to under 0.1%"],
    ),
    "one separated level": (
        {**DATA, "ward": np.where((Y == 1) & (AGE > 70), "d", DATA["ward"])},
        "",
        ['no finite estimate for "ward = d"', "unbounded", "use --firth"],
        [],
    ),
    "penalised": (DATA, "--l1 cv", ["optimistic", "Intervals are withheld"], ["Std. error", "χ²"]),
    "all zero": (DATA, "--l1 1000", ["No feature has any weight"], ["strongest"]),
    "class weights": (DATA, "--class-weight balanced", ["would be wrong"], ["Std. error", "χ²"]),
    "one feature": (DATA, "--features age", ["age predicts y = 1"], ["other features"]),
    "noise": ({"x": np.arange(150) % 7.5, "y": Y}, "", ["no clear evidence"], ["strongest"]),
    "constant": ({"c": [3] * 150, "y": Y}, "--features c", ["is constant"], ["strongest"]),
    "four rows": ({"x": [1.5, 2, 3, 4], "y": [0, 1, 0, 1]}, "", ["4-fold"], ["number of folds"]),
    "two rows": ({"x": [1.5, 2], "y": [0, 1]}, "", ["only one row"], ["number of folds"]),
    "ten classes": (
        {"age": AGE, "dose": DOSE, "y": [f"c{n % 10}" for n in range(150)]},
        "",
        ["c9 rather than c0", "of these two classes"],
        ["Sensitivity"],
    ),
    "tested": (DATA, "--test-where 'age > 70'", ["test rows (age > 70)"], ["cross-validation"]),
    "equal costs": (DATA, "--costs 1,1", ["the best threshold"], []),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_an_awkward_model_gets_a_summary_and_a_report_that_say_what_is_withheld(
    logreg, tmp_path, case
):
    columns, options, present, absent = AWKWARD[case]
    text = logreg(f"summary t.csv {options} --save m.logreg", t=columns)[0]
    assert [words for words in present if words not in text] == []
    assert [words for words in absent if words in text] == []
    report = json.loads(logreg(f"summary t.csv {options} --json")[0])
    assert all(sentence in text for sentence in report["overview"])
    assert bool(report["tests"]) == ("Likelihood-ratio tests" in text)
    if report["cross_validated"] and report["test_accuracy"] is None:
        assert (report["cross_validated"]["log_loss"] is None) == ("loss is withheld" in text)
    logreg("export m.logreg report.html")
    page = Page.of(tmp_path / "report.html")
    assert report["overview"][0] in page.texts
    assert not re.search(r"\b(nan|inf)\b", text + (tmp_path / "report.html").read_text("utf-8"))


def test_iris_is_explained_by_the_two_classes_that_overlap(logreg):
    text = logreg("summary iris")[0]
    assert "Odds ratios of virginica rather than versicolor" in text
    assert re.search(r"petal width +18\.286\d* +9\.74", text)  # as in R, for those two classes
    assert "setosa are perfectly separated" in text


def test_a_collinear_feature_is_not_shown_to_have_no_effect(logreg):
    text = logreg("summary t.csv", t={"age": AGE, "months": 12 * AGE, "y": Y})[0]
    effects = text.partition("averaged over the rows:")[2].partition("\n\n")[0]
    assert "age" in effects
    assert "months" not in effects


def test_influential_groups_are_named_by_their_rows_in_the_file(logreg):
    groups = {"dose": [1, 2, 3, 4, 9], "successes": [9, 20, 30, 41, 1], "trials": [50] * 4 + [2]}
    text = logreg("summary t.csv", t=groups)[0]
    assert re.search(r"Cook's distance\n +5 +not successes", text)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("iris --multiclass ovr", "softmax"),
        ("iris --firth", "two classes"),
        ("iris --costs 5,1", "two classes"),
        ("t.csv --costs 5", "such as 5,1"),
        ("t.csv --costs 5,0", "above 0"),
        ("t.csv --per 10", "such as age=10"),
        ("t.csv --per ward=2", '"ward" is not one'),
        ("t.csv --l1 cv --l2 cv", "Only one"),
        ("t.csv --alpha 1", "--alpha"),
    ],
)
def test_a_summary_that_is_refused_saves_nothing(logreg, tmp_path, arguments, cause):
    assert cause in logreg(f"summary {arguments} --save m.logreg", code=2, t=DATA)[1]
    assert not (tmp_path / "m.logreg").exists()


def test_fit_points_to_summary_only_where_that_would_help(logreg):
    for options, helps in {"--max-steps 2": True, "--exact": True, "": False}.items():
        assert ("logreg summary" in logreg(f"fit t.csv {options}", t=DATA)[0]) == helps
    assert "logreg summary" not in logreg("fit t.csv --exact --test-share 0")[0]


class Page(HTMLParser):
    @classmethod
    def of(cls, path):
        page = cls()
        page.tags, page.attributes, page.texts = set(), [], []
        page.feed(path.read_text("utf-8"))
        return page

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += [f"{name}={value}" for name, value in attributes]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.parametrize("classes", [2, 3])
def test_users_text_stays_text_in_the_report(logreg, tmp_path, classes):
    data = patients(classes=classes)
    columns = {
        "<u>age": data["age"],
        "'><q x='": np.char.add("<s>&amp;", data["ward"]),
        "</svg><b>": np.char.add("<i>", data["y"].astype(str)),
    }
    path = write_csv(tmp_path / "&lt;em&gt;.csv", columns)
    options = {"add": "<u>age * '><q x='", "test_where": "<u>age > 70", "target": 3}
    save(summary(path, where="'><q x=' != <s>&amp;c", **options), "m.logreg")
    logreg("export m.logreg report.html")
    page = Page.of(tmp_path / "report.html")
    assert page.tags.isdisjoint({"u", "q", "s", "b", "i", "em"})
    assert 'Predicting "</svg><b>" in &lt;em&gt;.csv' in page.texts
    assert "'><q x=': <s>&amp;b vs <s>&amp;a, at <u>age = 0" in page.texts


def test_a_kaggle_submission_needs_no_editing(logreg, tmp_path):
    source = samples_folder() / "real" / "titanic_train.csv"
    passengers = rows_of(source.read_text("utf-8"))
    with (tmp_path / "test.csv").open("w", encoding="utf-8", newline="") as file:
        names = [name for name in passengers[0] if name != "Survived"]
        writer = csv.DictWriter(file, names, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(passengers)
    logreg(f"summary {shlex.quote(str(source))} --features Sex --save m.logreg")
    out, _ = logreg("predict m.logreg test.csv --output out.csv --columns PassengerId,Survived")
    expected = [f"{row['PassengerId']},{int(row['Sex'] == 'female')}\n" for row in passengers]
    assert out == ""
    assert (tmp_path / "out.csv").read_bytes().decode() == "".join(
        ["PassengerId,Survived\n", *expected]
    )


@pytest.fixture
def model(logreg):
    save(result := summary(DATA, features=["age", "dose"]), "m.logreg")
    return result


NEW = {"id": range(100, 160), **patients(60, seed=3)}


def test_columns_are_chosen_ordered_and_renamed(logreg, model):
    new = {name: cells for name, cells in NEW.items() if name != "y"}
    rows = rows_of(logreg("predict m.logreg new.csv --columns 'risk=P(1),ID,age,y'", new=new)[0])
    assert list(rows[0]) == ["risk", "id", "age", "y"]
    found = np.array([[*row.values()] for row in rows], float).T
    p = model.probabilities(NEW)[:, 1]
    np.testing.assert_allclose(found, [p, NEW["id"], NEW["age"], p >= 0.5])
    for columns, cause in {"id,weight": 'no column "weight"', "id,id": "only once"}.items():
        assert cause in logreg(f"predict m.logreg new.csv --columns {columns}", code=2)[1]
    assert "new.csv" in logreg("predict m.logreg new.csv --output new.csv --force", code=2)[1]


def test_a_blank_class_column_is_filled_in_and_a_full_one_is_not_taken_for_predictions(
    logreg, model
):
    line = "predict m.logreg new.csv --columns id,y"
    out, notes = logreg(line, new={**NEW, "y": [""] * 60})
    assert ([row["y"] for row in rows_of(out)], notes) == (
        model.predict(NEW).astype(str).tolist(),
        "",
    )
    out, notes = logreg(line, new=NEW)
    assert [int(row["y"]) for row in rows_of(out)] == NEW["y"].tolist()
    assert "For the prediction, use y=predicted" in notes


def assert_scored(notes, labels, p, counts=None):
    confusion = metrics.confusion_matrix(labels, p >= 0.5, sample_weight=counts)
    auc = metrics.roc_auc_score(labels, p, sample_weight=counts)
    assert f"({confusion.trace():.0f} of {confusion.sum():.0f}), AUC {auc:.3f}." in notes
    assert [line.split()[-2:] for line in notes.splitlines()[-2:]] == [
        [f"{cell:.0f}" for cell in row] for row in confusion
    ]


def test_a_scored_file_that_has_the_class_gets_its_accuracy_confusion_matrix_and_auc(logreg, model):
    new = {**NEW, "y": ["", "1.0", *NEW["y"][2:]], "age": [*NEW["age"][:-1], ""]}
    notes = logreg("predict m.logreg new.csv --output out.csv", new=new)[1]
    assert_scored(notes, [1, *NEW["y"][2:-1]], model.probabilities(NEW)[1:-1, 1])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_scored_file_of_counts_is_measured_by_its_cases(logreg, layout):
    save(result := summary(grouped_and_expanded(layout)[0], **LAYOUTS[layout]), "m.logreg")
    grouped, expanded = grouped_and_expanded(layout, seed=1)
    notes = logreg("predict m.logreg new.csv", new=grouped)[1]
    assert_scored(notes, expanded["y"], result.probabilities(expanded)[:, 1])


def test_a_scored_file_is_cut_as_in_training_whatever_its_decimal_mark(logreg, tmp_path):
    save(result := summary(DATA, target="dose", cut=4, features=["y"]), "m.logreg")
    rows = (f"{y};{dose}".replace(".", ",") for y, dose in zip(NEW["y"], NEW["dose"], strict=True))
    (tmp_path / "new.csv").write_text("\n".join(["y;dose", *rows]), encoding="utf-8")
    notes = logreg("predict m.logreg new.csv")[1]
    assert_scored(notes, NEW["dose"] >= 4, result.probabilities(NEW)[:, 1])


def test_the_overview_names_no_number_whose_weight_is_unbounded(logreg):
    # Two numbers separate the first 30 rows; the other 30 lie on the boundary and are mixed.
    random = np.random.default_rng(0)
    a, gap = (
        random.normal(size=60),
        np.append(random.choice([-1, 1], 30) * random.uniform(1, 2, 30), np.zeros(30)),
    )
    y = np.where(gap == 0, np.arange(60) % 2, gap > 0).astype(int)
    out, _ = logreg("summary t.csv --target y", t={"a": a, "b": a + gap, "y": y})
    assert "cannot be fully estimated" in out
    assert "strongest predictor" not in out
    assert "averaged over" not in out


def test_the_overview_says_how_many_rows_cross_validation_could_predict(logreg):
    town = [f"only {n}" for n in range(4)] + ["north", "south"] * 28
    columns = {"x": np.arange(60) % 7 + 0.5, "town": town, "y": np.arange(60) % 3 == 0}
    assert "On 56 of the 60 rows" in logreg("summary t.csv --target y", t=columns)[0]


def test_the_overview_compares_with_the_majority_of_the_test_rows(logreg):
    data = {"x": np.arange(60) % 7, "late": [0] * 40 + [1] * 20}
    data["y"] = [0] * 30 + [1] * 10 + [0] * 5 + [1] * 15
    out, _ = logreg("summary t.csv --target y --features x --test-where 'late == 1'", t=data)
    assert "against 75% for always predicting y = 1" in out


def test_the_overview_says_if_the_interval_of_its_odds_ratio_includes_one(logreg):
    # The likelihood-ratio test of this table has p = 0.041, and the Wald test p = 0.067.
    data = {"x": [0] * 10 + [1] * 10, "y": [1] + [0] * 9 + [1] * 5 + [0] * 5}
    out, _ = logreg("summary t.csv --target y", t=data)
    assert "9.00 times as high for x = 1 as for 0, though the 95% interval includes 1" in out


def test_the_log_loss_is_withheld_if_a_fold_is_certain_of_a_wrong_class(logreg):
    # Without its one positive row, level b is separated, and that row's loss has no limit.
    data = {"g": ["a"] * 40 + ["b"] * 20, "y": [0, 1] * 20 + [1] + [0] * 19}
    assert "log loss is withheld" in logreg("summary t.csv --target y", t=data)[0]
    data["y"][40] = 0  # now no row contradicts the separation, and each of its losses tends to 0
    assert "log loss is withheld" not in logreg("summary t.csv --target y", t=data)[0]
