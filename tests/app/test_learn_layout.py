"""The first screen, the status sentence, two views at once, and small screens."""

import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import QAbstractButton, QApplication

from logreg_lab.workspaces.learn import VIEW_TITLES
from tests.app.user import CTRL, Key
from tests.examples import columns_of, noisy_classes, write_csv


def test_the_first_run_has_no_scores_before_it_and_one_sentence_after(user):
    results = user.window.views.results
    assert (results.accuracy.isVisible(), results.confusion.chart) == (False, None)
    assert not user.has("Details")
    user.train_to_the_end()
    assert user.window.status.text == "Finished: 28 of 30 test flowers correct."
    assert (results.accuracy.text(), results.confusion.chart.counts.trace()) == ("93.3%", 28)
    assert not user.has("Add a penalty")
    user.click("Details")
    assert (len(user.window.status.text.splitlines()), user.has("Add a penalty")) == (4, True)


@pytest.mark.parametrize(
    ("settings", "words", "remedy"),
    [
        ({"alpha": 1000, "max_steps": 500}, "Training is unstable", "Lower α to 1"),
        ({"alpha": 1e-4, "max_steps": 500}, "Stopped without converging", "Raise α to 1"),
    ],
)
def test_a_real_problem_is_in_the_sentence_itself_with_its_remedy(user, settings, words, remedy):
    user.click("setosa")
    user.session.set(**settings)
    user.train_to_the_end()
    assert words in user.summary
    assert user.has(remedy)


def test_the_sentence_names_separation_underfitting_and_overfitting(user):
    user.click("virginica")
    user.train_to_the_end()
    assert "20 of 20 test flowers correct, but the training rows are separable" in user.summary
    user.menu("Why versicolor needs a curve")
    user.train_to_the_end()
    assert "no better than predicting the majority class" in user.summary
    user.menu("Overfitting and the penalty")
    user.train_to_the_end()
    assert "against 100% in training, which suggests overfitting" in user.summary


def test_any_view_can_be_beside_any_other_and_both_follow_the_run(user):
    views = user.window.views
    user.click("setosa")
    user.click("Second view")
    assert views.shown_keys == ("boundary", "landscape")
    user.train_for(20)
    user.click_on(user.view("landscape").plot, (60, 60))
    user.settle()
    moved = user.view("landscape").plot.marks.path[-1]
    assert moved.tolist() == views.boundary.plot.layers.model.theta[0, 1:].tolist()

    user.click("Second view: menu")
    user.choose_from_popup("Boundary")
    assert views.shown_keys == ("landscape", "boundary")
    user.click("View: menu")
    user.choose_from_popup("ROC")
    user.click("Close second view")
    QApplication.processEvents()
    assert (views.shown_keys, views.boundary.isVisible()) == (("roc", ""), False)
    assert user.view("roc").plot.width() > 600


def test_two_views_are_saved(launch, tmp_path):
    user = launch()
    user.window.views.show_views("odds", "likelihood")
    user.click("Least squares")
    user.press(Key.Key_S, CTRL)
    user.give_file(path := tmp_path / "two.logreg")
    other = launch()
    other.window.files.open(path)
    other.settle()
    assert other.window.views.shown_keys == ("odds", "likelihood")
    assert not other.control("Least squares").isChecked()


@pytest.mark.parametrize("size", [(1024, 740), (720, 420)])
def test_the_window_fits_a_small_screen_with_every_view(launch, tmp_path, size):
    user = launch(size)
    write_csv(path := tmp_path / "ten.csv", columns_of(*noisy_classes(300, 4, 10)))
    user.open(path)
    user.click("Dismiss")
    user.session.set(max_steps=5)
    user.session.trainer.play(True)
    user.wait(lambda: user.session.activity == "finished")
    for key in (*VIEW_TITLES, "overview", "performance"):
        user.window.workspaces.show_tab(key)
        user.settle()
        assert user.window.size().toTuple() == size, key
    user.show("Data workspace")
    assert user.window.size().toTuple() == size
    user.show("Learn workspace")
    buttons = [b for b in user.window.toolbar.findChildren(QAbstractButton) if b.isVisible()]
    places = [QRect(each.mapTo(user.window, QPoint()), each.size()) for each in buttons]
    assert all(
        each.width() >= each.sizeHint().width()
        for each in buttons
        if each.objectName() != "primary"
    )
    assert not any(a.intersects(b) for n, a in enumerate(places) for b in places[:n])


def test_a_confusion_matrix_of_ten_classes_shows_all_its_cells(user, tmp_path):
    write_csv(path := tmp_path / "ten.csv", columns_of(*noisy_classes(300, 4, 10)))
    user.open(path)
    user.train_for(5)
    matrix = user.window.views.results.confusion
    matrix.repaint()
    (cells,) = matrix.targets
    pixels = cells.pixels * matrix.zoom
    assert len(pixels) == 100
    assert ((pixels > 0) & (pixels < matrix.size().toTuple())).all()
    assert matrix.zoom > 0.7
