"""The 3D views: the cost surface, the probability surface and the squared error."""

from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor
from scipy.special import expit
from sklearn.metrics import log_loss

from logreg_lab.views.cost_surface import CostSurfaceView, SquaredErrorView
from logreg_lab.views.landscape import LandscapeView
from logreg_lab.views.probability_surface import ProbabilitySurfaceView
from logreg_lab.widgets.figure import Figure
from logreg_lab.widgets.surface import SurfacePlot
from logreg_lab.widgets.theme import theme
from tests.app.user import CTRL, LEFT, Key

VIEWS = {
    "Landscape in 3D": CostSurfaceView,
    "Boundary in 3D": ProbabilitySurfaceView,
    "Squared error": SquaredErrorView,
}


def show(user, title):
    user.show(title)
    return user.window.findChild(VIEWS[title])


def two_classes(user):
    user.click("setosa")
    user.session.set(test_share=0)
    user.settle()


def standardised(problem):
    """X and y of the last class, from the table's own values."""
    x = np.column_stack([problem.values(each) for each in problem.task.features])
    x = np.column_stack((np.ones(len(x)), (x - x.mean(axis=0)) / x.std(axis=0)))
    return x, problem.labels == problem.labels.max()


def in_data(surface, points):
    low, high = np.array(surface.spans).T
    return low + points * (high - low)


def pixels_of(image):
    return np.frombuffer(image.constBits(), np.uint32).copy()


@pytest.mark.parametrize("title", VIEWS)
def test_a_drag_and_the_keys_turn_a_view_and_its_exports_show_it(user, qtbot, title):
    user.train_for(20)
    view = show(user, title)
    plot, *others = view.findChildren(SurfacePlot)
    figure = Figure(view, view.legend_entries, view.explanation)
    first, picture = plot.camera, figure.image(1)
    assert np.mean(pixels_of(picture) != QColor(theme().card).rgb()) > 0.08
    qtbot.mousePress(plot, LEFT, pos=QPoint(100, 100))
    qtbot.mouseMove(plot, QPoint(160, 120))
    qtbot.mouseRelease(plot, LEFT, pos=QPoint(160, 120))
    assert plot.camera.azimuth == (first.azimuth - 30) % 360
    assert plot.camera.elevation == first.elevation + 10
    assert all(other.camera == plot.camera for other in others)
    assert figure.image(1) != picture
    qtbot.keyClick(plot, Key.Key_0)
    assert figure.image(1) == picture
    qtbot.keyClick(plot, Key.Key_Left)
    assert plot.camera != first
    qtbot.mouseDClick(plot, LEFT)
    assert plot.camera == first

    svg = ElementTree.fromstring(figure.as_file(".svg")())
    assert not svg.findall(".//{*}image")
    assert "petal width" in "".join(svg.itertext())
    assert figure.as_file(".pdf")().startswith(b"%PDF")


def test_the_cost_surface_is_the_log_loss_and_the_run_ends_on_it_at_its_cost(user):
    two_classes(user)
    user.train_for(8)
    user.click("Pin run")
    user.type("Learning rate α", "3")
    user.train_to_the_end()
    view = show(user, "Landscape in 3D")
    user.press(Key.Key_Left, CTRL)
    user.settle()
    surface, (x, y) = view.plot.costs.surface, standardised(user.session.problem)
    (theta,) = user.snapshot.theta
    corner = theta[0], surface.xs[-1], surface.ys[0]
    assert surface.values[0, -1] == pytest.approx(log_loss(y, expit(x @ corner)))
    now = in_data(surface, surface.above(view.plot.marks.path[-1]))
    assert now == pytest.approx([*theta[1:], log_loss(y, expit(x @ theta))], rel=0.01)
    assert len(view.plot.marks.path) == 9  # the steps 0 to 7, and the current point
    assert "A" in [path.name for path in view.plot.other_paths]
    assert "third weight fixed at this step" in view.explanation
    assert "projected onto the surface" in view.explanation


