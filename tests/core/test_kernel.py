import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logreg_core import Settings, fit
from logreg_core.training.run import Run
from tests import oracle
from tests.examples import columns_of, noisy_classes, problem_of

RAW = {"scale": False, "test_share": 0}


def start_of(features, labels, **settings):
    return fit(columns_of(features, labels), max_steps=0, **RAW, **settings).snapshot


@pytest.mark.parametrize("rows", [2, 7, 127, 128, 129, 300, 4096, 4097, 9000])
def test_descent_matches_the_textbook_whether_or_not_rows_fill_a_block(rows):
    features, labels = noisy_classes(rows)
    model = fit(columns_of(features, labels), alpha=0.5, epsilon=0, max_steps=40, **RAW).models[0]
    theta, costs = oracle.descend(oracle.with_ones(features), labels, np.zeros(4), 0.5, 0, 40)
    np.testing.assert_allclose(model.theta, theta, rtol=0, atol=1e-13)
    np.testing.assert_allclose(model.history.cost, costs, rtol=1e-13)


@given(st.integers(2, 400), st.integers(1, 9), st.floats(-3, 3), st.integers(0, 1000))
def test_cost_and_gradient_match_the_textbook_at_any_size_of_score(rows, width, power, seed):
    features, labels = noisy_classes(rows, width, seed=seed)
    features *= 10**power
    start = start_of(features, labels, init="normal", seed=seed)
    x, theta = oracle.with_ones(features), start.theta[0]
    assert start.costs[0] == pytest.approx(oracle.cost(x, labels, theta), rel=1e-12, abs=1e-15)
    expected = oracle.gradient(x, labels, theta)
    np.testing.assert_allclose(start.gradient[0], expected, atol=1e-12 * max(1, 10**power))


def test_scores_of_plus_and_minus_a_thousand_cost_exactly_their_size_when_wrong():
    start = start_of([[999], [-1001], [999], [-1001]], [1, 0, 0, 1], init="ones")
    assert start.costs[0] == 500
    np.testing.assert_array_equal(start.gradient[0], [0, 500])


def test_the_gradient_matches_finite_differences_of_the_cost():
    features, labels = noisy_classes(200)
    start = start_of(features, labels, init="normal")
    x, theta = oracle.with_ones(features), start.theta[0]
    slopes = [
        (oracle.cost(x, labels, theta + nudge) - oracle.cost(x, labels, theta - nudge)) / 2e-6
        for nudge in 1e-6 * np.eye(4)
    ]
    np.testing.assert_allclose(start.gradient[0], slopes, atol=1e-8)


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
    theta, _ = oracle.descend(oracle.with_ones(features), labels == 2, np.zeros(7), 0.5, 0, 6)
    np.testing.assert_allclose(results[0].theta[2], theta, atol=1e-13)
