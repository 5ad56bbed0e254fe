"""Fits that books and courses publish, and runs of the kinds that mislead people."""

import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from logreg_core import fit, load
from logreg_core.data.datasets import BUILT_IN
from logreg_core.model.diagnosis import remedies
from tests.examples import samples_folder

VIRGINICA = {"features": [3, 4], "positive": "virginica"}


def run(name, kinds=None, **options):
    source = name if name in BUILT_IN else samples_folder() / "real" / name
    return fit(load(source, kinds=kinds or {}), **{"test_share": 0, **options})


def test_exam_scores_from_andrew_ngs_course():
    start = run("ex2data1.txt", scale=False, max_steps=0).snapshot
    assert start.costs[0] == pytest.approx(0.693147, abs=1e-6)
    np.testing.assert_allclose(start.gradient[0], [-0.1, -12.009217, -11.262842], atol=1e-6)
    best = run("ex2data1.txt", scale=False, exact=True)
    assert best.models[0].cost == pytest.approx(0.203498, abs=1e-6)
    np.testing.assert_allclose(best.models[0].theta, [-25.161334, 0.206232, 0.201472], atol=1e-6)
    assert best.evaluation.train.correct == 89
    assert best.probabilities([[45, 85]])[0, 1] == pytest.approx(0.776291, abs=1e-6)


def test_microchips_from_andrew_ngs_course():
    best = run("ex2data2.txt", degree=6, scale=False, l2=1, exact=True)
    assert (len(best.terms), best.evaluation.train.correct) == (28, 98)
    assert best.models[0].cost == pytest.approx(0.529003, abs=1e-6)
    start = run("ex2data2.txt", degree=6, scale=False, l2=10, init="ones", max_steps=0)
    assert start.models[0].cost == pytest.approx(3.164509, abs=1e-6)


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize(
    ("name", "options", "published"),
    [
        (
            "ucla_binary.csv",
            {"kinds": {"rank": "category"}},
            "-3.989979 1.139951 0.002264426 0.001093998 0.804038 0.331819 "
            "-0.675443 0.316490 -1.340204 0.345306 -1.551464 0.417832",
        ),
        ("Default.csv", {"features": ["balance"]}, "-10.651331 0.361169 0.00549892 0.00022038"),
        (
            "Default.csv",
            {},
            "-10.869045 0.492273 -0.646776 0.236257 0.00573651 0.00023190 3.03345e-6 8.20277e-6",
        ),
        ("challenger_data.csv", {"classes": [0, 1]}, "15.042902 7.378636 -0.232163 0.108237"),
    ],
)
def test_coefficients_and_standard_errors(name, options, published, scale):
    coefficients, errors = np.array(published.split(), float).reshape(-1, 2).T
    (model,) = run(name, exact=True, scale=scale, **options).models
    np.testing.assert_allclose(model.coefficients, coefficients, rtol=1e-5)
    np.testing.assert_allclose(model.statistics.contrasts[0].standard_errors, errors, rtol=1e-4)


def test_the_deviance_of_the_admissions_fit():
    (statistics,) = run("ucla_binary.csv", kinds={"rank": "category"}, exact=True).statistics
    assert (statistics.deviance, statistics.null_deviance) == pytest.approx(
        (458.52, 499.98), abs=0.005
    )


RAW = {"scale": False, "epsilon": 1e-4}
MISLEADING = {
    "one huge step": ("ex2data1.txt", RAW | {"alpha": 1, "max_steps": 1}, "unstable"),
    "bouncing": ("ex2data1.txt", RAW | {"alpha": 0.01, "max_steps": 1000}, "unstable"),
    "looks flat": ("ex2data1.txt", RAW | {"alpha": 1e-4, "epsilon": 0, "max_steps": 400}, "short"),
    "stops at once": ("iris", VIRGINICA | {"alpha": 1e-4, "epsilon": 1e-4}, "short"),
    "alpha 1": ("iris", VIRGINICA | {"alpha": 1, "epsilon": 1e-4}, "converged"),
    "alpha 10": ("iris", VIRGINICA | {"alpha": 10, "epsilon": 1e-4}, "converged"),
    "alpha 50": ("iris", VIRGINICA | {"alpha": 50, "epsilon": 1e-4}, "converged"),
    "alpha 100": (
        "iris",
        VIRGINICA | {"alpha": 100, "epsilon": 1e-4, "max_steps": 20_000},
        "unstable",
    ),
    "alpha 1000": (
        "iris",
        VIRGINICA | {"alpha": 1000, "epsilon": 1e-4, "max_steps": 20_000},
        "unstable",
    ),
    "coarse epsilon": ("telco_churn.csv", {"epsilon": 1e-4}, "short"),
    "default epsilon": ("telco_churn.csv", {}, "converged"),
    "setosa": ("iris", {"positive": "setosa", "epsilon": 1e-4}, "separable"),
    "wine": ("wine.data", {"epsilon": 1e-4}, "separable"),
    "barely separable": ("wdbc.data", {"exact": True}, "separable"),
    "one unbounded term": ("Endometrial.dat", {"exact": True, "target": "HG"}, "converged"),
    "overshoot": ("ucla_binary.csv", {"optimizer": "adam", "max_steps": 30}, "unstable"),
    "lucky leap": (
        "iris",
        RAW | {"positive": "setosa", "alpha": 1000, "max_steps": 50},
        "separable",
    ),
    "noisy batches": (
        "iris",
        VIRGINICA | {"optimizer": "minibatch", "alpha": 3, "batch_size": 4, "max_steps": 500},
        "short",
    ),
    "wild batches": (
        "iris",
        {"positive": "versicolor", "optimizer": "minibatch", "alpha": 50, "max_steps": 500},
        "unstable",
    ),
}


