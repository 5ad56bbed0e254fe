"""The menu bar, and with it every keyboard shortcut."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from logreg_core.data import CANVAS
from logreg_core.formatting import counted, shortened
from logreg_core.project import built_in_lessons
from logreg_core.settings import Settings

from .controls.sidebar import CONTROLS
from .controls.tools import TOOLS
from .dialogs.manual import show_glossary, show_manual
from .dialogs.messages import show_about, show_shortcuts
from .dialogs.scenes import ScenesDialog
from .export_commands import ExportCommands
from .file_commands import FileCommands
from .presenting import Presenting
from .state.editing import Tool
from .state.lessons import LessonPlayer
from .state.preferences import Preferences
from .state.session import WORKSPACES, Notice
from .views.runs import RunsView
from .widgets.basic import escape_mnemonics
from .widgets.keys import key_sequences, with_keys
from .widgets.theme import CHOICES
from .workspaces.explain import EXPLAIN_TITLES
from .workspaces.learn import SIDE_VIEWS, TABS, VIEW_TITLES
from .workspaces.stack import Workspaces

_AUTO_REPEATING = {"Ctrl+Right", "Ctrl+Left"}


class Menus(QObject):
    """Builds the menu bar and the plots' context menu, and connects each action."""

    def __init__(
        self,
        window: QMainWindow,
        workspaces: Workspaces,
        player: LessonPlayer,
        files: FileCommands,
        exports: ExportCommands,
        presenting: Presenting,
        preferences: Preferences,
    ) -> None:
        super().__init__(window)
        self._window, self._player, self._files = window, player, files
        self._workspaces, self._views = workspaces, workspaces.learn
        self._exports, self._presenting, self._preferences = exports, presenting, preferences
        self._session, bar = workspaces.session, window.menuBar()
        self._fill_file(bar.addMenu("&File"))
        self._fill_edit(bar.addMenu("&Edit"))
        self._fill_view(bar.addMenu("&View"))
        self._fill_training(bar.addMenu("&Training"))
        self.lessons = bar.addMenu("&Lessons")
        self._fill_lessons(self.lessons)
        self._fill_help(bar.addMenu("&Help"))
        workspaces.picture_menu_requested.connect(self._show_picture_menu)

    @cached_property
    def _scenes_dialog(self) -> ScenesDialog:
        return ScenesDialog(
            self._window, self._player, self._workspaces.view_state, CONTROLS, self._files.save
        )

    def _add(self, menu: QMenu, text: str, run: Callable[[], object], *keys: str) -> QAction:
        action = menu.addAction(text)
        action.setShortcuts(key_sequences(*keys))
        action.setAutoRepeat(not _AUTO_REPEATING.isdisjoint(keys))
        action.triggered.connect(lambda: run())
        if keys:
            self._window.addAction(action)  # so that it works while the menu bar is hidden
        return action

    def _fill_file(self, menu: QMenu) -> None:
        files = self._files
        self._add(menu, "&Open…", files.ask_for_file, "Ctrl+O")
        recent = menu.addMenu("Open &recent")
        recent.aboutToShow.connect(partial(self._fill_recent, recent))
        self._add(menu, "&Paste a table", files.paste, "Ctrl+V")
        menu.addSeparator()
        self._add(menu, "&Save", files.save, "Ctrl+S")
        self._add(menu, "Save &as…", files.save_as, "Ctrl+Shift+S")
        self._fill_export(menu.addMenu("&Export"))
        menu.addSeparator()
        self._add(menu, "&Quit", self._window.close, "Ctrl+Q")

    def _fill_recent(self, menu: QMenu) -> None:
        menu.clear()
        recent = self._preferences.recent_files
        for path in recent:
            text = f"{path.name}   ({shortened(str(path.parent), 50)})"
            self._add(menu, escape_mnemonics(text), partial(self._files.open, path))
        menu.addSeparator()
        self._add(menu, "Clear this list", self._preferences.forget_files).setEnabled(bool(recent))

    def _fill_export(self, menu: QMenu) -> None:
        exports, views = self._exports, self._views
        self._add(menu, "This &view as a picture…", exports.ask_for_picture, "Ctrl+E")
        self._add(menu, "Cost p&lot as a picture…", partial(exports.ask_for_picture, views.cost))
        self._add(menu, "R&OC plot as a picture…", self._export_roc)
        self._add(menu, "Cop&y this view", exports.copy_picture, "Ctrl+Shift+C")
        self._add(menu, "The run as a &GIF…", exports.ask_for_animation)
        self._add(menu, "The run as a &web page…", exports.ask_for_run_page)
        lesson_page = partial(exports.ask_for_lesson_page, self._player)
        self._add(menu, "The l&esson as a web page…", lesson_page)
        menu.addSeparator()
        ask = exports.ask_for_export
        self._add(menu, "&Predictions for these rows…", partial(ask, "predictions"))
        self._add(menu, "Predictions for a &new file…", exports.ask_for_rows_to_score)
        self._add(menu, "&Coefficients…", partial(ask, "coefficients"))
        self._add(menu, "Cost &history…", partial(ask, "history"))
        menu.addSeparator()
        self._add(menu, "NumPy &script…", partial(ask, "script"))
        self._add(menu, "HTML &report…", partial(ask, "report"))
        of_run = "Cost plot as", "ROC plot as", "The run as", "Cost history", "NumPy script"
        self._enable_only_in_learn(
            [each for each in menu.actions() if each.iconText().startswith(of_run)]
        )

    def _fill_edit(self, menu: QMenu) -> None:
        editor, session = self._views.editor, self._session
        self._add(menu, "&Undo", editor.undo, "Ctrl+Z")
        self._add(menu, "&Redo", editor.redo, "Ctrl+Shift+Z", "Ctrl+Y")
        menu.addSeparator()
        for tool, (title, key, _) in TOOLS.items():
            self._add(menu, f"{title} tool", partial(self._pick_tool, tool), key)
        self._add(menu, "&Delete the selected rows", self._delete_selected, "Del")
        menu.addSeparator()
        self._add(menu, "Paint on an &empty canvas", partial(session.opener.open, CANVAS))
        self._enable_only_in_learn(menu.actions())

    def _fill_view(self, menu: QMenu) -> None:
        views, presenting = self._views, self._presenting
        show_tab = self._workspaces.show_tab
        for (key, title), letter in zip(WORKSPACES.items(), "DLI", strict=True):
            self._add(
                menu,
                f"{title} workspace",
                partial(self._session.show_workspace, key),
                f"Ctrl+{letter}",
            )
        menu.addSeparator()
        for keys, modifier in ((TABS, "Ctrl"), (SIDE_VIEWS, "Alt")):
            for n, key in enumerate(keys, start=1):
                self._add(menu, VIEW_TITLES[key], partial(show_tab, key), f"{modifier}+{n}")
            menu.addSeparator()
        more = menu.addMenu("&More views")
        for key in (key for key in VIEW_TITLES if key not in (*TABS, *SIDE_VIEWS)):
            self._add(more, VIEW_TITLES[key], partial(show_tab, key))
        self._add(menu, "&Close the second view", partial(views.show_second, ""), "Alt+0")
        explain = menu.addMenu("In E&xplain")
        for n, (key, title) in enumerate(EXPLAIN_TITLES.items(), start=1):
            action = self._add(explain, title, partial(show_tab, key), f"Ctrl+Alt+{n}")
            action.setIconText(f"Explain: {title}")  # as the list of shortcuts names it
        menu.addSeparator()
        self._add(menu, "&Present", presenting.toggle, "F11")
        leave = self._add(menu, "Stop presenting", presenting.toggle, "Esc")
        leave.setEnabled(False)
        presenting.changed.connect(lambda: leave.setEnabled(presenting.is_on))
        menu.addSeparator()
        themes = QActionGroup(menu)
        for choice in CHOICES:
            choose = partial(self._preferences.set_theme, choice)
            action = self._add(menu, f"&{choice} theme", choose)
            action.setCheckable(True)
            action.setChecked(choice == self._preferences.theme)
            themes.addAction(action)

    def _fill_training(self, menu: QMenu) -> None:
        session = self._session
        self._add(menu, "&Train or pause", session.train_or_pause, "Space", "F5")
        self._add(menu, "&Step", session.trainer.step, "Ctrl+Right")
        self._add(menu, "Step &back", session.trainer.step_back, "Ctrl+Left")
        self._add(menu, "&Reset", session.reset, "Ctrl+R")
        self._add(menu, "&Jump to the optimum", session.jump, "Ctrl+J")
        self._add(menu, "&Pin run", session.pin, "Ctrl+P")
        menu.addSeparator()
        with_defaults = partial(replace, settings=Settings(), start=None)
        self._add(menu, "&Default settings", lambda: session.change(with_defaults))
        self._enable_only_in_learn(menu.actions()[:-1])

    def _enable_only_in_learn(self, actions: list[QAction]) -> None:
        def update() -> None:
            for action in actions:
                action.setEnabled(self._session.workspace == "learn")

        self._session.workspace_changed.connect(update)

    def _fill_lessons(self, menu: QMenu) -> None:
        player = self._player
        parts = {"": menu}
        for number, (title, lesson) in enumerate(built_in_lessons().items()):
            if (part := lesson.get("part", "")) not in parts:
                parts[part] = menu.addMenu(part)
            text = f"{number}. {title}" if number else title
            action = self._add(parts[part], text, partial(player.start_built_in, number))
            action.setIconText(title)
        menu.addSeparator()
        for text, run, key in (
            ("&Next scene", partial(player.move_by, 1), "PgDown"),
            ("Pre&vious scene", partial(player.move_by, -1), "PgUp"),
            ("&Reveal the answer", player.reveal, "R"),
        ):
            action = self._add(menu, text, run, key)
            action.setEnabled(False)  # with no lesson, these keys are left to tables and sliders
            player.changed.connect(partial(self._enable_in_lessons, action))
        menu.addSeparator()
        self._add(menu, "&Add this as a scene", self._add_scene, "Ctrl+K")
        self._add(menu, "&Edit my scenes…", lambda: self._scenes_dialog.show())
        self._add(menu, "&Give my lesson", partial(player.start_lesson, None))

    def _fill_help(self, menu: QMenu) -> None:
        self._add(menu, "&Manual", partial(show_manual, self._window, "window"), "F1")
        self._add(menu, "&Glossary", partial(show_glossary, self._window))
        self._add(menu, "&Keyboard shortcuts", partial(show_shortcuts, self._window), "Ctrl+/")
        self._add(menu, "&About LogReg Lab", partial(show_about, self._window))

    def _show_picture_menu(self, view: QWidget, place: QPoint) -> None:
        menu = QMenu(view)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._add(menu, "Copy the picture", partial(self._exports.copy_picture, view))
        self._add(menu, "Export the picture…", partial(self._exports.ask_for_picture, view))
        menu.popup(view.mapToGlobal(place))

    def _export_roc(self) -> None:
        self._views.show_tab("roc")
        self._exports.ask_for_picture(self._views.view("roc"))

    def _pick_tool(self, tool: Tool) -> None:
        views = self._views
        is_in_use = views.editor.tool == tool and views.boundary.isVisible()
        views.show_tab("boundary")
        views.editor.pick(None if is_in_use else tool)

    def _delete_selected(self) -> None:
        views, session, rows = self._views, self._session, self._session.selection.rows
        runs = views.findChild(RunsView)
        if runs and runs.table.hasFocus():
            runs.remove.click()
        elif len(rows) and views.boundary.isVisible():
            before = session.prepared
            views.editor.delete(rows)
            if session.prepared is not before:
                session.notify(
                    Notice(
                        f"Deleted {counted(len(rows), 'row')}. "
                        + with_keys("{Ctrl+Z} undoes that.")
                    )
                )

    def _enable_in_lessons(self, action: QAction) -> None:
        action.setEnabled(self._player.lesson is not None)

    def _add_scene(self) -> None:
        self._scenes_dialog.show()
        self._scenes_dialog.activateWindow()
        self._scenes_dialog.add()
