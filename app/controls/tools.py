"""The tools that edit points and the boundary, which are hidden until Edit is pressed."""

from collections.abc import Callable

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QPushButton

from logreg_core.data import MAX_CANVAS_CLASSES

from ..state.editing import EditController, Tool
from ..view import View
from ..widgets.basic import button, combo, label, restyle
from ..widgets.drawing import marker
from ..widgets.keys import with_keys
from ..widgets.layouts import column, framed, row
from .selection import ModelChoice

# Each tool's title, shortcut key and hint.
TOOLS: dict[Tool, tuple[str, str, str]] = {
    "boundary": (
        "Boundary",
        "B",
        "Drag either handle, and watch the cost. Train goes on from there.",
    ),
    "move": ("Move", "M", "Drag a point. The scaling and the test rows stay as they are."),
    "add": ("Add", "A", "Click to add a training point, or drag to paint many."),
    "relabel": ("Relabel", "L", "Click or drag over points to give them this class."),
    "erase": ("Erase", "E", "Click or drag over points to delete them."),
}


def editing_switch(editor: EditController) -> QPushButton:
    """Make the Edit / Done button, which shows and hides the editing tools."""
    tip = "Drag the boundary, or add, move, relabel and delete points"
    switch = button("Edit", tip, lambda: editor.pick(None if editor.tool else "move"), "link")
    editor.changed.connect(lambda: switch.setText("Done" if editor.tool else "Edit"))
    return switch


class Tools(View):
    """The row of editing tools, with the current tool's options and hint."""

    def __init__(self, editor: EditController, flip: Callable[[], None]) -> None:
        super().__init__(editor.session)
        self.editor = editor
        self._buttons = {tool: self._button(tool) for tool in TOOLS}
        tip = "The class of new and relabelled points"
        self._brush = combo("Class to paint with", tip, self._choose_brush)
        self._brush.setMinimumContentsLength(9)
        flip_sides = button("Flip sides", "Make the other side the positive one", flip, "link")
        model = ModelChoice(self.session, "Line to drag", under_softmax=False)
        self._boundary_options = framed(row(model, flip_sides))
        tip = with_keys("Take back the last change by hand ({Ctrl+Z})")
        self._undo = button("Undo", tip, editor.undo, "link")
        self._redo = button(
            "Redo", with_keys("Make it again ({Ctrl+Shift+Z})"), editor.redo, "link"
        )
        self.hint = label(muted=True, wrap=True)
        tools = row(*self._buttons.values(), spacing=3)
        options = self._brush, self._boundary_options
        top = row(tools, *options, None, self._undo, self._redo, spacing=6)
        self.setLayout(column(top, self.hint, margins=(8, 2, 0, 0), spacing=3))
        self.hide()
        editor.changed.connect(self._show_tool)

    def show_setup(self) -> None:
        problem = self.session.problem
        classes = problem.classes
        self._brush.clear()
        for level in classes.kept:
            shown = level if level in classes.levels else classes.levels[0]
            self._brush.addItem(QIcon(marker(shown)), classes.column.levels[level], level)
        if problem.table.is_canvas and len(classes.counts) < MAX_CANVAS_CLASSES:
            self._brush.addItem("New class")
        self._show_tool()

    def _button(self, tool: Tool) -> QPushButton:
        title, key, hint = TOOLS[tool]
        widget = button(title, f"{hint} ({key})", lambda: self.editor.pick(tool), "tool")
        widget.setCheckable(True)
        return widget

    def _choose_brush(self, position: int) -> None:
        level = self._brush.itemData(position)
        if level is None:
            self.editor.add_class()
        else:
            self.editor.set_brush(level)

    def _show_tool(self) -> None:
        editor = self.editor
        self.setHidden(editor.tool is None)
        if editor.tool is None:
            return
        for tool, widget in self._buttons.items():
            widget.setChecked(tool == editor.tool)
        why_unavailable = editor.why_unavailable
        self._brush.setCurrentIndex(self._brush.findData(editor.brush))
        self._brush.setVisible(editor.tool in ("add", "relabel") and not why_unavailable)
        self._boundary_options.setVisible(editor.tool == "boundary" and not why_unavailable)
        self._undo.setEnabled(editor.can_undo)
        self._redo.setEnabled(editor.can_redo)
        self.hint.setText(why_unavailable or TOOLS[editor.tool][2])
        restyle(self.hint, "error", bool(why_unavailable))
