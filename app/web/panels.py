"""The window's views as the web page's panels: plots as pictures, and words and tables as text."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import (
    QComboBox,
    QLabel,
    QLayout,
    QLineEdit,
    QScrollArea,
    QSlider,
    QTableView,
    QWidget,
)

from logreg_core.formatting import plain_numbers, subscript

from ..state.session import Session
from ..view import PlotView
from ..views.cost_surface import SquaredErrorView
from ..views.digits import DigitsView
from ..views.probability import OddsView
from ..views.roc import RocView
from ..views.weights import model_formula
from ..widgets.charts import ChartView
from ..widgets.figure import Figure, LegendEntry, plots_in
from ..widgets.formulas import typeset
from ..widgets.images import DrawingPad
from ..widgets.listing import CodeListing, looks_of
from .page import Node, Pictures, element

# In the window's pixels. A phone shows a narrow picture at nearly its own size.
WIDE, CARD = QSize(800, 440), QSize(360, 220)
_NARROW, _TALL = QSize(390, 400), QSize(390, 640)
_CHART, _WIDE_CHART = QSize(360, 290), QSize(800, 360)
_FIGURE_MARGIN = 8  # trimmed from an exported picture, since a panel has its own
_MAX_TABLE_ROWS, _MAX_WEIGHTS = 100, 12
_LONGEST_NAME = 30  # characters; a longer label is a sentence


def panel(title: str, *parts: Node) -> Node:
    """A card of the page, under a heading."""
    return element("section", element("h2", title), *parts, look="panel")


def note(text: str) -> Node:
    """A paragraph of lesser text."""
    return element("p", text, look="muted")


def is_one_figure(view: QWidget) -> bool:
    """Whether a view's plots and legend are drawn together, as in an exported picture."""
    is_plot = isinstance(view, PlotView) and not isinstance(view, DigitsView)
    return is_plot and bool(plots_in(view))


def narrow_size(view: QWidget) -> QSize:
    """A view's size on a phone, which is taller where it has several plots to stack."""
    has_three_scales = isinstance(view, OddsView) and view.switches["odds"].isChecked()
    return _TALL if has_three_scales or len(plots_in(view)) > 1 else _NARROW


class Panels:
    """Makes the contents of panels from widgets. `settle` waits until the views are up to date."""

    def __init__(self, pictures: Pictures, settle: Callable[[], None]) -> None:
        self._pictures, self._settle = pictures, settle

    def figure(self, view: QWidget, title: str, sizes: Sequence[QSize]) -> list[Node]:
        """A view's plots with their legend, drawn at each size, above the view's caption."""
        assert isinstance(view, PlotView)
        view.caption.setFixedHeight(0)  # or a longer caption would resize the plot between frames
        images = {}
        for size in sorted(sizes, key=view.size().__ne__):  # its present size needs no wait
            if view.size() != size:
                if isinstance(view, SquaredErrorView):
                    view.stack_plots(size == _TALL)
                view.setFixedSize(size)
                self._settle()
            images[size.width()] = _figure_image(view, view.legend_entries)
        legend = ", ".join(entry.text for entry in view.legend_entries)
        alt = f"{title} plot. {view.explanation}" + (f" Legend: {legend}." if legend else "")
        in_order = (images[size.width()] for size in sizes)
        return [self._pictures.picture(alt, *in_order), note(view.explanation)]

    def contents(self, view: QWidget, title: str, size: QSize | None = None) -> list[Node]:
        """A view's labels, tables and charts in their order, without its controls."""
        widgets = [each for each in _leaves(view) if not isinstance(each, DrawingPad | QSlider)]
        is_alone = sum(isinstance(each, ChartView) for each in widgets) == 1
        sizes = [size] if size else [_CHART, _WIDE_CHART] if is_alone else [_CHART]
        nodes: list[Node] = []
        if isinstance(view, RocView):
            view.plot.setFixedSize(_CHART)
            image = _figure_image(view, view.legend_entries)
            figures = [[name, each.text()] for name, each in view.figures.items()]
            return [self._pictures.picture("ROC curve", image), _table([], figures)]
        for before, each in pairwise([view, *widgets]):
            value = _value_of(each, before)
            if value and isinstance(before, QLabel) and before.text() != title:
                nodes[-1] = element("p", f"{before.text()}: ", element("strong", value))
            elif isinstance(each, QLabel) and each.text() not in ("", title):
                look = "muted" if each.property("muted") else each.objectName()
                nodes.append(element("p", each.text(), look=look))
            elif isinstance(each, QTableView):
                nodes.append(_table_of(each))
            elif isinstance(each, CodeListing):
                nodes.append(_listing(each))
            elif isinstance(each, ChartView):
                nodes.append(self._chart(each, sizes))
            elif each.accessibleName() == "Probabilities":
                nodes.append(element("p", each.accessibleDescription()))
        return nodes

    def weights(self, session: Session) -> list[Node]:
        """The model's formula and the selected score's weights."""
        problem, score = session.problem, session.selection.score
        latex, plain = model_formula(problem, score)
        formula = typeset(latex).result()
        theta = session.snapshot.theta[score, :_MAX_WEIGHTS].tolist() if session.snapshot else []
        named = enumerate(zip(problem.term_names, plain_numbers(theta), strict=False))
        rows = [[f"θ{subscript(n)}  {name}", weight] for n, (name, weight) in named]
        more = len(problem.term_names) - len(rows)
        return [
            element("p", self._pictures.formula(formula, plain) if formula else plain),
            _table(
                [problem.score_titles[score], "standardised" if problem.scaled else "unscaled"],
                rows,
            ),
            note(f"And {more:,} more." if more else ""),
        ]

    def _chart(self, view: ChartView, sizes: Sequence[QSize]) -> Node:
        if view.chart is None:
            return note(view.message)
        images, limits = [], (view.minimumSize(), view.maximumSize())
        for size in sizes:
            view.setFixedWidth(size.width())  # on which the chart works out its least height
            view.setFixedHeight(max(size.height(), view.minimumHeight()))
            images.append(_figure_image(view, []))
            view.setMinimumSize(limits[0])
            view.setMaximumSize(limits[1])
        alt = f"{view.accessibleName()}. {view.accessibleDescription()}"
        return self._pictures.picture(alt, *images)


