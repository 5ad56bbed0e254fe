"""Interactions, tests, effects, diagnostics and penalties, against statsmodels and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import optimize, special, stats
from sklearn import metrics
from statsmodels.stats.outliers_influence import variance_inflation_factor

from logreg_core import InputError, fit, penalty_path, summary
from logreg_core.model import validation
from logreg_core.model.analysis import OddsRatio
from logreg_core.model.effects import Comparison, predict_row
from logreg_core.model.likelihood_ratio import nested_test
from logreg_core.model.performance import brier_score, cheapest_threshold
from logreg_core.plotting.model_charts import forest_plot
from logreg_core.training import path
from tests.examples import analysis_of, columns_of, noisy_classes, patients, samples_folder
from tests.peers import scikit_learn

MAIN = "age + dose + ward + sex"


def peer(formula, data):
    model = smf.logit if data["y"].max() == 1 else smf.mnlogit
    return model(f"y ~ {formula}", pd.DataFrame(data)).fit(disp=0, tol=1e-12)


def deviance_of(x, y):
    """The lowest deviance on some columns, which may be collinear, and their rank."""
    axes, sizes, _ = np.linalg.svd(x, full_matrices=False)
    basis = axes[:, sizes > 1e-9 * sizes[0]]
    return -2 * sm.MNLogit(y, basis).fit(disp=0, tol=1e-12).llf, basis.shape[1]


def by_factors(names, *figures):
    """Figures by their term's factors, whether it is written "a = x × b" or "a[T.x]:b"."""
    spelt = (name.replace("[T.", " = ").replace("]", "").lower() for name in names)
    keys = (frozenset(name.replace(":", " × ").replace("·", " × ").split(" × ")) for name in spelt)
    return dict(zip(keys, np.column_stack(figures), strict=True))


def assert_same_estimates(result, theirs):
    (contrast,) = result.statistics[0].contrasts
    ours = by_factors(result.terms, contrast.coefficients, contrast.standard_errors)
    expected = by_factors(theirs.model.exog_names, theirs.params, theirs.bse)
    assert ours.keys() == expected.keys()
    np.testing.assert_allclose([ours[key] for key in expected], [*expected.values()], rtol=1e-6)


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("added", ["age*ward", "ward*sex", "dose*ward*sex", "age*dose*sex"])
def test_interactions_match_statsmodels(added, scale):
    data = patients()
    result, theirs = summary(data, add=added, scale=scale), peer(f"{MAIN} + {added}", data)
    assert_same_estimates(result, theirs)
    new = patients(20, seed=1)
    np.testing.assert_allclose(
        result.probabilities(new)[:, 1], theirs.predict(pd.DataFrame(new)), rtol=1e-6
    )


def test_an_interaction_follows_a_changed_reference():
    data = patients()
    result = summary(data, add="age*ward", reference={"ward": "c"})
    recoded = {**data, "ward": np.where(data["ward"] == "c", "_", data["ward"])}  # it sorts first
    assert_same_estimates(result, peer(f"{MAIN} + age*ward", recoded))


def test_a_category_interacts_with_a_formula():
    data = patients()
    result = summary(data, features=["dose"], add="log(age) * ward")
    theirs = peer("dose + np.log(age) * ward", data)
    np.testing.assert_allclose(result.probabilities(data)[:, 1], theirs.predict(), rtol=1e-6)


