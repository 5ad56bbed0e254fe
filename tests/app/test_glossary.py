"""Typeset formulas, captions, and the words that explain themselves."""

from collections import Counter

import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF
from PySide6.QtGui import QColor, QHelpEvent
from PySide6.QtWidgets import QApplication, QToolTip

from logreg_lab.widgets.basic import TermLabel, label
from logreg_lab.widgets.charts import ChartView
from logreg_lab.widgets.figure import Legend
from logreg_lab.widgets.formulas import typeset
from logreg_lab.widgets.glossary import glossary, set_users_names, terms_in
from logreg_lab.widgets.tables import FittedTable
from logreg_lab.widgets.typeset import FormulaLabel, RichLabel, latex_text
from tests.app.user import LEFT


@pytest.fixture
def shown(user):
    """Shows a widget inside the window, so that it has the window's style sheet."""

    def shown(widget, width=400, height=60):
        widget.setParent(user.window)
        widget.setGeometry(300, 200, width, height)
        widget.show()
        return widget

    yield shown
    QToolTip.hideText()


def hover(widget, point):
    """The tooltip at a point of a widget."""
    point = QPointF(point).toPoint()
    QToolTip.showText(QPoint(), "none", widget)
    QApplication.sendEvent(
        widget, QHelpEvent(QEvent.Type.ToolTip, point, widget.mapToGlobal(point))
    )
    return QToolTip.text()


def tips_along(widget, y):
    return "".join(hover(widget, QPoint(x, y)) for x in range(0, widget.width(), 12))


def names_in(text):
    return [term.name for term in terms_in(text)]


def test_every_formula_typesets_and_every_form_finds_its_own_term():
    set_users_names(())
    assert [t.name for t in glossary() if t.formula and not typeset(t.formula).result()] == []
    forms = [(form, t) for t in glossary() for form in (t.name, *t.synonyms, *t.forms)]
    assert [form for form, term in forms if terms_in(form) != [term]] == []
    assert max(Counter(form for form, _ in forms).values()) == 1
    assert [t.name for t in glossary() if t.means.count(". ") > 1 or t.means[-1] != "."] == []


def test_the_longest_whole_words_are_the_term():
    found = names_in("Odds ratios, log odds, STANDARDIZED epochs and a scoreboard")
    assert found == ["odds ratio", "log-odds", "standardisation", "epoch"]


def test_a_column_of_the_table_is_not_taken_for_a_term():
    set_users_names(["Weight (kg)", "recall"])
    found = names_in("The recall of Weight (kg) on the weight vector")
    set_users_names([])
    assert found == ["weight vector"]


def test_a_label_explains_the_word_under_the_pointer(user, shown):
    text = "😀 <b>The cost of the sigmoid, and the sigmoid of the log-odds"
    line = shown(label(text, wrap=True), width=250)
    mentions = line.mentions()
    assert line.text() == text
    assert [m.term.name for m in mentions if m.is_underlined][:2] == ["sigmoid", "log-odds"]
    assert "training makes as small" in hover(line, mentions[0].place.center())
    assert hover(line, QPoint(2, 2)) == "none"
    user.qtbot.mouseClick(line, LEFT, pos=mentions[1].place.center().toPoint())
    user.wait(lambda: "S-shaped" in QToolTip.text())
    user.wait(lambda: "<img" in QToolTip.text())


def test_controls_legends_and_axes_explain_their_terms(user):
    (alpha,) = [x for x in user.window.findChildren(TermLabel) if x.text() == "Learning rate α"]
    assert "size of each step" in hover(alpha, alpha.mentions()[0].place.center())
    step = hover(user.control("Step"), QPoint(5, 5))
    assert "Take one step" in step
    assert "One update of the weights" in step
    user.show("Sigmoid")
    (legend, *_) = [each for each in user.window.findChildren(Legend) if each.isVisible()]
    assert "kept out of training" in tips_along(legend, legend.height() // 2)
    plot = user.control("Loss plot")
    title = plot.mapFromScene(plot.axes["bottom"].label.sceneBoundingRect().center())
    assert "weighted sum" in hover(plot.viewport(), title)


def test_charts_and_tables_explain_their_terms(user, shown):
    user.show("Explain: Overview")
    charts = [each for each in user.window.findChildren(ChartView) if each.isVisible()]
    (roc,) = [each for each in charts if each.chart and "AUC" in each.chart.title]
    roc.repaint()
    assert "area under the ROC curve" in tips_along(roc, 11)
    table = shown(FittedTable())
    table.show_table([["Term", "Std. error"], ["intercept", "0.3"]])
    assert "from one sample" in tips_along(table.horizontalHeader().viewport(), 10)
    assert "θ₀" in hover(table.viewport(), QPoint(10, 8))


@pytest.mark.parametrize("name", ["<=50K", r"a_b}$\x", "R&D -- 5% &amp;", "Größe", ""])
def test_any_name_can_stand_in_a_formula(name):
    formula = typeset(f"P({latex_text(name)})").result()
    assert formula.svg.count(b"<path") >= 3 + len(name.replace(" ", ""))


def test_a_formula_fits_follows_the_font_and_falls_back_to_plain_text(user, shown):
    def inked(widget):
        image = widget.grab().toImage()
        points = ((x, y) for x in range(image.width()) for y in range(image.height()))
        return [x for x, y in points if image.pixelColor(x, y) == QColor("red")]

    formula = shown(FormulaLabel(), width=150)
    height = formula.sizeHint().height()
    formula.setStyleSheet("color: red; font-size: 40px")
    formula.set_latex(r"\blacksquare + a + b + c + \blacksquare", "a sum")
    assert formula.accessibleDescription() == "a sum"
    user.wait(lambda: formula.formula)
    assert 0 < min(ink := inked(formula)) < 10
    assert 140 < max(ink) < 150
    assert formula.sizeHint().height() > 2 * height
    formula.set_latex(f"P({latex_text('中文')})", "P(中文)")
    user.wait(lambda: formula.formula is None)


def test_plain_captions_and_markup_are_shown_as_typed(shown):
    caption = shown(RichLabel())
    for text in (
        "Iris <b>& co &amp; costs $5 or $10, or $5-$10",
        "1. first\n# a*b*c, 2 * 3 * 4, (a+b)*c*(d), x**2 + y**2",
        r"snake_case_names, __init__, C:\data\_new",
        "[a link](page.md) ![a picture](picture.png) <img src='picture.png'>",
    ):
        caption.set_markdown(text)
        assert (caption.text(), caption.markdown, caption.formulas) == (text, text, {})


def test_a_caption_has_emphasis_formulas_and_terms(user, shown):
    caption = shown(RichLabel())
    bad = r"$\frac{$ $\nonsense$ $\hspace{9999em}x$ $\def\a{\a\a}\a$ "
    bad += "$" + r"\left(" * 25 + "x" + r"\right)" * 25 + "$"
    caption.set_markdown(rf"The *sigmoid* of **`z`** is $a*b^*$ for \$1. {bad}")
    assert caption.text() == f"The sigmoid of z is $a*b^*$ for $1. {bad}"
    user.wait(lambda: caption.formulas)
    assert list(caption.formulas) == ["$a*b^*$"]
    assert caption.heightForWidth(200) > caption.heightForWidth(800)
    assert "S-shaped" in hover(caption, caption.mentions()[0].place.center())