def test_the_contours_and_the_surface_share_their_weights_and_their_close_up(user):
    user.train_for(5)
    user.show("Landscape")
    assert not user.has("Weight on the x axis")
    user.click("Axes")
    user.choose("Weight on the x axis", "θ₀ intercept")
    user.choose("Other weights", "others at the optimum")
    user.window.findChild(LandscapeView).switches["close-up"].setChecked(True)
    view = show(user, "Landscape in 3D")
    assert [axis.title for axis in view.plot.axes[:2]] == ["θ₀ intercept", "θ₂ petal width"]
    assert "fixed at the optimum" in view.explanation
    assert view.plot.marks.optimum is None
    view.switches["close-up"].setChecked(False)
    user.settle()
    assert view.plot.marks.optimum is not None


def test_the_probability_surface_and_the_plane_of_scores_are_the_models(user):
    two_classes(user)
    user.train_for(50)
    view, problem = show(user, "Boundary in 3D"), user.session.problem
    (x, y), (theta,) = standardised(problem), user.snapshot.theta
    raw = np.column_stack((problem.values(2), problem.values(3)))

    def scores(points):
        return theta[0] + (points[:, :2] - raw.mean(axis=0)) / raw.std(axis=0) @ theta[1:]

    for height_of, row_heights in ((expit, y), (np.asarray, x @ theta)):
        shown = view.plot.shown
        rows = in_data(shown.surface, shown.rows)
        np.testing.assert_allclose(rows, np.column_stack((raw, row_heights)), atol=1e-9)
        points = in_data(shown.surface, np.vstack([band.outline for band in shown.bands]))
        np.testing.assert_allclose(points[:, 2], height_of(scores(points)), atol=1e-9)
        boundary = in_data(shown.surface, np.vstack(shown.boundary))
        np.testing.assert_allclose(scores(boundary), 0, atol=1e-9)
        np.testing.assert_array_equal(view.plot.misclassified, (x @ theta > 0) != y)
        user.click("Show the plane of scores")


def test_with_three_classes_the_surface_is_that_of_the_chosen_class(user):
    user.train_for(50)
    view = show(user, "Boundary in 3D")
    user.choose("Surface of", "setosa")
    assert view.plot.axes[2].title == "P(setosa)"
    np.testing.assert_array_equal(view.plot.shown.rows[:, 2], user.session.problem.labels == 0)


def test_from_a_confident_wrong_start_the_squared_error_stalls_and_the_log_loss_recovers(user):
    two_classes(user)
    view = show(user, "Squared error")
    user.click("Wrong start")
    user.train_for(60)
    (x, y), (squared, log) = standardised(user.session.problem), view.plots
    assert np.mean((x[:, 1:] @ squared.marks.path[0] > 0) == y) < 0.1
    assert np.mean((x[:, 1:] @ squared.marks.path[-1] > 0) == y) < 0.1
    h = expit(x[:, 1:] @ log.marks.path[-1])
    assert np.mean((h > 0.5) == y) > 0.9
    assert log.heading == f"Log loss: {log_loss(y, h):.3g}"
    user.press(Key.Key_Left, CTRL)
    user.settle()
    assert len(squared.marks.path) == len(log.marks.path) == 60


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        ("Iris", {"alpha": 1e6, "l2": 10}),
        ("Iris", {"scale": False, "degree": 3, "alpha": 100}),
        ("Penguins", {"multiclass": "softmax"}),
        ("Empty canvas", {}),
    ],
)
def test_every_view_draws_a_difficult_run_at_any_size(user, data, settings):
    user.choose("Data", data)
    user.settle()
    user.session.set(**settings)
    if user.session.problem.can_train:
        user.train_for(200)
    for title in VIEWS:
        view = show(user, title)
        for box in view.switches.values():
            box.toggle()
        user.settle()
        assert view.explanation
        for plot in view.findChildren(SurfacePlot):
            assert plot.axes or not user.session.problem.can_train
            for size in ((1, 1), (500, 400)):
                plot.setFixedSize(*size)
                plot.grab()