@pytest.mark.parametrize("empty", [("c", "m"), ("a", "f")])
def test_an_empty_cell_costs_an_interaction_one_term(empty):
    data = patients()
    data["sex"][(data["ward"] == empty[0]) & (data["sex"] == empty[1])] = "fm".strip(empty[1])
    result = summary(data, add="ward*sex")
    cells = peer("age + dose + cell", {**data, "cell": np.char.add(data["ward"], data["sex"])})
    assert len(result.statistics[0].collinear_terms) == 1
    assert result.statistics[0].aic == pytest.approx(cells.aic)
    assert result.tests[-1][1:3] == (pytest.approx(2 * (cells.llf - peer(MAIN, data).llf)), 1)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    ("options", "whole", "without"),
    [
        ({}, MAIN, {"ward": "age + dose + sex", "age": "dose + ward + sex"}),
        (
            {"add": "age*ward"},
            f"{MAIN} + age*ward",
            {"age × ward": MAIN, "ward": "age + dose + sex", "sex": "dose + age*ward"},
        ),
        (
            {"add": "log(dose)"},
            f"{MAIN} + np.log(dose)",
            {"log(dose)": MAIN, "dose": "age + ward + sex"},
        ),
        (
            {"degree": 2},
            f"{MAIN} + age*dose + I(age**2) + I(dose**2)",
            {"age": "dose + I(dose**2) + ward + sex"},
        ),
    ],
)
def test_a_feature_is_tested_with_all_that_is_made_from_it(options, whole, without, classes):
    data = patients(classes=classes)
    analysis, full = analysis_of(data, **options), peer(whole, data)
    ours = {each.feature: each[1:4] for each in (*analysis.tests, analysis.model_test)}
    for name, formula in {**without, "the model": "1"}.items():
        smaller = peer(formula, data)
        chi2, df = 2 * (full.llf - smaller.llf), full.df_model - smaller.df_model
        assert ours[name] == pytest.approx((chi2, df, stats.chi2.sf(chi2, df)), rel=1e-5)


@pytest.mark.parametrize("classes", [2, 3])
def test_collinear_terms_take_no_degrees_of_freedom(classes):
    data = patients(classes=classes)
    data |= {"months": 12 * data["age"], "in c": (data["ward"] == "c") * 1.0}
    columns = {
        **{name: data[name][:, None] for name in ("age", "dose", "months", "in c")},
        **{name: 1.0 * (data[name][:, None] == np.unique(data[name])) for name in ("ward", "sex")},
    }
    deviance, rank = deviance_of(np.hstack([*columns.values()]), data["y"])
    tests = summary(data, target="y").tests
    for test in tests:
        rest = np.hstack([each for name, each in columns.items() if name != test.feature])
        smaller, smaller_rank = deviance_of(rest, data["y"])
        assert test.chi2 == pytest.approx(smaller - deviance, abs=1e-6)
        assert test.df == (classes - 1) * (rank - smaller_rank)
    assert [test.df // (classes - 1) for test in tests] == [0, 1, 1, 1, 0, 0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"l2": 1}, "penalised"),
        ({"class_weight": "balanced"}, "Class weights"),
        ({"target": "age", "cut": 50, "features": ["dose", "older"]}, "completely separated"),
    ],
)
def test_tests_that_would_be_wrong_are_withheld_with_the_reason(options, cause):
    data = patients()
    with pytest.raises(InputError, match=cause):
        _ = summary({"older": data["age"] + 1, **data}, **options).tests


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("feature", ["dose", "ward"])
def test_margins_and_their_errors_follow_the_delta_method(feature, classes):
    data = patients(classes=classes)
    analysis = analysis_of(data, add=["dose*ward", "log(dose)"])
    theirs = peer(f"{MAIN} + dose*ward + np.log(dose)", data)
    effect = analysis.effect(analysis.table.find(feature), tuple(range(classes)))
    weights = np.ravel(theirs.params, order="F")

    def mean_probabilities(weights, x):
        scores = np.c_[np.zeros(len(x)), x @ weights.reshape(classes - 1, -1).T]
        return special.softmax(scores, axis=1).mean(axis=0)[1 if classes == 2 else 0 :]

    for n in (0, 2, -1):
        value = effect.values[n] if feature == "dose" else "abc"[n]
        # The rows as they are come too, so that every level is coded.
        both = {name: np.tile(each, 2) for name, each in data.items()}
        both[feature][:400] = value
        x = smf.ols(f"y ~ {MAIN} + dose*ward + np.log(dose)", pd.DataFrame(both)).exog[:400]
        slopes = np.atleast_2d(optimize.approx_fprime(weights, mean_probabilities, 1e-8, x))
        errors = np.sqrt(np.diag(slopes @ np.asarray(theirs.cov_params()) @ slopes.T))
        found = [(each.probabilities[n], each.standard_errors[n]) for each in effect.curves]
        np.testing.assert_allclose(found, np.c_[mean_probabilities(weights, x), errors], rtol=1e-4)


