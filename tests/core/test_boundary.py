import numpy as np
import pytest

from logreg_core import fit
from logreg_core.plotting.boundary import boundary_segments
from logreg_core.plotting.plane import plane_of, visible_points_in
from tests.examples import columns_of, noisy_classes, problem_of


def segments_of(result, axes):
    plane = plane_of(result.problem, axes)
    return plane, boundary_segments(plane, result.evaluation.model, plane.x.span, plane.y.span)


@pytest.mark.parametrize("scale", [True, False])
def test_the_probability_along_a_two_class_boundary_is_a_half(scale):
    result = fit("iris", features=[3, 4], positive="virginica", scale=scale, max_steps=3000)
    _, segments = segments_of(result, (2, 3))
    assert np.ptp(segments[..., 0]) > 3
    np.testing.assert_allclose(result.probabilities(segments.reshape(-1, 2)), 0.5, atol=1e-12)


@pytest.mark.parametrize("classes", [3, 5, 9])
def test_the_top_two_classes_tie_along_the_boundary_and_no_border_is_missed(classes):
    result = fit(columns_of(*noisy_classes(900, 2, classes)), max_steps=300)
    plane, segments = segments_of(result, (0, 1))
    top = np.sort(result.probabilities(segments.mean(axis=1)), axis=1)
    np.testing.assert_allclose(top[:, -1], top[:, -2], atol=1e-12)

    along = np.linspace(segments[:, 0], segments[:, 1], 500).reshape(-1, 2)
    across = np.linspace(*plane.x.span, 400)
    for height in np.linspace(*plane.y.span, 9)[1:-1]:
        predicted = result.predict(np.column_stack((across, np.full(400, height))))
        for x in across[1:][predicted[1:] != predicted[:-1]]:
            assert np.hypot(*(along - (x, height)).T).min() < 0.05


def test_a_slice_holds_the_other_features_at_their_training_means():
    result = fit("iris", positive="virginica", max_steps=500)
    plane, segments = segments_of(result, (2, 3))
    means = [result.problem.values(feature)[:120].mean() for feature in (0, 1)]
    rows = [[*means, *place] for place in segments[:, 0]]
    assert plane.off_axis == [0, 1]
    np.testing.assert_allclose(result.probabilities(rows), 0.5, atol=1e-12)


def test_density_gives_a_small_class_the_same_voice_as_a_large_one():
    features = np.random.default_rng(0).random((60_100, 2))
    labels = np.repeat([0, 1, 2], [57_000, 3000, 100])
    plane = plane_of(problem_of(columns_of(features, labels)), (0, 1))
    visible_points = visible_points_in(plane, (0, 1), (0, 1), cells=4)
    np.testing.assert_allclose(visible_points.density.shares[..., :2], 0.5, atol=0.07)
    assert plane.problem.labels[visible_points.rows].tolist() == [2] * 100
    assert visible_points_in(plane, (0, 0.1), (0, 0.1), cells=4).density is None
