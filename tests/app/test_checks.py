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
    user.show("Statistics")
    assert user.control("Statistics of").currentText() == "sick = 1 against sick = 0"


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


def test_a_table_of_counts_stops_until_the_user_says_that_it_is_not_one(user):
    user.open(TRAPS / "frequency-counts.csv")
    assert user.session.table.name == "Iris"
    user.answer("Treat each row as one case")
    user.answer("Predict redeemed")
    user.settle()
    assert user.snapshot.problem.table.n_rows == 12
    assert not [each for each in user.window.findChildren(QDialog) if each.isVisible()]


def test_a_leak_is_named_and_left_out_before_a_penalty_is_offered(user):
    assert check_shown(user) == ""
    user.open(TRAPS / "leak.csv")
    assert check_shown(user).startswith('"refund" alone separates yes from no in all 120 rows.')
    user.click("Dismiss this check")
    user.choose("Feature on the y axis", "refund")
    user.train_to_the_end()
    offers = [each for each in user.window.status.findChildren(QPushButton) if each.isVisible()]
    assert [each.text() for each in offers][:2] == ['Leave out "refund"', "Add a penalty"]
    user.click('Leave out "refund"')
    user.settle()
    assert user.snapshot.problem.term_names == ("intercept", "age", "dose")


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
        user.show("Statistics")
        if user.has("Use all features"):
            user.click("Use all features")
            user.settle()
        return len(user.snapshot.problem.table_rows)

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
    user.show("Statistics")
    assert user.control("Reference level").currentText() == "1"
    user.choose("Reference level", "3")
    user.settle()
    assert user.snapshot.problem.term_names == ("intercept", "x", "rank = 1", "rank = 2")
    user.menu("Save")
    user.give_file(tmp_path / "m.logreg")
    assert reopen(tmp_path / "m.logreg").problem.task == user.snapshot.problem.task
    user.click("Review")
    assert user.control("Preview").model().index(0, 1).data().startswith("category")


def test_a_saved_file_keeps_no_text_of_erased_rows(user, tmp_path):
    town = ["Secretville", *["north", "south", "north"] * 33]
    visits = ["Private remark", *np.arange(99) % 4]
    labels = ["Hidden label", *SICK[1:]]
    source = write_csv(tmp_path / "t.csv", {"x": X, "town": town, "visits": visits, "y": labels})
    user.open(source)
    user.click("Hidden label")
    user.type("Step limit", "5")
    user.session.set(missing="fill", test_share=0)
    user.show("Statistics")
    user.click("Use all features")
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