def test_an_interacting_feature_has_a_curve_for_each_level():
    data = patients()
    analysis, theirs = analysis_of(data, add="age*sex"), peer(f"{MAIN} + age*sex", data)
    assert analysis.margins((0, 1)).moderators_of(0) == [3]
    effect = analysis.effect(0, (0, 1), moderator=3)
    for curve, sex in zip(effect.curves, "fm", strict=True):
        rows = {**data, "age": np.full(400, effect.values[7]), "sex": np.full(400, sex)}
        assert curve.name == f"sex = {sex}"
        assert curve.probabilities[7] == pytest.approx(theirs.predict(pd.DataFrame(rows)).mean())


def test_a_prediction_has_the_interval_of_its_log_odds():
    data = patients()
    analysis = analysis_of(data, add="age*ward")
    theirs = smf.glm(
        f"y ~ {MAIN} + age*ward", pd.DataFrame(data), family=sm.families.Binomial()
    ).fit(tol=1e-12)
    new = pd.DataFrame({"age": [61], "dose": [2.5], "ward": ["c"], "sex": ["m"]})
    expected = theirs.get_prediction(new)
    row = {0: 61, 1: 2.5, 2: 2, 3: 1}
    found = predict_row(analysis.margins((0, 1)), 0.5, row)
    np.testing.assert_allclose(found.intervals[:, 1], expected.conf_int()[0], rtol=1e-6)


def test_influence_matches_statsmodels_in_spite_of_a_collinear_term():
    data = patients()
    ours = analysis_of({"months": 12 * data["age"], **data}, add="dose*sex").influence
    glm = smf.glm(f"y ~ {MAIN} + dose*sex", pd.DataFrame(data), family=sm.families.Binomial()).fit(
        tol=1e-12
    )
    theirs = glm.get_influence()
    expected = glm.mu, glm.resid_deviance, theirs.hat_matrix_diag, theirs.cooks_distance[0]
    np.testing.assert_allclose(ours, expected, rtol=1e-6)


def test_the_fit_without_a_row_is_that_of_the_other_rows():
    data = patients()
    others = {name: np.delete(each, 17) for name, each in data.items()}
    assert_same_estimates(analysis_of(data).without_case(17).fit, peer(MAIN, others))


def test_variance_inflation_matches_statsmodels_and_fox_and_monette():
    data = patients()
    data["weight"] = data["age"] + 20 * (data["ward"] == "b") + np.resize([-3, 1, 2], 400)
    analysis = analysis_of(data, target="y")
    ours = {analysis.table.columns[each.feature].name: each for each in analysis.inflation}
    theirs = smf.ols(f"y ~ {MAIN} + weight", pd.DataFrame(data))
    for name in ("age", "dose", "weight"):
        expected = variance_inflation_factor(theirs.exog, theirs.exog_names.index(name))
        assert ours[name].factor == pytest.approx(expected)
    r, det = np.corrcoef(theirs.exog[:, 1:].T), np.linalg.det  # the ward's two terms come first
    assert ours["ward"].factor == pytest.approx(np.sqrt(det(r[:2, :2]) * det(r[2:, 2:]) / det(r)))
    assert ours["weight"].partner == analysis.table.find("age")


