"""The strip that gives a lesson: its caption, question and answer, and the way to other scenes."""

from PySide6.QtWidgets import QFrame

from logreg_core.messages import counted, shortened

from ..layouts import column, hidden_when_presenting, row
from ..state.course import LessonPlayer
from ..text import label
from ..widgets import button

_LONGEST = 700


class LessonBar(QFrame):
    def __init__(self, player: LessonPlayer) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.player = player
        self.title, self.caption = label(name="heading", wrap=True), label(wrap=True)
        self.prompt, self.figures = label(name="prompt", wrap=True), label(muted=True, wrap=True)
        self._back = button(
            "Previous", "The scene before (Page Up)", lambda: player.move_by(-1), "link"
        )
        self._next = button("Next", "The next scene (Page Down)", lambda: player.move_by(1), "link")
        self._every = button(
            "All controls",
            "Show or hide the controls that this scene leaves out",
            lambda: player.show_every_control(not player.shows_every_control),
            "link",
        )
        close = button("Close lesson", "Go on from here by yourself", player.close, "link")
        top = row(
            self.title,
            self._back,
            self._next,
            hidden_when_presenting(row(self._every, close)),
            wide=0,
        )
        self.setLayout(
            column(top, self.caption, self.prompt, self.figures, margins=(12, 6, 8, 7), spacing=2)
        )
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
        self.title.setText(f"{shortened(lesson.title, 80)}  ·  {where}")
        caption, prompt = "Press Page Down to begin.", ""
        if scene:
            caption = scene.caption
            answer = scene.answer if player.is_answered else ""
            prompt = f"{scene.question} {answer}".strip()
        for line, text in ((self.caption, caption), (self.prompt, prompt)):
            line.setText(shortened(text, _LONGEST))
            line.setVisible(bool(text))
        self._back.setEnabled(bool(at))
        self._next.setEnabled(at is None or at + 1 < count)
        self._every.setVisible(scene is not None and scene.controls is not None)
        self._every.setText("Fewer controls" if player.shows_every_control else "All controls")
        self._show_figures()

    def _show_figures(self) -> None:
        scene, frame = self.player.scene, self.player.session.frame
        # Published figures would give the answer away.
        figures = scene.figures if scene and not self.player.is_asking else ()
        self.figures.setVisible(bool(figures))
        run = frame.main if frame else None
        self.figures.setText(
            "\n".join(
                f"Published {each.what}: {each.published}.   This run: {each.live(run)}"
                for each in figures
            )
        )
