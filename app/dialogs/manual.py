"""The dialog that shows the manual and the glossary."""

from functools import cache
from typing import Any

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt, QTimer, QUrl
from PySide6.QtGui import (
    QDesktopServices,
    QImage,
    QKeySequence,
    QShortcut,
    QTextCursor,
    QTextDocument,
    QTextDocumentFragment,
)
from PySide6.QtWidgets import QLineEdit, QListWidget, QTextBrowser, QWidget

from ..widgets.basic import Dialog, accessible, as_wide_as, button, label
from ..widgets.formulas import typeset, when_done
from ..widgets.glossary import glossary
from ..widgets.keys import with_keys
from ..widgets.layouts import column, row
from ..widgets.theme import theme
from .manual_pages import GLOSSARY, README, SCHEME, file_of, html_of, page_titles

_SIZE = 980, 700
_PICTURE_WIDTH, _MARGIN = 720, 14  # pixels


def show_manual(parent: QWidget, page: str = "") -> None:
    """Show the manual, at a page of docs/ such as "window" or "mathematics#verdicts" if given."""
    name, _, anchor = page.partition("#")
    _show(parent, f"docs/{name.removesuffix('.md')}.md" if name else README, anchor)


def show_glossary(parent: QWidget) -> None:
    """Show the manual at its glossary."""
    _show(parent, GLOSSARY)


def _show(parent: QWidget, page: str, anchor: str = "") -> None:
    shown = (each for each in parent.findChildren(ManualDialog) if each.isVisible())
    dialog = next(shown, None) or ManualDialog(parent)
    dialog.show()
    dialog.raise_()
    dialog.activateWindow()
    dialog.browser.open_page(page if page in dialog.titles else README, anchor)


class _Browser(QTextBrowser):
    """Shows one page, follows its links, and keeps up with the theme."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setFrameShape(QTextBrowser.Shape.NoFrame)
        self.setAccessibleName("Page")
        self.document().setDocumentMargin(_MARGIN)
        self._theme = theme()
        self.anchorClicked.connect(self._follow)

    def open_page(self, page: str, anchor: str = "") -> None:
        self._follow(QUrl(f"{SCHEME}:/{page}#{anchor}".rstrip("#")))

    def _follow(self, address: QUrl) -> None:
        if address.scheme() == SCHEME:
            self.setSource(address, QTextDocument.ResourceType.HtmlResource)
        else:
            QDesktopServices.openUrl(address)

    def loadResource(self, kind: int, address: QUrl | str) -> Any:
        address = QUrl(address)
        if address.scheme() != SCHEME:
            return None
        path = address.path().lstrip("/")
        if path.endswith(".png"):  # Qt's own scaling would leave the text in it jagged
            picture, ratio = QImage(str(file_of(path))), self.devicePixelRatioF()
            width = round(ratio * min(picture.width(), _PICTURE_WIDTH, self.width() - 4 * _MARGIN))
            picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(ratio)
            return picture
        if path == GLOSSARY:
            futures = [typeset(term.formula) for term in glossary() if term.formula]
            if not all(each.done() for each in futures):
                QTimer.singleShot(0, self, lambda: when_done(futures, self, self._refresh))
        return html_of(path)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self._theme != theme():
            self._theme = theme()
            QTimer.singleShot(0, self, self._refresh)

    def _refresh(self) -> None:
        """Format the page again, keeping the selection and the reader's place."""
        top, selected = self.verticalScrollBar().value(), self.textCursor().selectedText()
        self.reload()
        self.verticalScrollBar().setValue(top)
        if selected:
            self.setTextCursor(self.cursorForPosition(self.rect().topLeft()))
            self.find(selected)


class ManualDialog(Dialog):
    """The list of pages, the page on show, and a box that finds text in all of them."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Manual")
        self.titles, self.browser = page_titles(), _Browser()
        self._pages = accessible(QListWidget(), "Pages", "The pages of the manual")
        self._pages.setSpacing(3)
        self._pages.addItems(list(self.titles.values()))
        as_wide_as(max(self.titles.values(), key=len) + "0000", self._pages)
        self._pages.currentRowChanged.connect(self._open_row)
        self._words = QLineEdit(placeholderText="Find in the manual", clearButtonEnabled=True)
        accessible(
            self._words, "Find", with_keys("Enter goes to the next match, on any page ({Ctrl+F})")
        )
        self._words.returnPressed.connect(self._find_next)
        self._not_found = label(muted=True)
        self._words.textChanged.connect(self._not_found.clear)
        back = button("Back", "The page before (Alt+Left)", self.browser.backward)
        back.setEnabled(False)
        self.browser.backwardAvailable.connect(back.setEnabled)
        self.browser.sourceChanged.connect(self._select_row)
        find_next = button("Find next", "Go to the next match (Enter)", self._find_next)
        QShortcut(QKeySequence.StandardKey.Find, self, self._start_finding)

        top = row(back, None, self._not_found, as_wide_as("0" * 30, self._words), find_next)
        self.setLayout(row(self._pages, column(top, self.browser), margins=(10, 10, 10, 10)))
        self.resize(QSize(*_SIZE).boundedTo(self.screen().availableSize() * 0.92))
        self.browser.setFocus()

    def _open_row(self, number: int) -> None:
        if number >= 0:
            self.browser.open_page(list(self.titles)[number])

    def _select_row(self, address: QUrl) -> None:
        pages, page = list(self.titles), address.path().lstrip("/")
        with QSignalBlocker(self._pages):
            self._pages.setCurrentRow(pages.index(page) if page in pages else -1)

    def _start_finding(self) -> None:
        self._words.setFocus()
        self._words.selectAll()

    def _find_next(self) -> None:
        """Select the next match, on this page or else on the next page that has one."""
        words = self._words.text().strip()
        if not words or self.browser.find(words):
            return
        pages, after = list(self.titles), self._pages.currentRow() + 1
        for page in pages[after:] + pages[:after]:
            if words.lower() in _plain_text(page).lower():
                self.browser.open_page(page)
                self.browser.moveCursor(QTextCursor.MoveOperation.Start)
                self.browser.find(words)
                return
        self._not_found.setText("Not found")


@cache
def _plain_text(page: str) -> str:
    return QTextDocumentFragment.fromHtml(html_of(page)).toPlainText()
