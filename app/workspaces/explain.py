"""The Explain workspace: the model's controls beside a tab for each view of it."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from PySide6.QtCore import QPoint, Signal
from PySide6.QtWidgets import QSplitter, QWidget

from logreg_core.errors import InputError
from logreg_core.project import ViewState
from logreg_core.reports import describe_model, describe_rows

from ..controls.model import ModelSidebar
from ..state.explain import Explainer
from ..views.explain.checking import CompareView, DiagnosticsView, PathView, PerformanceView
from ..views.explain.model import CoefficientsView, EffectsView, OverviewView
from ..views.explain.predict import PredictionView
from ..widgets.charts import ChartView
from ..widgets.figure import Figure, add_picture_menu, plots_in
from ..widgets.layouts import card, column, hidden_when_presenting, lazy_tabs, scrolling

# Saved files and lessons name a tab by its key.
EXPLAIN_TITLES = {
    "overview": "Overview",
    "coefficients": "Coefficients",
    "effects": "Effects",
    "performance": "Performance",
    "diagnostics": "Diagnostics",
    "penalty-path": "Penalty path",
    "compare": "Compare",
    "prediction": "Predict",
}


class ExplainWorkspace(QSplitter):
    """The sidebar and the tabs of Explain. Each tab is made when it is first needed."""

    picture_menu_requested = Signal(QWidget, QPoint)
    scoring_requested = Signal()

    def __init__(self, explainer: Explainer) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=9)
        self.explainer, self.session = explainer, explainer.session
        self.views: dict[str, QWidget] = {}
        self.sidebar = ModelSidebar(explainer)
        self.tabs = lazy_tabs(
            "Explain views",
            {title: partial(self.view, key) for key, title in EXPLAIN_TITLES.items()},
        )
        side = hidden_when_presenting(card(scrolling(column(self.sidebar))))
        side.setMinimumWidth(self.fontMetrics().horizontalAdvance("n") * 29)
        self.addWidget(side)
        self.addWidget(card(self.tabs))
        self.setStretchFactor(1, 1)
        self.setSizes([250, 1150])

    @cached_property
    def _makers(self) -> dict[str, Callable[[Explainer], QWidget]]:
        predict = partial(PredictionView, score_a_file=self.scoring_requested.emit)
        makers = (
            OverviewView,
            CoefficientsView,
            EffectsView,
            PerformanceView,
            DiagnosticsView,
            PathView,
            CompareView,
            predict,
        )
        return dict(zip(EXPLAIN_TITLES, makers, strict=True))

    def view(self, key: str) -> QWidget:
        if key not in self.views:
            self.views[key] = self._makers[key](self.explainer)
            for chart in self.views[key].findChildren(ChartView):
                add_picture_menu(chart, self.picture_menu_requested.emit)
        return self.views[key]

    @property
    def view_key(self) -> str:
        return list(EXPLAIN_TITLES)[self.tabs.currentIndex()]

    def show_tab(self, key: str) -> None:
        if key in EXPLAIN_TITLES:
            self.tabs.setCurrentIndex(list(EXPLAIN_TITLES).index(key))

    def with_own_state(self, view_state: ViewState) -> ViewState:
        """A view state with this workspace's tab and choices added."""
        view, rows = self.views.get(self.view_key), self.session.selection.rows
        checked = {
            "every-class": isinstance(view, EffectsView) and view.every_class.isChecked(),
            "l2-path": isinstance(view, PathView) and view.penalty == "l2",
        }
        return replace(
            view_state,
            explain_view=self.view_key,
            checked=(*view_state.checked, *(key for key, is_on in checked.items() if is_on)),
            effect=self.explainer.effect,
            row=int(rows[0]) if len(rows) and isinstance(view, DiagnosticsView) else None,
            new_row=self.explainer.new_row,
        )

    def restore_view_state(self, view_state: ViewState) -> None:
        self.show_tab(view_state.explain_view)
        view = self.view(self.view_key)
        if isinstance(view, EffectsView):
            view.every_class.setChecked("every-class" in view_state.checked)
        if isinstance(view, PathView):
            view.kind.setCurrentIndex("l2-path" in view_state.checked)
            charts = {"path-only": view.path, "validation-only": view.losses}
            view.presented = next(
                (charts[key] for key in view_state.checked if key in charts), None
            )
            view.invalidate()
        if isinstance(view, DiagnosticsView):
            self.session.selection.select(
                np.array([] if view_state.row is None else [view_state.row], int)
            )
        self.explainer.set_effect(view_state.effect)
        self.explainer.set_new_row(view_state.new_row)

    def figure_of(self, view: QWidget | None) -> Figure:
        """The exportable figure of one chart, or by default of all those in the current tab."""
        shown = view or self.view(self.view_key)
        if not plots_in(shown):
            raise InputError("This view has no plot in sight.")
        if not all(each.isEnabled() for each in plots_in(shown)) or self.session.jobs.is_computing:
            raise InputError("The plot is still being computed. Export it once that is done.")
        return Figure(shown, [], self.model_description)

    @property
    def model_description(self) -> str:
        """The model and the rows that it is fitted to, as a caption."""
        analysis = self.explainer.explanation().analysis
        rows = describe_rows(analysis.problem)
        return f"Logistic regression of {describe_model(analysis)}. Fitted to {rows}."
