import re
import zipfile

import pytest
from PySide6.QtWidgets import QLabel

from logreg_core.checker import GradientRace
from logreg_lab.views.check import CheckView
from logreg_lab.views.code import CodeView
from tests.student_code import endless, living, source, write

FLIPPED = source(gradient="X.T @ (y - h) / m")


def value_of(view, code):
    pairs = zip(view.listing.lines, view.listing.values, strict=False)
    return next((values[0] for line, values in pairs if code in line.text), "")


def words(view):
    return " ".join(each.text() for each in view.findChildren(QLabel) if each.isVisible())


def costs(view):
    """The user's cost and ours, as the legend gives them."""
    return [float(text.split()[-1]) for text, _ in view.chart.chart.legend]


def pick(user, path):
    user.show("Check my code")
    user.click("Choose my file")
    user.give_file(path)
    return user.window.findChild(CheckView)


def wait_for_race(user, view):
    user.wait(lambda: isinstance(view.code.race, GradientRace) and view.code.is_race_current)
    user.wait(lambda: view.chart.chart)


def step(user, times=1):
    for _ in range(times):
        user.click("Step")
        user.settle()


def test_the_code_shows_each_step_and_follows_the_settings(user):
    user.show("Code")
    view = user.window.findChild(CodeView)
    assert len(view.listing.lines) <= 20
    assert value_of(view, "np.exp(-z)") == "[0.5, 0.5, 0.5, …]"
    promised = [float(each) for each in re.findall(r"-?[\d.]+", value_of(view, "theta - step"))]
    step(user)
    assert promised == pytest.approx(user.snapshot.theta[-1][:3], rel=5e-3)
    assert "Step 1 to 2" in words(view)

    user.choose("Code of", "setosa")
    assert value_of(view, "def gradient_descent").count(f"{user.snapshot.theta[0, 1]:.4g}") == 1
    user.open("penguins")
    assert "Step 0 to 1" in words(view)


def test_a_gradient_races_ours_along_the_timeline_and_again_when_saved(user, tmp_path):
    path = write(tmp_path, FLIPPED)
    view = pick(user, path)
    wait_for_race(user, view)
    user.wait(lambda: "flipped sign" in words(view))
    assert costs(view) == [0.6931, 0.6931]
    step(user, 3)
    yours, ours = costs(view)
    assert ours == pytest.approx(user.snapshot.costs[-1], abs=1e-4)
    assert yours > 0.7

    write(tmp_path, source(), "swap").replace(path)  # as many editors save
    user.wait(lambda: "Right" in words(view))
    wait_for_race(user, view)
    assert costs(view) == [ours, ours]

    user.click("Reset")
    user.type("Learning rate α", "0.2")
    step(user)
    wait_for_race(user, view)
    assert costs(view) == pytest.approx([user.snapshot.costs[-1]] * 2, abs=1e-4)

    write(tmp_path, source(gradient="<b>"))
    user.wait(lambda: "line 11 (`return <b>`)" in words(view))
    assert view.chart.chart is None


def test_a_starter_file_is_saved_and_checked(user, tmp_path):
    user.show("Check my code")
    view = user.window.findChild(CheckView)
    assert "gradient(theta, X, y)" in words(view)
    user.click("Save a starter file")
    user.give_file(tmp_path / "start")
    user.wait(lambda: "cost is not written yet" in words(view))
    assert "def cost(theta, X, y)" in (tmp_path / "start.py").read_text(encoding="utf-8")


@pytest.mark.parametrize("way", ["Stop watching", "closing"])
def test_an_endless_loop_leaves_the_window_working_and_can_be_ended(user, tmp_path, way):
    path, pids = write(tmp_path, source()), tmp_path / "pids"
    view = pick(user, path)
    write(tmp_path, endless(pids))
    user.wait(pids.exists)
    user.click("Step")
    user.wait(lambda: user.snapshot.step == 1)
    assert "Checking…" in words(view)
    if way == "closing":
        user.window.close_without_asking()
    else:
        user.click(way)
        assert user.has("Choose my file")
    user.wait(lambda: not living(pids))
    assert "stopped after" not in words(view)


def test_an_experiment_holds_neither_the_code_nor_its_path(user, tmp_path):
    pick(user, write(tmp_path, source(), "homework.py"))
    step(user)
    user.menu("Save as")
    user.give_file(tmp_path / "run.logreg")
    user.wait(lambda: (tmp_path / "run.logreg").exists())
    with zipfile.ZipFile(tmp_path / "run.logreg") as saved:
        contents = b"".join(map(saved.read, saved.namelist()))
    assert b"homework" not in contents
    assert b"logaddexp" not in contents
