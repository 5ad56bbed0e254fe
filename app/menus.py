"""The menu bar, and with it every keyboard shortcut."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.resources import files

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QTabWidget

from app.commands import DataCommands
from app.controls.tools import TOOLS
from app.dialogs.messages import show_message
from app.preferences import Preferences
from app.state.hand import Hand, Tool
from app.state.lab import Lab
from app.text import no_shortcut, shortened
from app.theme import CHOICES
from logreg_core import __version__
from logreg_core.data.builtin import CANVAS
from logreg_core.settings import Settings

_OTHER_KEYS = """
Tab moves between controls. Space presses a button that Tab has reached; F5 always trains.

On the boundary plot, the arrow keys pan, + and − zoom, and 0 shows everything."""


def add_menus(
    window: QMainWindow,
    hand: Hand,
    data: DataCommands,
    tabs: list[QTabWidget],
    preferences: Preferences,
) -> None:
    bar, lab = window.menuBar(), hand.lab
    file = bar.addMenu("&File")
    _add(file, "&Open data…", data.ask_for_file, "Ctrl+O")
    recent = file.addMenu("Open &recent")
    recent.aboutToShow.connect(partial(_list_recent, recent, lab, preferences))
    _add(file, "&Paste a table", data.paste, "Ctrl+V")
    _add(file, "Re&view data…", data.review, "Ctrl+I")
    file.addSeparator()
    _add(file, "&Quit", window.close, "Ctrl+Q")

    edit = bar.addMenu("&Edit")
    _add(edit, "&Undo", hand.undo, "Ctrl+Z")
    _add(edit, "&Redo", hand.redo, "Ctrl+Shift+Z", "Ctrl+Y")
    edit.addSeparator()
    for tool, (title, key, _) in TOOLS.items():
        _add(edit, f"{title} tool", partial(_pick_tool, hand, tool, tabs[0]), key)
    _add(edit, "&Delete the selected rows", lambda: hand.delete(lab.focus.selection), "Del")
    edit.addSeparator()
    _add(edit, "Paint on an &empty canvas", partial(lab.open, CANVAS))

    view = bar.addMenu("&View")
    for each, modifier in zip(tabs, ("Ctrl", "Alt"), strict=True):
        for n in range(each.count()):
            _add(view, each.tabText(n), partial(_show_tab, each, n), f"{modifier}+{n + 1}")
        view.addSeparator()
    themes = QActionGroup(view)
    for choice in CHOICES:
        action = _add(view, f"&{choice} theme", partial(preferences.set_theme, choice))
        action.setCheckable(True)
        action.setChecked(choice == preferences.theme)
        themes.addAction(action)

    training = bar.addMenu("&Training")
    _add(training, "&Train or pause", lab.train_or_pause, "Space", "F5")
    _add(training, "&Step", lab.playback.step, "Ctrl+Right")
    _add(training, "Step &back", lab.playback.step_back, "Ctrl+Left")
    _add(training, "&Pin run", lab.pin, "Ctrl+P")
    _add(training, "&Reset", lab.reset, "Ctrl+R")
    _add(training, "&Jump to the optimum", lab.jump, "Ctrl+J")
    training.addSeparator()
    _add(training, "&Default settings", lambda: lab.change(partial(replace, settings=Settings())))

    help_menu = bar.addMenu("&Help")
    _add(help_menu, "&Keyboard shortcuts", partial(_show_shortcuts, window), "F1")
    _add(help_menu, "&About LogReg Lab", partial(_show_about, window))


def _add(menu: QMenu, text: str, run: Callable[[], object], *keys: str) -> QAction:
    action = menu.addAction(text)
    action.setShortcuts([QKeySequence(key) for key in keys])
    action.setAutoRepeat(
        not {"Ctrl+Right", "Ctrl+Left"}.isdisjoint(keys)
    )  # only stepping is worth holding a key for
    action.triggered.connect(lambda: run())
    return action


def _pick_tool(hand: Hand, tool: Tool, views: QTabWidget) -> None:
    is_in_use = hand.tool == tool and views.currentIndex() == 0
    views.setCurrentIndex(0)
    hand.pick(None if is_in_use else tool)


def _show_tab(tabs: QTabWidget, position: int) -> None:
    if tabs.isTabVisible(position):
        tabs.setCurrentIndex(position)


def _list_recent(menu: QMenu, lab: Lab, preferences: Preferences) -> None:
    menu.clear()
    for path in preferences.recent_files:
        text = f"{path.name}   ({shortened(str(path.parent), 50)})"
        _add(menu, no_shortcut(text), partial(lab.open, path))
    menu.addSeparator()
    _add(menu, "Clear this list", preferences.forget_files).setEnabled(
        bool(preferences.recent_files)
    )


def _show_shortcuts(window: QMainWindow) -> None:
    lines = [
        f"{action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)}\t{action.iconText()}"
        for action in window.menuBar().findChildren(QAction)
        if not action.shortcut().isEmpty()
    ]
    show_message(window, "Keyboard shortcuts", "\n".join([*lines, _OTHER_KEYS]))


def _show_about(window: QMainWindow) -> None:
    text = f"LogReg Lab {__version__} shows logistic regression learning, live."
    credits = (files("logreg_assets") / "CREDITS.md").read_text(encoding="utf-8")
    show_message(window, "About LogReg Lab", f"{text}\nThe details credit its data.", credits)
