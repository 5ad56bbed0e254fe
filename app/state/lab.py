"""The scene on show, and every way to another.

A change takes effect only once its scene has been built, so bad input loses nothing.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from logreg_core.analysis.remedies import Remedy
from logreg_core.data.checks import DataRemedy, Question
from logreg_core.data.loading import changed_reading, load, read, with_kinds_and_roles
from logreg_core.data.pairs import Pair
from logreg_core.data.source import Reading, Shape, Source, name_of
from logreg_core.data.table import Table
from logreg_core.live.frame import Activity, Frame
from logreg_core.live.opening import Opening
from logreg_core.live.scene import Scene, scene_of, stage
from logreg_core.live.setup import Setup, first_setup
from logreg_core.live.takes import Take
from logreg_core.messages import InputError
from logreg_core.settings import Settings

from ..background import Background, Report
from .answers import Answers
from .focus import Focus
from .notice import Notice, can_be_reviewed, notice_of_opening
from .pins import Pins
from .playback import Playback
from .shelf import Shelf

_QUICK_CELLS = 100_000
_LOADING, _STAGING = "loading", "staging"


class Lab(QObject):
    scene_changed = Signal()  # also after a refused change, so that controls go back
    frame_changed = Signal()  # the run, or what is known or pinned or in focus around it
    glided = Signal()  # in place of `scene_changed` during a drag, for the plot under the hand
    table_replaced = Signal(object)  # that one, by another, and not by an edit of itself
    opened = Signal()
    asked = Signal(object)  # a `Question`, which holds up the table that is being opened
    notice_changed = Signal()
    theme_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.scene = stage(first_setup(load("iris"), Settings()))
        self.background = Background(self)
        self.playback, self.answers = Playback(self.background), Answers(self.background)
        self.focus, self.shelf = Focus(self, self.scene.problem), Shelf()
        self.pins = Pins(self.playback, self.answers, self.scene)
        self.notice: Notice | None = None
        self.scenes_shown = 0  # those in the middle of a drag do not count
        self._wanted = self.scene.setup  # runs ahead of the scene while that is being built
        self._following = False
        for part in (self.playback, self.answers, self.focus, self.pins):
            part.changed.connect(self.frame_changed)
        self.playback.arrived.connect(self._follow_frame)
        self.reset()

    @property
    def frame(self) -> Frame | None:
        return self.playback.frame

    @property
    def activity(self) -> Activity:
        return self.playback.activity

    @property
    def is_settled(self) -> bool:
        """Whether the outcome of everything asked for so far is on show."""
        return self.playback.is_settled and self.background.is_idle

    @property
    def take(self) -> Take:
        return Take(self.scene.setup, self.frame.lead.recording if self.frame else None)

    # Another table

    def open(
        self,
        source: Source,
        reading: Reading | None = None,
        ready: Table | None = None,
        cut: float | None = None,
    ) -> None:
        """Read a table and show it. `ready` is the table, where it has been read already."""
        asked, keeps_settings = reading or Reading(), self._is_reload(source, reading)
        settings = self._wanted.settings if keeps_settings else Settings()

        def work(report: Report) -> Scene:
            table = ready or read(source, asked, report=report)
            report(0.95)
            return stage(first_setup(table, settings, cut))

        def done(scene: Scene) -> None:
            latest = self._wanted.settings  # which may have been changed during the load
            self._show(scene, is_new_table=True)
            self.tell(notice_of_opening(scene))
            if keeps_settings and latest != settings:
                self.change(lambda setup: replace(setup, settings=latest))
            self.opened.emit()

        def refused(error: InputError) -> None:
            if isinstance(error, Question):
                self.asked.emit(error)
            else:
                self.refuse(error, review=(source, asked) if can_be_reviewed(source) else None)

        self.load(source, work, done, refused)

    def answer(self, table: Table, changes: Mapping[str, Any], cut: float | None = None) -> None:
        """Open a table that posed a question, with the kinds or roles that answer it."""
        with self.refusing():
            ready = with_kinds_and_roles(table, changes)
            assert ready.origin is not None
            self.open(ready.origin.source, ready.origin.reading, ready, cut)

    def load(
        self,
        source: Source,
        work: Callable[[Report], Any],
        done: Callable[[Any], None],
        refused: Callable[[InputError], None],
    ) -> None:
        """In place of whatever else is being loaded."""
        self.background.submit(_LOADING, work, done, refused, title=f"Loading {name_of(source)}")

    def cancel_loading(self) -> None:
        self.background.cancel(_LOADING)

    def restore(
        self,
        take: Take,
        then: Callable[[], None] = lambda: None,
        from_start: bool = False,
        is_same_table: bool = False,
    ) -> None:
        """Show a kept setup, and its run."""
        earlier = self.scene

        def staged(scene: Scene) -> None:
            self.show_take(Take(take.setup) if from_start else take, scene, is_same_table)
            then()

        self.cancel_loading()
        self._stage(lambda: scene_of(take, earlier), staged, _is_small(take.setup))

    def show_take(self, take: Take, scene: Scene, is_same_table: bool = False) -> None:
        setup = take.setup
        opening = replace(scene.opening(), recording=take.recording)
        self._show(scene, opening, not is_same_table and setup.table is not self.scene.setup.table)

    # The same table

    def change(
        self, edit: Callable[[Setup], Setup], then: Callable[[], None] = lambda: None
    ) -> None:
        try:
            setup = edit(self._wanted)
        except InputError as error:
            self.refuse(error)
            return
        if not setup.keeps_the_start_of(self._wanted):
            setup = replace(setup, start=None)
        earlier, self._wanted = self.scene, setup

        def staged(scene: Scene) -> None:
            self._show(scene)
            then()

        only_tuned = earlier.serves(setup) and setup.axes == earlier.axes
        self._stage(lambda: stage(setup, earlier), staged, only_tuned or _is_small(setup))

    def set(self, **values: Any) -> None:
        self.change(lambda setup: setup.with_settings(values))

    def apply(self, remedy: Remedy) -> None:
        def train() -> None:
            if remedy.restart:
                self.reset()
            self.playback.play(True)

        if data := remedy.data:
            self.change(lambda setup: setup.with_remedy(data), then=train)
        else:
            self.change(lambda setup: setup.with_settings(remedy.changes), then=train)

    def apply_to_data(self, remedy: DataRemedy) -> None:
        """Make the change that answers a data check."""
        table, task = self.scene.setup.table, self.scene.setup.task
        if not remedy.needs_the_file:
            self.tell(None)  # it may count the features as they were
            self.change(lambda setup: setup.with_remedy(remedy))
        elif table.origin and not table.is_edited:
            changes = {**remedy.reading, "roles": {task.target + 1: "target"}}
            self.open(table.origin.source, changed_reading(table, changes), cut=task.cut)
        else:
            self.decline("That changes how the file is read. Open the file itself again.")

    def glide(self, scene: Scene, opening: Opening, is_dragging: bool) -> None:
        """To a scene made by hand, with no gap in the picture."""
        self.pins.end_race()
        self.playback.begin(opening, smoothly=True)
        self._adopt(scene, is_dragging=is_dragging)
        (self.glided if is_dragging else self.scene_changed).emit()
        self.frame_changed.emit()

    def enlarge(self, pair: Pair) -> None:
        """Put a panel of "All pairs" on the axes, with the run that it has."""
        setup = replace(self.scene.setup, axes=pair)
        features = setup.features_for(pair)
        follower = self.frame.runs.get(features) if setup.on_pair and self.frame else None
        if follower is None or follower.snapshot.problem is self.scene.problem:
            self.change(lambda wanted: replace(wanted, axes=pair))
            return
        self.pins.end_race()
        self.playback.promote(features)
        self._adopt(stage(replace(setup, start=None), self.scene, follower.snapshot.problem))
        self.scene_changed.emit()

    def follow_pairs(self, following: bool) -> None:
        """While "All pairs" is in sight, each of its panels may need a run of its own."""
        self._following, setup = following, self.scene.setup
        pairs = self.scene.pairs if following and setup.on_pair else ()
        self.playback.follow(tuple(map(setup.features_for, pairs)))

    # The same scene

    def train_or_pause(self) -> None:
        playing = self.activity != "training"
        if self.activity == "finished":
            self.reset()
        self.playback.play(playing)

    def reset(self) -> None:
        self.playback.begin(self.scene.opening(self.pins.race))
        self.frame_changed.emit()

    def pin(self) -> None:
        with self.refusing():
            self.pins.pin()

    def jump(self) -> None:
        with self.refusing():
            self.playback.jump(self.answers.to_jump_to())

    # Messages

    def tell(self, notice: Notice | None) -> None:
        self.notice = notice
        self.notice_changed.emit()

    @contextmanager
    def refusing(self) -> Iterator[None]:
        """Bad input in here becomes a message."""
        try:
            yield
        except InputError as error:
            self.refuse(error)

    def decline(self, why: str) -> None:
        self.refuse(InputError(why))

    def refuse(self, error: InputError, review: tuple[Source, Reading] | None = None) -> None:
        self._wanted = self.scene.setup
        self.tell(Notice(str(error), is_error=True, review=review))
        self.scene_changed.emit()

    @property
    def _has_ended(self) -> bool:
        return self.activity == "finished" and bool(self.frame and self.frame.tick)

    def _is_reload(self, source: Source, reading: Reading | None) -> bool:
        """Whether this is the current table's source, with other read options, rows or noise."""
        origin = self.scene.setup.table.origin
        if origin is None:
            return False
        if isinstance(source, Shape) and isinstance(origin.source, Shape):
            return source.name == origin.source.name
        return reading is not None and source == origin.source

    def _stage(self, make: Callable[[], Scene], done: Callable[[Scene], None], quick: bool) -> None:
        self.background.submit(_STAGING, lambda _: make(), done, self.refuse, quick)

    def _show(
        self,
        scene: Scene,
        opening: Opening | None = None,
        is_new_table: bool = False,
    ) -> None:
        earlier, setup = self.scene, scene.setup
        alpha_differs = setup.settings.alpha != earlier.setup.settings.alpha
        if opening is None and not scene.continues(earlier):
            opening = scene.opening()
        elif opening is None and self._has_ended and alpha_differs:
            self.pins.keep_as_previous()
            opening = scene.opening()
        if opening:
            self.pins.end_race()
            self.playback.begin(opening)
        else:
            self.playback.retune(setup.settings, earlier.setup.settings)
        self._adopt(scene, is_new_table)
        self.follow_pairs(self._following)
        was, now = earlier.problem.classes.column, scene.problem.classes.column
        if self.notice and (self.notice.is_error or is_new_table or was.levels != now.levels):
            self.tell(None)
        if is_new_table:
            self.table_replaced.emit(earlier.setup.table)
        self.scene_changed.emit()

    def _adopt(self, scene: Scene, is_new_table: bool = False, is_dragging: bool = False) -> None:
        self.background.cancel(_STAGING)
        self.scenes_shown += not is_dragging
        if is_new_table:
            self.shelf.swap(self.scene.setup, scene.setup.table)
        if scene.problem is not self.scene.problem:
            self.answers.forget()
        self.scene, self._wanted = scene, scene.setup
        self.focus.follow(scene.problem, is_new_table)
        self.pins.follow(scene, is_new_table)

    def _follow_frame(self) -> None:
        self.answers.work_out(self.scene.problem)  # only now, so that it never holds up the run
        setup = self.scene.setup
        if self.frame and self.playback.is_settled and self._wanted is setup:
            # On the timeline, the controls show the settings of that moment.
            then = setup.as_of(self.frame.lead.snapshot)
            if then.settings != setup.settings:
                self._adopt(replace(self.scene, setup=then))
                self.scene_changed.emit()


def _is_small(setup: Setup) -> bool:
    return setup.table.rows * len(setup.table.columns) * setup.settings.degree**4 < _QUICK_CELLS
