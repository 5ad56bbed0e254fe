"""The equation and the weights in the window, read back from their text."""

import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication

from logreg_core.project.setup import fit_of
from tests.equation_reader import check_predictions, scores_from_lines, scores_from_table
from tests.examples import write_csv


@pytest.fixture(params=[600, 90_000])  # the digits of a large table are found in the background
def years(user, tmp_path, request):
    random = np.random.default_rng(0)
    year = 2017 + 4 * random.normal(size=request.param)
    labels = 2 - 0.1 * (year - 2017) ** 2 + random.logistic(size=len(year)) > 0
    user.open(write_csv(tmp_path / "years.csv", {"year": year, "y": labels * 1}))
    user.session.set(degree=2)
    user.settle()
    user.menu("Jump to the optimum")
    user.show("Equation")
    return fit_of(user.session.saved_run), {"year": year}


def test_what_is_shown_and_copied_gives_the_models_predictions(user, years):
    fitted, columns = years
    equations = user.view("weights").equations
    assert "(year − 2017)²" in equations.lines[0].text()
    check_predictions(scores_from_lines([equations.lines[0].text()], columns), fitted, columns)
    for units in ("θ as trained", "in original units"):
        user.choose("Units of the equation", units)
        equations.copy.click()
        copied = QGuiApplication.clipboard().text().splitlines()
        check_predictions(scores_from_lines(copied, columns), fitted, columns)

    table = user.control("Weights").texts
    check_predictions(scores_from_table([row[:2] for row in table.rows], columns), fitted, columns)
    before = [float(row[1]) for row in table.rows]
    table.setData(table.index(2, 1), "-0.5")
    user.wait(lambda: len(table.rows) and table.rows[2][1] == "-0.5")
    assert [float(row[1]) for row in table.rows[:2]] == pytest.approx(before[:2], rel=1e-3)


def test_a_jump_gives_collinear_terms_the_coefficients_of_the_statistics(user, tmp_path):
    random = np.random.default_rng(0)
    metres = random.normal(size=200)
    labels = (metres + random.logistic(size=200) > 0) * 1
    user.open(write_csv(tmp_path / "twice.csv", {"m": metres, "cm": 100 * metres, "y": labels}))
    user.menu("Jump to the optimum")
    user.settle()
    (contrast,) = user.session.optimum_task.statistics[0].contrasts
    coefficients = user.session.frame.main.evaluation.model.coefficients[0]
    np.testing.assert_allclose(coefficients, np.nan_to_num(contrast.coefficients), atol=1e-6)
