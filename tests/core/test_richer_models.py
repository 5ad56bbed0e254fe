"""Figures from R 4.2.2, with brglm2 0.9 and glmnet 4.1-6, on public tables."""

import numpy as np
import pytest

from logreg_core import load, penalty_path, summary
from logreg_core.model.analysis import Analysis
from logreg_core.model.effects import Comparison, predict_row
from logreg_core.model.metrics import ScoredRows
from logreg_core.model.performance import brier_score
from tests.examples import samples_folder

LOW = Comparison(1, 0)


def printed(figures, decimals=6):
    """Equal to figures that were printed with this many decimals."""
    return pytest.approx(np.array(figures), abs=0.51 * 10.0**-decimals, rel=0)


def estimates(fit, *terms):
    """Each term's coefficient and standard error."""
    (contrast,) = fit.statistics[0].contrasts
    places = [fit.terms.index(term) for term in terms]
    return np.column_stack((contrast.coefficients, contrast.standard_errors))[places]


def birth_weight(**options):
    table = load(samples_folder() / "outcomes" / "MASS_birthwt.csv", kinds={"race": "category"})
    features = ["age", "lwt", "race", "smoke", "ht", "ui"]
    return summary(table, target="low", features=features, **options)


@pytest.fixture(scope="module")
def births():
    return Analysis.of(birth_weight())


def test_birth_weight_coefficients(births):
    expected = {
        "intercept": (0.437240, 1.191942),
        "age": (-0.018256, 0.035354),
        "lwt": (-0.016285, 0.006859),
        "race = 2": (1.280641, 0.526699),
        "race = 3": (0.901880, 0.434367),
        "smoke": (1.027571, 0.393935),
        "ht": (1.857617, 0.688853),
        "ui": (0.895387, 0.448496),
    }
    assert births.fit.terms == tuple(expected)
    assert estimates(births.fit, *expected) == printed([*expected.values()])


def test_birth_weight_goodness_of_fit(births):
    statistics, test = births.statistics, births.model_test
    assert [statistics.deviance, statistics.aic] == printed([203.94806, 219.94806], 5)
    assert (test.chi2, test.df) == (printed(30.72393, 5), 7)
    assert brier_score(ScoredRows.of(births.model, test=False)) == printed(0.182337)


def test_birth_weight_likelihood_ratio_tests(births):
    names, chi2, df, p = zip(*(each[:4] for each in births.fit.tests), strict=True)
    assert (names, df) == (("age", "lwt", "race", "smoke", "ht", "ui"), (1, 1, 2, 1, 1, 1))
    assert chi2 == printed([0.2686, 6.4035, 7.8298, 7.1205, 7.6349, 3.9294], 4)
    assert p[2] == printed(0.019943)


def test_birth_weight_odds_ratio_for_ten_pounds(births):
    units = dict.fromkeys(births.task.features, 1.0) | {births.table.find("lwt"): 10.0}
    ratio = births.odds_ratios(LOW, units)[1]
    assert ratio.name == "lwt, per 10"
    assert np.exp([ratio.log_odds, *ratio.interval]) == printed([0.849718, 0.742838, 0.971977])


def test_birth_weight_with_another_reference():
    found = estimates(birth_weight(reference={"race": 3}), "race = 1", "race = 2")
    assert found[:, 0] == printed([-0.901880, 0.378761])


def test_birth_weight_interactions():
    assert estimates(birth_weight(add="age*smoke"), "age * smoke") == printed(
        [[0.070303, 0.073679]]
    )
    fit = birth_weight(add="race*smoke")
    assert estimates(fit, "race = 2 × smoke", "race = 3 × smoke") == printed(
        [[0.040780, 1.103118], [-1.257088, 0.937488]]
    )
    assert fit.tests[-1][:3] == ("race × smoke", printed(2.2047, 4), 2)


