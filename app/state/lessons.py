"""The lesson being given, and the scenes that the user has made."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from logreg_core.project import (
    MAX_SCENES,
    Lesson,
    LessonScene,
    ViewState,
    built_in_lessons,
    lesson_from,
)

from .session import Session


class LessonPlayer(QObject):
    """Shows a lesson's scenes in the session, and holds the user's own lesson."""

    changed = Signal()
    left = Signal()  # the lesson was closed while it showed a scene
    view_state_requested = Signal(object)  # the `ViewState` that the views should take

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.own = Lesson()  # the user's own scenes
        self.position: int | None = None  # None before the first scene, and with no lesson
        self.is_answered = self.shows_every_control = False
        self.is_unchanged = True  # so that the scene's answer is still true
        self.answers_at_end = True  # or else only when asked, as a lecturer wants
        self._has_restarted = False
        self._speed_before = session.trainer.speed
        self._built_in: Lesson | None = None
        self._is_open = False
        self.changed.connect(self._unhide_pins_after_lesson)
        session.opener.opened.connect(self._leave_scene)
        session.frame_changed.connect(self._update_answer)
        session.setup_changed.connect(self._update_answer)

    @property
    def lesson(self) -> Lesson | None:
        lesson = self._built_in or self.own
        return lesson if self._is_open and lesson.scenes else None

    @property
    def scene(self) -> LessonScene | None:
        lesson = self.lesson
        return lesson.scenes[self.position] if lesson and self.position is not None else None

    @property
    def controls(self) -> tuple[str, ...] | None:
        """The keys of the controls that the scene shows, or None for all of them."""
        return self.scene.controls if self.scene and not self.shows_every_control else None

    @property
    def is_asking(self) -> bool:
        """Whether the scene has an answer that is still to come."""
        return bool(self.scene and self.scene.answer) and self.is_unchanged and not self.is_answered

    @property
    def own_position(self) -> int | None:
        """The current scene's position, if it is in the user's own lesson."""
        return self.position if self._built_in is None else None

    @property
    def number(self) -> int | None:
        """The place in the course of the built-in lesson being given. The tour is 0."""
        return list(built_in_lessons()).index(self._built_in.title) if self._built_in else None

    @property
    def has_next(self) -> bool:
        """Whether a scene follows, in this lesson or in the course's next."""
        lesson, at = self.lesson, self.position
        is_last = lesson is None or at == len(lesson.scenes) - 1
        return not is_last or self.number not in (None, len(built_in_lessons()) - 1)

    @property
    def has_previous(self) -> bool:
        return bool(self.position or self.number)

    def start_built_in(self, number: int, position: int = 0) -> None:
        """Start a lesson of the course. A negative `position` counts from its end."""
        lesson = lesson_from(list(built_in_lessons().values())[number])
        self.start_lesson(lesson, position % len(lesson.scenes))

    def start_lesson(
        self, built_in: Lesson | None, position: int = 0, keeps_pins: bool = False
    ) -> None:
        """Show a scene of a built-in lesson, or else of the user's own.

        Pinned runs are hidden. With `keeps_pins`, those pinned during the lesson stay visible.
        """
        lesson = built_in or self.own
        if not lesson.scenes:
            text = "You have no scenes yet. Lessons ▸ Add this as a scene makes one."
            self.session.show_error(text)
            return
        scene = lesson.scenes[position]

        def ready() -> None:
            if self.scene is None:
                self._speed_before = self.session.trainer.speed
            self._built_in, self._is_open, self.position = built_in, True, position
            self.is_answered = self.shows_every_control = self._has_restarted = False
            self.is_unchanged = True
            self.session.notify(None)
            self.session.pins.drop_automatic()
            if not keeps_pins or self.session.pins.hidden is None:
                self.session.pins.hide()
            if scene.race:
                self.session.pins.start_race(scene.race)
            if scene.opens_trained:
                self.session.trainer.refit(self.session.prepared, scene.race)
            self.changed.emit()
            self.view_state_requested.emit(scene.view_state)

        self.session.restore(scene.saved_run, ready, from_start=scene.from_start)

    def move_by(self, by: int) -> None:
        """Go one scene forward (1) or back (−1), into the course's next lesson if need be."""
        position = 0 if self.position is None else self.position + by
        if self.lesson and 0 <= position < len(self.lesson.scenes):
            self.start_lesson(self._built_in, position, keeps_pins=True)
        elif self.number is not None and (self.has_next if by > 0 else self.has_previous):
            self.start_built_in(self.number + by, min(by, 0))

    def close(self) -> None:
        if self.scene:
            self.session.trainer.set_speed(self._speed_before)
            self.left.emit()
        self._built_in, self._is_open, self.position = None, False, None
        self.changed.emit()

    def reveal(self) -> None:
        """Show the scene's answer, unless the setup is no longer the one that it describes."""
        self.is_answered = self.is_unchanged
        self.changed.emit()

    def show_every_control(self, every: bool) -> None:
        self.shows_every_control = every
        self.changed.emit()

    def current_scene(self, view_state: ViewState) -> LessonScene:
        """A new scene made from the session as it is now."""
        race = self.session.pins.race
        return LessonScene(self.session.saved_run, view_state, from_start=bool(race), race=race)

    def resume(self, lesson: Lesson, view_state: ViewState | None = None) -> None:
        """Make a lesson the user's own, without starting it, and request the views of its file."""
        self.own, self._built_in, self._is_open, self.position = lesson, None, True, None
        self.changed.emit()
        if view_state:
            self.view_state_requested.emit(view_state)

    def set_title(self, title: str) -> None:
        self.own = replace(self.own, title=title)
        self.changed.emit()

    def set_scenes(self, scenes: list[LessonScene], current: int | None) -> None:
        """Replace the user's scenes. `current` is the position of one that the window now shows."""
        if len(scenes) > MAX_SCENES:
            self.session.show_error(f"A lesson can have up to {MAX_SCENES} scenes.")
            return
        shown = self.scene if self._built_in is None else None
        self.own = replace(self.own, scenes=tuple(scenes))
        if current is not None:
            self._built_in, self._is_open, self.position = None, True, current
        elif shown:
            matches = (n for n, scene in enumerate(scenes) if scene.saved_run is shown.saved_run)
            self.position = next(matches, None)
        self.changed.emit()

    def _unhide_pins_after_lesson(self) -> None:
        if self.scene is None:
            self.session.pins.unhide()

    def _leave_scene(self) -> None:
        """Leave the scene when another table is opened, since its caption no longer applies."""
        is_own = self.own_position is not None
        if self.scene:
            self.close()
        if is_own:
            self.resume(self.own)

    def _update_answer(self) -> None:
        """Reveal the scene's answer when its run ends, and withdraw it if the setup changes."""
        if self.scene is None:
            return
        session, is_unchanged = self.session, self._matches(self.scene)
        # A scene that opens on a finished run hides its answer until that has been trained again.
        is_at_start = bool(session.frame and not session.frame.tick)
        self._has_restarted |= session.activity == "training" or is_at_start
        has_ended = self._has_restarted and session.activity == "finished" and not is_at_start
        has_ended &= self.answers_at_end and not self.scene.opens_trained
        is_answered = is_unchanged and (self.is_answered or has_ended)
        if (is_unchanged, is_answered) != (self.is_unchanged, self.is_answered):
            self.is_unchanged, self.is_answered = is_unchanged, is_answered
            self.changed.emit()

    def _matches(self, scene: LessonScene) -> bool:
        """Whether the run on show is the one that the scene's answer describes."""
        saved, now, snapshot = scene.saved_run.setup, self.session.setup, self.session.snapshot
        recording = scene.saved_run.recording
        ends = (recording.present, recording.checkpoints[-1]) if recording else ()
        scene_changes = {change for each in ends for change in each.changes}
        return (
            (saved.table, saved.trained_task) == (now.table, now.trained_task)
            and (scene.view_state.workspace != "explain" or saved.model_key == now.model_key)
            and {*saved.settings.differences(now.settings)} <= {"threshold"}
            and (now.start is saved.start or scene.view_state.tool == "boundary")
            and (snapshot is None or {*snapshot.changes} <= scene_changes)
        )
