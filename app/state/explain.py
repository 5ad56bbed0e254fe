"""Explain's state: the analysis of the current setup, the kept models, and work on them."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from itertools import count
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from logreg_core.errors import InputError, ProgressCallback
from logreg_core.model import Analysis
from logreg_core.project import MAX_KEPT_MODELS, KeptModel, SavedRun, Setup
from logreg_core.reports import Explanation

from .jobs import BackgroundJobs
from .session import Session
from .tables import built_in_name

Result = TypeVar("Result")


class Explainer(QObject):
    """Holds the analyses in use, the kept models, and what the user has picked in the views."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self._kept: dict[str, tuple[KeptModel, ...]] = {}  # by the name of their table
        self.effect: int | None = None  # the one feature whose effect is shown
        self.new_row: Mapping[int, float] = {}  # the values that the user gave, to predict from
        self.has_no_features = False  # every box is unticked, which no setup can hold
        self._analyses: dict[Hashable, Analysis] = {}
        self._table = session.table
        session.setup_changed.connect(self._forget_what_is_stale)

    @property
    def kept(self) -> tuple[KeptModel, ...]:
        """The kept models of the current table. Those of others wait until it is open again."""
        return self._kept.get(self.session.table.name, ())

    @property
    def unpenalised(self) -> Setup:
        """The current setup without a penalty, which the penalty path belongs to."""
        return self.session.setup.with_settings({"l1": 0, "l2": 0}).with_explain(firth=False)

    def explanation(self, setup: Setup | None = None) -> Explanation:
        """The explanation of a setup, by default the current one. Nothing is computed yet."""
        setup = setup or self.session.setup
        if setup.model_key not in self._analyses:
            self._analyses[setup.model_key] = setup.analysis()
        return Explanation(self._analyses[setup.model_key], setup.explain, setup.settings.threshold)

    def keep(self) -> None:
        """Keep the current model for Compare, under the first free letter."""
        setup, names = replace(self.session.setup, start=None), {each.name for each in self.kept}
        if self._is_kept:
            self.session.show_error("This model is kept already. Change it, and keep the new one.")
        elif len(self.kept) >= MAX_KEPT_MODELS:
            self.session.show_error(
                f"Up to {MAX_KEPT_MODELS} models can be kept. Remove one in Compare."
            )
        else:
            name = next(
                name for n in count() if (name := f"Model {chr(ord('A') + n)}") not in names
            )
            self.set_kept((*self.kept, KeptModel(name, setup)))

    @property
    def _is_kept(self) -> bool:
        return any(each.setup.model_key == self.session.setup.model_key for each in self.kept)

    def restore(self, kept: KeptModel) -> None:
        """Make a kept model the current one. The model that it replaces is kept, given room."""
        if not self._is_kept and len(self.kept) < MAX_KEPT_MODELS:
            self.keep()
        self.session.restore(SavedRun(kept.setup), is_same_table=True)

    def set_kept(self, kept: tuple[KeptModel, ...]) -> None:
        self._kept[self.session.table.name] = kept
        self.changed.emit()

    def set_effect(self, feature: int | None) -> None:
        self.effect = feature
        self.changed.emit()

    def set_new_row(self, values: Mapping[int, float]) -> None:
        self.new_row = dict(values)
        self.changed.emit()

    def untick_all(self) -> None:
        self.has_no_features = True
        self.changed.emit()

    def _forget_what_is_stale(self) -> None:
        setup, earlier = self.session.setup, self._table.columns
        open_names = {each.table.name for each in (setup, *self.session.open_tables.setups)}
        self._kept = {
            name: kept
            for name, kept in self._kept.items()
            if kept and (name in open_names or built_in_name(kept[0].setup.table))
        }
        if setup.table is not self._table:
            self._kept[setup.table.name] = tuple(_with_names_of(each, setup) for each in self.kept)
        in_use = {
            each.model_key
            for each in (setup, self.unpenalised, *(kept.setup for kept in self.kept))
        }
        self._analyses = {key: each for key, each in self._analyses.items() if key in in_use}
        self._table, self.has_no_features = setup.table, False

        def is_same(n: int) -> bool:
            columns = setup.table.columns
            return n < min(len(earlier), len(columns)) and columns[n].values is earlier[n].values

        self.new_row = {n: value for n, value in self.new_row.items() if is_same(n)}
        self.effect = self.effect if self.effect is not None and is_same(self.effect) else None


def _with_names_of(kept: KeptModel, current: Setup) -> KeptModel:
    try:
        setup = kept.setup.with_names_of(current.table)
    except InputError:  # two columns have swapped names
        return kept
    return kept if setup is kept.setup else replace(kept, setup=setup)


def reporting(explanation: Explanation, on_progress: ProgressCallback) -> Explanation:
    """The same explanation, whose work reports its progress, and so can be cancelled."""
    return replace(explanation, analysis=explanation.analysis.reporting_to(on_progress))


class Computation(Generic[Result]):
    """Keeps one result up to date in the background, computing it only when its inputs change."""

    def __init__(
        self,
        jobs: BackgroundJobs,
        title: str,
        show: Callable[[Result], None],
        withhold: Callable[[str], None],
    ) -> None:
        """`withhold` is called with the reason where there is no result."""
        self._jobs, self._title, self._show, self._withhold = jobs, title, show, withhold
        self._model: object = None
        self._inputs: object = None
        self._next: Callable[[ProgressCallback], Result] | None = None
        self.is_stale = False  # what is on show is of another model
        self.was_cancelled = False

    def update(
        self, model: object, inputs: object, work: Callable[[ProgressCallback], Result]
    ) -> None:
        """Run `work`, unless its result is known. Only a new `model` cancels work in progress."""
        if (model, inputs) == (self._model, self._inputs):
            return
        is_same_model, self._model, self._inputs = model == self._model, model, inputs
        self.is_stale |= not is_same_model
        self._next, self.was_cancelled = work, False
        # Results must keep coming during a drag, so one that is under way is left to finish.
        if not is_same_model or self._jobs.progress(self) is None:
            self._start()

    def stop(self) -> None:
        """Cancel any work in progress, so that the next `update` begins it again."""
        if self._jobs.progress(self) is not None or self.was_cancelled:
            self.clear()

    def clear(self) -> None:
        self._jobs.cancel(self)
        self._model, self._next, self.is_stale, self.was_cancelled = None, None, False, False

    def _start(self) -> None:
        work, self._next = self._next, None
        if work:
            self._jobs.submit(
                self,
                work,
                self._on_done,
                self._on_refused,
                title=self._title,
                stopped=self._on_stopped,
            )

    def _on_done(self, result: Result) -> None:
        self.is_stale = False
        self._start()
        self._show(result)

    def _on_refused(self, error: InputError) -> None:
        self.is_stale = False
        self._start()
        self._withhold(str(error))

    def _on_stopped(self) -> None:
        self._next, self.is_stale, self.was_cancelled = None, False, True
        self._withhold("Cancelled.")
