"""The base class of Explain's views, whose contents are computed in the background."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QLabel, QWidget

from logreg_core.errors import ProgressCallback
from logreg_core.project import Setup
from logreg_core.reports import Explanation

from ...state.explain import Computation, Explainer, reporting
from ...view import View
from ...widgets.basic import button, label
from ...widgets.charts import ChartView
from ...widgets.layouts import Part, column, framed, row, scrolling

Result = TypeVar("Result")
_DIM_AFTER_MILLISECONDS = 150


@dataclass(frozen=True)
class Section(Generic[Result]):
    """Some widgets of a view, and the computation that fills them."""

    computation: Computation[Result]
    widgets: Sequence[QWidget]


class ExplainView(View):
    """A scrolling page of sections. Subclasses fill in `request`."""

    def __init__(self, explainer: Explainer) -> None:
        super().__init__(explainer.session)
        self.explainer = explainer
        self._sections: list[Section[Any]] = []
        self._dimming = QTimer(self, singleShot=True, interval=_DIM_AFTER_MILLISECONDS)
        self._dimming.timeout.connect(self._dim_what_is_stale)
        self._no_features = label("Tick a feature to fit a model.", "lead", muted=True)
        resume = button("Compute again", "Start the cancelled work again", self._resume, "link")
        self._cancelled = framed(row(resume, None))
        explainer.changed.connect(self.refresh)

    def lay_out(self, *parts: Part, stretches: Sequence[int] = ()) -> None:
        body = column(*parts, margins=(18, 12, 18, 12), spacing=8)
        for position, stretch in enumerate(stretches):
            body.setStretch(position, stretch)
        self._page = scrolling(body)
        self._no_features.setContentsMargins(18, 18, 18, 18)
        self._cancelled.setContentsMargins(15, 8, 15, 0)
        self.setLayout(column(self._no_features, self._cancelled, self._page, None, spacing=0))
        self.layout().setStretch(2, 1000)  # type: ignore[union-attr]
        self._cancelled.hide()

    def section(
        self, title: str, widgets: Sequence[QWidget], show: Callable[[Result], None]
    ) -> Section[Result]:
        """Declare a section. If it is withheld, its first widget gives the reason."""

        def shown(result: Result) -> None:
            for each in widgets:
                each.show()
            show(result)
            self._dim_what_is_stale(widgets)

        def withheld(reason: str) -> None:
            first, *others = widgets
            first.show()
            if isinstance(first, ChartView):
                first.show_chart(reason)
            elif isinstance(first, QLabel):
                first.setText(reason)
            for each in others:
                each.hide()
            self._dim_what_is_stale(widgets)

        self._sections.append(
            Section(Computation(self.session.jobs, title, shown, withheld), widgets)
        )
        return self._sections[-1]

    def compute(
        self,
        section: Section[Result],
        work: Callable[[Explanation], Result],
        *inputs: object,
        setup: Setup | None = None,
    ) -> None:
        """Fill a section from the explanation of a setup, by default the current one.

        The work is done again when the model, the options or the `inputs` change.
        """
        explanation = self.explainer.explanation(setup)

        def in_background(on_progress: ProgressCallback) -> Result:
            return work(reporting(explanation, on_progress))

        key = explanation.options, explanation.threshold, inputs
        section.computation.update(explanation.analysis, key, in_background)

    def request(self) -> None:
        """Call `compute` for each section, and bring any controls up to date."""

    def show_frame(self) -> None:
        is_empty = self.explainer.has_no_features
        self._no_features.setVisible(is_empty)
        self._page.setHidden(is_empty)
        self.request()
        if (
            any(each.computation.is_stale for each in self._sections)
            and not self._dimming.isActive()
        ):
            self._dimming.start()

    def hideEvent(self, event: QHideEvent) -> None:
        for each in self._sections:
            each.computation.stop()

    def _dim_what_is_stale(self, only: Sequence[QWidget] | None = None) -> None:
        for each in self._sections:
            for widget in each.widgets if only in (None, each.widgets) else ():
                widget.setDisabled(each.computation.is_stale)
        self._cancelled.setVisible(any(each.computation.was_cancelled for each in self._sections))

    def _resume(self) -> None:
        for each in self._sections:
            each.computation.stop()
        self._cancelled.hide()
        self.refresh()


def show_text(widget: QLabel, sentences: Sequence[str]) -> None:
    """Put some sentences in a label, and hide it if there are none."""
    widget.setText(text := " ".join(filter(None, sentences)))
    widget.setVisible(bool(text))
