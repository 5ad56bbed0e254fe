"""The two founding recipes, run from the lesson files, and their published figures."""

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import train_test_split

from logreg_core import fit
from logreg_core import gradient_descent as textbook
from logreg_core.project.lessons import built_in_lessons
from tests.examples import columns_of

RAW_IRIS, MILLION_STEPS = "One-vs-rest on raw Iris", "A million steps on setosa"


def run_lesson(title, **changes):
    lesson = built_in_lessons()[title]
    return fit(lesson["data"], **lesson.get("task", {}), **lesson["settings"] | changes)


def test_one_vs_rest_on_raw_iris_matches_the_textbook_step_for_step():
    features, _, species, _ = train_test_split(
        *load_iris(return_X_y=True), test_size=0.2, random_state=0
    )
    starts = np.random.default_rng(0).random((3, 5))
    for label, model in enumerate(run_lesson(RAW_IRIS).models):
        theta, costs = textbook.gradient_descent(
            starts[label], textbook.add_intercept(features), species == label, 0.01, 1e-4, 10_000
        )
        assert (model.steps, model.stopped) == (len(costs) - 1, "epsilon")
        np.testing.assert_allclose(model.theta, theta, atol=1e-11)


def test_one_vs_rest_on_raw_iris_stops_in_the_published_ranges():
    fits = [run_lesson(RAW_IRIS, seed=seed) for seed in range(7)]
    setosa, versicolor, virginica = np.median([each.snapshot.steps for each in fits], axis=0)
    assert 2695 <= setosa <= 3019
    assert 3227 <= versicolor <= 6873
    assert 8428 <= virginica <= 10_000
    assert 25 <= np.median([each.evaluation.test.correct for each in fits]) <= 30


def test_the_worked_step():
    rows = [[5.1, 3.5, 1.4, 0.2], [4.9, 3.0, 1.4, 0.2], [7.7, 2.8, 6.7, 2.0], [6.3, 2.7, 4.9, 1.8]]
    data = columns_of(rows, [1, 1, 0, 0])
    settings = {"init": "ones", "scale": False, "test_share": 0, "alpha": 0.01}
    start = fit(data, max_steps=0, **settings)
    gradient = np.array([0.5, 3.5, 1.375, 2.9, 0.95])
    scores = [start.evaluation.model.score_of_row(row).item() for row in range(4)]
    np.testing.assert_allclose(scores, [11.2, 10.5, 20.2, 16.7])
    np.testing.assert_allclose(start.snapshot.gradient[0], gradient, atol=1e-4)
    after = fit(data, max_steps=1, **settings).models[0].theta
    np.testing.assert_allclose(after, 1 - 0.01 * gradient, atol=1e-6)


def test_a_million_steps_from_zero_give_the_reference_weights():
    result = run_lesson(MILLION_STEPS, init="zeros")
    reference = [-10.86635299, -2.68087812, 5.66688947, -10.01285789, -9.75455623]
    np.testing.assert_allclose(result.models[0].theta, reference, rtol=0, atol=1e-8)
    assert result.test_accuracy == 1


def test_a_million_steps_from_a_random_start_end_near_the_published_weights():
    result = run_lesson(MILLION_STEPS)
    published = [-10.81, -2.37, 5.56, -10.29, -9.65]
    np.testing.assert_allclose(result.models[0].theta, published, rtol=0, atol=0.8)
    assert (result.models[0].steps, result.test_accuracy) == (1_000_000, 1)


@pytest.mark.parametrize(("alpha", "steps"), [(0.0001, 1), (1, 8056), (10, 1681), (50, 566)])
def test_epsilon_stops_virginica_at_the_reference_step(alpha, steps):
    result = fit(
        "iris", features=[3, 4], positive="virginica", test_share=0, alpha=alpha, epsilon=1e-4
    )
    assert (result.models[0].steps, result.models[0].stopped) == (steps, "epsilon")