@pytest.mark.parametrize("case", MISLEADING)
def test_the_verdict_is_right_and_its_remedies_lead_to_the_optimum(case):
    name, options, verdict = MISLEADING[case]
    result = run(name, **options)
    assert {model.verdict for model in result.models} == {verdict}

    task = {key: options[key] for key in ("features", "positive") if key in options}
    for _ in range(5):
        if result.verdicts[0].name == "converged":
            break
        before = result.verdicts[0].name
        remedy = remedies(result.verdicts[0], result.snapshot, result.settings, 0)[0]
        result = run(name, **task, **asdict(replace(result.settings, **remedy.changes)))
        assert result.verdicts[0].name in ("converged", "short"), (before, remedy)
    assert result.verdicts[0].name == "converged"


def test_the_figures_of_the_misleading_runs():
    def model(case):
        return run(MISLEADING[case][0], **MISLEADING[case][1]).models[0]

    assert model("one huge step").cost == pytest.approx(496.059, abs=1e-3)
    assert np.mean(np.diff(model("bouncing").history.cost[:512]) > 0) == pytest.approx(
        2 / 3, abs=0.05
    )
    assert model("looks flat").cost == pytest.approx(0.630, abs=1e-3)
    assert [np.sum(np.diff(model(case).history.cost) > 0) for case in ("alpha 10", "alpha 50")] == [
        0,
        1,
    ]
    early, best = model("coarse epsilon"), run("telco_churn.csv", exact=True).models[0]
    assert early.steps == pytest.approx(320, rel=0.1)
    assert early.cost - best.cost == pytest.approx(0.0009, rel=0.15)  # it varies with alpha


def test_only_the_unbounded_term_loses_its_statistics():
    (statistics,) = run("Endometrial.dat", exact=True, target="HG").statistics
    assert statistics.unbounded_terms == ("NV",)
    # What is left is the fit to the rows with NV = 0.
    columns = {
        each.name: each.values for each in load(samples_folder() / "real/Endometrial.dat").columns
    }
    rest = {name: values[columns["NV"] == 0] for name, values in columns.items() if name != "NV"}
    (expected,) = fit(rest, exact=True, test_share=0).statistics[0].contrasts
    errors = statistics.contrasts[0].standard_errors
    np.testing.assert_allclose(errors, np.insert(expected.standard_errors, 1, np.nan), rtol=1e-6)


def test_collinear_categories_are_named_and_the_rest_reported():
    result = run("telco_churn.csv", exact=True)
    statistics = result.statistics[0]
    assert len(statistics.collinear_terms) == 7
    assert all(term.endswith("service") for term in statistics.collinear_terms)
    withheld = np.isnan(statistics.contrasts[0].standard_errors)
    assert tuple(np.array(result.terms)[withheld]) == statistics.collinear_terms
    shown = np.nan_to_num(statistics.contrasts[0].coefficients)
    np.testing.assert_allclose(result.models[0].coefficients, shown, atol=1e-9)


def test_rare_categories_with_one_outcome_are_the_unbounded_ones():
    result = run("adult.data", exact=True)
    problem, statistics = result.problem, result.statistics[0]
    one_outcome = {
        factor.name
        for factor in (term.powers[0][0] for term in problem.terms)
        if factor.level is not None
        and np.ptp(problem.labels[problem.values(factor.feature) == factor.level]) == 0
    }
    assert set(statistics.unbounded_terms) == one_outcome != set()
    assert np.isfinite(statistics.contrasts[0].standard_errors).sum() > 85


def test_softmax_on_iris_is_unbounded_for_setosa_alone():
    (statistics,) = run("iris", multiclass="softmax", exact=True).statistics
    assert statistics.separated_classes == ("setosa",)
    (pair,) = run("iris", classes=["versicolor", "virginica"], exact=True).statistics[0].contrasts
    np.testing.assert_allclose(statistics.contrasts[1].standard_errors, pair.standard_errors, 1e-6)


def check_default_run(source):
    result = fit(source, max_steps=1500)
    assert {model.verdict for model in result.models} <= {"converged", "separable", "short"}
    assert np.isfinite(result.snapshot.theta).all()
    assert all(each.unbounded_terms is not None for each in result.statistics)


@pytest.mark.parametrize("name", BUILT_IN)
def test_no_built_in_table_is_unstable_by_default(name):
    check_default_run(name)


def test_no_sample_is_unstable_by_default(subtests):
    for listing in sorted(samples_folder().glob("[rs]*/expected.json")):
        for sample in json.loads(listing.read_text(encoding="utf-8")):
            with subtests.test(sample["file"]):
                roles = {sample["target"]: "target"}
                check_default_run(load(listing.parent / sample["file"], roles=roles))
