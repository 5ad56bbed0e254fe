import csv
import shutil
import subprocess
import sys
import threading
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QApplication

import logreg_lab.state.document
from logreg_core import fit
from logreg_core.project.files import atomic_write
from logreg_lab.export_commands import GifExportDialog
from tests.app.user import CTRL, Key
from tests.examples import columns_of, noisy_classes, write_csv


def add_a_point(user):
    user.press(Key.Key_A)
    user.settle()
    user.click_on(user.window.views.boundary.plot, (100, 100))
    user.settle()


def test_all_the_work_comes_back_in_another_window_without_the_source(launch, tmp_path):
    columns = {"name": [f"person {n}" for n in range(60)], **columns_of(*noisy_classes(60))}
    source = write_csv(tmp_path / "own.csv", columns)
    user = launch()
    user.open(source)
    user.click("Train on this pair")
    user.train_for(20)
    user.click("Pin run")
    add_a_point(user)
    user.wait(lambda: user.session.activity == "finished")
    user.set_step_limit("50")
    user.type("Learning rate α", "0.3")
    user.train_to_the_end()
    user.show("Landscape")
    before, pinned = user.snapshot, user.session.pins.kept[0].snapshot
    user.press(Key.Key_S, CTRL)
    user.give_file(tmp_path / "work.logreg")
    assert 'without the ignored column "name"' in user.message
    assert user.window.close()
    source.unlink()

    other = launch()
    other.press(Key.Key_O, CTRL)
    other.give_file(tmp_path / "work.logreg")
    after = other.snapshot
    np.testing.assert_array_equal(after.theta, before.theta)
    np.testing.assert_array_equal(after.curves[0].cost, before.curves[0].cost)
    np.testing.assert_array_equal(other.session.pins.kept[0].snapshot.theta, pinned.theta)
    assert (after.changes, after.problem.table.n_rows) == (before.changes, 61)
    assert other.window.views.view("landscape").isVisible()
    other.session.trainer.seek(7)
    other.settle()
    np.testing.assert_array_equal(other.snapshot.theta[0], before.path(0, [0, 1, 2])[7])
    other.choose("Feature on the y axis", "x3")
    other.train_for(5)


def test_closing_with_unsaved_points_asks_even_when_other_data_is_on_show(user, tmp_path):
    add_a_point(user)
    user.choose("Data", "Wine")
    user.settle()
    user.press(Key.Key_Q, CTRL)
    user.answer("Cancel")
    assert user.window.isVisible()
    user.window.close()
    user.answer("Save")
    user.give_file(tmp_path / "kept")
    user.wait(lambda: not user.window.isVisible())
    assert (tmp_path / "kept.logreg").exists()


def test_a_copy_is_offered_after_a_crash_but_not_after_a_clean_exit_or_while_in_use(
    launch, tmp_path
):
    first = launch()
    add_a_point(first)
    first.window.recovery.autosave()
    first.settle()
    (copy,) = tmp_path.rglob("*.logreg")
    assert first.window.recovery.claim_orphaned_copy() is None
    beside = launch()
    assert beside.window.recovery.claim_orphaned_copy() is None
    beside.window.close()
    shutil.copy(copy, tmp_path / "crashed")
    first.window.close()
    first.answer("Discard")
    assert list(copy.parent.iterdir()) == []

    shutil.move(tmp_path / "crashed", copy)
    second = launch()
    second.answer("Restore")
    assert second.session.table.n_rows == 151
    assert second.window.document.unsaved == ["edited points"]


def test_a_damaged_file_is_refused_and_the_work_stays(user, tmp_path):
    user.train_for(9)
    (tmp_path / "bad.logreg").write_bytes(b"PK\3\4 nothing")
    user.window.files.open(tmp_path / "bad.logreg")
    user.settle()
    assert ("damaged" in user.message, user.snapshot.step) == (True, 9)


