import numpy as np
import pytest
from PySide6 import __version_info__
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from logreg_core.settings import Settings
from tests.app.user import CTRL, LEFT, Key
from tests.examples import columns_of, noisy_classes, write_csv


@pytest.fixture
def own_file(tmp_path):
    random = np.random.default_rng(0)
    hours, sleep = random.uniform(0, 10, (2, 80)).round(2)
    passed = np.where(hours + random.normal(size=80) > 5, "yes", "no")
    columns = {
        "hours": hours,
        "sleep": sleep,
        "group": random.choice(list("abc"), 80),
        "passed": passed,
    }
    return write_csv(tmp_path / "exam.csv", columns)


def classes(user):
    user.settle()
    return user.snapshot.problem.classes.names


def test_each_way_of_choosing_classes(user):
    user.choose("Classes", "One against the rest")
    user.choose("Positive class", "versicolor")
    assert classes(user) == ("not versicolor", "versicolor")
    user.choose("Classes", "One against another")
    assert classes(user) == ("virginica", "versicolor")
    user.choose("Other class", "setosa")
    assert classes(user) == ("setosa", "versicolor")
    user.choose("Positive class", "setosa")
    assert classes(user) == ("versicolor", "setosa")
    assert len(user.snapshot.problem.table_rows) == 100
    user.choose("Classes", "All, one-vs-rest")
    assert classes(user) == ("setosa", "versicolor", "virginica")


def test_the_last_but_one_class_cannot_be_unticked(user):
    user.click("setosa")
    user.train_to_the_end()
    before = user.snapshot
    user.click("virginica")
    assert "needs two classes" in user.message
    assert user.control("virginica").isChecked()
    assert user.snapshot is before


@pytest.mark.parametrize(
    ("text", "cause"), [("0", "than 0"), ("-2", "than 0"), ("quick", '"quick"')]
)
def test_a_bad_alpha_is_explained_and_training_carries_on(user, text, cause):
    user.train_past(0)
    user.type("Learning rate α", text)
    assert cause in user.message
    assert user.control("Learning rate α").text() == "1"
    step = user.snapshot.step
    user.wait(lambda: user.snapshot.step > step)
    assert user.snapshot.rule.alpha == 1


def test_a_new_pair_starts_a_new_run_but_swapping_the_axes_does_not(user):
    user.click("Step")
    user.choose("Feature on the x axis", "petal width (cm)")
    user.settle()
    assert user.control("Feature on the y axis").currentText() == "petal length (cm)"
    assert user.snapshot.step == 1
    user.choose("Feature on the y axis", "sepal width (cm)")
    user.settle()
    assert user.snapshot.problem.term_names == ("intercept", "sepal width", "petal width")
    assert user.snapshot.step == 0


def test_chosen_features_make_the_plot_a_slice_with_rings_from_the_full_model(user, qtbot):
    user.click("Train on chosen features")
    features = user.control("Features")
    features.setCurrentRow(0)
    qtbot.keyClick(features, Key.Key_Space)
    qtbot.keyClick(user.dialog(), Key.Key_Return)
    user.train_to_the_end()
    problem = user.snapshot.problem
    assert problem.term_names[1:] == ("sepal width", "petal length", "petal width")
    assert "A slice of the model" in user.window.views.boundary.caption.text()
    assert user.has("Slice of sepal width")
    x = np.column_stack([np.ones(150), *(problem.values(feature) for feature in (1, 2, 3))])
    predicted = (x @ user.session.frame.main.evaluation.model.coefficients.T).argmax(axis=1)
    wrong = np.flatnonzero(predicted != problem.labels)
    assert user.window.views.boundary.plot.misclassified.tolist() == wrong.tolist() != []


def test_a_file_opens_from_the_menu_and_its_class_column_can_be_chosen(user, qtbot, own_file):
    user.menu("Open")
    user.give_file(own_file)
    assert classes(user) == ("no", "yes")
    user.train_to_the_end()
    assert user.session.frame.main.evaluation.train.accuracy > 0.85
    user.choose("Class column", "group")
    assert classes(user) == ("a", "b", "c")


def drag_enter(place, *how):
    # Qt 6.12 takes a QPointF and deprecates the QPoint that earlier versions need.
    return QDragEnterEvent(place if __version_info__ >= (6, 12) else place.toPoint(), *how)


def test_a_dropped_file_opens(user, own_file):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(str(own_file))])
    how = Qt.DropAction.CopyAction, content, LEFT, Qt.KeyboardModifier.NoModifier
    plot = user.window.views.boundary.plot.viewport()
    QApplication.sendEvent(plot, drag_enter(QPointF(200, 200), *how))
    QApplication.sendEvent(plot, QDropEvent(QPointF(200, 200), *how))
    assert classes(user) == ("no", "yes")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "Cannot open"),
        (b"", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\0", "an image"),
    ],
)
def test_a_bad_file_is_explained_and_the_work_stays(user, tmp_path, content, cause):
    user.click("Step")
    user.settle()
    before, path = user.snapshot, tmp_path / "data.csv"
    if content is not None:
        path.write_bytes(content)
    user.open(path)
    assert cause in user.message
    assert user.snapshot is before


def change_settings(user):
    for section in ("Scaling and test split", "Polynomial terms and L1"):
        user.click(section)
    for name, text in (("Test share", "0.5"), ("Learning rate α", "0.02")):
        user.type(name, text)
    user.type("Degree", "2")
    user.choose("Missing values", "Impute")
    user.settle()
    return Settings(test_share=0.5, alpha=0.02, degree=2, missing="fill")


def test_a_new_table_starts_from_the_defaults_and_a_kept_one_brings_its_own(user, tmp_path):
    change_settings(user)
    user.open(write_csv(tmp_path / "own.csv", columns_of(*noisy_classes(60))))
    assert user.snapshot.settings == Settings()
    user.set_step_limit("77")
    user.choose("Data", "Wine")
    user.settle()
    assert user.snapshot.settings == Settings()
    user.choose("Data", "own.csv")
    user.settle()
    assert user.snapshot.settings == Settings(max_steps=77)


def test_regenerating_a_shape_keeps_the_settings_and_another_shape_does_not(user):
    user.choose("Data", "Moons")
    user.settle()
    changed = change_settings(user)
    user.type("Number of rows", "90")
    user.settle()
    assert (user.snapshot.problem.table.n_rows, user.snapshot.settings) == (90, changed)
    user.choose("Data", "Circles")
    user.settle()
    assert user.snapshot.settings == Settings()


def test_reading_the_same_file_again_in_data_keeps_the_settings(user, tmp_path):
    user.open(write_csv(tmp_path / "own.csv", columns_of(*noisy_classes(60))))
    changed, table = change_settings(user), user.snapshot.problem.table
    user.press(Key.Key_D, CTRL)
    user.choose("Separator", "comma")
    user.settle()
    assert user.snapshot.problem.table is not table
    assert user.snapshot.settings == changed
