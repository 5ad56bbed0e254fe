"""The geometry of the 3D plots, and the squared error, against formulas written out here."""

from itertools import combinations

import numpy as np
import pytest
from scipy.special import expit, softmax

from logreg_core import fit
from logreg_core.plotting import Axis3D, Box, Camera, LossComparison, Surface, draw_axes
from logreg_core.reports.svg import SvgCanvas

GRID = np.linspace(-1, 1, 33)
BOWL = Surface(GRID, GRID, GRID**2 + GRID[:, None] ** 2, (0, 2))


def area(polygon):
    x, y = polygon[:, :2].T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


def test_the_bands_of_a_bowl_are_rings_on_it_that_cover_the_floor_once():
    bands = BOWL.bands(np.array([-1, 0.25, 0.5, 1, 2]), np.array([0.5]))
    rings = np.pi / 4 * np.array([0.25, 0.25, 0.5])
    assert [area(each.outline) for each in bands] == pytest.approx(
        [*rings, 1 - np.pi / 4], abs=0.003
    )
    for band in bands:
        x, y, z = np.vstack((band.outline, *band.mesh, *band.lines)).T
        np.testing.assert_allclose(2 * z, (2 * x - 1) ** 2 + (2 * y - 1) ** 2, atol=0.002)


@pytest.mark.parametrize("azimuth", [0, 40, 135, 290])
def test_the_near_wall_hides_the_bottom_of_a_bowl_only_from_a_low_camera(azimuth):
    bottom = BOWL.above(np.zeros((1, 2)))
    assert BOWL.hides(bottom, Camera(azimuth, 10)).all()
    assert not BOWL.hides(bottom, Camera(azimuth, 70)).any()


def test_a_step_that_leaves_the_surface_is_cut_at_its_edge():
    path = np.array([(0, 0), (4, 2), (1e300, -1e300), (np.inf, np.nan)])
    np.testing.assert_allclose(BOWL.path_above(path), [[(0.5, 0.5, 0), (1, 0.75, 0.625)]])


@pytest.mark.parametrize("size", [(180, 150), (360, 170), (560, 420), (1130, 440)])
def test_labels_stay_inside_and_apart_and_every_axis_keeps_its_title_at_any_angle(size):
    box = Box(0, 0, *size)
    axes = (
        Axis3D("x: a feature with a long name (cm)", (-1200, 35000)),
        Axis3D("y: island", (-0.5, 2.5), ("Torgersen", "Dream", "Biscoe")),
        Axis3D("z: cost", (0, 0.7)),
    )
    for camera in (Camera(a, e) for a in range(0, 360, 15) for e in (8, 26, 55, 80)):
        canvas, texts = SvgCanvas(), []
        canvas.write = lambda text, *_, texts=texts: texts.append(text)
        projection, labels = draw_axes(canvas, box, camera, axes)
        assert {"x:", "y:", "z:"} <= {text[:2] for text in texts}, camera
        assert not any(a.overlaps(b) for a, b in combinations(labels, 2)), camera
        corners = projection.pixels(np.array(list(np.ndindex(2, 2, 2)), float))
        points = np.vstack((corners, np.reshape(labels, (-1, 2))))
        assert np.all((points > -1e-6) & (points < np.add(size, 1e-6))), camera


@pytest.mark.parametrize("multiclass", ["ovr", "softmax"])
def test_each_compared_descent_follows_the_numerical_gradient_of_its_loss(multiclass):
    features = ["petal length", "petal width"]
    options = {"multiclass": multiclass, "scale": False, "test_share": 0, "max_steps": 1}
    problem = fit("iris", features=features, **options).snapshot.problem
    x = np.column_stack((np.ones(150), problem.values(2), problem.values(3)))
    y, start = problem.labels == 2, np.random.default_rng(1).normal(size=(3, 3))

    def losses(point):
        theta = start.copy()
        theta[2, 1:] = point
        h = softmax(x @ theta.T, axis=1)[:, 2] if multiclass == "softmax" else expit(x @ theta[2])
        return np.array([np.mean((h - y) ** 2), -np.log(np.where(y, h, 1 - h)).mean()])

    comparison = LossComparison(problem, 2, (1, 2), tuple(start.ravel()))
    for n, path in enumerate(comparison.descents(0.3, 5)):
        point = start[2, 1:]
        for _ in range(5):
            slopes = [losses(point + d)[n] - losses(point - d)[n] for d in 1e-6 * np.eye(2)]
            point = point - 0.3 * np.array(slopes) / 2e-6
        np.testing.assert_allclose(path[-1], point, atol=1e-6)
        np.testing.assert_allclose(comparison.losses(path[-1:])[:, 0], losses(point), atol=1e-5)
