"""What a converged model's verdict says, and when polynomial terms are advised."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import chi2

from logreg_core import fit
from logreg_core.model.metrics import chi_squared_tail, likelihood_ratio_p
from logreg_core.model.polynomial_trial import better_degree
from tests.examples import columns_of, problem_of, samples_folder


def advice(fitted):
    return [(remedy.label, remedy.changes) for remedy in fitted.remedies(0)]


def risk_data(seed, slope, rows=1000):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 3))
    return x, (slope * x[:, 0] - 2 + random.logistic(size=rows) > 0) * 1


@pytest.mark.parametrize("degrees", [1, 2, 7, 30, 2999])
def test_the_chi_squared_tail_matches_scipy(degrees):
    for statistic in degrees * np.array([0.01, 0.9, 1.1, 4]):
        assert chi_squared_tail(statistic, degrees) == pytest.approx(chi2.sf(statistic, degrees))


@pytest.mark.parametrize("classes", [2, 3])
def test_the_likelihood_ratio_test_matches_statsmodels(classes):
    x, labels = risk_data(0, 0.2)[0], np.arange(1000) % classes
    fitted = fit(columns_of(x, labels), exact=True, test_share=0, multiclass="softmax")
    theirs = sm.MNLogit(labels, sm.add_constant(x)).fit(disp=False)
    ours = likelihood_ratio_p(fitted.problem, 0, fitted.models[0].cost)
    assert ours == pytest.approx(theirs.llr_pvalue, rel=1e-4)


@pytest.mark.parametrize("class_weight", ["none", "balanced"])
def test_noise_is_no_better_than_the_intercept_only_model_and_gets_no_advice(class_weight):
    fits = [
        fit(columns_of(*risk_data(seed, 0, 300)), exact=True, class_weight=class_weight)
        for seed in range(20)
    ]
    assert sum("not significantly below" in each.verdicts[0].sentence for each in fits) >= 17
    assert not any(map(advice, fits))


def test_a_sound_risk_model_gets_no_advice_though_it_always_predicts_the_majority_class():
    fitted = fit(columns_of(*risk_data(0, 0.4)), exact=True)
    assert "below the intercept-only model's" in fitted.verdicts[0].sentence
    assert "no better than predicting the majority class" in fitted.verdicts[0].sentence
    assert advice(fitted) == []


def test_the_verdicts_accuracy_is_at_the_threshold():
    x, labels = risk_data(0, 1)
    fitted = fit(columns_of(x, labels), exact=True, test_share=0, threshold=0.1)
    theirs = sm.Logit(labels, sm.add_constant(x)).fit(disp=False)
    accuracy = np.mean((theirs.predict() >= 0.1) == labels)
    assert f"at a threshold of 0.1 ({accuracy:.1%})" in fitted.verdicts[0].sentence


@pytest.mark.parametrize(
    ("data", "options", "degree"),
    [
        ("moons", {}, 3),  # a parabola is no better than a line there
        ("circles", {}, 2),
        ("xor", {}, 2),
        ("iris", {"positive": "versicolor"}, 2),
        ("iris", {"positive": "versicolor", "features": [3, 4], "scale": False}, 2),
    ],
)
def test_polynomial_terms_are_advised_where_they_help_on_the_test_rows(data, options, degree):
    line = fit(data, exact=True, **options)
    assert advice(line) == [("Try polynomial terms", {"degree": degree})]
    assert fit(data, exact=True, degree=degree, **options).test_accuracy > line.test_accuracy


def test_a_penalised_model_that_makes_no_errors_gets_no_advice():
    assert advice(fit("iris", positive="setosa", l2=1, exact=True)) == []


def test_the_trial_does_not_look_at_the_test_rows():
    x = np.random.default_rng(0).normal(size=(300, 2))
    labels = (x[:, 0] * x[:, 1] > 0) * 1
    problem = problem_of(columns_of(x.copy(), labels))
    x[problem.table_rows[problem.train.n_rows :]] *= [-5, 1]
    found = better_degree(problem, 0)
    assert found.degree == 2
    assert better_degree(problem_of(columns_of(x, labels)), 0) == found


@pytest.mark.parametrize(
    ("name", "options", "is_advised"),
    [
        ("outcomes/framingham.csv", {"target": "TenYearCHD"}, False),
        (
            "outcomes/MASS_birthwt.csv",
            {"target": "low", "features": ["age", "lwt", "race", "smoke", "ptl", "ht", "ui"]},
            False,
        ),
        ("real/ucla_binary.csv", {"target": "admit"}, False),
        ("real/ex2data2.txt", {}, True),
    ],
)
def test_advice_on_published_data(name, options, is_advised):
    assert bool(advice(fit(samples_folder() / name, exact=True, **options))) == is_advised


def test_an_oscillating_run_is_unstable_even_at_a_step_that_is_near_the_optimum():
    options = {"features": [3, 4], "classes": ["versicolor", "virginica"], "alpha": 100}
    runs = [fit("iris", max_steps=steps, **options) for steps in range(99_980, 100_001)]
    gaps = [each.models[0].cost - each.optimum.costs[0] for each in runs]
    assert 2 * 80 * min(gaps) < 0.1 < max(gaps)
    assert {each.models[0].verdict for each in runs} == {"unstable"}
