"""The Learn workspace: the sidebar, one or two views, and the cost, weights and results."""

from collections.abc import Callable, Collection
from functools import partial

from PySide6.QtCore import QByteArray, QPoint, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from logreg_core.data import pixel_grid
from logreg_core.errors import InputError
from logreg_core.project import ViewState

from ..controls.selection import PredictionInputs, SliceControls
from ..controls.settings import ThresholdControl
from ..controls.sidebar import RESULTS, WEIGHTS, Sidebar
from ..controls.tools import TOOLS, Tools, editing_switch
from ..state.editing import EditController
from ..state.worker import AUTO, SPEEDS
from ..view import PlotView, Switch, View
from ..views.boundary import BoundaryView, EditablePlot
from ..views.check import CheckView
from ..views.code import CodeView
from ..views.coefficients import CoefficientsView
from ..views.cost import CostView
from ..views.cost_surface import CostSurfaceView, SquaredErrorView
from ..views.digits import DigitsView
from ..views.landscape import LandscapeView
from ..views.learning_curve import LearningCurveView
from ..views.predict import PredictView
from ..views.probability import CalibrationView, LikelihoodView, OddsView
from ..views.probability_surface import ProbabilitySurfaceView
from ..views.projection import ProjectionView
from ..views.results import ResultsView
from ..views.roc import RocView
from ..views.rows import RowsView
from ..views.runs import RunsView
from ..views.sigmoid import SigmoidView
from ..views.small_multiples import PairsView, RunPanelsView
from ..views.updates import UpdatesView
from ..views.weights import WeightSliders
from ..views.worked_step import ThisStepView
from ..widgets.basic import button
from ..widgets.figure import Figure, add_picture_menu, plots_in
from ..widgets.layouts import LazyWidget, card, column, scrolling, split
from ..widgets.pane import ViewPane
from ..widgets.theme import theme

# Saved files and lessons name a view by its key.
VIEW_TITLES = {
    "boundary": "Boundary",
    "probability-surface": "Boundary in 3D",
    "projection": "Whole model",
    "all-pairs": "All pairs",
    "sigmoid": "Sigmoid",
    "odds": "Odds",
    "likelihood": "Likelihood",
    "landscape": "Landscape",
    "cost-surface": "Landscape in 3D",
    "squared-error": "Squared error",
    "this-step": "This step",
    "code": "Code",
    "check": "Check my code",
    "updates": "Stochastic updates",
    "learning-curve": "Learning curve",
    "digits": "Digits",
    "calibration": "Calibration",
    "small-multiples": "Small multiples",
    "confusion": "Confusion matrix",
    "weights": "Equation",
    "roc": "ROC",
    "predict": "Predict",
    "runs": "Runs",
    "rows": "Rows",
}
TABS = "boundary", "all-pairs", "sigmoid", "landscape", "this-step", "code"
SIDE_VIEWS = "confusion", "weights", "roc", "predict", "runs", "rows"  # open as the second view
_VARIANTS = (
    {"boundary": "2D", "probability-surface": "3D", "projection": "Whole model"},
    {"landscape": "2D", "cost-surface": "3D"},
)
# These are presented without the cost, unless the scene has other cards or controls.
_WIDE_VIEWS = (
    "calibration",
    "odds",
    "squared-error",
    "this-step",
    "code",
    "updates",
    "small-multiples",
    "digits",
)
_MAX_SMALL_MATRIX = 4  # classes; more get a larger Results card
_NARROWEST_WITH_WEIGHTS, _SHORTEST_WITH_CARDS, _CARD_HEIGHT = 680, 400, 180  # pixels


