"""A table of counts must give the same answers as one row for each of its cases."""

import runpy

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st

from logreg_core import InputError, fit, load, penalty_path, summary
from logreg_core.data.loading import with_kinds_and_roles
from logreg_core.model.analysis import Analysis
from logreg_core.model.effects import Comparison
from logreg_core.model.performance import brier_score, calibration, cheapest_threshold
from logreg_core.project.setup import ExplainOptions, saved_run_of
from logreg_core.reports.csv import predict_loaded_rows
from logreg_core.reports.exports import export
from tests.examples import cells_of, patients, write_csv

LAYOUTS = {
    "cases": {"count": "n", "target": "y"},
    "trials": {"successes": "y", "trials": "n"},
    "failures": {"successes": "y", "failures": "n"},
}


def grouped_and_expanded(layout, seed=0, classes=2, has_gaps=False):
    """A table of counts, some of them 0, and the same cases with a row each."""
    rows, random = patients(70, classes, seed), np.random.default_rng(seed)
    if has_gaps:
        rows["dose"][::9] = np.nan
        rows["ward"] = np.where(np.arange(70) % 11 == 3, None, rows["ward"])
    if layout == "cases":
        counts = random.integers(0, 6, 70)
        return {**rows, "n": counts}, {name: each.repeat(counts) for name, each in rows.items()}
    trials = random.integers(0, 7, 70)
    successes = random.binomial(trials, 0.3 + 0.4 * rows["y"])
    expanded = {name: each.repeat(trials) for name, each in rows.items()}
    expanded["y"] = np.tile([1, 0], 70).repeat(np.c_[successes, trials - successes].ravel())
    return {**rows, "y": successes, "n": trials - successes * (layout == "failures")}, expanded


def assert_close(found, expected):
    np.testing.assert_allclose(np.array(found, float), np.array(expected, float), 2e-5, 1e-7)


MODELS = st.fixed_dictionaries(
    {"scale": st.booleans(), "missing": st.sampled_from(["drop", "fill"])},
    optional={"degree": st.just(2), "add": st.just(["dose*sex"]), "where": st.just("age > 24")},
)
COSTS = st.sampled_from([{}, {}, {"l2": 2.0}, {"l1": 1.5}, {"class_weight": "balanced"}])
TABLES = st.tuples(st.sampled_from([*LAYOUTS, "softmax"]), st.integers(0, 50), st.booleans())


def both_fits(method, table, **options):
    layout, seed, has_gaps = table
    layout, classes = ("cases", 3) if layout == "softmax" else (layout, 2)
    grouped, expanded = grouped_and_expanded(layout, seed, classes, has_gaps)
    return method(grouped, **LAYOUTS[layout], **options), method(expanded, **options)


@settings(max_examples=30)
@given(table=TABLES, model=MODELS, cost=COSTS | st.just({"firth": True}))
def test_counts_give_the_summary_of_their_cases(table, model, cost):
    cost = {} if table[0] == "softmax" and "firth" in cost else cost
    fits = both_fits(summary, table, **model, **cost)
    grouped, expanded = analyses = [Analysis.of(each) for each in fits]
    assert grouped.fit.terms == expanded.fit.terms
    if grouped.statistics.unbounded_terms or expanded.statistics.unbounded_terms:
        assert grouped.statistics.unbounded_terms == expanded.statistics.unbounded_terms
        return

    def figures(analysis):
        statistics, scored = analysis.statistics, analysis.cross_validated
        yield analysis.model.coefficients
        yield [statistics.deviance, statistics.null_deviance, statistics.aic]
        yield [each.standard_errors for each in statistics.contrasts]
        yield scored.confusion(0.5).counts
        yield [each.factor for each in analysis.inflation]
        yield [each.log_odds for each in analysis.odds_ratios(Comparison(1, 0), {}, True)]
        for feature in range(4):
            effect = analysis.effect(feature, tuple(range(len(analysis.fit.classes))))
            yield effect.values
            yield [(each.probabilities, each.standard_errors) for each in effect.curves]
        if statistics.covariance:
            yield [each[1:4] for each in (*analysis.tests, analysis.model_test)]
        if table[0] != "softmax":  # there a fold can be separable, with no optimum to agree on
            yield [*scored.metrics(0.5), brier_score(scored), cheapest_threshold(scored, 3, 1)]
            yield np.vstack(calibration(scored, 1))
        if statistics.covariance and table[0] != "softmax":
            counts = analysis.problem.counts
            yield np.repeat(analysis.influence, 1 if counts is None else counts, axis=1)

    for pair in zip(*map(figures, analyses), strict=True):
        assert_close(*pair)


@settings(max_examples=25)
@given(
    table=TABLES,
    model=MODELS,
    cost=COSTS,
    split=st.sampled_from(
        [{}, {"split": "shuffled", "seed": 3}, {"test_share": 0.4}, {"test_where": "age > 65"}]
    ),
    multiclass=st.sampled_from(["ovr", "softmax"]),
)
def test_descent_on_counts_has_the_same_split_and_takes_the_same_steps(
    table, model, cost, split, multiclass
):
    options = {**model, **cost, **split, "multiclass": multiclass, "max_steps": 25}
    grouped, expanded = both_fits(fit, table, **options)
    assert_close(grouped.snapshot.rule.alpha, expanded.snapshot.rule.alpha)
    assert grouped.snapshot.steps == expanded.snapshot.steps
    assert_close(grouped.snapshot.theta, expanded.snapshot.theta)
    for ours, theirs in zip(grouped.models, expanded.models, strict=True):
        assert_close(ours.history.cost, theirs.history.cost)
    for is_test in (False, True):
        assert_close(grouped.metrics(is_test), expanded.metrics(is_test))


