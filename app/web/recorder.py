"""Plays a lesson or a run in an offscreen window, and records the frames of its web page."""

from collections.abc import Callable, Collection

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from logreg_core.errors import ProgressCallback
from logreg_core.formatting import listed, plain_number
from logreg_core.model import verdict_of
from logreg_core.project import LessonScene
from logreg_core.reports import summarise_run
from logreg_core.settings import OPTIONS

from ..controls.sidebar import RESULTS, WEIGHTS
from ..export_commands import spread_ticks
from ..main_window import MainWindow
from ..state.worker import UNLIMITED
from ..views.updates import UpdatesView
from ..widgets.layouts import HIDDEN_WHEN_PRESENTING
from ..widgets.theme import apply_theme
from ..workspaces.explain import EXPLAIN_TITLES
from ..workspaces.learn import VIEW_TITLES
from .page import Node, PageFrame, PageScene, Pictures, element, page_file, rich_text
from .panels import CARD, WIDE, Panels, is_one_figure, narrow_size, note, panel

_MAX_TICKS, _MAX_UPDATES = 20, 100  # frames along the timeline, and within the first epoch
_PRIVATE_VIEWS = {
    "data": "The table is left out of this page.",
    "rows": "The table's rows are left out of this page.",
    "check": "The check of a file of code is left out of this page.",
}
_DEFAULT_CONTROLS = "alpha", WEIGHTS, RESULTS


