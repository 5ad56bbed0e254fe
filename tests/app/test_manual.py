"""The manual, inside the window."""

import re
from pathlib import Path

from PySide6.QtCore import QUrl

from logreg_lab.dialogs.manual import show_glossary, show_manual
from logreg_lab.dialogs.manual_pages import html_of, page_titles
from tests.app.user import LEFT, Key

DOCS = Path(__file__).parents[2] / "docs"


def test_every_page_is_listed_and_every_anchor_exists(qapp):
    pages = {page: html_of(page) for page in page_titles()}
    assert {f"docs/{each.name}" for each in DOCS.glob("*.md")} < set(pages)
    links = [
        QUrl(each) for each in re.findall(r'href="(manual:[^"]+#.+?)"', "".join(pages.values()))
    ]
    assert len(links) > 10
    assert [x for x in links if f'id="{x.fragment()}"' not in pages[x.path()[1:]]] == []


def test_a_link_leads_to_its_heading_and_back(user):
    show_manual(user.window, "explain")
    page, pages = user.control("Page"), user.control("Pages")
    link = page.document().find("The mathematics")
    link.setPosition(link.selectionEnd() - 4)  # inside a word, wherever the line wraps
    user.qtbot.mouseClick(page.viewport(), LEFT, pos=page.cursorRect(link).center())
    assert pages.currentItem().text() == "The mathematics"
    heading = page.document().find("The figures of Explain")
    assert 0 <= page.cursorRect(heading).top() < 60
    user.click("Back")
    assert pages.currentItem().text() == "Explain"


def test_pages_fit_and_find_goes_through_them_all(user):
    show_glossary(user.window)
    show_manual(user.window)
    page, pages = user.control("Page"), user.control("Pages")
    assert "<img" in page.toHtml()
    user.dialog().resize(760, 500)
    for _ in range(pages.count() - 1):
        user.qtbot.keyClick(pages, Key.Key_Down)
        assert page.toPlainText().startswith(pages.currentItem().text())
        assert page.horizontalScrollBar().maximum() <= 1  # some fonts overrun by a pixel
    user.wait(lambda: "<img" in page.toHtml())  # the glossary's formulas
    user.type("Find", "KAGGLE")
    assert page.textCursor().selectedText() == "Kaggle"
    assert pages.currentItem().text() != "Glossary"
