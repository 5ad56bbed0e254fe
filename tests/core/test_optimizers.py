import numpy as np
import pytest

from logreg_core import InputError, Settings, fit
from logreg_core import gradient_descent as textbook
from logreg_core.settings import OPTIONS
from logreg_core.training.run import Run
from logreg_core.training.solver import solve
from tests.examples import columns_of, noisy_classes, problem_of

FEATURES, LABELS = noisy_classes(150, seed=3)
X = textbook.add_intercept(FEATURES)
EVERY = list(OPTIONS["optimizer"].choices)


def weights_after(steps, **settings):
    settings |= {"scale": False, "test_share": 0, "epsilon": 0, "max_steps": steps}
    return fit(columns_of(FEATURES, LABELS), **settings).models[0].theta


def test_momentum_follows_its_formula():
    theta = velocity = np.zeros(4)
    for _ in range(20):
        velocity = 0.9 * velocity - 0.2 * textbook.gradient(theta, X, LABELS)
        theta = theta + velocity
    np.testing.assert_allclose(weights_after(20, optimizer="momentum", alpha=0.2), theta)


def test_adam_follows_its_formula():
    theta = mean = square = np.zeros(4)
    for step in range(1, 21):
        gradient = textbook.gradient(theta, X, LABELS)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        theta = theta - 0.1 * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
    np.testing.assert_allclose(weights_after(20, optimizer="adam", alpha=0.1), theta)


def test_newton_follows_its_formula():
    theta = np.zeros(4)
    for _ in range(3):
        h = 1 / (1 + np.exp(-X @ theta))
        theta = theta - np.linalg.solve(
            X.T * h * (1 - h) @ X / 150, textbook.gradient(theta, X, LABELS)
        )
    np.testing.assert_allclose(weights_after(3, optimizer="newton"), theta)


@pytest.mark.parametrize("size", [1, 50, 150])
def test_a_mini_batch_step_is_one_pass_over_the_shuffled_rows(size):
    theta = np.zeros(4)
    for rows in np.random.default_rng([0, 1]).permutation(150).reshape(-1, size):
        theta = theta - 0.1 * textbook.gradient(theta, X[rows], LABELS[rows])
    np.testing.assert_allclose(
        weights_after(1, optimizer="minibatch", alpha=0.1, batch_size=size), theta
    )


def test_a_step_with_both_penalties_follows_its_formula():
    theta, penalised = np.ones(4), np.array([0, 1, 1, 1]) / 150
    theta = theta - 0.5 * (textbook.gradient(theta, X, LABELS) + 30 * penalised * theta)
    theta = np.sign(theta) * np.maximum(np.abs(theta) - 0.5 * 200 * penalised, 0)
    np.testing.assert_allclose(weights_after(1, init="ones", alpha=0.5, l2=30, l1=200), theta)


@pytest.mark.parametrize("multiclass", ["ovr", "softmax"])
@pytest.mark.parametrize("optimizer", EVERY)
def test_every_optimizer_reaches_the_optimum_at_its_default_rate(optimizer, multiclass):
    result = fit(
        "penguins",
        optimizer=optimizer,
        multiclass=multiclass,
        l2=3,
        class_weight="balanced",
        max_steps=5000,
    )
    assert {model.verdict for model in result.models} == {"converged"}


@pytest.mark.parametrize("optimizer", ["gd", "momentum", "adam"])
def test_l1_reaches_the_solvers_exact_zeros(optimizer):
    options = {"positive": "virginica", "l1": 8, "epsilon": 1e-9}
    stepped, solved = (
        fit("iris", optimizer=optimizer, **options),
        fit("iris", exact=True, **options),
    )
    np.testing.assert_array_equal(stepped.snapshot.theta == 0, solved.snapshot.theta == 0)
    assert (solved.snapshot.theta == 0).sum() >= 1
    assert stepped.models[0].verdict == "converged"


@pytest.mark.parametrize("classes", [2, 3])
def test_newton_ends_where_gradient_descent_does_on_collinear_terms(classes):
    features, labels = noisy_classes(150, 2, classes)
    columns = columns_of(np.column_stack((features, features @ [1, 2])), labels)
    newton, descent = (
        fit(columns, optimizer=optimizer, multiclass="softmax", epsilon=1e-11)
        for optimizer in ("newton", "gd")
    )
    assert newton.models[0].steps < 20
    np.testing.assert_allclose(newton.snapshot.theta, descent.snapshot.theta, atol=1e-6)


def test_newton_refuses_l1():
    with pytest.raises(InputError, match="not differentiable"):
        Settings(optimizer="newton", l1=1)


@pytest.mark.parametrize("optimizer", EVERY)
def test_pauses_change_no_bit_of_a_run(optimizer):
    ends = []
    for batches in ([12], [1, 4, 7]):
        run = Run(problem_of("iris"), Settings(optimizer=optimizer))
        for steps in batches:
            run.advance(steps)
        ends.append(run.snapshot().theta)
    np.testing.assert_array_equal(*ends)


def test_a_solver_that_runs_out_of_time_claims_no_optimum():
    optimum = solve(problem_of("iris"), budget=-1)
    assert optimum.costs == (None, None, None)
    assert not optimum.attained.any()


@pytest.mark.parametrize(("gap", "unbounded"), [(0.0, ("x",)), (-1e-3, ())])
def test_separation_is_told_from_a_narrow_overlap(gap, unbounded):
    # Both classes have a row at x = 0 in the first case. In the second they cross, just.
    x = np.r_[-np.arange(1, 9), -gap, gap, np.arange(1, 9)]
    result = fit({"x": x, "y": [0] * 9 + [1] * 9}, exact=True, test_share=0)
    assert result.statistics[0].unbounded_terms == unbounded
    assert result.models[0].verdict == "converged"


def test_one_row_that_can_be_split_off_is_found_among_very_many():
    features, labels = noisy_classes(300_000)
    flag = np.arange(300_000) == 123_456
    result = fit(columns_of(np.column_stack((features, flag)), labels), exact=True, test_share=0)
    assert result.statistics[0].unbounded_terms == ("x4",)