class PageRecorder:
    """Makes a web page from a window that nobody uses. `wait` returns once that has settled."""

    def __init__(
        self, window: MainWindow, wait: Callable[[], None], on_progress: ProgressCallback
    ) -> None:
        self._window, self._session, self._views = window, window.session, window.views
        self._wait, self._on_progress = wait, on_progress
        self._pictures = Pictures()
        self._panels = Panels(self._pictures, wait)
        self._scenes: list[PageScene] = []
        self._n_scenes = 1
        # Presenting leaves out the controls, and the charts that a scene does not name.
        apply_theme(window, "Light", is_presenting=True)
        for each in window.findChildren(QWidget, HIDDEN_WHEN_PRESENTING):
            each.hide()
        self._session.announce_theme()

    def lesson_page(self) -> bytes:
        """The page of the lesson that is open, which must be before or at its first scene."""
        player = self._window.player
        lesson = player.lesson
        assert lesson is not None
        self._n_scenes = len(lesson.scenes)
        for position, scene in enumerate(lesson.scenes):
            if player.position != position:
                player.move_by(1)
            self._record(scene)
        title = f"{player.number}. {lesson.title}" if player.number else lesson.title
        return page_file(title, self._scenes, self._pictures)

    def run_page(self) -> bytes:
        """The page of the run on show."""
        self._record(None)
        title = f"Logistic regression on {self._session.table.name}"
        return page_file(title, self._scenes, self._pictures)

    def _record(self, scene: LessonScene | None) -> None:
        self._wait()
        if scene and scene.opens_trained:
            self._train()
        frames, opening = self._frames(scene)
        texts = (scene.caption, scene.question, scene.answer) if scene else ("", "", "")
        caption, question, answer = (rich_text(text, self._pictures) for text in texts)
        self._scenes.append(PageScene(caption, question, answer, frames, opening))
        self._on_progress(len(self._scenes) / self._n_scenes)

    def _frames(self, scene: LessonScene | None) -> tuple[list[PageFrame], int]:
        """The frames along the timeline, and the position of the one on show at first."""
        session = self._session
        if session.workspace != "learn" or session.frame is None:
            return [self._frame(scene)], 0
        # Drawn before training, since a rewound plot also shows how the run will end.
        opening = session.frame.tick
        frames = {opening: self._frames_of_tick(scene)}
        if scene:
            self._train()
        end = session.frame.end
        ticks = spread_ticks(end, _MAX_TICKS) if end >= _MAX_TICKS else list(range(1 + end))
        for n, tick in enumerate(ticks, 1):
            if tick not in frames:
                session.trainer.seek(tick)
                self._wait()
                frames[tick] = self._frames_of_tick(scene)
            self._on_progress((len(self._scenes) + n / len(ticks)) / self._n_scenes)
        earlier = sum(len(frames[tick]) for tick in frames if tick < opening)
        return [frame for tick in sorted(frames) for frame in frames[tick]], earlier

    def _train(self) -> None:
        session = self._session
        if session.frame and session.activity != "finished":
            session.trainer.set_speed(UNLIMITED)
            session.trainer.play(True)
            while session.activity == "training":
                self._wait()
        self._wait()

    def _frames_of_tick(self, scene: LessonScene | None) -> list[PageFrame]:
        """One frame, or at the start of Stochastic updates one for each update of the epoch."""
        frames, frame = [self._frame(scene)], self._session.frame
        if "updates" in self._views.shown_keys and frame and not frame.tick:
            view = self._views.view("updates")
            assert isinstance(view, UpdatesView)
            for n in range(min(len(view.epoch.batches), _MAX_UPDATES) if view.epoch else 0):
                view.slider.setValue(n + 1)
                self._wait()
                frames.append(self._frame(scene, view))
        return frames

    def _frame(self, scene: LessonScene | None, updates: UpdatesView | None = None) -> PageFrame:
        session = self._session
        if session.workspace == "data":
            return PageFrame("", "", [panel("Data", note(_PRIVATE_VIEWS["data"]))], [], [])
        if session.workspace == "explain":
            explain = self._window.workspaces.explain
            title = EXPLAIN_TITLES[explain.view_key]
            parts = self._panels.contents(explain.view(explain.view_key), title)
            return PageFrame("", explain.model_description, [panel(title, *parts)], [], [])
        run = session.frame.main if session.frame else None
        runs = (run, *session.frame.rivals.values()) if session.frame and run else ()
        step = max((each.snapshot.step for each in runs), default=0)  # rivals may go on longer
        controls = scene.controls if scene and scene.controls is not None else _DEFAULT_CONTROLS
        return PageFrame(
            updates.counter.text() if updates else f"step {step:,}",
            "" if updates else self._status(),
            [self._view(key) for key in self._views.shown_keys if key],
            self._cards(controls),
            [element("p", each.sentence(run)) for each in (scene.figures if scene else ())],
        )

    def _view(self, key: str) -> Node:
        title, view = VIEW_TITLES[key], self._views.view(key)
        if key in _PRIVATE_VIEWS:
            return panel(title, note(_PRIVATE_VIEWS[key]))
        if not is_one_figure(view):
            return panel(title, *self._panels.contents(view, title))
        # Stochastic updates has so many frames that a second size would double a large file.
        is_wide = not self._views.second.key and key != "updates"
        sizes = [narrow_size(view), WIDE] if is_wide else [narrow_size(view)]
        return panel(title, *self._panels.figure(view, title, sizes))

    def _cards(self, controls: Collection[str]) -> list[Node]:
        session, views, panels = self._session, self._views, self._panels
        cards = []
        if session.settings.max_steps != 0:
            cards.append(panel("Cost", *panels.figure(views.cost, "Cost", [CARD])))
        if WEIGHTS in controls:
            cards.append(panel("Weights", *panels.weights(session)))
        if RESULTS in controls:
            size = QSize(CARD.width(), 60 + 26 * min(len(session.problem.classes.names), 12))
            cards.append(panel("Results", *panels.contents(views.results, "Results", size)))
        if names := [name for name in controls if name in OPTIONS]:
            values = {name: getattr(session.settings, name) for name in names}
            if "alpha" in values and session.snapshot:
                values["alpha"] = session.snapshot.rule.alpha
            lines = (f"{OPTIONS[n].label}: {OPTIONS[n].format(v)}" for n, v in values.items())
            cards.append(panel("Settings", *(element("p", line) for line in lines)))
        return cards

    def _status(self) -> str:
        """The status bar's sentence, without its advice on controls that the page lacks."""
        session = self._session
        if (frame := session.frame) is None:
            return ""
        run = frame.main
        if not run.snapshot.step:
            costs = listed((plain_number(cost, 5) for cost in run.snapshot.costs), most=4)
            return f"With these weights the cost is {costs}."
        models, optimum = range(session.problem.n_models), session.optimum
        verdicts = [verdict_of(run.snapshot, run.evaluation, optimum, n) for n in models]
        sentence, _ = summarise_run(run, verdicts, optimum, session.activity)
        return sentence.replace("Paused at", "At", 1)  # the page may be playing
