"""Coefficients as people see them, read back from the text and checked against the model."""

import csv
import html
import re
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm

from logreg_core import fit, save
from logreg_core.cli.output import fit_as_dict, fit_as_lines
from logreg_core.model.equation import ALL_DIGITS, WINDOW_DIGITS, Equation
from logreg_core.project.reader import open_experiment
from logreg_core.project.setup import ExplainOptions, saved_run_of
from logreg_core.reports.exports import export
from tests.equation_reader import check_predictions, scores_from_lines, scores_from_table
from tests.examples import samples_folder

YEAR = Path(__file__).parents[1] / "traps" / "year.csv"
CASES = {  # the first feature's offset and unit, and the degree
    "years": (2017, 4, 1),
    "years squared": (2017, 4, 2),
    "years to the fourth": (2017, 4, 4),
    "timestamps": (1.7e9, 3000, 1),
    "timestamps squared": (1.7e9, 3000, 2),
    "negative": (-33.87, 0.002, 2),
}


def offset_fit(case, classes=2, **options):
    offset, unit, degree = CASES[case]
    random = np.random.default_rng(0)
    u, v = random.normal(size=(2, 400))
    scores = np.array([0 * u, u - 0.5 * u**2 + v, 0.5 * u - v])[:classes]
    labels = (scores + random.gumbel(size=scores.shape)).argmax(axis=0)
    columns = {"time": offset + unit * u, "dose": v}
    return fit({**columns, "y": labels}, target="y", degree=degree, **options), columns


def terminal_tables(fitted):
    """The rows of each table of coefficients, with a statistics table cut to its coefficient."""
    rows = [re.split(r"\s{2,}", line) for line in fit_as_lines(fitted, None)]
    return coefficient_tables(rows, len(fitted.terms))


def report_tables(saved_run, tmp_path):
    """The report's tables of coefficients: those of the all-rows model, and those of the run."""

    def tables_in(part):
        rows = re.findall("<tr>(.*?)</tr>", part, re.S)
        cells = [list(map(html.unescape, re.findall("<t[dh]>(.*?)</t", row))) for row in rows]
        return coefficient_tables(cells, len(saved_run.recording.problem.term_names))

    export(saved_run, "report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    return map(tables_in, page.split("<h2>The training run</h2>"))


def coefficient_tables(rows, terms):
    return [
        [each[:2] if "Std. error" in rows[n - 1] else each for each in rows[n : n + terms]]
        for n, row in enumerate(rows)
        if row[0] == "intercept"
    ]


def figures_of(table):
    return np.array([[float(c.replace("collinear", "0")) for c in row[1:]] for row in table]).T


@pytest.mark.parametrize("kind", ["two", "ovr", "softmax", "unscaled"])
@pytest.mark.parametrize("case", CASES)
def test_the_equation_gives_the_models_predictions_in_both_units(case, kind):
    if kind == "unscaled" and case in ("years to the fourth", "timestamps squared"):
        options = {"scale": False, "optimizer": "newton", "max_steps": 5}  # too alike to solve
    else:
        options = {"scale": kind != "unscaled", "exact": True}
    multiclass = "softmax" if kind == "softmax" else "ovr"
    classes = 3 if kind in ("ovr", "softmax") else 2
    fitted, columns = offset_fit(case, classes, multiclass=multiclass, **options)
    for as_trained in (False, True):
        equation = Equation(fitted.evaluation.model, as_trained)
        definitions = [f"where {each}" for each in equation.definitions()]
        for digits in (equation.digits(WINDOW_DIGITS), ALL_DIGITS):
            scores = scores_from_lines(equation.lines(digits) + definitions, columns)
            check_predictions(scores, fitted, columns)


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_the_terminal_and_the_report_give_the_models_predictions(case, exact, tmp_path):
    fitted, columns = offset_fit(case, exact=exact, max_steps=300)
    (in_terminal,) = terminal_tables(fitted)
    (on_all_rows,), in_report = report_tables(saved_run_of(fitted, ExplainOptions()), tmp_path)
    for table in (in_terminal, in_report[0]):
        check_predictions(scores_from_table(table, columns), fitted, columns)
    check_predictions(
        scores_from_table(in_report[-1], columns), offset_fit(case, exact=True)[0], columns
    )
    optimum = offset_fit(case, exact=True, test_share=0)[0]
    check_predictions(scores_from_table(on_all_rows, columns), optimum, columns)


def test_years_are_centred_for_people_and_stay_raw_for_programs():
    fitted = fit(YEAR, target="y", degree=2, exact=True, test_share=0)
    year = np.loadtxt(YEAR, delimiter=",", skiprows=1)[:, 0]
    equation = Equation(fitted.evaluation.model)
    assert equation.digits(WINDOW_DIGITS) == 4
    assert re.search(r"·\(year − 201[78]\)²$", equation.lines(4)[0])
    check_predictions(scores_from_lines(equation.lines(4), {"year": year}), fitted, {"year": year})
    report = fit_as_dict(fitted, None)
    assert report["terms"] == ("intercept", "year", "year²")
    (model,) = report["models"]
    for raw in (model["coefficients"], model["statistics"]["coefficients"]):
        check_predictions(np.polyval(raw[::-1], year)[None], fitted, {"year": year})


def test_centred_statistics_are_those_of_a_column_centred_by_hand():
    year, y = np.loadtxt(YEAR, delimiter=",", skiprows=1).T
    fitted = fit(YEAR, target="y", degree=2, exact=True, test_share=0)
    origin = float(re.search(r"\d+", terminal_tables(fitted)[0][1][0])[0])
    theirs = sm.Logit(y, np.vander(year - origin, 3, increasing=True)).fit(disp=False)
    (ours,) = fitted.statistics[0].centred_contrasts
    np.testing.assert_allclose(
        [ours.coefficients, ours.standard_errors], [theirs.params, theirs.bse], rtol=1e-6
    )


def test_iris_keeps_four_digits_and_plain_names():
    equation = Equation(fit("iris", features=[3, 4], max_steps=2000).evaluation.model)
    for line in equation.lines(equation.digits(WINDOW_DIGITS)):
        number = r"[\d.]{1,7}"
        assert re.fullmatch(rf"z = −?{number}( .\s{number}·petal (length|width)){{2}}", line)
    assert equation.digits(WINDOW_DIGITS) == 4


def collinear_columns(classes):
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, 300))
    scores = np.array([0 * a, a + b, a - b])[:classes]
    labels = (scores + random.gumbel(size=scores.shape)).argmax(axis=0)
    return {"first": a, "second": b, "total": a + b, "y": labels}