def test_the_layout_and_theme_are_remembered(launch):
    first = launch(size=(790, 610))
    first.window.views.setSizes([300, 460])
    first.menu("Dark theme")
    height, sizes = first.window.height(), first.window.views.sizes()
    first.window.close()
    second = launch(size=None).window
    assert (second.height(), second.views.sizes()) == (height, sizes)
    assert second.palette().window().color().lightness() < 60


def test_pictures_keep_the_users_text_as_text_and_replace_only_after_asking(user, tmp_path):
    values, labels = noisy_classes(40, 2)
    names = np.array(["<script>x</script>", "R&D"])[labels]
    user.open(
        write_csv(tmp_path / "own.csv", {"<b>a": values[:, 0], "b": values[:, 1], "y": names})
    )
    user.train_for(20)
    for name in ("plot.svg", "plot.pdf", "plot"):
        user.press(Key.Key_E, CTRL)
        user.give_file(tmp_path / name)
    drawing = ElementTree.parse(tmp_path / "plot.svg")
    words = "".join(drawing.getroot().itertext()).replace("\n", "")
    assert all(each in words for each in ("<b>a", "<script>x</script>", "R&D (positive)"))
    assert not [each for each in drawing.iter() if each.tag.endswith("script")]
    assert (tmp_path / "plot.pdf").read_bytes().startswith(b"%PDF")
    with Image.open(tmp_path / "plot.png") as picture:
        assert (0, 114, 178) in [colour for _, colour in picture.convert("RGB").getcolors(10**7)]

    before = (tmp_path / "plot.png").read_bytes()
    for answer in ("Cancel", "Replace"):
        assert (tmp_path / "plot.png").read_bytes() == before
        user.menu("Cost plot as a picture")
        user.give_file(tmp_path / "plot.png")
        user.answer(answer)
    assert (tmp_path / "plot.png").read_bytes() != before
    user.menu("Copy this view")
    assert (
        QGuiApplication.clipboard().image().size().expandedTo(QSize(1000, 1000))
        == QGuiApplication.clipboard().image().size()
    )


def test_predictions_go_to_a_new_file_and_never_over_the_source_or_the_rows_scored(user, tmp_path):
    source = write_csv(tmp_path / "own.csv", columns_of(*noisy_classes(40, 2)))
    written, new = source.read_bytes(), tmp_path / "new.csv"
    new.write_text("x2,x1\n1,2\n,3\n")
    user.open(source)
    user.train_for(20)
    for target in (source, new, tmp_path / "out.csv"):
        user.menu("Predictions for a new file")
        user.give_file(new)
        user.settle()
        user.click("Save")
        user.give_file(target)
        assert ("where the data came from" in user.message) == (target.name != "out.csv")
    assert "1 row of 2 got no prediction" in user.message
    notes = [
        row["note"]
        for row in csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8").splitlines())
    ]
    assert (notes, source.read_bytes()) == (["", "no value for x2"], written)


@pytest.mark.parametrize("cancel", [False, True])
def test_the_gif_goes_through_the_run_and_leaves_it_where_it_was(user, tmp_path, cancel):
    user.train_for(6)
    user.press(Key.Key_Left, CTRL)
    user.settle()
    user.menu("The run as a GIF")
    escaped = []

    def escape_at_step_1():  # on every tick, since polling can miss so short a step
        if cancel and not escaped and user.snapshot.step == 1:
            escaped.append(True)
            user.qtbot.keyClick(user.dialog(), Key.Key_Escape)

    user.session.jobs.ticked.connect(escape_at_step_1)
    user.give_file(tmp_path / "run.gif")
    user.wait(lambda: escaped or "Wrote" in user.message)
    user.settle()
    assert (user.snapshot.step, (tmp_path / "run.gif").exists()) == (5, not cancel)
    if not cancel:
        with Image.open(tmp_path / "run.gif") as gif:
            assert gif.n_frames == 7


