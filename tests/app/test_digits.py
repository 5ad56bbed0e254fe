"""The Digits view: weight images, misclassified rows and the drawing pad."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage, QPainter
from sklearn.datasets import load_digits

from logreg_core.errors import InputError
from logreg_lab.views.digits import DigitsView
from logreg_lab.widgets.charts import QtCanvas
from logreg_lab.widgets.figure import Figure
from tests.app.user import LEFT
from tests.handwriting import WAYS, strokes_of

DIGITS = load_digits()


@pytest.fixture
def view(user):
    user.open("digits")
    return user.window.findChild(DigitsView)


def tiles_of(chart_view):
    return chart_view.chart.tiles(QtCanvas(QPainter()), chart_view.box)


def draw(user, pad, digit, size=0.5):
    """Draw a small digit in the top left corner."""
    square = pad.square
    for stroke in strokes_of(WAYS[digit][0]):
        places = [
            (square.topLeft() + QPointF(*each) * size * square.width()).toPoint() for each in stroke
        ]
        user.qtbot.mousePress(pad, LEFT, pos=places[0])
        for place in places[1:]:
            user.qtbot.mouseMove(pad, place)
        user.qtbot.mouseRelease(pad, LEFT, pos=places[-1])


def test_a_table_without_pixels_offers_digits_and_no_picture(user):
    user.show("Digits")
    assert not user.has("Weight images")
    with pytest.raises(InputError):
        user.window.views.figure_of(user.window.findChild(DigitsView))
    user.click("Open Digits")
    user.settle()
    assert user.session.table.name == "Digits"
    assert user.has("Weight images")


def test_nothing_is_scored_before_the_first_step(user, view):
    user.session.set(init="normal")
    user.settle()
    draw(user, view.pad, 3)
    assert (view.misclassified.chart.title, view.pad.chart.prediction) == ("Examples", None)
    user.click("Step")
    user.settle()
    assert tiles_of(view.misclassified)
    assert view.pad.chart.prediction


@pytest.mark.parametrize("multiclass", ["ovr", "softmax"])
def test_the_zero_has_blue_in_its_hole_and_orange_on_its_side(user, view, multiclass):
    user.session.set(multiclass=multiclass, max_steps=30)
    user.train_to_the_end()
    *classes, _key = tiles_of(view.weights)
    assert len(classes) == 10
    picture, box = view.weights.grab().toImage(), classes[0].box
    hole, side = (
        picture.pixelColor(
            round(box.left + x / 8 * box.width), round(box.top + 4.5 / 8 * box.height)
        )
        for x in (4.5, 1.5)
    )
    assert hole.blue() > hole.red() + 80
    assert side.red() > side.blue() + 20


def test_a_misclassified_test_row_comes_first_and_a_click_selects_it(user, view):
    user.session.set(max_steps=30)
    user.train_to_the_end()
    view.misclassified.repaint()
    first = tiles_of(view.misclassified)[0]
    user.qtbot.mouseClick(view.misclassified, LEFT, pos=QPointF(*first.box.centre).toPoint())
    (row,) = user.session.selection.rows
    np.testing.assert_array_equal(first.values * 16, DIGITS.images[row])
    problem, weights = user.session.problem, user.session.evaluation.model.coefficients
    assert problem.positions[row] >= problem.train.n_rows
    predicted = np.argmax(weights[:, 0] + weights[:, 1:] @ DIGITS.data[row])
    assert predicted != DIGITS.target[row]
    assert view.misclassified.targets[0].describe(0) == (
        f"Row {row + 1:,}: digit = {DIGITS.target[row]}, misclassified as digit = {predicted}"
    )


def test_small_drawings_are_recognised_and_cleared(user, view):
    user.session.set(multiclass="softmax", l2=10, max_steps=100)
    user.train_to_the_end()
    for digit in (0, 2, 6):
        draw(user, view.pad, digit)
        label, probabilities = view.pad.chart.prediction
        assert (label, probabilities.sum()) == (digit, pytest.approx(1))
        user.click("Clear")
        assert view.pad.chart.prediction is None


def test_two_classes_have_one_image_and_other_pixels_stay_blank(user, view):
    user.session.change(lambda setup: setup.with_features([27, 36]).with_classes((0, 1), None))
    user.session.set(max_steps=30)
    user.train_to_the_end()
    image, _key = tiles_of(view.weights)
    assert np.argwhere(image.values > 0).tolist() == [[3, 3], [4, 4]]
    assert "Only 2 of the 64 pixels" in view.caption.text()
    draw(user, view.pad, 1)
    assert view.pad.chart.prediction[0] == 1


def test_exported_pictures_hold_the_images(user, view):
    user.session.set(max_steps=30)
    user.train_to_the_end()
    draw(user, view.pad, 2)
    figure = Figure(view, [], view.explanation)
    n_tiles = sum(len(tiles_of(each)) for each in (view.weights, view.misclassified, view.pad))
    assert figure.as_file(".svg")().count(b"<image") == n_tiles
    assert figure.as_file(".pdf")().count(b"/Subtype /Image") >= n_tiles
    assert QImage.fromData(figure.as_file(".png")()).size() == figure.size * 3