def test_any_two_softmax_classes_can_be_compared():
    data = patients(classes=3)
    analysis = analysis_of(data, features=["age", "dose"])
    for against in range(3):
        theirs = peer("age + dose", {**data, "y": (data["y"] - against) % 3})
        for n in range(2):
            ours = analysis.contrast(Comparison((against + 1 + n) % 3, against))
            expected = np.asarray(theirs.params)[:, n], np.asarray(theirs.bse)[:, n]
            np.testing.assert_allclose([ours.coefficients, ours.standard_errors], expected, 1e-6)


@pytest.mark.parametrize("classes", [2, 3])
def test_held_out_scores_match_scikit_learn(classes):
    data = patients(classes=classes)
    scored, is_test = analysis_of(data, test_where="dose > 5").held_out, data["dose"] > 5
    train, test = ({name: each[at] for name, each in data.items()} for at in (~is_test, is_test))
    p = np.asarray(peer(MAIN, train).predict(pd.DataFrame(test)))
    by_class = {1: p} if classes == 2 else dict(enumerate(p.T))  # 1.6 scores one class at a time
    brier = sum(metrics.brier_score_loss(test["y"] == k, each) for k, each in by_class.items())
    assert brier_score(scored) == pytest.approx(brier)
    assert scored.log_loss == pytest.approx(metrics.log_loss(test["y"], p))
    assert scored.auc == pytest.approx(metrics.roc_auc_score(test["y"], p, multi_class="ovr"))


@pytest.mark.parametrize(("miss", "false_alarm"), [(1, 1), (5, 1), (1, 3.5), (1000, 1)])
def test_no_threshold_is_cheaper_than_the_cheapest(miss, false_alarm):
    scored = analysis_of(patients()).cross_validated
    p, is_positive = scored.probabilities[1], scored.labels == 1

    def cost(threshold):
        is_flagged = p >= threshold
        return miss * sum(is_positive & ~is_flagged) + false_alarm * sum(is_flagged & ~is_positive)

    assert cost(cheapest_threshold(scored, miss, false_alarm)) == min(map(cost, [*p, 1]))


@pytest.mark.parametrize("classes", [2, 3])
def test_only_nested_models_on_the_same_rows_are_tested_against_each_other(classes):
    data = patients(classes=classes)

    def optimum(*features, **options):
        return summary(data, features=features, **options).optimum

    larger = optimum("age", "ward")
    expected = 2 * (peer("age + ward", data).llf - peer("I(ward == 'b')", data).llf)
    test = nested_test(optimum(add="ward == b", scale=False), larger)
    assert (test.chi2, test.df) == (pytest.approx(expected), 2 * (classes - 1))
    for other in (
        optimum("dose"),
        optimum("age", where="dose > 1.5"),
        optimum("age", l2=1),
        larger,
    ):
        assert nested_test(other, larger) is None


@pytest.mark.parametrize(("classes", "multiclass"), [(2, "ovr"), (3, "softmax"), (3, "ovr")])
@pytest.mark.parametrize("penalty", ["l1", "l2"])
def test_the_penalty_path_matches_scikit_learn(penalty, classes, multiclass):
    x, y = noisy_classes(120, 4, classes)
    path = penalty_path(columns_of(x, y), penalty, [2, 20, 6], multiclass=multiclass)
    scaled = (x - x.mean(axis=0)) / x.std(axis=0)
    outcomes = [y == k for k in range(3)] if (classes, multiclass) == (3, "ovr") else [y]
    for strength, cost, theta in zip(*path, strict=True):
        options = {"l1_ratio": 1, "solver": "saga"} if penalty == "l1" else {"solver": "newton-cg"}
        theirs = [
            scikit_learn(strength, tol=1e-9, max_iter=9999, random_state=0, **options).fit(
                scaled, each
            )
            for each in outcomes
        ]
        slopes = np.vstack([each.coef_ for each in theirs])
        np.testing.assert_allclose(np.atleast_2d(theta)[:, 1:], slopes, atol=1e-5)
        size = np.abs(slopes).sum() if penalty == "l1" else (slopes**2).sum() / 2
        pairs = zip(outcomes, theirs, strict=True)
        loss = sum(metrics.log_loss(labels, each.predict_proba(scaled)) for labels, each in pairs)
        assert cost == pytest.approx(loss + strength * size / 120)


