"""The dialog in which the user makes a lesson from scenes."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from logreg_core.formatting import shortened
from logreg_core.project import LessonScene, ViewState

from ..state.lessons import LessonPlayer
from ..widgets.basic import accessible, button, label
from ..widgets.keys import with_keys
from ..widgets.layouts import column, framed, row

_TEXTS = {
    "caption": "What the class is looking at",
    "question": "To answer before pressing Train",
    "answer": "Shown on R, or outside full screen when the run ends",
}
_KEY = Qt.ItemDataRole.UserRole


class ScenesDialog(QDialog):
    """Adds, captions, orders and removes the user's scenes. Each change applies at once."""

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
        tip = "Shown above each caption"
        self._title = accessible(QLineEdit(maxLength=80), "Lesson title", tip)
        self._title.textEdited.connect(player.set_title)
        self._list = accessible(QListWidget(), "Scenes", "Double-click a scene to show it")
        self._list.currentRowChanged.connect(self._show_scene)
        self._list.activated.connect(self._start_lesson)
        self._texts = {name: self._text_edit(name, tip) for name, tip in _TEXTS.items()}
        self._from_start = _check_box("Begin at step 0", "Or else at the step that it was added at")
        self._from_start.clicked.connect(lambda on: self._change_scene(from_start=on))
        tip = "Hide the rest in this scene"
        self._limits_controls = _check_box("Show only these controls:", tip)
        self._limits_controls.clicked.connect(self._choose_controls)
        tip = "Tick those that it needs"
        self._controls = accessible(QListWidget(), "Controls of the scene", tip)
        for key, title in controls.items():
            QListWidgetItem(title, self._controls).setData(_KEY, key)
        self._controls.itemChanged.connect(self._choose_controls)
        self._put_back = button("Put back", "Undo the last Remove", self._undo_remove, "link")
        self._form = framed(self._form_layout())
        ordering = row(
            button("Up", "Move this scene earlier", lambda: self._move(-1)),
            button("Down", "Move this scene later", lambda: self._move(1)),
            button("Remove", "Take this scene out", self._remove),
            self._put_back,
            None,
            spacing=4,
        )
        tip = with_keys("As a new scene, after the one on show ({Ctrl+K})")
        add = button("Add the window's state", tip, self.add)
        left = column(row(label("Title"), self._title), self._list, ordering, add, tall=1)
        body = row(left, self._form, spacing=16, wide=1)
        close = button("Close", "The scenes are kept", self.hide)
        closing = row(None, button("Save…", "Save the lesson with its data", save), close)
        self.setLayout(column(body, closing, margins=(14, 14, 14, 12), tall=0))
        self.resize(780, 440)
        player.changed.connect(self._list_scenes)
        self._list_scenes()

    def add(self) -> None:
        """Add the window's current state as a scene, after the current one or at the end."""
        scenes, shown = self._scenes, self._player.own_position
        at = len(scenes) if shown is None else shown + 1
        scenes.insert(at, self._player.current_scene(self._view_state()))
        self._set_scenes(scenes, at, shown=True)
        self._texts["caption"].setFocus()

    @property
    def _scenes(self) -> list[LessonScene]:
        return list(self._player.own.scenes)

    def _text_edit(self, name: str, tip: str) -> QLineEdit:
        edit = accessible(QLineEdit(placeholderText=tip, maxLength=400), name.capitalize(), tip)
        edit.textEdited.connect(partial(self._on_typed, name))
        return edit

    def _on_typed(self, name: str, text: str) -> None:
        values: dict[str, Any] = {name: text}
        if name == "question" and not self._scenes[self._list.currentRow()].question:
            values["from_start"] = True  # a question is to be answered before the run
        self._change_scene(**values)

    def _form_layout(self) -> QLayout:
        texts = (
            column(label(name.capitalize()), edit, spacing=2) for name, edit in self._texts.items()
        )
        show = button("Show", "Put this scene in the window", self._start_lesson)
        tip = "Keep its words, and take all else anew"
        update = button("Update from the window", tip, self._update_from_window)
        options = self._from_start, self._limits_controls, self._controls
        return column(*texts, *options, row(show, update, None), tall=5)

    def _set_scenes(self, scenes: list[LessonScene], at: int, shown: bool = False) -> None:
        self._player.set_scenes(scenes, at if shown else None)
        self._list.setCurrentRow(min(at, self._list.count() - 1))

    def _change_scene(self, shown: bool = False, **values: Any) -> None:
        scenes, at = self._scenes, self._list.currentRow()
        scenes[at] = replace(scenes[at], **values)
        self._set_scenes(scenes, at, shown)

    def _update_from_window(self) -> None:
        now = self._player.current_scene(self._view_state())
        self._change_scene(
            shown=True, saved_run=now.saved_run, view_state=now.view_state, race=now.race
        )

    def _choose_controls(self) -> None:
        items = map(self._controls.item, range(self._controls.count()))
        ticked = [each.data(_KEY) for each in items if each.checkState() == Qt.CheckState.Checked]
        self._change_scene(controls=tuple(ticked) if self._limits_controls.isChecked() else None)

    def _start_lesson(self) -> None:
        self._player.start_lesson(None, self._list.currentRow())

    def _move(self, by: int) -> None:
        scenes, at = self._scenes, self._list.currentRow()
        if at >= 0 and 0 <= at + by < len(scenes):
            scenes.insert(at + by, scenes.pop(at))
            self._set_scenes(scenes, at + by)

    def _remove(self) -> None:
        scenes, at = self._scenes, self._list.currentRow()
        if at >= 0:
            self._removed.append((at, scenes.pop(at)))
            self._set_scenes(scenes, at)

    def _undo_remove(self) -> None:
        scenes, (at, scene) = self._scenes, self._removed.pop()
        scenes.insert(at, scene)
        self._set_scenes(scenes, at)

    def _list_scenes(self) -> None:
        at = max(self._list.currentRow(), 0)
        with QSignalBlocker(self._list):
            self._list.clear()
            for n, scene in enumerate(self._scenes, start=1):
                state = scene.view_state
                view = {"learn": state.view, "explain": state.explain_view}.get(
                    state.workspace, "data"
                )
                untitled = f"{scene.saved_run.setup.table.name}, {view} view"
                self._list.addItem(f"{n}. {shortened(scene.caption or untitled, 38)}")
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
        self._limits_controls.setChecked(controls is not None)
        self._controls.setEnabled(controls is not None)
        with QSignalBlocker(self._controls):
            for item in map(self._controls.item, range(self._controls.count())):
                is_ticked = item.data(_KEY) in (controls or ())
                item.setCheckState(Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked)


def _check_box(text: str, tip: str) -> QCheckBox:
    return accessible(QCheckBox(text), text.rstrip(":"), tip)


def _show_text(edit: QLineEdit, text: str) -> None:
    """Set the text only if it differs, since setting it moves the cursor."""
    if edit.text() != text:
        edit.setText(text)