@pytest.mark.parametrize("optimizer", ["momentum", "adam", "newton"])
def test_other_full_batch_optimizers_take_the_same_steps(optimizer):
    grouped, expanded = both_fits(fit, ("trials", 1, False), optimizer=optimizer, max_steps=3)
    assert_close(grouped.snapshot.theta, expanded.snapshot.theta)


@pytest.mark.parametrize("layout", [*LAYOUTS, "softmax"])
def test_the_folds_and_the_choice_of_lambda_are_those_of_the_cases(layout):
    table = layout, 2, True
    grouped, expanded = both_fits(summary, table, l2="cv", missing="fill")
    assert grouped.settings.l2 == expanded.settings.l2 > 0
    assert_close(grouped.cross_validate(3), expanded.cross_validate(3))
    for pair in zip(*both_fits(penalty_path, table, lambdas=[9, 2]), strict=True):
        assert_close(*pair)


def test_a_class_with_no_cases_is_no_class():
    grouped, _ = grouped_and_expanded("cases", classes=3)
    grouped["n"][grouped["y"] == 2] = 0
    assert summary(grouped, **LAYOUTS["cases"]).classes == ("0", "1")


@pytest.mark.parametrize("optimizer", ["gd", "minibatch", "newton"])
@pytest.mark.parametrize(("classes", "more"), [(2, {}), (3, {"l2": 2, "class_weight": "balanced"})])
def test_the_exported_script_repeats_a_run_with_counts(tmp_path, optimizer, classes, more):
    grouped, _ = grouped_and_expanded("cases", classes=classes)
    result = fit(grouped, **LAYOUTS["cases"], optimizer=optimizer, max_steps=30, **more)
    export(saved_run_of(result, ExplainOptions()), "script", tmp_path / "run.py")
    weights = runpy.run_path(str(tmp_path / "run.py"))["weights"]
    np.testing.assert_allclose(np.vstack(weights), result.snapshot.theta, atol=1e-9, rtol=0)


def test_billions_of_cases_are_fitted_split_and_cross_validated_without_listing_them():
    dose, trials = np.arange(8.0), np.full(8, 5 * 10**10)
    successes = np.random.default_rng(0).binomial(trials, 1 / (1 + np.exp(2 - 0.5 * dose)))
    data = {"dose": dose, "y": successes, "n": trials}
    result = summary(data, **LAYOUTS["trials"])
    theirs = sm.GLM(
        np.c_[successes, trials - successes], sm.add_constant(dose), sm.families.Binomial()
    ).fit()
    (ours,) = result.statistics[0].contrasts
    np.testing.assert_allclose(
        [ours.coefficients, ours.standard_errors], [theirs.params, theirs.bse], rtol=1e-7
    )
    accuracy = np.maximum(successes, trials - successes).sum() / trials.sum()
    assert result.cross_validated.accuracy == pytest.approx(accuracy, abs=1e-5)
    assert result.tests[0].chi2 == pytest.approx(theirs.null_deviance - theirs.deviance)
    problem = fit(data, **LAYOUTS["trials"], max_steps=5).problem
    assert problem.train.n_cases + problem.test.n_cases == trials.sum()
    assert problem.test.n_cases == pytest.approx(0.2 * trials.sum(), rel=1e-4)


def test_a_row_whose_cases_are_divided_is_exported_as_used_for_both():
    data = {"x": [1, 1, 2, 2, 3], "y": [0, 1, 0, 1, 1], "n": [90, 60, 50, 80, 0]}
    model = fit(data, **LAYOUTS["cases"], exact=True).evaluation.model
    used = predict_loaded_rows(model).sheet["used for"].to_list()
    assert used == [*["training and test"] * 4, "nothing"]


def test_both_halves_of_a_group_are_exported_with_its_row_number():
    result = summary({"x": [1, 2, 3], "y": [2, 4, 7], "n": [9, 9, 9]}, **LAYOUTS["trials"])
    sheet = predict_loaded_rows(result.evaluation.model).sheet
    assert sheet["row"].to_list() == [1, 1, 2, 2, 3, 3]


@pytest.mark.parametrize("layout", ["trials", "failures"])
def test_treating_each_row_as_one_case_gives_back_the_files_columns(tmp_path, layout):
    path = write_csv(tmp_path / "t.csv", grouped_and_expanded(layout)[0])
    stacked = summary(path, **LAYOUTS[layout]).problem.table
    restored = with_kinds_and_roles(stacked, {"roles": {5: "feature", 6: "feature"}})
    assert (restored.counts, cells_of(restored)) == (None, cells_of(load(path)))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"count": "dose"}, "whole number from 0 up"),
        ({"count": "ward"}, "does not hold numbers"),
        ({"successes": "n", "trials": "y"}, '"n" is above "y"'),
        ({"successes": "y"}, "either trials or failures"),
        ({"count": "age", "successes": "y", "trials": "n"}, "one count column"),
        ({"successes": "y", "trials": "n", "target": "sex"}, "give no class column"),
        ({"successes": "y", "trials": "y"}, "different columns"),
        ({"successes": "y", "trials": "n", "where": "n > 2"}, "cannot use the trials"),
        ({"successes": "y", "trials": "n", "where": "cases > 2"}, "cannot use the trials"),
        ({"count": "n", "target": "n"}, "different columns"),
        ({"count": "n", "target": "sex", "features": ["n"]}, "holds the counts"),
        ({"count": "n", "target": "sex", "add": "n/2"}, "holds the counts"),
        ({"count": "n", "target": "sex", "drop_repeats": True}, "table of counts"),
    ],
)
def test_columns_that_cannot_be_counts_are_refused_with_the_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        summary(grouped_and_expanded("trials")[0], **options)
