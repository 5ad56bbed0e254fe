import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logreg_core import Settings, fit
from logreg_core import gradient_descent as textbook
from logreg_core.textbook import softmax
from logreg_core.training.run import Run
from tests.examples import columns_of, noisy_classes, problem_of
from tests.peers import scikit_learn

RAW = {"scale": False, "test_share": 0}


def start_of(features, labels, **settings):
    return fit(columns_of(features, labels), max_steps=0, **RAW, **settings).snapshot


@pytest.mark.parametrize("rows", [2, 7, 127, 128, 129, 300, 4096, 4097, 9000])
def test_descent_matches_the_textbook_whether_or_not_rows_fill_a_block(rows):
    features, labels = noisy_classes(rows)
    model = fit(columns_of(features, labels), alpha=0.5, epsilon=0, max_steps=40, **RAW).models[0]
    theta, costs = textbook.gradient_descent(
        np.zeros(4), textbook.add_intercept(features), labels, 0.5, 0, 40
    )
    np.testing.assert_allclose(model.theta, theta, rtol=0, atol=1e-13)
    np.testing.assert_allclose(model.history.cost, costs, rtol=1e-13)


@given(st.integers(2, 400), st.integers(1, 9), st.floats(-3, 3), st.integers(0, 1000))
def test_cost_and_gradient_match_the_textbook_at_any_size_of_score(rows, width, power, seed):
    features, labels = noisy_classes(rows, width, seed=seed)
    features *= 10**power
    start = start_of(features, labels, init="normal", seed=seed)
    x, theta = textbook.add_intercept(features), start.theta[0]
    assert start.costs[0] == pytest.approx(textbook.cost(theta, x, labels), rel=1e-12, abs=1e-15)
    expected = textbook.gradient(theta, x, labels)
    np.testing.assert_allclose(start.gradient[0], expected, atol=1e-12 * max(1, 10**power))


def test_scores_of_plus_and_minus_a_thousand_cost_exactly_their_size_when_wrong():
    start = start_of([[999], [-1001], [999], [-1001]], [1, 0, 0, 1], init="ones")
    assert start.costs[0] == 500
    np.testing.assert_array_equal(start.gradient[0], [0, 500])


@pytest.mark.parametrize("more", [{}, {"l2": 7, "class_weight": "balanced"}])
@pytest.mark.parametrize(("classes", "multiclass"), [(2, "ovr"), (3, "ovr"), (3, "softmax")])
def test_the_gradient_matches_finite_differences_of_the_engines_cost(classes, multiclass, more):
    settings = Settings(init="normal", multiclass=multiclass, **more)
    problem = problem_of(columns_of(*noisy_classes(200, 3, classes)), **vars(settings))
    start = Run(problem, settings).snapshot()

    def cost(theta):
        return sum(Run(problem, settings, start=theta).snapshot().costs)

    nudges = 1e-6 * np.eye(start.theta.size).reshape(-1, *start.theta.shape)
    slopes = [(cost(start.theta + each) - cost(start.theta - each)) / 2e-6 for each in nudges]
    np.testing.assert_allclose(start.gradient.ravel(), slopes, atol=1e-8)


@pytest.mark.parametrize("classes", [2, 4])
def test_penalties_class_weights_and_softmax_match_the_textbook(classes):
    features, labels = noisy_classes(301, 3, classes + 1)
    labels %= classes
    options = {"l2": 3, "l1": 2, "class_weight": "balanced", "multiclass": "softmax"}
    start = start_of(features, labels, init="normal", **options)
    x, w = textbook.add_intercept(features), (301 / classes / np.bincount(labels))[labels]
    model, theta, y = textbook, start.theta[0], labels
    if classes > 2:
        model, theta, y = softmax, start.theta.T, np.eye(classes)[labels]
    assert start.costs[0] == pytest.approx(model.cost(theta, x, y, 3, 2, w), rel=1e-13)
    np.testing.assert_allclose(start.gradient.squeeze().T, model.gradient(theta, x, y, 3, w))


def test_one_vs_rest_and_its_predictions_match_the_textbook():
    features, labels = noisy_classes(200, 3, 4)
    x = textbook.add_intercept(features)
    thetas = textbook.one_vs_rest(x, labels, 0.5, 1e-3, 500)
    result = fit(columns_of(features, labels), alpha=0.5, epsilon=1e-3, max_steps=500, **RAW)
    np.testing.assert_allclose(result.snapshot.theta, thetas.T, atol=1e-12)
    np.testing.assert_array_equal(result.predict(features).astype(int), textbook.predict(thetas, x))


def test_the_textbook_code_finds_scikit_learns_optimum_and_predictions():
    features, labels = noisy_classes(200)
    x, theirs = textbook.add_intercept(features), scikit_learn(0, tol=1e-10).fit(features, labels)
    theta, _ = textbook.gradient_descent(np.zeros(4), x, labels, 2, 1e-10, 10_000)
    np.testing.assert_allclose(theta, [*theirs.intercept_, *theirs.coef_[0]], atol=1e-5)
    np.testing.assert_array_equal(textbook.predict(theta, x), theirs.predict(features))


def test_a_big_run_is_the_same_bit_for_bit_on_any_number_of_threads_and_in_any_batches():
    features, labels = noisy_classes(90_000, 6, classes=3)
    problem = problem_of(columns_of(features, labels), **RAW)
    results = []
    for threads, batches in [(1, [6]), (2, [1, 5]), (4, [2, 2, 2])]:
        run = Run(problem, Settings(alpha=0.5), threads=threads)
        for steps in batches:
            run.advance(steps)
        results.append(run.snapshot())
    for other in results[1:]:
        np.testing.assert_array_equal(other.theta, results[0].theta)
        assert other.costs == results[0].costs
    theta, _ = textbook.gradient_descent(
        np.zeros(7), textbook.add_intercept(features), labels == 2, 0.5, 0, 6
    )
    np.testing.assert_allclose(results[0].theta[2], theta, atol=1e-13)
