"""The bar with a lesson's words, and the offer of the guided tour."""

from functools import partial

from PySide6.QtWidgets import QFrame, QWidget

from logreg_core.formatting import counted, shortened

from ..state.lessons import LessonPlayer
from ..state.preferences import Preferences
from ..widgets.basic import button, label
from ..widgets.keys import with_keys
from ..widgets.layouts import column, hidden_when_presenting, row
from ..widgets.typeset import RichLabel

_LONGEST_TEXT = 700  # characters


class LessonBar(QFrame):
    """A bar with the current scene's caption, question and answer, and buttons to change scene."""

    def __init__(self, player: LessonPlayer) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.player = player
        self.title, self.figures = label(name="heading", wrap=True), label(muted=True, wrap=True)
        self.caption, self.question, self.answer = map(RichLabel, ("caption", "question", "answer"))
        back, forward = partial(player.move_by, -1), partial(player.move_by, 1)
        self._back = button("Previous", with_keys("The scene before ({PgUp})"), back, "link")
        self._next = button("Next", with_keys("The next scene ({PgDown})"), forward, "link")
        self._all_controls = button(
            "All controls",
            "Show or hide the controls that this scene leaves out",
            lambda: player.show_every_control(not player.shows_every_control),
            "link",
        )
        close = button("Close lesson", "Go on from here by yourself", player.close, "link")
        extras = hidden_when_presenting(row(self._all_controls, close))
        self._reveal = button("Reveal the answer (R)", "Show the answer", player.reveal, "link")
        top = row(self.title, self._reveal, self._back, self._next, extras, wide=0)
        parts = top, self.caption, self.question, self.answer, self.figures
        self.setLayout(column(*parts, margins=(12, 6, 8, 7), spacing=3))
        self.hide()
        player.changed.connect(self._show)
        player.session.frame_changed.connect(self._show_figures)

    def _show(self) -> None:
        player, lesson, scene = self.player, self.player.lesson, self.player.scene
        self.setVisible(lesson is not None)
        if lesson is None:
            return
        at, count = player.position, len(lesson.scenes)
        where = counted(count, "scene") if at is None else f"{at + 1} of {count}"
        number = f"{player.number}. " if player.number else ""
        self.title.setText(f"{number}{shortened(lesson.title, 80)}  ·  {where}")
        texts = (
            (scene.caption, scene.question, scene.answer)
            if scene
            else (with_keys("Press {PgDown} to begin."), "", "")
        )
        for line, text in zip((self.caption, self.question, self.answer), texts, strict=True):
            line.set_markdown(shortened(text, _LONGEST_TEXT))
            line.setVisible(bool(text) and (line is not self.answer or player.is_answered))
        policy = self.answer.sizePolicy()
        policy.setRetainSizeWhenHidden(bool(texts[2]))  # so that the plots stay where they are
        self.answer.setSizePolicy(policy)
        self._reveal.setVisible(player.is_asking)
        self._back.setEnabled(player.has_previous)
        self._next.setEnabled(player.has_next)
        self._all_controls.setVisible(scene is not None and scene.controls is not None)
        self._all_controls.setText(
            "Fewer controls" if player.shows_every_control else "All controls"
        )
        self._show_figures()

    def _show_figures(self) -> None:
        scene, frame = self.player.scene, self.player.session.frame
        # Published figures would give the answer away.
        figures = scene.figures if scene and not self.player.is_asking else ()
        self.figures.setVisible(bool(figures))
        run = frame.main if frame else None
        self.figures.setText("\n".join(each.sentence(run) for each in figures))


class TourOffer(QWidget):
    """The "Start here" button, shown until it is dismissed or a lesson is started."""

    def __init__(self, player: LessonPlayer, preferences: Preferences) -> None:
        super().__init__()
        self._player, self._preferences = player, preferences
        tip = "A two-minute tour of logistic regression, on two classes"
        start = button("Start here", tip, partial(player.start_built_in, 0), "offer")
        dismiss = button("×", "Hide this. The tour stays under Lessons.", self._dismiss, "link")
        dismiss.setAccessibleName("Dismiss Start here")
        self.setLayout(row(start, dismiss, spacing=2))
        if not preferences.offers_tour:
            self.hide()
        player.changed.connect(self._dismiss_in_lesson)

    def _dismiss(self) -> None:
        self._preferences.dismiss_tour()
        self.hide()

    def _dismiss_in_lesson(self) -> None:
        if self._player.scene and not self.isHidden():
            self._dismiss()