@pytest.mark.parametrize("classes", [2, 3])
def test_a_runs_coefficients_agree_with_the_statistics_beside_them(classes, tmp_path):
    fitted = fit(collinear_columns(classes), target="y", multiclass="softmax", epsilon=1e-9)
    _, (run, *statistics) = report_tables(saved_run_of(fitted, ExplainOptions()), tmp_path)
    optimum = np.vstack([figures_of(each) for each in statistics])
    np.testing.assert_allclose(figures_of(run)[-len(optimum) :], optimum, atol=1e-4)
    assert "added to the terms that make it" in (tmp_path / "report.html").read_text("utf-8")

    export(saved_run_of(fitted, ExplainOptions()), "coefficients", tmp_path / "out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8").splitlines()))
    assert [float(row["coefficient"]) for row in rows] == pytest.approx(
        [float(row["optimum coefficient"] or 0) for row in rows], abs=1e-4
    )
    assert "Other weights give the same fit" in "".join(fit_as_lines(fitted, None))


@pytest.mark.parametrize("classes", [2, 3])
def test_an_exact_fit_gives_each_coefficient_once_even_when_reopened(classes, tmp_path):
    fitted = fit(collinear_columns(classes), target="y", multiclass="softmax", exact=True)
    save(fitted, tmp_path / "exact.logreg")
    _, in_report = report_tables(open_experiment(tmp_path / "exact.logreg").saved_run, tmp_path)
    assert len(in_report) == classes - 1
    assert in_report == terminal_tables(fitted)


def test_terms_that_are_collinear_in_the_training_rows_alone_keep_their_weights(tmp_path):
    columns = collinear_columns(2)
    problem = fit(columns, target="y", max_steps=0).problem
    columns["total"][problem.table_rows[problem.train.n_rows :]] += 3
    fitted = fit(columns, target="y")
    _, (run, _) = report_tables(saved_run_of(fitted, ExplainOptions()), tmp_path)
    del columns["y"]
    check_predictions(scores_from_table(run, columns), fitted, columns)


def test_telcos_report_gives_one_coefficient_for_a_term(tmp_path):
    path = samples_folder() / "real" / "telco_churn.csv"
    fitted = fit(path, target="Churn", optimizer="newton")
    _, (run, optimum) = report_tables(saved_run_of(fitted, ExplainOptions()), tmp_path)
    assert fitted.statistics[0].collinear_terms
    np.testing.assert_allclose(figures_of(run), figures_of(optimum), rtol=1e-4, atol=1e-9)
