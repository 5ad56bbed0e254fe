import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QTextDocument
from PySide6.QtWidgets import QLabel, QMenu

import logreg_lab.state.opening
from logreg_lab.main_window import MainWindow
from logreg_lab.views.columns import KIND, ROLE
from logreg_lab.workspaces.explain import EXPLAIN_TITLES
from tests.app.user import MAIN_VIEWS, Key
from tests.examples import columns_of, noisy_classes, write_csv

CONTROL = Qt.KeyboardModifier.ControlModifier
RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=300).round(3)
Y = np.where(X + 0.3 * RANDOM.normal(size=300) > 0, "yes", "no")
AWKWARD = {
    "one feature": {"x": X, "y": Y},
    "only categories": {
        "a": np.where(X > 0, "u", "v"),
        "b": RANDOM.choice(list("pqr"), 300),
        "y": Y,
    },
    "a class of one row": {"x": X, "z": X[::-1], "y": ["odd", *Y[1:-30], *["other"] * 30]},
    "a 3% minority": {"x": X, "z": X[::-1], "y": np.quantile(X, 0.97) < X},
}


@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_tables_train_and_draw_a_boundary_in_every_view(user, tmp_path, kind):
    user.set_step_limit("500")
    user.open(write_csv(tmp_path / "t.csv", AWKWARD[kind]))
    user.train_to_the_end()
    plot = user.window.views.boundary.plot
    assert len(plot.visible_points.rows) == 300
    assert len(plot.boundary_lines.boundary) > 0
    assert len(plot.misclassified) < (70 if "odd" in AWKWARD[kind]["y"] else 40)
    for view in MAIN_VIEWS:
        user.menu(view)
        user.settle()
        user.window.grab()


def test_a_pasted_table_opens_with_a_summary(user):
    QGuiApplication.clipboard().setText(
        "id\tx\ty\n" + "".join(f"{n}\t{X[n]}\t{Y[n]}\n" for n in range(30))
    )
    user.press(Key.Key_V, CONTROL)
    user.settle()
    assert user.message == 'Pasted table: 30 rows and 1 feature, to predict "y". Left out: "id".'
    for name in ("Iris", "Pasted table"):
        user.choose("Data", name)
        user.settle()
    assert user.session.table.n_rows == 30


def test_data_changes_kinds_and_roles(user, tmp_path):
    user.open(
        write_csv(tmp_path / "t.csv", {"x": X, "rank": np.arange(300) % 3, "z": X[::-1], "y": Y})
    )
    user.click("Review this file")
    user.choose_for_column(1, KIND, "category")
    user.choose_for_column(2, ROLE, "ignored")
    assert user.snapshot.problem.term_names == ("intercept", "x", "rank = 1", "rank = 2")


def test_an_ambiguous_file_is_mended_in_data(user, tmp_path):
    path = tmp_path / "t.tsv"
    path.write_text("pay\tchurn\n" + "1,200\tyes\n3,400\tno\n" * 5, encoding="utf-8")
    user.open(path)
    assert "could mean 1200 or 1.200" in user.message
    user.click("Review this file")
    user.settle()
    assert "1,200" in user.control("The file as written").toPlainText()
    assert user.session.table.name == "Iris"
    user.choose("Decimal mark", "point")
    user.settle()
    assert user.session.table.columns[0].mean == 2300


def test_a_number_column_becomes_the_class_by_a_cut(user, tmp_path):
    user.open(write_csv(tmp_path / "t.csv", {"x": X, "z": X[::-1], "quality": np.arange(300) % 10}))
    user.click("Cut in two")
    user.type("Cut value", "7")
    user.settle()
    assert user.snapshot.problem.classes.names == ("quality < 7", "quality ≥ 7")