def test_birth_weight_influence(births):
    influence = births.influence
    rows = influence.most_influential(3)
    assert (births.problem.table_rows[rows] + 1).tolist() == [13, 147, 183]
    assert influence.cooks_distance[rows] == printed([0.054462, 0.046323, 0.032277])
    assert influence.leverage[rows] == printed([0.101070, 0.106037, 0.029654])
    assert influence.residual[rows] == printed([-1.732280, 1.632884, 2.106696])


def test_birth_weight_prediction_with_its_interval(births):
    row = dict(zip(births.task.features, [25, 120, 0, 1, 0, 0], strict=True))  # race 1 is level 0
    found = predict_row(births.margins((0, 1)), 0.5, row)
    assert [found.probabilities[1], *found.intervals[:, 1]] == printed(
        [0.279732, 0.175084, 0.415428]
    )
    log_odds = found.baseline + sum(found.contributions.values())
    assert 1 / (1 + np.exp(-log_odds)) == printed(0.279732)


def test_birth_weight_margins_of_smoking(births):
    (curve,) = births.effect(births.table.find("smoke"), (0, 1)).curves
    assert curve.probabilities == printed([0.238196, 0.430685])
    assert curve.standard_errors == printed([0.038073, 0.056980])


def test_simpsons_paradox_in_the_berkeley_admissions():
    path = samples_folder() / "outcomes" / "datasets_UCBAdmissions.csv"
    fit = summary(path)
    assert (fit.problem.train.n_cases, fit.models[0].positive) == (4526, "Admitted")
    assert estimates(fit, "intercept", "Gender = Male", "Dept = F") == printed(
        [[0.681921, 0.099113], [-0.099870, 0.080846], [-3.306480, 0.169982]]
    )
    assert fit.statistics[0].deviance == printed(5187.488, 3)
    ((coefficient, error),) = estimates(summary(path, features=["Gender"]), "Gender = Male")
    # R takes its errors from the last iteration but one, so the closed form is the more exact.
    assert (coefficient, error) == (printed(0.610352), printed(0.063891, 5))
    assert error == pytest.approx(np.sqrt(1 / 1198 + 1 / 1493 + 1 / 557 + 1 / 1278))


def test_menarche_as_successes_out_of_trials():
    fit = summary(samples_folder() / "outcomes" / "MASS_menarche.csv")
    assert (fit.problem.train.n_cases, fit.terms) == (3918, ("intercept", "Age"))
    assert estimates(fit, *fit.terms) == printed([[-21.226395, 0.770686], [1.631968, 0.058953]])


def test_firths_method_on_the_endometrial_data():
    fit = summary(samples_folder() / "real" / "Endometrial.dat", target="HG", firth=True)
    assert estimates(fit, "intercept", "NV", "PI", "EH") == printed(
        [[3.774560, 1.488692], [2.929273, 1.550764], [-0.034752, 0.039578], [-2.604164, 0.776018]]
    )


def test_the_stock_market_tested_on_2005():
    path = samples_folder() / "outcomes" / "ISLR_Smarket.csv"
    fit = summary(path, target="Direction", features=["Lag1", "Lag2"], test_where="Year == 2005")
    assert fit.classes == ("Down", "Up")
    assert fit.models[0].coefficients == printed([0.032218, -0.055621, -0.044487])
    assert fit.evaluation.test.counts.tolist() == [[35, 76], [35, 106]]


def test_the_lasso_path_of_the_breast_cancer_data():
    table = load(samples_folder() / "real" / "wdbc.data")
    path = penalty_path(table)
    assert path.lambdas[0] == printed(218.3158, 4)
    assert np.count_nonzero(path.theta[:2, 1:], axis=1).clip(max=1).tolist() == [0, 1]
    _, costs, theta = penalty_path(table, "l1", [100, 30, 10, 3, 1])
    assert np.count_nonzero(theta[:, 1:], axis=1).tolist() == [2, 4, 8, 10, 16]
    assert costs == printed([0.555957, 0.338179, 0.204657, 0.121781, 0.080987])
