import json
import re
import shutil
import subprocess
import sys

import pytest
from PySide6.QtWidgets import QFileDialog, QLineEdit

from logreg_core.project import Experiment, lesson_from, save_experiment
from tests.app.user import Key

SCRIPT = "<script>"
MARKUP = "</script><script>document.title='run'</script> <img src=x.png> [a](b.html)"
ROWS = [
    (1.5, SCRIPT),
    (2.5, SCRIPT),
    (3.5, "&amp;"),
    (2.75, "&amp;"),
    (3.0, SCRIPT),
    (4.5, "&amp;"),
]


def export(*arguments):
    command = [sys.executable, "-m", "logreg_lab.launch", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, errors="replace")


def scenes_of(page):
    content = re.search(r'application/json">(.*?)</script>', page.read_text(encoding="utf-8"))
    return json.loads(content[1])["scenes"]


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """A teacher's lesson on a private table, with markup in its names and words."""
    folder = tmp_path_factory.mktemp("private-folder")
    lines = [f"{x},{label},pupil-{'abcdef'[n]}" for n, (x, label) in enumerate(ROWS)]
    (table := folder / "marks.csv").write_text("\n".join(["hours,group,name", *lines]))
    scenes = [
        {
            "caption": f"{MARKUP} **bold** $\\sigma(z)$ $\\nosuch$",
            "question": "Which way?",
            "answer": "*Down*.",
        },
        {"view": "this-step", "second_view": "code", "settings": {"max_steps": 1}},
        {"second_view": "rows", "start": [0, 1], "settings": {"max_steps": 0}},
        {"workspace": "data"},
        {"workspace": "explain", "explain_view": "coefficients"},
    ]
    defaults = {
        "data": str(table),
        "task": {"target": "group", "features": ["hours"]},
        "settings": {"test_share": 0, "max_steps": 3},
    }
    lesson = lesson_from({"title": f"</title>{SCRIPT}", **defaults, "scenes": scenes})
    experiment = Experiment(lesson.scenes[0].saved_run, lesson=lesson)
    save_experiment(experiment, saved := folder / "lesson.logreg")
    done = export(saved, "--export", page := folder / "lesson.html")
    assert done.returncode == 0, done.stderr
    return page


class Reader:
    """Someone who reads the page in a browser."""

    def __init__(self, driver):
        self.driver = driver

    def open(self, page, width=1280, height=800):
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 700}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        self.driver.get_log("performance")
        self.driver.get(page.as_uri())

    def find(self, selector):
        return self.driver.find_elements("css selector", selector)

    def text(self, selector):
        return "\n".join(each.text for each in self.find(selector))

    def press(self, *keys):
        from selenium.webdriver import ActionChains, Keys

        ActionChains(self.driver).send_keys(*(getattr(Keys, key, key) for key in keys)).perform()

    def wait(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        WebDriverWait(self.driver, 40, 0.05).until(lambda _: condition())

    def requests(self):
        events = (
            json.loads(each["message"])["message"] for each in self.driver.get_log("performance")
        )
        sent = (each for each in events if each["method"] == "Network.requestWillBeSent")
        urls = (each["params"]["request"]["url"] for each in sent)
        return [url for url in urls if not url.startswith(("data:", "chrome"))]


@pytest.fixture(scope="module")
def reader():
    webdriver = pytest.importorskip("selenium.webdriver")
    if not (program := shutil.which("chromedriver")):
        pytest.skip("chromedriver is not installed")
    options = webdriver.ChromeOptions()
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage"):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"performance": "ALL", "browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(program)) as driver:
        yield Reader(driver)


def test_markup_in_names_and_captions_stays_text_and_nothing_is_requested(reader, page):
    reader.open(page)
    assert reader.driver.title == reader.text("h1") == f"</title>{SCRIPT}"
    assert reader.text("#caption").startswith(MARKUP)
    assert reader.text("#caption").endswith("$\\nosuch$")
    assert reader.text("#caption strong") == "bold"
    assert [each.get_attribute("alt") for each in reader.find("#caption img")] == ["\\sigma(z)"]
    assert SCRIPT in reader.find("#views img")[0].get_attribute("alt")
    seen = ""
    for _ in range(5):
        seen += reader.text("#panels")
        for image in reader.find("img"):
            reader.wait(lambda image=image: image.get_property("naturalWidth"))
            assert image.get_attribute("alt")
        assert (len(reader.find("script")), reader.find("a")) == (2, [])
        reader.press("PAGE_DOWN")
    assert "def gradient_descent" in seen
    assert SCRIPT in seen
    assert reader.requests() == [page.as_uri()]
    assert reader.driver.get_log("browser") == []


