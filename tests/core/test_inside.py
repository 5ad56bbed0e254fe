"""The landscape, the S-curve, the worked step and the handles, against the textbook."""

import numpy as np
import pytest
from scipy.special import softmax

from logreg_core import Settings, load
from logreg_core import gradient_descent as textbook
from logreg_core.api import TaskOptions
from logreg_core.data.blocks import rows_of
from logreg_core.data.problem import build_problem
from logreg_core.data.task import task_from_names
from logreg_core.model.prediction import Model
from logreg_core.plotting.boundary import handles_of, through_handles
from logreg_core.plotting.landscape import WeightSlice, compute_landscape, negative_gradient
from logreg_core.plotting.plane import plane_of
from logreg_core.plotting.sigmoid import score_distribution
from logreg_core.reports.worked_step import compute_step
from logreg_core.training.timeline import Timeline
from logreg_lab.state.pins import comparability
from tests.examples import columns_of, noisy_classes, problem_of

PETALS = {"features": ["petal length", "petal width"]}
VIRGINICA = {**PETALS, "positive": "virginica"}


def training_rows(problem):
    m = problem.train.n_rows
    return rows_of(problem.train, np.arange(m)), problem.labels[:m]


def test_the_landscape_is_the_textbook_cost_with_its_penalty_and_contours_lie_at_their_cost():
    problem = problem_of("iris", PETALS, l2=3)
    x, labels = training_rows(problem)

    def cost(a, b):
        return textbook.cost(np.array([-2, a, b]), x, labels == 2) + 3 / 240 * (a * a + b * b)

    landscape = compute_landscape(WeightSlice(problem, 2, (1, 2), (-2, 0, 0), (-3, 5), (0, 4)))
    corners = [[cost(-3, 0), cost(5, 0)], [cost(-3, 4), cost(5, 4)]]
    np.testing.assert_allclose(landscape.costs[[0, -1]][:, [0, -1]], corners, rtol=1e-12)
    assert len(landscape.contours) > 8
    for level, lines in landscape.contours:
        assert [cost(*point) for point in lines[0][::20]] == pytest.approx(
            [level] * len(lines[0][::20]), rel=0.005
        )


def test_a_big_landscape_uses_a_sample_and_says_how_large():
    problem = problem_of(columns_of(*noisy_classes(60_001)))
    x, labels = training_rows(problem)
    landscape = compute_landscape(WeightSlice(problem, 0, (1, 2), (0, 0, 0, 0.5), (-1, 1), (-1, 1)))
    assert 1000 < landscape.n_rows < problem.train.n_rows
    exact = textbook.cost(np.array([0, 1, 1, 0.5]), x, labels)
    assert landscape.costs[-1, -1] == pytest.approx(exact, rel=0.03)


def test_downhill_is_minus_the_slope_of_the_cost_with_an_l1_penalty():
    problem, theta = problem_of("iris", VIRGINICA, l1=5), np.array([0.5, -1, 2])
    x, labels = training_rows(problem)
    run = Timeline(problem, Settings(l1=5), theta[None]).run.snapshot()
    np.testing.assert_allclose(
        -negative_gradient(run, 0),
        textbook.gradient(theta, x, labels) + 5 / 120 * np.array([0, -1, 1]),
    )


def test_under_softmax_the_s_curve_still_gives_each_rows_probability():
    problem = problem_of("iris", multiclass="softmax", test_share=0)
    theta = np.random.default_rng(0).normal(size=(3, 5))
    z = score_distribution(Model(problem, theta), 1).z
    expected = softmax(training_rows(problem)[0] @ theta.T, axis=1)[:, 1]
    np.testing.assert_allclose(1 / (1 + np.exp(-z)), expected)


@pytest.mark.parametrize(
    "more", [{}, {"l2": 2, "class_weight": "balanced"}, {"multiclass": "softmax"}]
)
def test_the_shares_of_all_rows_add_up_to_the_gradient_that_training_uses(more):
    settings = Settings(init="normal", **more)
    timeline = Timeline(problem_of("iris", **vars(settings)), settings)
    step = compute_step(timeline.run.snapshot(), timeline.next_weights(), 1, np.arange(120))
    np.testing.assert_allclose(step.shares.sum(axis=0) + step.penalty, step.gradient, atol=1e-14)
    np.testing.assert_allclose(
        step.after, step.before - timeline.run.snapshot().rule.alpha * step.gradient
    )


@pytest.mark.parametrize("axes", [(2, 3), (3, None)])
def test_the_boundary_goes_through_its_handles_at_any_threshold_and_slice(axes):
    problem = problem_of("iris", {"positive": "virginica"})
    plane = plane_of(problem, axes)
    spans = plane.x.span, plane.y.span
    model = Model(problem, np.array([[-1.0, 0.3, -0.2, 1, 2]]), 0.8, slice_values={0: 7.0})
    if axes[1]:
        unmoved = through_handles(plane, model, 0, handles_of(plane, model, 0, *spans), *spans)
        np.testing.assert_allclose(unmoved, model.theta)
    handles = np.array([[1.5, 2.0], [2.2, 0.5]])
    moved = Model(
        problem, through_handles(plane, model, 0, handles, *spans), 0.8, model.slice_values
    )
    probabilities = moved.probabilities(plane.scores(moved, *handles.T))[1]
    assert probabilities[: 2 if axes[1] else 1] == pytest.approx([0.8] * (2 if axes[1] else 1))
    np.testing.assert_array_equal(moved.theta[0, 1:3], model.theta[0, 1:3])


def test_a_slice_through_a_row_gives_that_rows_own_score_with_curves_and_added_features():
    table = load("penguins")
    table = TaskOptions(add=["body mass/flipper length"]).applied_to(table)[0]
    problem = build_problem(table, task_from_names(table), Settings(degree=2))
    theta = np.random.default_rng(1).normal(size=(3, 1 + len(problem.terms)))
    row = {each: float(problem.values(each)[17]) for each in problem.inputs}
    model, axes = (
        Model(problem, theta, slice_values=row),
        (table.find("body mass"), table.find("bill depth")),
    )
    on_slice = plane_of(problem, axes).scores(model, *(np.array([row[each]]) for each in axes))
    np.testing.assert_allclose(on_slice, model.score_of_row(17))


@pytest.mark.parametrize(
    ("task", "settings", "expected"),
    [
        (PETALS, {"optimizer": "adam"}, (True, True, True)),
        (PETALS, {"scale": False}, (True, True, False)),
        (PETALS, {"l2": 1}, (True, False, False)),
        (PETALS, {"multiclass": "softmax"}, (True, False, False)),
        (PETALS, {"seed": 1}, (False, False, False)),
        (VIRGINICA, {}, (False, False, False)),
        ({}, {}, (False, False, False)),
    ],
)
def test_which_runs_compare(task, settings, expected):
    table = load("iris")
    one = build_problem(table, task_from_names(table, **PETALS), Settings())
    other = build_problem(table, task_from_names(table, **task), Settings(**settings))
    assert comparability(one, other) == expected