def test_a_slow_load_can_be_cancelled_and_training_goes_on_meanwhile(user, tmp_path, monkeypatch):
    release, read = threading.Event(), logreg_lab.state.opening.read
    monkeypatch.setattr(
        logreg_lab.state.opening, "read", lambda *a, **k: release.wait(30) and read(*a, **k)
    )
    user.train_past(0)
    user.session.opener.open(write_csv(tmp_path / "t.csv", AWKWARD["one feature"]))
    user.wait(user.window.progress.isVisible)
    step = user.snapshot.step
    user.wait(lambda: user.snapshot.step > step)
    user.click("Cancel")
    release.set()
    user.wait(user.window.progress.isHidden)
    assert (user.snapshot.problem.table.name, user.session.activity) == ("Iris", "training")


def test_recent_files_are_listed_but_not_loaded_at_start_up(user, qtbot, tmp_path):
    user.open(write_csv(tmp_path / "R&D.csv", AWKWARD["one feature"]))
    user.window.close()
    window = MainWindow()
    qtbot.addWidget(window)
    assert window.session.table.name == "Iris"
    (recent,) = [each for each in window.findChildren(QMenu) if each.title() == "Open &recent"]
    recent.aboutToShow.emit()
    assert recent.actions()[0].iconText().startswith("R&D.csv")
    recent.actions()[0].trigger()
    user.wait(lambda: window.session.table.name == "R&D.csv")


def test_a_generated_table_follows_its_size_and_noise(user):
    user.choose("Data", "Circles")
    user.settle()
    user.type("Number of rows", "50")
    user.settle()
    user.type("Noise", "0")
    user.settle()
    x1, x2, _ = user.session.table.columns
    assert sorted(np.hypot(x1.values, x2.values).round(3)) == [0.5] * 25 + [1.4] * 25


def test_big_data_is_drawn_as_density_until_zoomed_and_trains_on_every_row(user, qtbot, tmp_path):
    features, labels = noisy_classes(40_000, 2)
    user.open(write_csv(tmp_path / "t.csv", columns_of(features.round(4), labels)))
    plot = user.window.views.boundary.plot
    assert plot.visible_points.density is not None
    assert user.snapshot.problem.train.n_rows == 32_000
    for _ in range(12):
        qtbot.keyClick(plot, Key.Key_Plus)
    user.settle()
    assert plot.visible_points.density is None
    assert len(plot.visible_points.rows) > 100


def plain(markup):
    document = QTextDocument()
    document.setHtml(markup)
    return document.toPlainText()


def test_names_that_look_like_markup_show_as_typed(user, tmp_path):
    labels = np.where(Y == "yes", "<=50K", "R&D")
    user.open(write_csv(tmp_path / "&lt;i&gt;.csv", {"<b>": X, "A&B": X[::-1], "<u>y": labels}))
    user.click("Step")
    user.settle()
    window = user.window
    assert window.views.boundary.legend.accessibleDescription().count("<=50K") == 1
    assert "R&D (positive)" in window.views.boundary.legend.accessibleDescription()
    axes = [window.views.boundary.plot.axes[side] for side in ("bottom", "left")]
    assert [axis.label.toPlainText().strip() for axis in axes] == ["<b>", "A&B"]
    assert user.control("R&D").shortcut().isEmpty()
    assert plain(user.control("<=50K").toolTip()) == "Untick to leave out <=50K"
    user.show("Equation")
    assert "·<b>" in window.views.view("weights").equations.lines[0].text()
    assert user.message.startswith('&lt;i&gt;.csv: 300 rows and 2 features, to predict "<u>y"')

    user.menu("All pairs")
    for title in ("Data workspace", *(f"Explain: {each}" for each in EXPLAIN_TITLES.values())):
        user.show(title)
    assert (
        plain(window.views.view("all-pairs").panels[0].title.toolTip()) == "Enlarge <b> against A&B"
    )
    guessing = [
        each for each in window.findChildren(QLabel) if each.textFormat() == Qt.TextFormat.AutoText
    ]
    assert [each.text() for each in guessing if each.text()] == []
