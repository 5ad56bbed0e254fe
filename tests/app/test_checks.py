"""Questions and data checks in the window."""

import zipfile
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtWidgets import QDialog, QPushButton

from logreg_core import InputError, reopen
from logreg_lab.headless import export
from tests.examples import write_csv

TRAPS = Path(__file__).parent.parent / "traps"
RANDOM = np.random.default_rng(0)
X, Z = RANDOM.normal(size=(2, 100)).round(2)
SICK, SMOKES = (X + RANDOM.normal(size=100) > 0.5).astype(int), RANDOM.integers(0, 2, 100)
TWO_CANDIDATES = {"smokes": SMOKES, "x": X, "z": Z, "sick": SICK}


def check_shown(user):
    return user.window.checks.text.text() if user.window.checks.isVisible() else ""


def test_a_doubtful_class_column_is_asked_for_and_one_click_goes_on(user, tmp_path):
    user.open(write_csv(tmp_path / "t.csv", TWO_CANDIDATES))
    assert user.session.table.name == "Iris"
    choices = user.dialog().findChildren(QPushButton, "choice")
    assert [each.accessibleName() for each in choices] == ["Predict sick", "Predict smokes"]
    assert choices[0].accessibleDescription() == f"0 in {100 - SICK.sum()} rows, 1 in {SICK.sum()}"
    user.answer("Predict sick")
    assert user.snapshot.problem.classes.column.name == "sick"
    assert "sick = 1 (positive)" in user.window.views.boundary.legend.accessibleDescription()
    user.show("Explain: Coefficients")
    assert user.control("Forest plot").chart.title.startswith("Odds ratios of sick = 1")


def test_cancelling_the_question_leaves_the_window_as_it_was(user, tmp_path):
    before = user.session.prepared
    user.open(write_csv(tmp_path / "t.csv", TWO_CANDIDATES))
    user.answer("Cancel")
    assert (user.session.prepared, user.message) == (before, "")


def test_a_number_is_cut_only_where_the_user_says(user, tmp_path):
    user.open(write_csv(tmp_path / "t.csv", {"x": X, "z": Z, "price": 100 + 10 * X}))
    user.type("Cut at", "1e6")
    assert not user.control("Cut").isEnabled()
    user.control("Cut at").setText("105")
    user.answer("Cut")
    assert user.snapshot.problem.classes.names == ("price < 105", "price ≥ 105")

    user.choose("Class column", "z")
    assert user.snapshot.problem.classes.column.name == "price"
    user.control("Cut at").setText("0")
    user.answer("Cut")
    assert user.snapshot.problem.classes.counts == (sum(Z < 0), sum(Z >= 0))


def test_a_picture_needs_the_class_column_named(qapp, tmp_path):
    path = str(write_csv(tmp_path / "t.csv", TWO_CANDIDATES))
    with pytest.raises(InputError, match="--target sick"):
        export(path, tmp_path / "p.png", None, False)
    export(path, tmp_path / "p.png", None, False, "sick")
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_unmistakable_counts_are_taken_and_one_click_goes_back(user):
    user.open(TRAPS / "frequency-counts.csv")
    assert sum(user.snapshot.problem.classes.counts) == 600
    user.answer("Treat each row as one case")
    user.settle()
    assert sum(user.snapshot.problem.classes.counts) == 12
    assert not [each for each in user.window.findChildren(QDialog) if each.isVisible()]


@pytest.mark.parametrize(
    ("answer", "cases"), [("Use it as counts", 600), ("Treat each row as one case", 12)]
)
def test_doubtful_counts_are_asked_about(user, tmp_path, answer, cases):
    text = (
        (TRAPS / "frequency-counts.csv")
        .read_text(encoding="utf-8")
        .replace("count,redeemed", "weight,outcome")
    )
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    user.open(tmp_path / "t.csv")
    assert user.session.table.name == "Iris"
    user.answer(answer)
    user.settle()
    assert sum(user.snapshot.problem.classes.counts) == cases


@pytest.mark.parametrize(
    ("name", "remedy", "rows"),
    [
        ("missing-9999", "Keep it as a value", (114, 120)),
        ("duplicates", "Keep one of each", (200, 40)),
        ("below-limit", "Read it as 1.25, half the limit", (95, 120)),
        ("region-NA", "Keep NA as a label", (84, 120)),
    ],
)
def test_a_checks_remedy_is_one_click(user, name, remedy, rows):
    def rows_with_every_feature():
        user.show("Explain: Overview")
        return len(user.window.explainer.explanation().problem.table_rows)

    user.open(TRAPS / f"{name}.csv")
    before = rows_with_every_feature()
    user.click(remedy)
    user.settle()
    assert (before, rows_with_every_feature()) == rows
    assert not user.has(remedy)


def test_a_category_and_its_reference_level_are_chosen_and_saved(user, tmp_path):
    rank = RANDOM.integers(1, 4, 100)
    user.open(write_csv(tmp_path / "t.csv", {"x": X, "rank": rank, "y": SICK}))
    user.click('Make "rank" a category')
    user.show("Explain: Overview")
    assert user.control("Model features").topLevelItem(1).text(1) == "vs 1"
    user.choose_for_feature("rank", "vs 3")
    user.settle()
    assert user.snapshot.problem.term_names == ("intercept", "x", "rank = 1", "rank = 2")
    user.menu("Save")
    user.give_file(tmp_path / "m.logreg")
    assert reopen(tmp_path / "m.logreg").problem.task == user.snapshot.problem.task
    user.click("Data workspace")
    assert user.control("Columns").model().index(1, 1).data().startswith("category")


def test_a_saved_file_keeps_no_text_of_erased_rows(user, tmp_path):
    town = ["Secretville", *["north", "south", "north"] * 33]
    visits = ["Private remark", *np.arange(99) % 4]
    labels = ["Hidden label", *SICK[1:]]
    source = write_csv(tmp_path / "t.csv", {"x": X, "town": town, "visits": visits, "y": labels})
    user.open(source)
    user.click("Hidden label")
    user.set_step_limit("5")
    user.session.set(missing="fill", test_share=0)
    user.session.change(lambda setup: setup.with_features(setup.usable_features))
    user.settle()
    assert "town = Secretville" in user.snapshot.problem.term_names
    user.window.editor.delete(np.array([0]))
    user.train_to_the_end()
    user.menu("Save")
    user.give_file(tmp_path / "m.logreg")
    with zipfile.ZipFile(tmp_path / "m.logreg") as archive:
        contents = b"".join(map(archive.read, archive.namelist()))
    assert [word for word in (b"Secret", b"Private", b"Hidden") if word in contents] == []
    np.testing.assert_array_equal(reopen(tmp_path / "m.logreg").snapshot.theta, user.snapshot.theta)