class LearnWorkspace(QSplitter):
    """The sidebar, beside one or two views above the Cost, Weights and Results cards.

    Each view is made when it is first needed, so that the window opens sooner.
    """

    views_changed = Signal()
    picture_menu_requested = Signal(QWidget, QPoint)  # a right click on a plot, to export it
    scoring_requested = Signal()  # a click on "Score a file…"
    coefficients_requested = Signal()

    def __init__(self, editor: EditController, sidebar: Sidebar) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=8)
        self.editor, self.session, self._sidebar = editor, (session := editor.session), sidebar
        plot = EditablePlot(editor)
        self.tools = Tools(editor, plot.flip)
        extras = editing_switch(editor), self.tools, SliceControls(session)
        self.boundary = BoundaryView(plot, *extras)
        editor.changed.connect(self.boundary.refresh)
        self.cost, self.results = CostView(session), ResultsView(session)
        self.weights = WeightSliders(editor, partial(self.show_tab, "weights"))
        add_picture_menu(self.cost, self.picture_menu_requested.emit)
        self._views = {
            key: LazyWidget(partial(self._with_picture_menus, make))
            for key, make in self._makers().items()
        }

        tip = "Show another view beside this one"
        self._open_second = button("Second view", tip, self._open_second_view, "link")
        close = button("Close", "Close the second view", partial(self.show_second, ""), "link")
        close.setAccessibleName("Close second view")
        self.first = ViewPane("View", VIEW_TITLES, TABS, _VARIANTS, self._open_second)
        self.second = ViewPane("Second view", VIEW_TITLES, (), _VARIANTS, close)
        self.first.chosen.connect(self.show_first)
        self.second.chosen.connect(self.show_second)
        for view in self._views.values():  # so that each is deleted with the window
            view.setParent(self.first)
            view.hide()

        self._sidebar_card, self._second_card = card(sidebar), card(self.second)
        self._weights_card, self._results_card = card(self.weights), card(self.results)
        across = Qt.Orientation.Horizontal
        self._panes = split({card(self.first): 590, self._second_card: 590}, across)
        cards = {card(self.cost): 400, self._weights_card: 440, self._results_card: 330}
        self._cards = split(cards, across)
        self._body = split({self._panes: 510, self._cards: 215})
        self.addWidget(self._sidebar_card)
        self.addWidget(scrolling(column(self._body)))
        self.setStretchFactor(1, 1)
        self.setSizes([250, 1170])
        self.setMinimumSize(640, 240)

        self._presented: Collection[str] | None = None  # the scene's controls, when presenting
        self._shown_setup, self._has_large_matrix = session.setup, False
        self.show_views("boundary", "")
        self._follow_setup()
        session.setup_changed.connect(self._follow_setup)
        session.opener.opened.connect(self._show_whole_model)

    def _makers(self) -> dict[str, Callable[[], QWidget]]:
        session, editor, show = self.session, self.editor, self.show_tab
        return {
            "boundary": lambda: self.boundary,
            "projection": lambda: ProjectionView(session),
            "all-pairs": lambda: PairsView(session, partial(show, "boundary")),
            "sigmoid": lambda: SigmoidView(session),
            "odds": lambda: OddsView(session),
            "likelihood": lambda: LikelihoodView(session),
            "landscape": lambda: LandscapeView(editor),
            "probability-surface": lambda: ProbabilitySurfaceView(session),
            "cost-surface": lambda: CostSurfaceView(editor),
            "squared-error": lambda: SquaredErrorView(editor),
            "code": lambda: CodeView(session, partial(self.show_first, "check")),
            "check": lambda: CheckView(session),
            "digits": lambda: DigitsView(session),
            "this-step": lambda: ThisStepView(session),
            "updates": lambda: UpdatesView(session),
            "learning-curve": lambda: LearningCurveView(session),
            "calibration": lambda: CalibrationView(session),
            "small-multiples": lambda: RunPanelsView(session),
            "confusion": lambda: ResultsView(session, "Confusion matrix"),
            "weights": lambda: CoefficientsView(editor, self.coefficients_requested.emit),
            "roc": lambda: RocView(session, ThresholdControl(session)),
            "predict": lambda: PredictView(
                session, PredictionInputs(session), self.scoring_requested.emit
            ),
            "runs": lambda: RunsView(session, partial(self.show_first, "small-multiples")),
            "rows": lambda: RowsView(session),
        }

    # Choosing views

    def view(self, key: str) -> QWidget:
        """The view with this key, which is made if need be."""
        return self._views[key].fill()

    @property
    def shown_keys(self) -> tuple[str, str]:
        """The keys of the first and the second view. The second is "" while it is closed."""
        return self.first.key, self.second.key

    def show_views(self, first: str, second: str) -> None:
        """Show two views by their keys. One that is unknown or does not apply is left out."""
        available = self._available_keys
        first = first if first in available else "boundary"
        second = second if second in available and second != first else ""
        panes = zip((self.first, self.second), (first, second), strict=True)
        changed = [(pane, key) for pane, key in panes if pane.key != key]
        for pane, _ in changed:
            pane.clear()
        self._second_card.setVisible(bool(second))
        self._open_second.setVisible(not second)
        for pane, key in changed:
            if key:
                pane.show_view(key, self._views[key])
        if changed:
            self.views_changed.emit()

    def show_first(self, key: str) -> None:
        """Show a view on the left. If it is on the right, the two change places."""
        first, second = self.shown_keys
        self.show_views(key, first if key == second else second)

    def show_second(self, key: str) -> None:
        """Show a view on the right, or close that pane with "". If it is on the left, swap."""
        first, second = self.shown_keys
        other = second or ("landscape" if first == "boundary" else "boundary")
        self.show_views(other if key == first else first, key)

    def show_tab(self, key: str) -> None:
        """Show a view in its usual pane, unless it is in sight already."""
        if key not in self.shown_keys and key in self._available_keys:
            (self.show_second if key in SIDE_VIEWS else self.show_first)(key)

    def _open_second_view(self) -> None:
        self.show_second("boundary" if self.first.key != "boundary" else "landscape")

    @property
    def _available_keys(self) -> set[str]:
        session = self.session
        applies = {
            "all-pairs": bool(session.prepared.pairs),
            "projection": len(session.problem.inputs) > 2,
        }
        return {key for key in VIEW_TITLES if applies.get(key, True)}

    def _show_whole_model(self) -> None:
        """For a new table, replace a plot of the rows with the one that shows its whole model."""
        if self.first.key not in ("boundary", "projection", "digits"):
            return
        if pixel_grid(self.session.table, self.session.problem.task.features):
            self.show_first("digits")
        else:
            self.show_first("projection" if "projection" in self._available_keys else "boundary")

    def _follow_setup(self) -> None:
        earlier, setup = self._shown_setup, self.session.setup
        self._shown_setup = setup
        for pane in (self.first, self.second):
            pane.set_available(self._available_keys)
        self.show_views(*self.shown_keys)
        is_same_task = (earlier.table, earlier.task) == (setup.table, setup.task)
        if is_same_task and earlier.axes != setup.axes and self.first.key == "projection":
            self.show_tab("boundary")  # where the newly chosen axis can be seen
        is_large = len(self.session.problem.classes.names) > _MAX_SMALL_MATRIX
        if is_large != self._has_large_matrix and self._presented is None:
            self._has_large_matrix = is_large
            self._cards.setSizes([330, 380, 460] if is_large else [400, 440, 330])
            self._body.setSizes([465, 260] if is_large else [510, 215])

    # Saving and restoring

    def view_state(self) -> ViewState:
        """The current views, check boxes, speed, tool and slice, for a saved file or a scene."""
        session = self.session
        checked = [name for name, switch in self._switches().items() if switch.isChecked()]
        return ViewState(
            view=self.first.key,
            second_view=self.second.key,
            checked=(*checked, "optimum") if session.optimum_task.is_drawn else tuple(checked),
            speed=session.trainer.speed.key,
            tool=self.editor.tool or "",
            score=session.selection.score,
            slice=session.selection.slice,
        )

    def restore_view_state(self, view_state: ViewState) -> None:
        session = self.session
        self.editor.pick(next((tool for tool in TOOLS if tool == view_state.tool), None))
        speed = next((speed for speed in SPEEDS if speed.key == view_state.speed), AUTO)
        session.trainer.set_speed(speed)
        last = len(session.problem.classes.positives) - 1
        score = last if view_state.score is None else min(view_state.score, last)
        session.selection.set_score(score)
        session.selection.set_slice(view_state.slice)
        self.show_views(view_state.view, view_state.second_view)
        for name, switch in self._switches().items():
            switch.setChecked(name in view_state.checked)
        for view in self._shown_views():
            view.reset_view()
        session.optimum_task.set_drawn("optimum" in view_state.checked)

    @property
    def splitter_states(self) -> list[QByteArray]:
        return [each.saveState() for each in (self, self._body, self._panes, self._cards)]

    def restore_splitters(self, states: list[QByteArray]) -> None:
        splitters = self, self._body, self._panes, self._cards
        for splitter, state in zip(splitters, states, strict=False):
            splitter.restoreState(state)

    def _shown_views(self) -> list[View]:
        views = (self.view(key) for key in self.shown_keys if key)
        return [view for view in views if isinstance(view, View)]

    def _switches(self) -> dict[str, Switch]:
        views = self.cost, self.boundary, *self._shown_views()
        return {key: switch for view in views for key, switch in view.switches.items()}

    # Exporting

    def figure_of(self, view: QWidget | None) -> Figure:
        """The exportable figure of `view`, or by default of the first view with a plot."""
        views = [view] if view else self._shown_views()
        plotted = next(
            (v for v in views if isinstance(v, PlotView | RocView) and plots_in(v)), None
        )
        if plotted is None:
            raise InputError("This view has no plot in sight. Choose another, such as Boundary.")
        step = self.session.snapshot.step if self.session.snapshot else 0
        caption = f"{self.session.table.name}, step {step:,}. {plotted.explanation}"
        return Figure(plotted, plotted.legend_entries, caption)

    def _with_picture_menus(self, make: Callable[[], QWidget]) -> QWidget:
        if isinstance(view := make(), PlotView | RocView):
            add_picture_menu(view, self.picture_menu_requested.emit)
        return view

    # Arranging

    def show_controls(self, controls: Collection[str] | None, is_presenting: bool) -> None:
        """Show only these controls, or all for None. Presenting puts them beside the cost."""
        self._presented = tuple(controls or ()) if is_presenting else None
        home = self._cards if is_presenting else self
        if home.indexOf(self._sidebar_card) < 0:
            home.insertWidget(0, self._sidebar_card)
        self._sidebar.show_only(controls)
        self._sidebar_card.setVisible(controls is None or bool({*controls} - {RESULTS, WEIGHTS}))
        self._show_cards()

    def arrange_for_screen(self, width: int, height: int) -> None:
        """Give the views most of a presentation, with the cards beside one view or below two."""
        zoom, is_below = theme().zoom, bool(self.second.key)
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        self._body.setOrientation(down if is_below else across)
        self._cards.setOrientation(across if is_below else down)
        self._panes.setSizes([width // 2] * 2)
        if is_below:
            self._body.setSizes([height - round(150 * zoom), round(150 * zoom)])
            self._cards.setSizes([width // 4, width // 2, width // 2, width // 3])
        else:
            side = min(round(0.36 * width), round(360 * zoom))
            self._body.setSizes([width - side, side])
            controls = min(self._sidebar.needed_height, height // 3)
            shown = 3 - self._weights_card.isHidden() - self._results_card.isHidden()
            rest = (height - controls * self._sidebar_card.isVisibleTo(self)) // shown
            self._cards.setSizes([controls, rest, rest, rest])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        # In a very short window the views take all of it, and the cards are a scroll away.
        is_short = self.height() < _SHORTEST_WITH_CARDS and self._presented is None
        self._panes.setMinimumHeight(self.height() * is_short)
        self._cards.setMinimumHeight(_CARD_HEIGHT * is_short)
        self._show_cards()

    def _show_cards(self) -> None:
        presented, has_sidebar = self._presented, not self._sidebar_card.isHidden()
        is_wide = (
            self.width() - self._sidebar.minimumWidth() * has_sidebar >= _NARROWEST_WITH_WEIGHTS
        )
        self._weights_card.setVisible(is_wide if presented is None else WEIGHTS in presented)
        self._results_card.setVisible(presented is None or RESULTS in presented)
        needs_room = bool(self.second.key) or self.first.key in _WIDE_VIEWS
        self._cards.setHidden(presented == () and needs_room)
