"""A user of the window, who finds controls by their accessible names and presses them."""

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QWidget,
)

Key = Qt.Key
LEFT = Qt.MouseButton.LeftButton
CTRL = Qt.KeyboardModifier.ControlModifier
MAIN_VIEWS = (
    "All pairs",
    "Rows",
    "Equation",
    "ROC",
    "Predict",
    "Data workspace",
    "Explain: Overview",
)


class User:
    def __init__(self, window, qtbot):
        self.window, self.qtbot, self.session = window, qtbot, window.session

    @property
    def snapshot(self):
        return self.session.frame.main.snapshot

    @property
    def status(self):
        """The status bar's sentence, and the lines under Details."""
        if self.has("Details") and not self.control("Details").isChecked():
            self.click("Details")
        return self.window.status.text

    @property
    def summary(self):
        return self.window.status.summary.text.text()

    def view(self, key):
        return self.window.views.view(key)

    @property
    def message(self):
        return self.window.notice.text.text() if self.window.notice.isVisible() else ""

    def named(self, name):
        widgets = self.window.findChildren(QWidget)
        return [each for each in widgets if each.accessibleName() == name and each.isVisible()]

    def has(self, name):
        return bool(self.named(name))

    def control(self, name):
        (found,) = self.named(name)
        return found

    def dialog(self):
        (found,) = [each for each in self.window.findChildren(QDialog) if each.isVisible()]
        return found

    def click(self, name):
        QApplication.processEvents()
        control = self.control(name)
        self.qtbot.mouseClick(control, LEFT, pos=QPoint(8, control.height() // 2))

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(QApplication.focusWidget() or self.window, key, modifier)

    def type(self, name, text):
        QApplication.processEvents()
        edit = self.control(name)
        edit.selectAll()
        self.qtbot.keyClick(edit, Key.Key_Delete)
        self.qtbot.keyClicks(edit, text)
        self.qtbot.keyClick(edit, Key.Key_Return)

    def choose(self, name, text):
        box = name if isinstance(name, QComboBox) else self.control(name)
        assert box.findText(text) >= 0, [box.itemText(n) for n in range(box.count())]
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(box.findText(text), 0))
        self.qtbot.keyClick(box.view(), Key.Key_Return)
        self.window.activateWindow()  # with no screen, a popup does not hand the keys back
        self.wait(self.window.isActiveWindow)

    def menu(self, text):
        (action,) = [
            a
            for a in self.window.menuBar().findChildren(QAction)
            if a.iconText().rstrip("…") == text
        ]
        action.trigger()

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=40_000)

    def settle(self):
        self.wait(lambda: self.session.is_settled)

    def train_past(self, step):
        self.click("Train")
        self.wait(lambda: self.session.frame and self.snapshot.step > step)

    def train_to_the_end(self):
        self.settle()
        self.qtbot.keyClick(self.control("Speed"), Key.Key_End)
        self.click("Train")
        self.wait(lambda: self.session.activity == "finished")
        self.settle()

    def open(self, path):
        self.session.opener.open(path)
        self.settle()

    def point_at(self, plot, pixel):
        """Move the mouse to a pixel of the plot area, and return that place in the viewport."""
        place = plot.mapFromScene(plot.box.mapToScene(*pixel))
        self.qtbot.mouseMove(plot.viewport(), place + QPoint(1, 1))
        self.qtbot.mouseMove(plot.viewport(), place)
        return place

    def show(self, title):
        self.menu(title)
        for _ in range(3):  # a view that is laid out asks for its contents anew
            QApplication.processEvents()
            self.settle()

    def pixel_at(self, plot, x, y):
        return plot.to_pixels(np.array(float(x)), np.array(float(y)))

    def click_on(self, plot, pixel):
        self.qtbot.mouseClick(plot.viewport(), LEFT, pos=self.point_at(plot, pixel))

    def drag(self, plot, *pixels):
        self.qtbot.mousePress(plot.viewport(), LEFT, pos=self.point_at(plot, pixels[0]))
        for pixel in pixels[1:]:
            place = self.point_at(plot, pixel)
            QApplication.processEvents()
        self.qtbot.mouseRelease(plot.viewport(), LEFT, pos=place)

    def slide(self, slider, *shares):
        """Press at the first share of a slider's width, drag through the rest, and let go."""
        places = [QPoint(round(share * slider.width()), slider.height() // 2) for share in shares]
        self.qtbot.mousePress(slider, LEFT, pos=places[0])
        for place in places[1:]:
            self.qtbot.mouseMove(slider, place)
            self.settle()
        self.qtbot.mouseRelease(slider, LEFT, pos=places[-1])
        self.settle()

    def tick(self, feature, part=0):
        """Click a feature's name in Explain, or with `part` 1 the link beside it."""
        tree = self.control("Model features")
        (item,) = tree.findItems(feature, Qt.MatchFlag.MatchExactly)
        tree.scrollToItem(item)
        place = tree.visualRect(tree.indexFromItem(item, part)).center()
        self.qtbot.mouseClick(tree.viewport(), LEFT, pos=place)
        self.settle()

    def choose_for_feature(self, feature, choice):
        self.tick(feature, 1)
        self.choose_from_popup(choice)

    def choose_for_column(self, column, part, *choices):
        table = self.control("Columns")
        cell = table.visualRect(table.model().index(column, part))
        self.qtbot.mouseClick(table.viewport(), LEFT, pos=cell.center())
        self.choose_from_popup(*choices)

    def choose_from_popup(self, *choices):
        for choice in choices:
            menu = QApplication.activePopupWidget()
            (action,) = [each for each in menu.actions() if each.text() == choice]
            menu.setActiveAction(action)
            if not QMenu.menuInAction(action):
                self.qtbot.keyClick(menu, Key.Key_Return)
        self._carry_on()

    def drag_chart(self, chart, *shares):
        """Press at the first share of a chart's width, drag through the rest, and let go."""
        chart.repaint()
        self.slide(chart, *shares)

    def set_step_limit(self, steps):
        is_folded = not self.has("Step limit")
        if is_folded:
            self.click("Optimizer and step limit")
        self.type("Step limit", str(steps))
        if is_folded:
            self.click("Optimizer and step limit")

    def train_for(self, steps):
        self.set_step_limit(steps)
        self.train_to_the_end()

    def give_file(self, path):
        """To the file dialog that is, or is about to be, open."""

        def edits():
            dialogs = filter(QWidget.isVisible, self.window.findChildren(QFileDialog))
            return [each.findChild(QLineEdit, "fileNameEdit") for each in dialogs]

        self.wait(edits)
        (edit,) = edits()
        edit.setText(str(path))
        self.qtbot.keyClick(edit, Key.Key_Return)
        self._carry_on()

    def answer(self, words):
        self.wait(lambda: self.has(words))
        self.click(words)
        self._carry_on()

    def _carry_on(self):
        for _ in range(2):
            QApplication.processEvents()
        if self.window.isVisible() and not QApplication.activeModalWidget():
            self.window.activateWindow()
            self.wait(lambda: self.window.isActiveWindow() or not self.window.isVisible())
            self.wait(lambda: self.session.is_settled or not self.window.isVisible())