def test_the_plots_keep_their_size_through_a_gif(user, tmp_path):
    plot, sizes = user.window.views.boundary.plot, set()
    before = plot.height()
    user.train_for(6)
    user.click("Details")
    user.wait(lambda: plot.height() < before)  # the status has a line for each model
    user.menu("The run as a GIF")
    user.session.frame_changed.connect(lambda: user.message or sizes.add(plot.size().toTuple()))
    user.give_file(tmp_path / "run.gif")
    user.wait(lambda: "Wrote" in user.message)
    assert len(sizes) == 1
    user.click("Reset")
    user.session.notify(None)
    user.wait(lambda: plot.height() == before)


def test_the_command_trains_and_exports_with_no_screen_and_needs_force_to_replace(tmp_path):
    out = tmp_path / "cost.svg"
    command = [
        sys.executable,
        "-m",
        "logreg_lab.launch",
        "moons",
        "--export",
        str(out),
        "--view",
        "cost",
    ]
    assert subprocess.run(command, capture_output=True).returncode == 0
    assert "Moons, step 0" not in out.read_text(encoding="utf-8")
    assert "The cost at each step" in out.read_text(encoding="utf-8")
    assert 'font-family=", ' not in out.read_text(encoding="utf-8")  # with no font, text is boxes
    again = subprocess.run(command, capture_output=True, text=True)
    assert (again.returncode, "--force" in again.stderr, again.stderr.count("\n")) == (2, True, 1)


def test_save_does_not_put_a_lesson_or_other_data_in_the_file_that_was_open(user, tmp_path):
    user.train_for(5)
    user.press(Key.Key_S, CTRL)
    user.give_file(path := tmp_path / "mine.logreg")
    written = path.read_bytes()
    user.menu("Why scale")
    user.press(Key.Key_S, CTRL)
    user.give_file(tmp_path / "other.logreg")
    assert path.read_bytes() == written


def test_save_asks_before_it_replaces_what_another_window_saved(user, tmp_path):
    user.press(Key.Key_S, CTRL)
    user.give_file(path := tmp_path / "mine.logreg")
    user.wait(lambda: user.window.document.path == path)
    path.write_bytes(b"theirs")
    user.press(Key.Key_S, CTRL)
    user.answer("Cancel")
    assert path.read_bytes() == b"theirs"


def test_a_race_that_was_saved_half_way_goes_on(user, tmp_path):
    user.show("Runs")
    user.click("Race α")
    user.wait(lambda: user.session.frame and user.snapshot.step > 1)
    user.press(Key.Key_S, CTRL)
    user.give_file(tmp_path / "race.logreg")
    user.window.files.open(tmp_path / "race.logreg")
    user.settle()
    user.train_for(90)
    slow = fit("iris", features=[3, 4], alpha=0.01, max_steps=90).snapshot.theta
    np.testing.assert_array_equal(user.session.frame.rivals["α 0.01"].snapshot.theta, slow)


def test_a_gif_cancelled_while_its_last_picture_is_drawn_is_not_written(
    user, tmp_path, monkeypatch
):
    def press_escape_at_the_end(dialog, draw=GifExportDialog._picture):  # noqa: SLF001
        dialog.forceShow()  # as Qt does in a longer run, and only then does it handle events
        if user.snapshot.step == 3:
            escape = QKeyEvent(QKeyEvent.Type.KeyPress, Key.Key_Escape, Qt.KeyboardModifier(0))
            QApplication.postEvent(dialog, escape)
        return draw(dialog)

    monkeypatch.setattr(GifExportDialog, "_picture", press_escape_at_the_end)
    user.train_for(3)
    user.menu("The run as a GIF")
    user.give_file(tmp_path / "run.gif")
    user.wait(lambda: not QApplication.activeModalWidget() and user.session.is_settled)
    user.window.close()  # which waits for every worker
    assert not (tmp_path / "run.gif").exists()


