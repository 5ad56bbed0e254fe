"""Seeded random problems, against scikit-learn and statsmodels."""

from collections import Counter

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.optimize import linprog
from sklearn import metrics
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import PolynomialFeatures

from logreg_core import InputError, fit
from logreg_core.data.blocks import rows_of
from logreg_core.data.problem import build_problem
from logreg_core.data.split import Fold
from logreg_core.model.metrics import roc_metrics
from tests.examples import columns_of
from tests.peers import scikit_learn

SEEDS = range(6)


def random_problem(seed, classes=2, rows=400):
    """Well-scaled features, the same in wildly different units, and lopsided labels."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 4)) @ (np.eye(4) + 0.4 * random.normal(size=(4, 4)))
    scores = 0.6 * x @ random.normal(size=(4, classes)) + np.linspace(0, 1.5, classes)
    labels = (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    units = random.permutation([1e-6, 1, 1e4, 1e9])
    return (x - x.mean(axis=0)) / x.std(axis=0), units, labels


def solved(x, labels, **options):
    return fit(columns_of(x, labels), exact=True, test_share=0, **options)


def weights_of(*estimators):
    return np.vstack([np.column_stack((each.intercept_, each.coef_)) for each in estimators])


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("seed", SEEDS)
def test_the_optimum_and_its_statistics_match_statsmodels_in_any_units(seed, scale):
    x, units, labels = random_problem(seed, rows=[400, 40_000][seed % 2])
    theirs = sm.Logit(labels, sm.add_constant(x + 50)).fit(disp=False)
    (model,) = solved((x + 50) * units, labels, scale=scale).models
    statistics, (contrast,), back = model.statistics, model.statistics.contrasts, np.r_[1, units]
    np.testing.assert_allclose(model.coefficients * back, theirs.params, rtol=1e-5)
    np.testing.assert_allclose(contrast.standard_errors * back, theirs.bse, rtol=1e-6)
    np.testing.assert_allclose(contrast.p, theirs.pvalues, rtol=1e-4, atol=1e-200)
    plain = 1 + np.flatnonzero(units == 1)[0]
    np.testing.assert_allclose(
        contrast.odds_ratios[1:, plain], np.exp(theirs.conf_int()[plain]), 1e-6
    )
    ours = statistics.deviance, statistics.aic, statistics.mcfadden_r2
    assert ours == pytest.approx((-2 * theirs.llf, theirs.aic, theirs.prsquared), rel=1e-7)


@pytest.mark.parametrize("oddity", ["none", "collinear", "rare level"])
def test_the_optimum_of_many_terms_matches_statsmodels(oddity):
    random = np.random.default_rng(0)
    x = random.normal(size=(3000, 160)) + random.normal(size=(3000, 1))
    labels = (x[:, 0] - x[:, 1] + random.logistic(size=3000) > 0).astype(int)
    kept = np.arange(160 - (oddity == "collinear"))
    if oddity == "collinear":
        x[:, -1] = x[:, 0] + x[:, 1]
    if oddity == "rare level":  # in rows that a sample passes over
        x[:, -1] = np.isin(np.arange(3000), range(130, 136))
    theirs = sm.Logit(labels, sm.add_constant(x[:, kept])).fit(disp=False)
    (model,) = solved(x, labels).models
    np.testing.assert_allclose(model.coefficients[: 1 + len(kept)], theirs.params, atol=1e-5)
    assert model.cost == pytest.approx(-theirs.llf / 3000, abs=1e-12)
    assert model.statistics.collinear_terms == ("x160",) * (oddity == "collinear")
    assert model.steps < 40


@pytest.mark.parametrize("seed", SEEDS)
def test_softmax_and_its_statistics_match_statsmodels(seed):
    x, units, labels = random_problem(seed, classes=3 + seed % 3)
    theirs = sm.MNLogit(labels, sm.add_constant(x)).fit(disp=False)
    ours = solved(x * units, labels, multiclass="softmax", scale=seed % 2 == 0)
    np.testing.assert_allclose(ours.probabilities(x * units), theirs.predict(), atol=1e-7)
    errors = [each.standard_errors * np.r_[1, units] for each in ours.statistics[0].contrasts]
    np.testing.assert_allclose(errors, theirs.bse.T, rtol=1e-6)
    assert ours.statistics[0].aic == pytest.approx(theirs.aic)


@pytest.mark.parametrize("kind", ["two", "ovr", "softmax"])
@pytest.mark.parametrize("seed", SEEDS)
def test_l2_and_class_weights_match_scikit_learn(seed, kind):
    x, units, labels = random_problem(seed, classes=2 if kind == "two" else 3)
    strength, weighting = 10.0 ** (seed % 3), [None, "balanced"][seed % 2]
    theirs = scikit_learn(strength, class_weight=weighting, solver="newton-cholesky", tol=1e-12)
    fitted = (
        OneVsRestClassifier(theirs).fit(x, labels).estimators_
        if kind == "ovr"
        else [theirs.fit(x, labels)]
    )
    multiclass = kind.replace("two", "ovr")
    ours = solved(
        x * units, labels, l2=strength, class_weight=weighting or "none", multiclass=multiclass
    )
    np.testing.assert_allclose(ours.snapshot.theta, weights_of(*fitted), atol=1e-7)
    assert ours.statistics[0].withheld
    assert not ours.statistics[0].contrasts


@pytest.mark.parametrize("seed", SEEDS)
def test_l1_matches_scikit_learn_and_reaches_the_same_exact_zeros(seed):
    x, _, labels = random_problem(seed, classes=2 + seed % 2)
    x *= [0.3, 1, 1, 2]
    theirs = scikit_learn(25, l1_ratio=1, solver="saga", tol=1e-11, max_iter=50_000)
    expected = weights_of(theirs.fit(x, labels))
    ours = solved(x, labels, l1=25, scale=False, multiclass="softmax").snapshot.theta
    np.testing.assert_allclose(ours, expected, atol=1e-6)
    np.testing.assert_array_equal(ours == 0, expected == 0)
    assert (ours == 0).any()


@pytest.mark.parametrize("scale", [True, False])
def test_polynomial_terms_are_reported_in_the_datas_own_units(scale):
    x, _, labels = random_problem(0, rows=2000)
    x = x[:, :2] * [2, 0.5] + [3, -1]
    theirs = sm.Logit(labels, PolynomialFeatures(3).fit_transform(x)).fit(disp=False)
    ours = solved(x, labels, degree=3, scale=scale)
    assert ours.terms[3:7] == ("x1²", "x1·x2", "x2²", "x1³")
    np.testing.assert_allclose(ours.models[0].coefficients, theirs.params, rtol=1e-6)
    np.testing.assert_allclose(ours.statistics[0].contrasts[0].standard_errors, theirs.bse, 1e-6)
    np.testing.assert_allclose(ours.probabilities(x)[:, 1], theirs.predict(), atol=1e-8)


def test_added_features_fit_and_predict_like_columns_made_by_hand():
    x, _, labels = random_problem(1)
    a, b = np.exp(x[:, :2].T)
    by_hand = np.column_stack((a, a / b, np.log(b), a * b, a + b))
    ours = fit(
        {"a": a, "b-1": b, "y": labels},
        features=["a"],
        add=["a / b-1", "log(b-1)", "a*b-1", "a+b-1"],
        exact=True,
        test_share=0,
    )
    theirs = sm.Logit(labels, sm.add_constant(by_hand)).fit(disp=False)
    np.testing.assert_allclose(
        ours.probabilities({"a": a, "b-1": b})[:, 1], theirs.predict(), atol=1e-8
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_every_metric_matches_scikit_learn(seed):
    classes = 2 + seed % 3
    x, _, labels = random_problem(seed, classes)
    x = x[:, :2].round()  # so that scores tie
    multiclass = "softmax" if seed > 2 else "ovr"
    result = fit(columns_of(x, labels), max_steps=50, threshold=0.7, multiclass=multiclass)
    train, test = np.split(result.problem.table_rows, [result.problem.train.n_rows])
    for rows in (train, test):
        truth, probabilities = labels[rows], result.probabilities(x[rows])
        predicted = (
            (probabilities[:, 1] >= 0.7) * 1 if classes == 2 else probabilities.argmax(axis=1)
        )
        average = "binary" if classes == 2 else "macro"
        expected = (
            metrics.accuracy_score(truth, predicted),
            np.mean(truth == np.bincount(labels[train]).argmax()),
            *metrics.precision_recall_fscore_support(
                truth, predicted, average=average, zero_division=0
            )[:3],
            metrics.log_loss(truth, probabilities),
            metrics.roc_auc_score(
                truth, probabilities[:, 1] if classes == 2 else probabilities, multi_class="ovr"
            ),
        )
        assert result.metrics(test=rows is test) == pytest.approx(expected)

        curves = roc_metrics(result.evaluation.model, rows is test).curves[-1]
        last = truth == classes - 1, probabilities[:, -1]
        assert curves.average_precision == pytest.approx(metrics.average_precision_score(*last))
        roc = np.column_stack(metrics.roc_curve(*last, drop_intermediate=False)[:2])
        assert {*map(tuple, curves.roc.round(9))} <= {*map(tuple, roc.round(9))}
        assert len(curves.roc) > 0.9 * len(roc)


def test_cross_validation_tests_every_row_once_in_stratified_folds():
    x, _, labels = random_problem(0)
    result = fit(columns_of(x, labels), max_steps=0)
    problem, tested = result.problem, []
    for fold, card in enumerate(result.cross_validate(4)):
        part = build_problem(problem.table, problem.task, result.settings, Fold(fold, 4))
        train, test = np.split(part.table_rows, [part.train.n_rows])
        theirs = scikit_learn(solver="newton-cholesky", tol=1e-12).fit(x[train], labels[train])
        assert card.log_loss == pytest.approx(
            metrics.log_loss(labels[test], theirs.predict_proba(x[test]))
        )
        assert abs(labels[test].sum() - labels.sum() / 4) < 1
        tested += test.tolist()
    assert sorted(tested) == list(range(len(labels)))


def test_unbounded_terms_are_those_that_a_plain_linear_program_can_move():
    kinds = Counter()
    for seed in range(80):
        random = np.random.default_rng(seed)
        rows = random.integers(15, 60)
        x = np.column_stack(
            (random.integers(0, 3, rows), np.arange(rows) < 3, random.normal(size=rows).round(1))
        )
        labels = x @ random.normal(size=3) + random.logistic(size=rows) > 0
        if np.ptp(labels * 1) == 0:
            continue
        result = solved(x, labels, scale=seed % 2 == 0)
        margins = sm.add_constant(x) * np.where(labels, 1, -1)[:, None]
        reach = [
            max(-linprog(aim, -margins, np.zeros(rows), bounds=(-1, 1)).fun for aim in (way, -way))
            for way in np.eye(4)
        ]
        expected = tuple(np.array(result.terms)[np.array(reach) > 1e-7])
        assert result.statistics[0].unbounded_terms == expected
        kinds[len(expected)] += 1
    assert min(kinds[0], kinds[1]) > 10


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize(
    ("far", "degree", "rows"), [(99_999_999, 1, 200), (1e11, 1, 30_000), (999, 3, 200)]
)
def test_a_far_outlier_on_its_right_side_changes_nothing(far, degree, rows, scale):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, 2))
    labels = (x[:, 0] + 0.2 * x[:, 0] ** 3 - x[:, 1] + random.logistic(size=rows) > 0) * 1
    theirs = sm.Logit(labels, PolynomialFeatures(degree).fit_transform(x)).fit(disp=False)
    assert theirs.params[1 if degree == 1 else 6] > 0
    (model,) = solved(
        np.vstack((x, [far, 0])), np.append(labels, 1), degree=degree, scale=scale
    ).models
    assert model.statistics.unbounded_terms == ()
    np.testing.assert_allclose(model.coefficients, theirs.params, rtol=1e-4)
    np.testing.assert_allclose(model.statistics.contrasts[0].standard_errors, theirs.bse, rtol=1e-4)


@pytest.mark.parametrize(("far", "degree"), [(1e15, 1), (1e8, 2), (1e12, 2), (1e6, 3)])
def test_standardising_with_a_far_outlier_keeps_the_other_rows_digits(far, degree):
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 2))
    scores = np.polyval([0.2, 0.5, 1, 0], x[:, 0]) - x[:, 1]
    labels = (scores + random.logistic(size=300) > 0) * 1
    theirs = sm.Logit(labels, PolynomialFeatures(degree).fit_transform(x)).fit(disp=False)
    (model,) = solved(np.vstack((x, [far, 0.3])), np.append(labels, 1), degree=degree).models
    assert model.statistics.collinear_terms == ()
    assert model.cost == pytest.approx(-theirs.llf / 301, abs=1e-12)
    np.testing.assert_allclose(model.coefficients, theirs.params, rtol=1e-8)


def test_a_skewed_feature_and_its_powers_are_still_centred_on_their_means():
    x = np.random.default_rng(0).lognormal(sigma=1.5, size=(300, 1))
    problem = solved(x, np.arange(300) % 2, degree=3).problem
    terms = rows_of(problem.train, np.arange(300))[:, 1:]
    np.testing.assert_allclose([terms.mean(axis=0), terms.std(axis=0) - 1], 0, atol=1e-12)


def test_two_timestamps_seconds_apart_are_told_apart():
    random = np.random.default_rng(0)
    start, seconds = 1.7e9 + random.integers(0, 10**8, 300), random.integers(0, 9, 300)
    labels = (seconds - 4 + random.logistic(size=300) > 0) * 1
    theirs = sm.Logit(labels, sm.add_constant(np.column_stack((start / 1e8, seconds)))).fit(
        disp=False
    )
    (model,) = solved(np.column_stack((start, start + seconds)), labels).models
    assert model.cost == pytest.approx(-theirs.llf / 300, abs=1e-8)
    assert model.statistics.contrasts[0].standard_errors[2] == pytest.approx(
        theirs.bse[2], rel=1e-4
    )


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("degree", [1, 2, 3])
@pytest.mark.parametrize("tiny", [1e-10, 1e-14, 1e-160, 1e-320])
@pytest.mark.parametrize("cut", [0.5, 1.6])  # above which a value is not tiny: 31% and 5% of rows
def test_a_column_that_is_mostly_tiny_like_p_values_keeps_every_term(cut, tiny, degree, scale):
    random = np.random.default_rng(1)
    x = random.normal(size=(2000, 2))
    labels = (x[:, 0] + 0.3 * x[:, 1] + random.logistic(size=2000) > 0) * 1
    x[:, 1] = np.where(x[:, 1] > cut, 1, tiny) * random.random(2000)
    theirs = sm.Logit(labels, PolynomialFeatures(degree).fit_transform(x)).fit(disp=False)
    (model,) = solved(x, labels, degree=degree, scale=scale).models
    np.testing.assert_allclose(model.coefficients, theirs.params, rtol=1e-4)
    np.testing.assert_allclose(model.statistics.contrasts[0].standard_errors, theirs.bse, rtol=1e-4)
    assert solved(x, labels, degree=degree, scale=scale, l2=1).models[0].cost > model.cost


@pytest.mark.parametrize(("unit", "degree"), [(1e-200, 1), (1e-60, 3)])
def test_a_column_in_units_too_small_to_compute_with_is_named(unit, degree):
    x, _, labels = random_problem(0)
    with pytest.raises(InputError, match=r'"x2" differ by less than .* smaller units'):
        solved(x * [1, unit, 1, 1], labels, degree=degree)
