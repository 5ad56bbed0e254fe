"""Presses, types, drags and answers at random, and knows what must stay true whatever it does."""

import gc
import random
import time

from PySide6.QtCore import QEvent, QPoint
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QProgressDialog,
    QSlider,
    QTabBar,
    QTableView,
    QTreeWidget,
)

from logreg_lab.widgets.canvas import PlotCanvas
from logreg_lab.widgets.charts import ChartView
from logreg_lab.widgets.surface import SurfacePlot
from logreg_lab.workspaces.learn import VIEW_TITLES
from tests.app.user import LEFT, Key
from tests.examples import columns_of, noisy_classes, write_csv

TYPED = ["0", "1", "2", "0.5", "0,1", "40", "300", "1e-4", "1e6", "-3", "", "abc", "<b>"]
TYPED += ["x1 > 0", "x2^2", "size < 4 or kind == x", "size * kind", "petal width > 0.5", "log(x1)"]
KEYS = [
    Key.Key_Left,
    Key.Key_Right,
    Key.Key_Home,
    Key.Key_End,
    Key.Key_Plus,
    Key.Key_Minus,
    Key.Key_0,
]
OFTEN = ["Train or pause", "Train or pause", "Step", "Step back", "Undo", "Redo", "Pin run", "Save"]
OFTEN += ["Learn workspace", "Learn workspace", "Explain workspace", "Data workspace"]
FILES = {
    "one.csv": "x,y\n1,a\n2,b\n3,a\n4,b\n5,b\n",
    "messy.csv": "id;size;kind;sold\n"
    + "".join(
        f"p{n};{n % 7 or ''},5;{'xyz'[n % 3]};{'yes' if n % 5 < 2 else 'no'}\n" for n in range(40)
    ),
    "broken.csv": 'a,b\n1,"2\n',
    "broken.logreg": "PK",
}