def test_the_predict_tab_scores_a_file_and_proposes_its_name(user, tmp_path):
    (rows := tmp_path / "new.csv").write_text("petal length,petal width\n1.4,0.2\n6,2.3\n")
    user.show("Predict")
    user.click("Score a file")
    assert "jump to the optimum" in user.message
    user.train_for(500)
    user.click("Score a file")
    user.give_file(rows)
    user.settle()
    user.click("Save")
    assert user.dialog().selectedFiles()[0].endswith("new predictions.csv")
    user.give_file(out := tmp_path / "out.csv")
    user.wait(out.exists)
    assert ["setosa" in line for line in out.read_text(encoding="utf-8").splitlines()[1:]] == [
        True,
        False,
    ]


@pytest.mark.parametrize("killed", ["work.logreg", "other.logreg"])
def test_a_save_deletes_the_draft_of_a_killed_save_but_not_of_one_in_progress(
    user, tmp_path, killed
):
    program = """
import os, pathlib, sys
from logreg_core.project.files import atomic_write
with atomic_write(pathlib.Path(sys.argv[1])) as file:
    os._exit(9)
"""
    (folder := tmp_path / "files").mkdir()
    (unrelated := folder / ".film.mp4.0123abcd.part").touch()
    with atomic_write(path := folder / "work.logreg") as in_progress:
        subprocess.run([sys.executable, "-c", program, folder / killed])
        assert len(list(folder.iterdir())) == 3
        user.press(Key.Key_S, CTRL)
        user.give_file(path)
        in_progress.write(b"theirs")
    assert ({*folder.iterdir()}, path.read_bytes()) == ({path, unrelated}, b"theirs")


def save_as(user, path):
    user.press(Key.Key_S, CTRL)
    user.give_file(path)
    return path


def test_unsaved_pins_are_asked_about_and_saved_ones_are_not(user, tmp_path):
    path = save_as(user, tmp_path / "work.logreg")
    user.train_for(5)
    user.click("Pin run")
    for leave in (user.window.close, lambda: user.window.files.open(path)):
        leave()
        assert user.dialog().text() == "Your pinned runs are not saved."
        user.answer("Cancel")
    user.window.files.open(path)
    user.answer("Save")
    assert [pin.snapshot.step for pin in user.session.pins.others] == [5]
    assert user.window.close()


def test_pins_come_back_after_a_crash(launch, tmp_path):
    first = launch()
    first.train_for(5)
    first.click("Pin run")
    first.choose("Data", "Wine")
    first.settle()
    first.window.recovery.autosave()
    first.settle()
    (copy,) = tmp_path.rglob("*.logreg")
    left_behind = copy.read_bytes()
    first.window.close_without_asking()
    copy.write_bytes(left_behind)
    second = launch()
    second.answer("Restore")
    assert [pin.snapshot.step for pin in second.session.pins.others] == [5]
    assert second.window.document.unsaved == ["pinned runs"]


def hold_up(monkeypatch, name):
    """Make the document's function of that name wait for the event that is returned."""
    release, function = threading.Event(), getattr(logreg_lab.state.document, name)
    monkeypatch.setattr(
        logreg_lab.state.document, name, lambda *a: release.wait(30) and function(*a)
    )
    return release


@pytest.mark.parametrize(("answer", "rows"), [("Cancel", 151), ("Save", 151), ("Discard", 150)])
def test_a_point_added_while_an_experiment_loads_is_asked_about(
    user, tmp_path, monkeypatch, answer, rows
):
    path = save_as(user, tmp_path / "work.logreg")
    release = hold_up(monkeypatch, "open_experiment")
    user.press(Key.Key_A)
    user.window.files.open(path)
    user.click_on(user.window.views.boundary.plot, (100, 100))
    release.set()
    user.answer(answer)
    assert user.session.table.n_rows == rows


def test_a_pin_made_while_saving_on_the_way_out_is_asked_about(user, tmp_path, monkeypatch):
    save_as(user, tmp_path / "work.logreg")
    add_a_point(user)
    release = hold_up(monkeypatch, "save_experiment")
    user.window.close()
    user.click("Save")
    user.wait(lambda: user.window.document.is_saving)
    user.click("Pin run")
    release.set()
    user.answer("Cancel")
    assert user.window.isVisible()
