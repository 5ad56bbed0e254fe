"""The lesson being given, and the scenes that the user has made."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from logreg_core.lessons import MOST_SCENES, Lesson, LessonScene, Outlook

from .lab import Lab


class Course(QObject):
    changed = Signal()
    left = Signal()  # a scene, for no other
    outlook_wanted = Signal(object)

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.lab = lab
        self.own = Lesson()
        self.position: int | None = None  # None before the first scene, and with no lesson
        self.is_answered = self.shows_every_control = False
        self.is_as_set = True  # so that the scene's answer is still true
        self._has_moved = False
        self._pace_before = lab.playback.pace
        self._built_in: Lesson | None = None
        self._is_open = False
        self.changed.connect(self._unhide_pins_after_lesson)
        lab.opened.connect(self._step_aside)
        lab.frame_changed.connect(self._answer_at_the_end)
        lab.scene_changed.connect(self._answer_at_the_end)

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
        return self.scene.controls if self.scene and not self.shows_every_control else None

    @property
    def is_asking(self) -> bool:
        """Whether the scene has an answer that is still to come."""
        return bool(self.scene and self.scene.answer) and self.is_as_set and not self.is_answered

    @property
    def own_position(self) -> int | None:
        return self.position if self._built_in is None else None

    def give(self, built_in: Lesson | None, position: int = 0, is_turn: bool = False) -> None:
        """A built-in lesson, or else the user's own. A turn keeps the pins made in the lesson."""
        lesson = built_in or self.own
        if not lesson.scenes:
            self.lab.decline("You have no scenes yet. Lessons ▸ Add this as a scene makes one.")
            return
        scene = lesson.scenes[position]

        def staged() -> None:
            if self.scene is None:
                self._pace_before = self.lab.playback.pace
            self._built_in, self._is_open, self.position = built_in, True, position
            self.is_answered = self.shows_every_control = self._has_moved = False
            self.is_as_set = True
            self.lab.tell(None)
            self.lab.pins.drop_automatic()
            if not is_turn or self.lab.pins.hidden is None:
                self.lab.pins.hide()
            if scene.race:
                self.lab.pins.start_race(scene.race)
            self.changed.emit()
            self.outlook_wanted.emit(scene.outlook)

        self.lab.restore(scene.take, staged, from_start=scene.from_start)

    def turn(self, by: int) -> None:
        position = 0 if self.position is None else self.position + by
        if self.lesson and 0 <= position < len(self.lesson.scenes):
            self.give(self._built_in, position, is_turn=True)

    def close(self) -> None:
        if self.scene:
            self.lab.playback.set_pace(self._pace_before)
            self.left.emit()
        self._built_in, self._is_open, self.position = None, False, None
        self.changed.emit()

    def show_every_control(self, every: bool) -> None:
        self.shows_every_control = every
        self.changed.emit()

    def scene_of_now(self, outlook: Outlook) -> LessonScene:
        race = self.lab.pins.race
        return LessonScene(self.lab.take, outlook, from_start=bool(race), race=race)

    def adopt(self, lesson: Lesson) -> None:
        """From a file. Its first scene waits to be asked for."""
        self.own, self._built_in, self._is_open, self.position = lesson, None, True, None
        self.changed.emit()

    def set_title(self, title: str) -> None:
        self.own = replace(self.own, title=title)
        self.changed.emit()

    def set_scenes(self, scenes: list[LessonScene], in_hand: int | None) -> None:
        """The lesson bar shows the scene `in_hand`, if the window does."""
        if len(scenes) > MOST_SCENES:
            self.lab.decline(f"A lesson can have up to {MOST_SCENES} scenes.")
            return
        shown = self.scene if self._built_in is None else None
        self.own = replace(self.own, scenes=tuple(scenes))
        if in_hand is not None:
            self._built_in, self._is_open, self.position = None, True, in_hand
        elif shown:
            self.position = next((n for n, s in enumerate(scenes) if s.take is shown.take), None)
        self.changed.emit()

    def _unhide_pins_after_lesson(self) -> None:
        if self.scene is None:
            self.lab.pins.unhide()

    def _step_aside(self) -> None:
        """A caption would not be true of other data."""
        is_own = self.own_position is not None
        if self.scene:
            self.close()
        if is_own:
            self.adopt(self.own)

    def _answer_at_the_end(self) -> None:
        if self.scene is None:
            return
        lab, is_as_set = self.lab, self._matches(self.scene)
        # A scene that opens on a finished run keeps its answer until that has been trained again.
        self._has_moved |= lab.activity == "training" or bool(lab.frame and not lab.frame.tick)
        has_ended = self._has_moved and lab.activity == "finished"
        is_answered = is_as_set and (self.is_answered or has_ended)
        if (is_as_set, is_answered) != (self.is_as_set, self.is_answered):
            self.is_as_set, self.is_answered = is_as_set, is_answered
            self.changed.emit()

    def _matches(self, scene: LessonScene) -> bool:
        """Whether the run on show is the one that the scene's answer describes."""
        then, now, frame = scene.take.setup, self.lab.scene.setup, self.lab.frame
        recording = scene.take.recording
        ends = (recording.present, recording.checkpoints[-1]) if recording else ()
        own_changes = {change for each in ends for change in each.changes}
        return (
            (then.table, then.trained_task) == (now.table, now.trained_task)
            and {*then.settings.differences(now.settings)} <= {"threshold"}
            and (now.start is then.start or scene.outlook.tool == "boundary")
            and (frame is None or {*frame.lead.snapshot.changes} <= own_changes)
        )
