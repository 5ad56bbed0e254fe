from dataclasses import replace

import numpy as np
import pytest

from logreg_core import Settings, fit
from logreg_core import gradient_descent as textbook
from logreg_core.plotting.axes import downsample_curve
from logreg_core.training.defaults import default_epsilon
from logreg_core.training.run import Run
from tests.examples import columns_of, noisy_classes, problem_of

PETALS = {"features": [3, 4]}


def finish(run):
    run.advance(10**6)
    return run.snapshot()


@pytest.mark.parametrize(
    ("first", "stopped"), [({"max_steps": 50}, "step_limit"), ({"epsilon": 1e-2}, "epsilon")]
)
def test_a_stopped_run_goes_on_as_if_it_had_never_stopped(first, stopped):
    problem, final = problem_of("iris", PETALS), Settings(max_steps=3000, epsilon=1e-4)
    run = Run(problem, replace(final, **first))
    assert set(finish(run).stopped) == {stopped}
    run.update_settings(final)
    resumed, unbroken = finish(run), finish(Run(problem, final))
    assert resumed.steps == unbroken.steps
    np.testing.assert_array_equal(resumed.theta, unbroken.theta)


def test_raising_alpha_revives_a_run_that_epsilon_stopped_for_crawling():
    run = Run(problem_of("iris"), Settings(alpha=1e-6, max_steps=20))
    assert finish(run).steps == (1, 1, 1)
    run.update_settings(Settings(alpha=1, max_steps=20))
    assert finish(run).steps == (20, 20, 20)


def test_a_snapshot_does_not_change_when_the_run_goes_on():
    run = Run(problem_of("iris"), Settings())
    run.advance(601)
    snapshot = run.snapshot()
    theta, costs = snapshot.theta.copy(), snapshot.curves[0].cost.copy()
    run.advance(100)
    np.testing.assert_array_equal(snapshot.theta, theta)
    np.testing.assert_array_equal(snapshot.curves[0].cost, costs)


def test_an_overflow_stops_the_model_at_its_last_finite_weights():
    problem = problem_of(columns_of(*noisy_classes(50)), scale=False)
    problem.train.x[:, 1:] *= 1e200  # past what a table may hold
    object.__setattr__(problem, "max_curvature", 1.0)
    end = finish(Run(problem, Settings(alpha=1)))
    assert (end.stopped, end.steps) == (("overflow",), (0,))
    assert np.isfinite(end.theta).all()
    assert end.costs[0] == pytest.approx(np.log(2))


def test_the_test_cost_is_the_log_loss_on_the_test_rows():
    features, labels = noisy_classes(200)
    problem = problem_of(columns_of(features, labels), scale=False)
    run = Run(problem, Settings(epsilon=0), follow_test=True)
    test = problem.table_rows[problem.train.n_rows :]
    for steps in (0, 10, 1003):
        run.advance(steps)
        now = run.snapshot()
        expected = textbook.cost(now.theta[0], textbook.add_intercept(features[test]), labels[test])
        assert now.curves[0].test_cost[-1] == pytest.approx(expected, rel=1e-12)


def test_a_long_history_stays_short_and_keeps_every_spike():
    problem = problem_of("iris", PETALS | {"positive": "virginica"}, test_share=0)
    run = Run(problem, Settings(alpha=100, epsilon=0))
    costs = []
    for _ in range(3000):
        costs.append(run.snapshot().costs[0])
        run.advance(1)
    curve = run.snapshot().curves[0]
    assert len(curve.steps) < 1300
    assert curve.highest[curve.steps > 2048].max() == max(costs[2049:])
    _, drawn = downsample_curve(curve, curve.steps / 100)
    assert (drawn.max(), drawn.min()) == (max(costs), curve.lowest.min())
    assert len(drawn) < 100


@pytest.mark.parametrize("scale", [1e-3, 1, 1e6])
def test_the_default_alpha_never_raises_the_cost(scale):
    features, labels = noisy_classes(200, 30)
    features += 3 * features[:, :1]
    model = fit(columns_of(features * scale, labels), scale=False, epsilon=0, max_steps=400).models[
        0
    ]
    assert np.diff(model.history.cost).max() < 0


@pytest.mark.parametrize(
    ("rows", "epsilon"), [(2, 1e-3), (120, 1e-5), (299, 1e-5), (300, 1e-6), (10**6, 1e-9)]
)
def test_the_default_epsilon_is_the_largest_power_of_ten_under_its_bound(rows, epsilon):
    assert default_epsilon(rows) == epsilon