@pytest.mark.parametrize("more", [{}, {"multiclass": "ovr"}, {"class_weight": "balanced"}])
def test_the_lasso_path_starts_where_the_first_slope_leaves_zero(more):
    data = patients(classes=3)
    largest = penalty_path(data, **more).lambdas[0]
    theta = penalty_path(data, "l1", [largest, 0.999 * largest], **more).theta
    assert [bool(each[:, 1:].any()) for each in theta] == [False, True]


def test_a_path_ends_before_the_first_lambda_that_is_not_solved(monkeypatch):
    data = patients(200)
    whole, losses = penalty_path(data, "l2"), analysis_of(data).path_validation("l2").log_loss
    solve = path.minimise_from

    def failing_at_small_penalties(evaluator, *arguments):
        found = solve(evaluator, *arguments)
        return found._replace(solved=evaluator.objective.l2.max() > 0.01)

    monkeypatch.setattr(path, "minimise_from", failing_at_small_penalties)
    short, shorter = penalty_path(data, "l2"), analysis_of(data).path_validation("l2").log_loss
    assert 10 < len(short.lambdas) < 40
    assert 10 < len(shorter) < 40
    np.testing.assert_array_equal(short.theta, whole.theta[: len(short.lambdas)])
    np.testing.assert_array_equal(shorter, losses[: len(shorter)])
    for lambdas in ([0.5], [100, 0.5, 0.1]):
        with pytest.raises(InputError, match=r"λ = 0\.5 was not found"):
            penalty_path(data, "l2", lambdas)


def test_an_odds_ratio_that_is_one_but_for_rounding_is_drawn_at_one():
    scale = forest_plot("", [OddsRatio("x", (0,), 5e-17, np.nan)]).x
    assert scale.pixels(5e-17, 0, 100) == pytest.approx(scale.pixels(0, 0, 100))
    assert 0 in dict(scale.ticks(6))


def test_the_paths_cross_validated_loss_is_that_of_a_fit_at_each_lambda():
    data = patients(200)
    found = analysis_of(data).path_validation("l2")
    for n in (0, found.best, found.one_standard_error):
        losses = [each.log_loss for each in summary(data, l2=found.lambdas[n]).cross_validate(5)]
        assert (found.log_loss[n], found.standard_error[n]) == pytest.approx(
            (np.mean(losses), stats.sem(losses)), rel=1e-4
        )
    limit = found.log_loss.min() + found.standard_error[found.best]
    assert found.lambdas[found.one_standard_error] == found.lambdas[found.log_loss <= limit].max()


@pytest.mark.parametrize("split", [{}, {"test_where": "age > 65"}])
@pytest.mark.parametrize("penalty", ["l1", "l2"])
def test_lambda_is_chosen_without_the_test_rows(penalty, split):
    data, options = patients(200), {penalty: "cv", "max_steps": 0, **split}
    first = fit(data, **options)
    train, test = np.split(first.problem.table_rows, [first.problem.train.n_rows])

    def chosen_after_spoiling(rows):
        dose = data["dose"].copy()
        dose[rows] = 30.0 * data["y"][rows]
        return getattr(fit({**data, "dose": dose}, **options).settings, penalty)

    chosen = getattr(first.settings, penalty)
    assert chosen_after_spoiling(test) == chosen != chosen_after_spoiling(train)


def test_lambda_can_be_chosen_for_one_vs_rest():
    result = fit(patients(200, classes=3), l1="cv", exact=True)
    assert (result.problem.n_models, result.settings.l1 > 0) == (3, True)
    assert "chosen by cross-validated log loss" in result.notes[-1]


