"""Make a lesson: add, caption, order and remove scenes. Each change takes effect at once."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QListWidget, QListWidgetItem, QWidget

from logreg_core.formatting import shortened
from logreg_core.project import LessonScene, ViewState

from ..state.lessons import LessonPlayer
from ..widgets.basic import accessible, button, label
from ..widgets.layouts import column, framed, row

_TEXTS = {
    "caption": "What the class is looking at",
    "question": "To answer before pressing Train",
    "answer": "Shown once the run has ended",
}
_KEY = Qt.ItemDataRole.UserRole


class ScenesDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        player: LessonPlayer,
        view_state: Callable[[], ViewState],
        controls: Mapping[str, str],
        save: Callable[[], None],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("My scenes")
        self._player, self._view_state = player, view_state
        self._removed: list[tuple[int, LessonScene]] = []
        self._title = accessible(
            QLineEdit(maxLength=80), "Lesson title", "Shown above each caption"
        )
        self._title.textEdited.connect(player.set_title)
        self._list = accessible(QListWidget(), "Scenes", "Double-click a scene to show it")
        self._list.currentRowChanged.connect(self._show_scene)
        self._list.activated.connect(self._start_lesson)
        self._texts = {name: self._text_edit(name, tip) for name, tip in _TEXTS.items()}
        self._from_start = accessible(
            QCheckBox("Begin at step 0"),
            "Begin at step 0",
            "Or else at the step that it was added at",
        )
        self._from_start.clicked.connect(lambda on: self._change(from_start=on))
        self._some = accessible(
            QCheckBox("Show only these controls:"),
            "Show only these controls",
            "Hide the rest in this scene",
        )
        self._some.clicked.connect(self._choose_controls)
        self._controls = accessible(
            QListWidget(), "Controls of the scene", "Tick those that it needs"
        )
        for key, title in controls.items():
            QListWidgetItem(title, self._controls).setData(_KEY, key)
        self._controls.itemChanged.connect(self._choose_controls)
        self._put_back = button("Put back", "Undo the last Remove", self._unremove, "link")
        self._form = framed(self._form_layout())
        ordering = row(
            button("Up", "Move this scene earlier", lambda: self._move(-1)),
            button("Down", "Move this scene later", lambda: self._move(1)),
            button("Remove", "Take this scene out", self._remove),
            self._put_back,
            None,
            spacing=4,
        )
        add = button(
            "Add the window's state", "As a new scene, after the one on show (Ctrl+K)", self.add
        )
        left = column(row(label("Title"), self._title), self._list, ordering, add, tall=1)
        closing = row(
            None,
            button("Save…", "Save the lesson with its data", save),
            button("Close", "The scenes are kept", self.hide),
        )
        self.setLayout(
            column(
                row(left, self._form, spacing=16, wide=1), closing, margins=(14, 14, 14, 12), tall=0
            )
        )
        self.resize(780, 440)
        player.changed.connect(self._list_scenes)
        self._list_scenes()

    def add(self) -> None:
        shown = self._player.own_position
        at = len(self._scenes) if shown is None else shown + 1
        self._set(
            [
                *self._scenes[:at],
                self._player.current_scene(self._view_state()),
                *self._scenes[at:],
            ],
            at,
            shown=True,
        )
        self._texts["caption"].setFocus()

    @property
    def _scenes(self) -> list[LessonScene]:
        return list(self._player.own.scenes)

    def _text_edit(self, name: str, tip: str) -> QLineEdit:
        edit = accessible(QLineEdit(placeholderText=tip, maxLength=400), name.capitalize(), tip)
        edit.textEdited.connect(partial(self._typed, name))
        return edit

    def _typed(self, name: str, text: str) -> None:
        # A question is to be answered before the run.
        is_first_question = (
            name == "question" and not self._scenes[self._list.currentRow()].question
        )
        values: dict[str, Any] = {name: text, **({"from_start": True} if is_first_question else {})}
        self._change(**values)

    def _form_layout(self) -> Any:
        texts = (
            column(label(name.capitalize()), edit, spacing=2) for name, edit in self._texts.items()
        )
        show = button("Show", "Put this scene in the window", self._start_lesson)
        update = button(
            "Update from the window", "Keep its words, and take all else anew", self._update
        )
        return column(
            *texts, self._from_start, self._some, self._controls, row(show, update, None), tall=5
        )

    def _set(self, scenes: list[LessonScene], at: int, shown: bool = False) -> None:
        self._player.set_scenes(scenes, at if shown else None)
        self._list.setCurrentRow(min(at, self._list.count() - 1))

    def _change(self, shown: bool = False, **values: Any) -> None:
        scenes, at = self._scenes, self._list.currentRow()
        scenes[at] = replace(scenes[at], **values)
        self._set(scenes, at, shown)

    def _update(self) -> None:
        now = self._player.current_scene(self._view_state())
        self._change(shown=True, saved_run=now.saved_run, view_state=now.view_state, race=now.race)

    def _choose_controls(self) -> None:
        items = map(self._controls.item, range(self._controls.count()))
        ticked = tuple(
            each.data(_KEY) for each in items if each.checkState() == Qt.CheckState.Checked
        )
        self._change(controls=ticked if self._some.isChecked() else None)

    def _start_lesson(self) -> None:
        self._player.start_lesson(None, self._list.currentRow())

    def _move(self, by: int) -> None:
        scenes, at = self._scenes, self._list.currentRow()
        if at >= 0 and 0 <= at + by < len(scenes):
            scenes.insert(at + by, scenes.pop(at))
            self._set(scenes, at + by)

    def _remove(self) -> None:
        scenes, at = self._scenes, self._list.currentRow()
        if at >= 0:
            self._removed.append((at, scenes.pop(at)))
            self._set(scenes, at)

    def _unremove(self) -> None:
        scenes, (at, scene) = self._scenes, self._removed.pop()
        scenes.insert(at, scene)
        self._set(scenes, at)

    def _list_scenes(self) -> None:
        at = max(self._list.currentRow(), 0)
        with QSignalBlocker(self._list):
            self._list.clear()
            for n, scene in enumerate(self._scenes, start=1):
                about = (
                    scene.caption
                    or f"{scene.saved_run.setup.table.name}, {scene.view_state.view} view"
                )
                self._list.addItem(f"{n}. {shortened(about, 38)}")
            self._list.setCurrentRow(min(at, self._list.count() - 1))
        _show_text(self._title, self._player.own.title)
        self._put_back.setVisible(bool(self._removed))
        self._show_scene(self._list.currentRow())

    def _show_scene(self, at: int) -> None:
        scene = self._scenes[at] if at >= 0 else None
        self._form.setEnabled(scene is not None)
        for name, edit in self._texts.items():
            _show_text(edit, getattr(scene, name, ""))
        controls = scene.controls if scene else None
        self._from_start.setChecked(bool(scene and scene.from_start))
        self._some.setChecked(controls is not None)
        self._controls.setEnabled(controls is not None)
        with QSignalBlocker(self._controls):
            for item in map(self._controls.item, range(self._controls.count())):
                is_ticked = item.data(_KEY) in (controls or ())
                item.setCheckState(Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked)


def _show_text(edit: QLineEdit, text: str) -> None:
    """Setting the same text would move the cursor of one who is typing."""
    if edit.text() != text:
        edit.setText(text)