class Monkey:
    def __init__(self, launch, folder, seed):
        self.launch, self.folder, self.random = launch, folder, random.Random(seed)
        self.user, self.log = launch(), []
        for name, text in FILES.items():
            (folder / name).write_text(text, encoding="utf-8")
        write_csv(folder / "wide.csv", columns_of(*noisy_classes(90, 9, 4)))
        write_csv(folder / "long.csv", columns_of(*noisy_classes(4500, 2)))
        self.actions = {
            self.press: 20, self.choose: 16, self.type: 7, self.slide: 9, self.change_tab: 9,
            self.drag: 14, self.pick_a_row: 2, self.use_any_menu: 8, self.use_a_common_key: 14,
            self.click_a_chart: 5, self.pick_a_feature: 4, self.load: 2, self.close: 0.4,
        }  # fmt: skip

    def act(self):
        if isinstance(menu := QApplication.activePopupWidget(), QMenu):
            self.choose_from(menu)
        elif dialog := QApplication.activeModalWidget():
            self.answer(dialog)
        else:
            self.random.choices(list(self.actions), self.actions.values())[0]()
        time.sleep(self.random.choice([0, 0, 0.004, 0.02]))
        QApplication.processEvents()
        self.reopen_if_closed()
        self.check_nothing_is_stale()

    def reopen_if_closed(self):
        if is_closed := not self.user.window.isVisible():
            self.user.window.deleteLater()
            self.user = None
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            gc.collect()  # or the next window would freeze this one's remains as it starts
            self.user = self.launch()
        return is_closed

    def check_nothing_is_stale(self):
        session, views = self.user.session, self.user.window.views
        assert not self.user.window.findChild(QMessageBox, "fault")
        assert session.frame is None or session.frame.main.snapshot.problem is session.problem
        assert session.optimum is None or session.optimum.problem is session.problem
        if views.boundary.isVisible():
            assert views.boundary.plot.plane is session.plane
            assert views.boundary.plot.evaluation is (
                session.frame and session.frame.main.evaluation
            )

    def check_that_it_comes_to_rest(self):
        session, views = self.user.session, self.user.window.views
        while dialog := QApplication.activeModalWidget():
            dialog.close()

        def is_at_rest():
            if session.activity == "training":
                session.trainer.play(False)
            return (
                session.is_settled or not self.user.window.isVisible()
            )  # a save may end in closing

        self.user.wait(is_at_rest)
        if self.reopen_if_closed():
            return
        if session.frame:
            run = session.frame.main.snapshot
            assert set(run.settings.differences(session.settings)) <= {"threshold"}
            assert views.cost.plot.snapshot is run or not views.cost.isVisible()
            counter = self.user.window.toolbar.run.counter
            assert counter.text() == f"step {run.step:,}" or not counter.isVisible()

    def any_of(self, kind):
        found = self.user.window.findChildren(kind)
        found = [each for each in found if each.isVisible() and each.isEnabled()]
        chosen = self.random.choice(found) if found else None
        self.log.append((kind.__name__, chosen and chosen.accessibleName()))
        return chosen

    def press(self):
        if button := self.any_of(QAbstractButton):
            self.user.qtbot.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))

    def choose(self):
        if (box := self.any_of(QComboBox)) and box.count():
            box.setCurrentIndex(self.random.randrange(box.count()))
            self.log.append(box.currentText())
            box.activated.emit(box.currentIndex())

    def type(self):
        if edit := self.any_of(QLineEdit):
            text = self.random.choice(TYPED)
            text = "300" if (edit.accessibleName(), text) == ("Number of rows", "1e6") else text
            self.log.append(text)
            edit.selectAll()
            self.user.qtbot.keyClick(edit, Key.Key_Delete)
            self.user.qtbot.keyClicks(edit, text)
            self.user.qtbot.keyClick(edit, Key.Key_Return)

    def slide(self):
        slider = (
            self.user.window.toolbar.run.timeline
            if self.random.random() < 0.4
            else self.any_of(QSlider)
        )
        if slider and slider.isVisible():
            self.user.qtbot.mouseClick(slider, LEFT, pos=self.somewhere_in(slider))

    def change_tab(self):
        if self.user.session.workspace == "learn":
            views = self.user.window.views
            self.log.append(self.random.choice(list(VIEW_TITLES)))
            self.random.choice([views.first, views.second]).chosen.emit(self.log[-1])
        elif bar := self.any_of(QTabBar):
            self.user.qtbot.mouseClick(
                bar, LEFT, pos=bar.tabRect(self.random.randrange(bar.count())).center()
            )

    def drag(self):
        if (plot := self.any_of(PlotCanvas)) is None:
            return
        qtbot, place = self.user.qtbot, self.somewhere_in(plot)
        grips = getattr(plot, "handles", None)
        if grips is not None:
            place = plot.mapFromScene(
                plot.box.mapToScene(*plot.to_pixels(*self.random.choice(grips)))
            )
        elif len(rows := getattr(getattr(plot, "visible_points", None), "rows", ())):
            place = plot.mapFromScene(
                plot.box.mapToScene(*plot.pixels_of(self.random.choice(rows)))
            )
        qtbot.mousePress(plot.viewport(), LEFT, pos=place)
        for _ in range(self.random.choice([0, 0, 1, 3])):
            place += QPoint(self.random.randint(-60, 60), self.random.randint(-60, 60))
            qtbot.mouseMove(plot.viewport(), place)
            if self.random.random() < 0.1:
                self.use_a_common_key()
        qtbot.mouseRelease(plot.viewport(), LEFT, pos=place)
        if self.random.random() < 0.2:
            qtbot.keyClick(plot, self.random.choice(KEYS))

    def pick_a_row(self):
        if table := self.any_of(QTableView):
            self.user.qtbot.mouseClick(
                table.viewport(), LEFT, pos=self.somewhere_in(table.viewport()) / 2
            )

    def click_a_chart(self):
        if chart := self.any_of(self.random.choice([ChartView, SurfacePlot])):
            for act in (self.user.qtbot.mousePress, self.user.qtbot.mouseRelease):
                self.user.qtbot.mouseMove(chart, self.somewhere_in(chart))
                act(chart, LEFT, pos=self.somewhere_in(chart))

    def pick_a_feature(self):
        if tree := self.any_of(QTreeWidget):
            self.user.qtbot.mouseClick(
                tree.viewport(), LEFT, pos=self.somewhere_in(tree.viewport())
            )

    def choose_from(self, menu):
        menus = menu, *menu.findChildren(QMenu)
        actions = [
            each
            for some in menus
            for each in some.actions()
            if each.text() and not QMenu.menuInAction(each)
        ]
        action = self.random.choice(actions)
        self.log.append(action.text())
        menu.hide()
        action.trigger()
        menu.close()

    def use_any_menu(self):
        actions = self.user.window.menuBar().findChildren(QAction)
        action = self.random.choice(
            [each for each in actions if each.text() and not QMenu.menuInAction(each)]
        )
        self.log.append(action.iconText())
        action.trigger()

    def use_a_common_key(self):
        self.log.append(self.random.choice(OFTEN))
        self.user.menu(self.log[-1])

    def load(self):
        self.log.append(self.any_file())
        self.user.window.files.open(self.log[-1])

    def close(self):
        self.log.append("close")
        self.user.window.close()

    def answer(self, dialog: QDialog):
        self.log.append(dialog.windowTitle())
        if isinstance(dialog, QFileDialog):
            is_saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
            edit = dialog.findChild(QLineEdit, "fileNameEdit")
            edit.setText(
                str(self.folder / self.random.choice("ab") if is_saving else self.any_file())
            )
            self.user.qtbot.keyClick(edit, Key.Key_Return)
        elif not isinstance(dialog, QProgressDialog) or self.random.random() < 0.1:
            for edit in dialog.findChildren(QLineEdit) if self.random.random() < 0.4 else ():
                edit.setText(self.random.choice(TYPED))
            buttons = [each for each in dialog.findChildren(QAbstractButton) if each.isVisible()]
            self.random.choice(buttons).click()

    def any_file(self):
        return self.random.choice(
            sorted(each for each in self.folder.iterdir() if each.suffix in (".csv", ".logreg"))
        )

    def somewhere_in(self, widget):
        return QPoint(
            self.random.randrange(max(widget.width(), 1)),
            self.random.randrange(max(widget.height(), 1)),
        )