@pytest.mark.parametrize(
    ("classes", "options"),
    [
        (2, {"add": "age*ward"}),
        (3, {"degree": 2}),
        (2, {"count": "n"}),
        (2, {"test_where": "age > 70", "where": "dose < 9"}),
    ],
)
def test_folds_that_share_their_terms_agree_with_folds_that_are_rebuilt(
    monkeypatch, classes, options
):
    data = {"n": np.arange(600) % 4, **patients(600, classes)}
    data["dose"][::50] = np.nan
    rebuilt = analysis_of(data, target="y", **options).cross_validated
    monkeypatch.setattr(validation, "_LARGE_CELLS", 0)
    monkeypatch.setattr(validation, "score_folds", lambda *_: pytest.fail("a fold was rebuilt"))
    shared = analysis_of(data, target="y", **options).cross_validated
    np.testing.assert_array_equal(shared.labels, rebuilt.labels)
    np.testing.assert_array_equal(shared.counts, rebuilt.counts)
    np.testing.assert_allclose(shared.probabilities, rebuilt.probabilities, atol=1e-5)


@pytest.mark.parametrize("cells", [(7, 0, 0, 5), (9, 4, 0, 6), (30, 11, 8, 21)])
def test_firths_method_adds_a_half_to_each_cell_of_a_two_by_two_table(cells):
    data = {"x": np.repeat([0, 0, 1, 1], cells), "y": np.repeat([0, 1, 0, 1], cells)}
    a, b, c, d = np.add(cells, 0.5)
    expected = np.log([b / a, a * d / (b * c)])
    np.testing.assert_allclose(summary(data, firth=True).models[0].coefficients, expected, 1e-6)


def firth_log_likelihood(x, y, theta):
    z = x @ theta
    information = (x.T * special.expit(z) * special.expit(-z)) @ x
    return y @ z - np.logaddexp(0, z).sum() + np.linalg.slogdet(information)[1] / 2


@pytest.mark.parametrize("seed", range(3))
def test_firths_method_and_its_tests_maximise_the_penalised_likelihood_of_separated_rows(seed):
    features = np.random.default_rng(seed).normal(size=(30, 3))
    x, y = sm.add_constant(features), (features[:, 0] + features[:, 1] > 0) * 1

    def best(kept):
        found = optimize.minimize(lambda u: -firth_log_likelihood(x, y, u * kept), np.zeros(4))
        return found.x, -found.fun

    result, (theta, highest) = summary(columns_of(features, y), firth=True), best(np.ones(4))
    np.testing.assert_allclose(result.models[0].coefficients, theta, atol=1e-3)
    expected = [2 * (highest - best(1 - dropped)[1]) for dropped in np.eye(4)[1:]]
    np.testing.assert_allclose([each.chi2 for each in result.tests], expected, atol=1e-6)


def test_firths_method_solves_its_score_equations_on_the_breast_cancer_data():
    result = summary(samples_folder() / "real" / "wdbc.data", firth=True)
    problem = result.problem
    x = np.column_stack([problem.values(each) for each in problem.task.features])
    x = sm.add_constant((x - x.mean(axis=0)) / x.std(axis=0))
    p = special.expit(x @ result.models[0].theta)
    leverage = (np.linalg.qr(x * np.sqrt(p * (1 - p))[:, None])[0] ** 2).sum(axis=1)
    np.testing.assert_allclose(x.T @ (problem.labels - p + leverage * (0.5 - p)), 0, atol=1e-5)
    assert np.isfinite(result.statistics[0].contrasts[0].standard_errors).all()
    assert result.cross_validated.accuracy > 0.93  # each fold is nearer to singular than the whole


@pytest.mark.parametrize(
    ("classes", "options", "cause"),
    [(3, {}, "two classes"), (2, {"l2": 1}, "penalty"), (2, {"exact": False}, "exact=True")],
)
def test_firths_method_is_refused_where_it_does_not_apply(classes, options, cause):
    with pytest.raises(InputError, match=cause):
        fit(patients(classes=classes), **{"exact": True, "firth": True, **options})