def test_the_keyboard_plays_reveals_and_changes_scene(reader, page):
    reader.open(page)
    first = reader.find("#views img")[0].get_attribute("src")
    assert (reader.text("#step"), reader.text("#answer")) == ("step 0", "")
    assert "0.69315" in reader.text("#status")  # log 2
    reader.press("SPACE")
    reader.wait(lambda: reader.text("#step") == "step 3")
    assert (reader.text("#play"), "of 6" in reader.text("#status")) == ("Play", True)
    assert reader.find("#views img")[0].get_attribute("src") != first
    reader.press("ARROW_LEFT", "r")
    assert (reader.text("#step"), reader.text("#answer em")) == ("step 2", "Down")
    reader.press("PAGE_DOWN", "PAGE_DOWN")
    assert (reader.text("#place"), reader.text("#play")) == ("3 of 5", "")  # it takes no steps
    reader.press("PAGE_UP", "PAGE_UP", "PAGE_UP")
    assert (reader.text("#place"), reader.text("#answer")) == ("1 of 5", "")
    reader.press("TAB", "TAB", "TAB")
    focused = reader.driver.switch_to.active_element
    assert focused.value_of_css_property("outline-style") == "solid"
    reader.press("SPACE")
    assert (reader.text("#step"), reader.text("#answer")) == ("step 0", "Down.")


def test_on_a_phone_the_panels_stack_and_plots_keep_most_of_their_size(reader, page):
    reader.open(page, 375)
    reader.find("#reveal")[0].click()
    assert reader.text("#answer") == "Down."
    for _ in range(5):
        assert reader.driver.execute_script("return document.documentElement.scrollWidth") == 375
        assert len({each.rect["x"] for each in reader.find(".panel")}) == 1
        for image in reader.find("picture img"):
            assert image.rect["width"] > 0.85 * int(image.get_dom_attribute("width"))
        reader.find("#next")[0].click()


def test_on_a_phone_held_sideways_a_plot_fits_above_the_timeline(reader, page):
    reader.open(page, 667, 375)
    top = reader.find("#transport")[0].rect["y"]
    assert reader.find("#views img")[0].rect["height"] < top < 375


def test_the_page_holds_no_path_and_no_cell_that_is_not_drawn(page):
    text = page.read_text(encoding="utf-8")
    assert not re.search("pupil-|private-folder", text)
    assert [len(scene["frames"]) for scene in scenes_of(page)] == [4, 2, 1, 1, 1]


def test_a_lesson_that_is_not_in_the_course_is_refused(tmp_path):
    done = export("--lesson", 99, "--export", tmp_path / "out.html")
    assert (done.returncode, "from 0 to" in done.stderr, [*tmp_path.iterdir()]) == (2, True, [])


def test_the_window_exports_its_run_and_lesson_and_is_left_as_it_was(user, tmp_path):
    user.menu("The lesson as a web page")
    assert "no lesson" in user.message
    user.train_for(2)
    user.click("Pin run")
    user.settle()

    def state():
        return user.session.frame, user.session.pins.kept, user.window.workspaces.view_state()

    before = state()
    user.menu("The run as a web page")
    user.give_file(run := tmp_path / "run.html")
    (scene,) = scenes_of(run)
    assert [frame["step"] for frame in scene["frames"]] == ["step 0", "step 1", "step 2"]
    test = user.session.evaluation.test
    assert f"{test.correct} of {test.n_rows} test" in scene["frames"][-1]["status"]
    assert state() == before

    user.menu("One step by hand")
    user.settle()
    user.menu("The lesson as a web page")
    user.give_file(lesson := tmp_path / "lesson.html")
    assert len(scenes_of(lesson)) == len(user.window.player.lesson.scenes)


def test_cancel_writes_nothing(user, tmp_path):
    user.menu("Start here")
    user.settle()
    user.menu("The lesson as a web page")
    user.wait(lambda: user.window.findChildren(QFileDialog))
    edit = user.dialog().findChild(QLineEdit, "fileNameEdit")
    edit.setText(str(path := tmp_path / "tour.html"))
    user.qtbot.keyClick(edit, Key.Key_Return)
    user.wait(lambda: user.has("Progress") and user.control("Progress").value() > 5)
    user.click("Cancel")
    user.settle()
    user.window.close_without_asking()  # which waits for the job's thread
    assert not path.exists()