def _scale(view: QWidget) -> float:
    """A picture's pixels for each of the window's. Narrow ones are for phones' finer screens."""
    return 1.5 if view.width() == WIDE.width() else 2


def _figure_image(view: QWidget, legend: list[LegendEntry]) -> QImage:
    image = Figure(view, legend, "").image(scale := _scale(view))
    trim = round(_FIGURE_MARGIN * scale)
    image = image.copy(image.rect().adjusted(trim, trim, -trim, -3 * trim))
    image.setDevicePixelRatio(scale)
    return image


def _leaves(part: QWidget | QLayout | None) -> Iterator[QWidget]:
    """The visible widgets that hold no others, in the order of their layouts."""
    if isinstance(part, QLayout):
        for item in filter(None, map(part.itemAt, range(part.count()))):
            yield from _leaves(item.widget() or item.layout())
    elif part is None or not part.isVisible():
        return
    elif isinstance(part, QScrollArea):
        yield from _leaves(part.widget())
    elif part.layout():
        yield from _leaves(part.layout())
    else:
        yield part


def _value_of(widget: QWidget, before: QWidget) -> str:
    """The text of an input or a figure that the label before it names, or else ""."""
    if not (isinstance(before, QLabel) and 0 < len(before.text()) <= _LONGEST_NAME):
        return ""
    if isinstance(widget, QComboBox):
        return widget.currentText()
    is_figure = before.property("muted") and widget.objectName() in ("heading", "figure")
    if isinstance(widget, QLineEdit) or (isinstance(widget, QLabel) and is_figure):
        return widget.text()
    return ""


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Node:
    lines = [
        element("tr", *(element("td" if n else "th", cell) for cell in cells))
        for n, cells in enumerate([headings, *rows])
    ]
    return element("div", element("table", *lines), look="scrolls", tabindex="0")


def _table_of(view: QTableView) -> Node:
    model = view.model()
    columns = [n for n in range(model.columnCount()) if not view.isColumnHidden(n)]
    headings = [str(model.headerData(n, Qt.Orientation.Horizontal) or "") for n in columns]
    rows = [
        [str(model.index(row, n).data() or "") for n in columns]
        for row in range(min(model.rowCount(), _MAX_TABLE_ROWS))
    ]
    more = model.rowCount() - len(rows)
    return _table(headings, [*rows, [f"and {more:,} more"]] if more else rows)


def _listing(listing: CodeListing) -> Node:
    lines = []
    for line, values in zip(
        listing.lines, listing.values or [()] * len(listing.lines), strict=True
    ):
        runs = groupby(zip(looks_of(line), line.text, strict=True), lambda pair: pair[0])
        pieces = [element("span", "".join(c for _, c in run), look=look) for look, run in runs]
        shown = element("samp", "\n".join(filter(None, values)))
        look = "def" if line.text.startswith("def ") else ""
        lines.append(element("div", element("code", *pieces), shown, look=look))
    return element("div", *lines, look="listing")
